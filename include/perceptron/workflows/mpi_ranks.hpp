#pragma once

#include <mpi.h>

#include <array>
#include <vector>

#include "../training/team.hpp"

namespace perceptron::detail {

/// A team of the ranks of a communicator.
///
/// Every exchange starts by agreeing that no rank has failed. A rank that has failed goes straight to that
/// agreement, so the others hear of it at their next exchange and nobody waits.
class Ranks : public Team {
public:
    explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
        check(MPI_Comm_rank(communicator, &rank_));
        check(MPI_Comm_size(communicator, &size_));
    }

    int size() const override { return size_; }
    int rank() const override { return rank_; }

    void sum(Numbers values) override {
        agree();
        const std::array<MPI_Datatype, 3> types{MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE};
        std::visit([&](auto numbers) { reduce(numbers, types[values.index()], MPI_SUM); }, values);
    }

    void largest(std::span<double> values) override {
        agree();
        reduce(values, MPI_DOUBLE, MPI_MAX);
    }

    /// Throws on every rank if any passes an error.
    void agree(const char* error = nullptr) {
        int first = error != nullptr ? rank_ : size_;
        reduce(std::span(&first, 1), MPI_INT, MPI_MIN);
        if (first == size_) return;
        std::array<char, 1024> message{};
        if (error != nullptr) std::string_view(error).copy(message.data(), message.size() - 1);
        check(MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR, first, communicator_));
        settled_ = true;
        fail("rank ", first, ": ", message.data());
    }

    /// Whether the error in flight has been agreed on, or cannot be because MPI itself failed.
    bool settled() const { return settled_; }

    /// Or within this share of their size.
    void require_equal(std::vector<double> values, const char* what, double tolerance = 0) {
        const std::size_t count = values.size();
        for (std::size_t i = 0; i < count; ++i) values.push_back(-values[i]);
        largest(values);
        for (std::size_t i = 0; i < count; ++i) {
            if (!(values[i] + values[count + i] <= tolerance * (1 + std::abs(values[i]))))
                fail("fit_distributed: the ranks differ in ", what);
        }
    }

    Index bytes = 0;

private:
    template <class T>
    void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
        check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation,
                            communicator_));
        bytes += static_cast<Index>(values.size_bytes());
    }

    void check(int code) {
        if (code == MPI_SUCCESS) return;
        std::array<char, MPI_MAX_ERROR_STRING + 1> message{};
        int length = 0;
        MPI_Error_string(code, message.data(), &length);
        settled_ = true;
        fail<std::runtime_error>("fit_distributed: MPI failed: ", message.data());
    }

    MPI_Comm communicator_;
    int rank_ = 0;
    int size_ = 1;
    bool settled_ = false;
};

}  // namespace perceptron::detail

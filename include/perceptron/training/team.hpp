// Training is written for a team whose members each hold some of the samples.
#pragma once

#include <variant>

#include "../samples/scalar.hpp"

namespace perceptron::detail {

/// A team of one. A larger team (see `workflows/mpi.hpp`) pools these numbers between its members.
class Team {
public:
    using Numbers = std::variant<std::span<float>, std::span<double>, std::span<long double>>;

    virtual ~Team() = default;
    virtual int size() const { return 1; }
    virtual int rank() const { return 0; }
    virtual void sum(Numbers /*values*/) {}
    virtual void largest(std::span<double> /*values*/) {}

    double sum_of(double value) {
        sum(std::span(&value, 1));
        return value;
    }

    double largest_of(double value) {
        largest({&value, 1});
        return value;
    }

    Index interval = 0;  ///< the samples that a member presents between two mixes of the weights; 0 for all
    Index mixes = 0;
};

}  // namespace perceptron::detail

// Counts how often each of some numbers comes, without a branch on whether it is new.
#pragma once

#include <span>

#include "buffer.hpp"

namespace perceptron::kernels {

class Occurrences {
public:
    static constexpr int most = 255;  ///< where a count stops

    /// For numbers below `limit`.
    explicit Occurrences(Index limit) : counts_(detail::Buffer<std::uint8_t>::zeros(limit + 1)) {
        counts_[0] = most;
    }

    /// -1 does not count.
    void add(std::span<const int> more) {
        Index size = numbers_.size();
        numbers_.resize(size + static_cast<Index>(more.size()));
        int* const numbers = numbers_.data();
        std::uint8_t* const counts = counts_.data() + 1;
        for (const int number : more) {
            numbers[size] = number;
            const int count = counts[number];
            size += count == 0 ? 1 : 0;
            counts[number] = static_cast<std::uint8_t>(std::min(count + 1, most));
        }
        numbers_.resize(size);
    }

    /// Of different numbers.
    Index size() const { return numbers_.size(); }

    /// Calls `visit(number, count)` in the order that they first came, and forgets them.
    void take(auto visit) {
        std::uint8_t* const counts = counts_.data() + 1;
        for (const int number : numbers_) visit(number, std::exchange(counts[number], 0));
        numbers_.resize(0);
    }

private:
    detail::Buffer<std::uint8_t> counts_;  ///< from that of -1
    detail::Buffer<int> numbers_;
};

}  // namespace perceptron::kernels

// Seeded randomness that is the same everywhere, which the standard's shuffle and distributions are not.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "../kernels/config.hpp"

namespace perceptron {

/// SplitMix64 (Steele, Lea and Flood, 2014).
struct Random {
    std::uint64_t state;

    std::uint64_t next() {
        std::uint64_t bits = state += 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
        return bits ^ (bits >> 31U);
    }

    /// 0 <= result < count <= 2^32.
    std::size_t below(std::size_t count) { return static_cast<std::size_t>((next() >> 32U) * count >> 32U); }

    /// 0 <= result < 1.
    double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

    /// Nearly normal, with mean 0 and deviation 1, and free of the rounding of a maths library.
    double bell() {
        double sum = 0;
        for (int i = 0; i < 3; ++i) sum += uniform();
        return 2 * sum - 3;
    }

    /// Moves a random choice of `count` items, in random order, to the front.
    void choose(std::span<int> items, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
    }

    void shuffle(std::span<int> items) { choose(items, items.size()); }
};

}  // namespace perceptron

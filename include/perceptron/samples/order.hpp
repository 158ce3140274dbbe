#pragma once

#include <algorithm>
#include <vector>

#include "../kernels/parallel.hpp"
#include "scalar.hpp"

namespace perceptron::detail {

/// Some of a batch's samples, in the order to take them: those of a list, or without one a plain run.
struct Order {
    Index count = 0;
    std::span<const int> list{};
    Index first = 0;

    static Order of(std::span<const int> samples) { return {size_of(samples), samples}; }
    bool listed() const { return !list.empty(); }
    Index operator[](Index i) const { return listed() ? list[extent(first + i)] : first + i; }
    Order part(Index begin, Index length) const {
        return {std::min(length, count - begin), list, first + begin};
    }

    /// Number `which` of so many equal parts.
    Order slice(Index which, Index slices) const {
        const Index begin = count * which / slices;
        return part(begin, count * (which + 1) / slices - begin);
    }

    /// The work of spending so much on each.
    double work(double each) const { return static_cast<double>(count) * each; }

    /// At most `most` of them, evenly spread.
    std::vector<int> thinned(Index most) const {
        std::vector<int> some(extent(std::min(most, count)));
        for (Index i = 0; int& sample : some) sample = static_cast<int>((*this)[i++ * count / size_of(some)]);
        return some;
    }
};

/// Calls `use(place of its first, part)` for the parts of `size` that `order` falls into. Several threads may
/// do so, if the `work` on each sample is worth it.
template <class Use>
void for_each_part(Order order, Index size, double work, const Use& use) {
    const auto one = [&](Index i) { use(i * size, order.part(i * size, size)); };
    each_in_parallel((order.count + size - 1) / size, order.work(work), std::cref(one));
}

}  // namespace perceptron::detail

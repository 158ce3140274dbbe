#pragma once

#include <algorithm>
#include <vector>

#include "../kernels/parallel.hpp"
#include "random.hpp"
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

    std::vector<int> numbers() const {
        std::vector<int> all(extent(count));
        for (Index i = 0; int& sample : all) sample = static_cast<int>((*this)[i++]);
        return all;
    }

    /// At most `most` of them, one from each of so many stretches. Where in it is left to chance, or samples
    /// that come in turns would all be of one kind.
    std::vector<int> thinned(Index most) const {
        if (most >= count) return numbers();
        std::vector<int> some(extent(most));
        Random random{0};
        for (Index i = 0; int& sample : some) {
            const Order stretch = slice(i++, most);
            sample = static_cast<int>(stretch[static_cast<Index>(random.below(extent(stretch.count)))]);
        }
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

#pragma once

#include <algorithm>

#include "layer.hpp"

namespace perceptron::detail {

/// Each input's values in a couple of thousand of the samples: a row for each input, in rising order.
template <std::floating_point T>
RowMatrix<T> sorted_inputs(const Examples<T>& examples) {
    const Index most = std::clamp<Index>((Index{1} << 17) / examples.samples.inputs(), 256, 2048);
    const std::vector<int> some = examples.some(most);
    require_finite(examples.samples, Order::of(some));
    RowMatrix<T> sorted = examples.samples.matrix(some).transpose();
    each_in_parallel(sorted.rows(), Order{sorted.size()}.work(30 * nanosecond),
                     [&](Index j) { std::sort(&sorted(j, 0), &sorted(j, 0) + sorted.cols()); });
    return sorted;
}

template <class T>
T quantile(std::span<const T> sorted, double share) {
    return sorted[static_cast<std::size_t>(std::lround(share * static_cast<double>(sorted.size() - 1)))];
}

}  // namespace perceptron::detail

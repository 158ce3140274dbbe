#pragma once

#include "../kernels/sparse_weights.hpp"
#include "row.hpp"

namespace perceptron::detail {

/// A sparse row that `SparseWeights` can score.
struct ListedRow : SparseRow<float> {
    std::span<const float> head_start{};  ///< none, or one for each class

    /// With its row of the head starts, if there are any.
    static ListedRow of(const SparseRow<float>& x, const RowMatrix<float>& head_starts, Index row) {
        return {x, head_starts.size() > 0 ? std::span(&head_starts(row, 0), extent(head_starts.cols()))
                                          : std::span<const float>()};
    }

    using SparseRow<float>::dot;
    bool dot(const kernels::SparseWeights& weights, std::span<float> z) const {
        const bool finite = weights.score(view(), z.data());
        std::transform(head_start.begin(), head_start.end(), z.begin(), z.begin(), std::plus());
        return finite;
    }

    using SparseRow<float>::add_to;
    bool add_to(const kernels::SparseWeights::Adder<false>& neuron, float step) const {
        return neuron.add(step, view()) && neuron.add_to_bias(step, 1);
    }
};

}  // namespace perceptron::detail

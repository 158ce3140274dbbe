// The samples that a stream holds until it trains on them.
#pragma once

#include "../core/batch.hpp"

namespace perceptron::detail {

/// All dense or all sparse.
template <Number T>
struct Window {
    std::vector<T> values;
    std::vector<int> indices;  ///< sparse only
    std::vector<int> ends;     ///< sparse only: 0, then where each row ends
    std::vector<int> labels;
    std::vector<double> weights;

    Index samples() const { return size_of(labels); }
    bool sparse() const { return !ends.empty(); }

    template <class Row>
    bool takes() const {
        return labels.empty() || sparse() == std::same_as<Row, kernels::SparseRow<T>>;
    }

    template <class Row>
    void add(const Row& row, int label, double weight) {
        values.insert(values.end(), row.values, row.values + row.count);
        if constexpr (std::same_as<Row, kernels::SparseRow<T>>) {
            if (ends.empty()) ends.push_back(0);
            indices.insert(indices.end(), row.indices, row.indices + row.count);
            ends.push_back(static_cast<int>(indices.size()));
        }
        labels.push_back(label);
        weights.push_back(weight);
    }

    /// Whether the parts fit together, as they must after loading.
    bool consistent(Index inputs, Index classes) const {
        const auto all_below = [](const std::vector<int>& numbers, Index limit) {
            return std::all_of(numbers.begin(), numbers.end(),
                               [&](int number) { return number >= 0 && number < limit; });
        };
        if (weights.size() != labels.size() || !all_below(labels, classes)) return false;
        if (!sparse()) return indices.empty() && size_of(values) == samples() * inputs;
        return size_of(ends) == samples() + 1 && ends.front() == 0 &&
               std::is_sorted(ends.begin(), ends.end()) && ends.back() == size_of(values) &&
               indices.size() == values.size() && all_below(indices, inputs);
    }

    /// Keeps the memory.
    void clear() {
        values.clear();
        indices.clear();
        ends.clear();
        labels.clear();
        weights.clear();
    }

    /// Returns `use(batch)`.
    template <class Use>
    decltype(auto) view(Index inputs, Use use) const {
        const char* call = "stream: the latest window of samples cannot be used";

        if (sparse())
            return use(SparseBatch<T>{call, samples(), inputs, values.data(), indices.data(), ends.data()});
        return use(batch_of_grid<T>(call, values.data(), samples(), inputs, inputs, 1));
    }
};

}  // namespace perceptron::detail

// The samples that a stream holds.
#pragma once

#include "../samples/row_reader.hpp"
#include "../training/examples.hpp"

namespace perceptron::detail {

/// Labelled rows. All are dense or all are sparse, as the first one is.
template <Number T>
struct Window {
    std::vector<T> values;
    std::vector<int> indices;  ///< sparse only
    std::vector<int> ends;     ///< sparse only: 0, then where each row ends
    std::vector<int> labels;
    std::vector<double> weights;

    Index size() const { return size_of(labels); }
    bool sparse() const { return !ends.empty(); }

    template <Row X>
    void add(const X& row, Index inputs, int label, double weight) {
        constexpr bool dense_row = std::same_as<X, DenseRow<T>>;
        if (labels.empty() && !dense_row) ends = {0};
        if (sparse()) {
            row.for_each([&](Index j, T value) {
                if (value == 0) return;
                values.push_back(value);
                indices.push_back(static_cast<int>(j));
            });
            ends.push_back(static_cast<int>(values.size()));
        } else if (dense_row) {
            values.insert(values.end(), row.values.begin(), row.values.end());
        } else {
            values.resize(values.size() + extent(inputs));
            row.for_each([&](Index j, T value) { values.end()[j - inputs] = value; });
        }
        labels.push_back(label);
        weights.push_back(weight);
    }

    /// Adds row i of another window.
    void add(const Window& from, Index i, Index inputs) {
        const auto take = [&](const auto& row) {
            add(row, inputs, from.labels[extent(i)], from.weights[extent(i)]);
        };
        if (from.sparse()) return take(Compressed<T>{from.values, from.indices, from.ends}.row(i));
        take(DenseRow<T>{std::span(from.values).subspan(extent(i * inputs), extent(inputs))});
    }

    /// Keeps the memory.
    void clear() {
        std::apply([](auto&... lists) { (lists.clear(), ...); },
                   std::tie(values, indices, ends, labels, weights));
    }

    /// Drops all but the last `count` rows.
    void keep_last(Index count, Index inputs) {
        const Index rows = size() - count;
        const Index entries = sparse() ? ends[extent(rows)] : rows * inputs;
        const auto drop = [](auto& list, Index first) {
            list.erase(list.begin(), list.begin() + std::min(first, size_of(list)));
        };
        drop(values, entries);
        drop(indices, entries);
        drop(ends, rows);
        drop(labels, rows);
        drop(weights, rows);
        for (int& end : ends) end -= static_cast<int>(entries);
    }

    /// Without the weights.
    Examples<T> examples(Index inputs, Index classes) const {
        const char* call = "stream: the latest window of samples cannot be used";
        return {sparse() ? Samples<T>(call, Compressed<T>{values, indices, ends}, inputs)
                         : Samples<T>(call, rows(values.data(), size(), inputs), inputs),
                Eigen::Map<const Eigen::VectorXi>(labels.data(), size()), classes};
    }

    void fields(auto& archive, Index inputs, Index classes) {
        archive.list("labels", labels);
        archive.list("sample-weights", weights);
        archive.list("ends", ends);
        archive.list("indices", indices);
        archive.list("values", values);
        const bool shaped = sparse()
                                ? size_of(ends) == size() + 1 && ends.front() == 0 &&
                                      std::is_sorted(ends.begin(), ends.end()) &&
                                      ends.back() == size_of(values) && indices.size() == values.size() &&
                                      Compressed<T>{values, indices, ends}.tidy(inputs)
                                : indices.empty() && size_of(values) == size() * inputs;
        archive.require(
            shaped && weights.size() == labels.size() &&
                std::all_of(labels.begin(), labels.end(),
                            [&](int label) { return label >= 0 && label < classes; }) &&
                std::all_of(weights.begin(), weights.end(), [](double weight) { return weight > 0; }),
            "a window of samples");
    }
};

/// The latest samples of each class, from which a window that lacks some classes is filled up.
template <Number T>
struct Reserve {
    std::vector<Window<T>> classes;

    /// The samples to keep of each class: about two thousand in all, or fewer if they are long.
    static Index quota(const Window<T>& like, Index class_count) {
        const Index length = 1 + size_of(like.values) / like.size();
        return std::max<Index>(2, std::min<Index>(2048, (Index{1} << 22) / length) / class_count);
    }

    void take(const Window<T>& window, Index inputs, Index class_count, bool all) {
        classes.resize(extent(class_count));
        const Index most = quota(window, class_count);
        for (Index i = 0; i < window.size(); ++i) {
            Window<T>& kept = classes[extent(window.labels[extent(i)])];
            if (all || kept.size() < most) kept.add(window, i, inputs);
        }
        for (Window<T>& kept : classes) {
            if (kept.size() > most) kept.keep_last(most, inputs);
        }
    }

    /// Adds `count` samples of a class to a window. It goes round the latest `fresh` of them as often as it
    /// must.
    void lend(Window<T>& to, Index label, Index count, double fresh, Index inputs) const {
        if (label >= size_of(classes)) return;
        const Window<T>& kept = classes[extent(label)];
        const auto usable = static_cast<Index>(std::min(static_cast<double>(kept.size()), fresh));
        for (Index i = 0; i < count && usable > 0; ++i) to.add(kept, kept.size() - 1 - i % usable, inputs);
    }
};

}  // namespace perceptron::detail

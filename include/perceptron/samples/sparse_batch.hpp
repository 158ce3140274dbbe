// Sparse samples that are worked out when they are read.
#pragma once

#include <Eigen/SparseCore>

#include "row_reader.hpp"

namespace perceptron {

/// They may be far larger than what they come from: a byte of text gives about four entries. A row has each
/// input at most once, in any order. It is a view, like `Samples`.
struct SparseBatch {
    /// Appends some of the rows.
    using Fill = std::function<void(detail::Order, detail::CompressedCopy<float>&)>;

    Index size = 0;
    Index inputs = 0;
    Index entries = 0;  ///< about as many as all the rows have, or more
    Fill fill{};
    /// For training beside another model: the log-odds that it gives each row, to which the weights then only
    /// add.
    RowMatrix<float> head_start{};

    /// Of any batch. Its values must be finite.
    template <std::floating_point T>
    static SparseBatch of(const Samples<T>& samples) {
        return {samples.size(), samples.inputs(),
                samples.sparse() ? detail::size_of(samples.compressed().values)
                                 : samples.size() * samples.inputs(),
                [samples](detail::Order order, detail::CompressedCopy<float>& to) {
                    detail::for_each_row(samples, order, [&](Index place, const auto& row) {
                        row.for_each([&](Index j, T x) {
                            float value = 0;
                            if (!detail::convert(x, value) || !kernels::is_finite(value))
                                samples.fail(order[place], detail::Fault::not_finite);
                            if (value != 0) to.add(j, value);
                        });
                        to.end_row();
                    });
                }};
    }

    /// One of its rows, worked out now.
    SparseBatch only(Index row) const {
        detail::CompressedCopy<float> one;
        fill({1, {}, row}, one);
        return of(Samples<float>("only", std::move(one).share(), inputs));
    }

    /// A copy, as any perceptron takes it.
    template <std::floating_point T = double>
    Eigen::SparseMatrix<T, Eigen::RowMajor> matrix() const {
        detail::CompressedCopy<float> all;
        fill({size}, all);
        const detail::Compressed<float> rows = detail::tidied("matrix", all.view(), inputs);
        return Eigen::Map<const Eigen::SparseMatrix<float, Eigen::RowMajor>>(
                   size, inputs, detail::size_of(rows.values), rows.starts.data(), rows.indices.data(),
                   rows.values.data())
            .template cast<T>();
    }
};

namespace detail {

/// Reads `SparseBatch` a few at a time, and keeps the first of them, up to a number of entries.
class SparseReader {
public:
    explicit SparseReader(const SparseBatch& rows, Index most_kept = 0) : rows_(rows) {
        kept_.values.reserve(std::min(most_kept, rows.entries));
        kept_.indices.reserve(kept_.values.capacity());
        while (kept() < rows.size && kept_.values.size() < most_kept / 16 * 15)
            rows.fill(Order{rows.size}.part(kept(), rows_for(most_kept / 16)), kept_);
    }

    const SparseBatch& batch() const { return rows_; }

    /// Calls `use(place in order, row)`.
    void read(Order order, auto use) {
        const Index together = rows_for(Index{1} << 20);
        for (Index first = 0; first < order.count; first += together) {
            const Order part = order.part(first, together);
            missing_.clear();
            for (Index i = 0; i < part.count; ++i) {
                if (part[i] >= kept()) missing_.push_back(static_cast<int>(part[i]));
            }
            fresh_.clear();
            if (!missing_.empty()) rows_.fill(Order::of(missing_), fresh_);
            for (Index i = 0, next = 0; i < part.count; ++i) {
                if (i + 1 < part.count && part[i + 1] < kept())
                    kernels::prefetch_passing(kept_.view().row(part[i + 1]).view());
                use(first + i, part[i] < kept() ? kept_.view().row(part[i]) : fresh_.view().row(next++));
            }
        }
    }

private:
    Index rows_for(Index entries) const {
        return 1 + entries / (1 + rows_.entries / std::max<Index>(rows_.size, 1));
    }

    Index kept() const { return kept_.starts.size() - 1; }

    const SparseBatch& rows_;
    CompressedCopy<float> kept_;
    CompressedCopy<float> fresh_;
    std::vector<int> missing_;
};

}  // namespace detail
}  // namespace perceptron

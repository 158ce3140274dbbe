// Sparse samples that are worked out when they are read.
#pragma once

#include <Eigen/SparseCore>

#include "row_reader.hpp"

namespace perceptron {

/// They may be far larger than what they come from: a byte of text gives about four entries. A row has each
/// input at most once, in any order. It is a view, like `Samples`.
struct SparseBatch {
    /// Appends some of the rows. Several threads may call it at once.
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

    /// Of spending so much on each entry of a row.
    double work(double each) const {
        return each * static_cast<double>(entries) / static_cast<double>(std::max<Index>(size, 1));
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

/// Reads a `SparseBatch` a few rows at a time, and keeps the first of them, up to a number of entries.
class SparseReader {
public:
    using Rows = std::span<const SparseRow<float>>;

    explicit SparseReader(const SparseBatch& rows, Index most_kept = 0)
        : rows_(rows), together_(1 + (Index{1} << 20) / (1 + static_cast<Index>(rows.work(1)))) {
        kept_.values.reserve(std::min(most_kept, rows.entries));
        kept_.indices.reserve(kept_.values.capacity());
        while (kept() < rows.size && kept_.values.size() < most_kept / 16 * 15)
            fill(Order{rows.size}.part(kept(), together_), kept_);
    }

    const SparseBatch& batch() const { return rows_; }

    /// Calls `use(place in order of the first, rows)`.
    void read_many(Order order, const std::function<void(Index, Rows)>& use) {
        std::vector<SparseRow<float>> rows;
        std::vector<int> missing;
        for (Index first = 0; first < order.count; first += together_) {
            const Order part = order.part(first, together_);
            missing.clear();
            for (Index i = 0; i < part.count; ++i) {
                if (part[i] >= kept()) missing.push_back(static_cast<int>(part[i]));
            }
            fresh_.clear();
            if (!missing.empty()) fill(Order::of(missing), fresh_);
            rows.clear();
            for (Index i = 0, next = 0; i < part.count; ++i)
                rows.push_back(part[i] < kept() ? kept_.view().row(part[i]) : fresh_.view().row(next++));
            use(first, rows);
        }
    }

    /// Calls `use(place in order, row)`.
    void read(Order order, auto use) {
        read_many(order, [&](Index first, Rows rows) {
            for (Index i = 0; i < size_of(rows); ++i) use(first + i, fetching_next(rows, i));
        });
    }

    static const SparseRow<float>& fetching_next(Rows rows, Index i) {
        if (i + 1 < size_of(rows)) kernels::prefetch_passing(rows[extent(i + 1)].view());
        return rows[extent(i)];
    }

private:
    Index kept() const { return kept_.starts.size() - 1; }

    void fill(Order order, CompressedCopy<float>& to) {
        const double work = order.work(rows_.work(4 * nanosecond));
        const Index threads = threads_for(order.count, work);
        if (threads == 1) return rows_.fill(order, to);
        parts_.resize(extent(threads));
        each_in_parallel(threads, work, [&](Index i) {
            // On the stack, so that no two threads write to one cache line.
            CompressedCopy<float> own = std::move(parts_[extent(i)]);
            own.clear();
            rows_.fill(order.slice(i, threads), own);
            parts_[extent(i)] = std::move(own);
        });
        to.append(parts_);
    }

    const SparseBatch& rows_;
    Index together_;  ///< rows
    CompressedCopy<float> kept_;
    CompressedCopy<float> fresh_;
    std::vector<CompressedCopy<float>> parts_;  ///< of each thread
};

}  // namespace detail
}  // namespace perceptron

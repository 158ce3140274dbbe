// Walks through samples row by row, at the pace of the caches.
#pragma once

#include "samples.hpp"

namespace perceptron::detail {

/// Hands out dense samples as lists of rows, copying a cache-sized chunk at a time if it must.
template <Number T>
class RowReader {
public:
    /// Calls `use(part, rows)` for each chunk of `order`.
    template <class Use>
    void read(const Samples<T>& samples, Order order, Use use) {
        for (Index done = 0; done < order.count;) {
            const Order part = next(samples, order, done);
            use(part, kernels::RowList<T>{starts_.data(), part.count, order.listed()});
            done += part.count;
        }
    }

private:
    Order next(const Samples<T>& samples, Order order, Index done) {
        const kernels::Grid<T>& grid = samples.grid();
        const Index stride = padded<T>(samples.inputs());
        const Index bytes = stride * Index{sizeof(T)};
        const Index least = bytes <= 8192 || grid.by_columns ? 64 : 16;
        const Order part =
            order.part(done, grid.has_rows() ? 1024 : std::clamp<Index>(4096 / bytes * 64, least, 1024));
        starts_.resize(part.count + kernels::RowList<T>::slack);
        if (grid.has_rows()) {
            // What follows in a list is likely to be read next.
            const Index known = order.listed() ? size_of(order.list) - order.first : order.count;
            for (Index i = 0; i < starts_.size(); ++i)
                starts_[i] = grid.values + order[std::min(done + i, known - 1)] * grid.stride;
        } else {
            copies_.resize(part.count * stride);
            samples.copy(part, {copies_.data(), part.count, samples.inputs(), Eigen::OuterStride<>(stride)});
            for (Index i = 0; i < starts_.size(); ++i)
                starts_[i] = &copies_[std::min(i, part.count - 1) * stride];
        }
        return part;
    }

    Buffer<T> copies_;
    Buffer<const T*> starts_;
};

/// Calls `use(place in order, row)` for each of some dense samples.
template <Number T, class Use>
void for_each_dense_row(const Samples<T>& samples, Order order, Use use) {
    RowReader<T>().read(samples, order, [&](Order part, const kernels::RowList<T>& rows) {
        for (Index i = 0; i < part.count; ++i) {
            if (rows.scattered) kernels::prefetch(rows.starts[i + 4], samples.inputs());
            use(part.first - order.first + i, DenseRow<T>{{rows.starts[i], extent(samples.inputs())}});
        }
    });
}

/// The same for sparse samples. `bytes_per_input` is what `use` looks up for each entry: if all of that is
/// too much for the nearest caches, each row names the inputs of the next.
template <Number T, class Use>
void for_each_sparse_row(const Samples<T>& samples, Order order, Index bytes_per_input, Use use) {
    const Compressed<T>& rows = samples.compressed();
    const bool large = bytes_per_input * samples.inputs() > Index{4} << 20;
    for (Index i = 0; i < order.count; ++i) {
        SparseRow<T> row = rows.row(order[i]);
        if (i + 8 < order.count) {
            kernels::prefetch(&rows.starts[extent(order[i + 8])]);
            kernels::prefetch_passing(rows.row(order[i + 4]).view());
            const auto next = rows.indices.subspan(extent(rows.starts[extent(order[i + 1])]));
            if (large && next.size() >= row.indices.size()) row.ahead = next.data();
        }
        use(i, row);
    }
}

template <Number T, class Use>
void for_each_row(const Samples<T>& samples, Order order, Use use) {
    samples.sparse() ? for_each_sparse_row(samples, order, 0, use) : for_each_dense_row(samples, order, use);
}

/// Fails at the first of these samples that holds NaN or infinity.
template <Number T>
void require_finite(const Samples<T>& samples, Order order) {
    for_each_row(samples, order, [&](Index place, const auto& row) {
        if (!all_finite(row.values)) samples.fail(order[place], Fault::not_finite);
    });
}

/// Throws for a sample that could not be learned or scored. NaN is looked for in the sample as it was given.
template <Number T>
[[noreturn]] void fail_at(const Samples<T>& samples, Index sample, Fault fault) {
    require_finite(samples, Order{1, {}, sample});
    samples.fail(sample, fault == Fault::not_finite ? Fault::overflows_scores : fault);
}

}  // namespace perceptron::detail

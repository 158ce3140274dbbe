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
            const Order rest = order.part(done, order.count);
            const kernels::RowList<T> rows =
                samples.grid().has_rows() ? in_place(samples, rest) : copied(samples, rest);
            use(rest.part(0, rows.count), rows);
            done += rows.count;
        }
    }

private:
    kernels::RowList<T> in_place(const Samples<T>& samples, Order rest) {
        const T* const values = samples.grid().values;
        const Index stride = samples.grid().stride;
        const Index count = std::min<Index>(rest.count, 1024);
        // What follows in a list is likely to be read next.
        const Index left = rest.listed() ? size_of(rest.list) - rest.first : rest.count;
        // Far enough to cover the time that memory takes, and a block of rows, unless those would fill the
        // cache.
        const Index bytes = samples.inputs() * Index{sizeof(T)};
        const Index ahead =
            std::min({std::max(16384 / bytes, std::clamp<Index>(65536 / bytes, 4, 16)), Index{224}, left});
        starts_.resize(count + ahead + 32);
        const Index known = std::min(starts_.size(), left);
        const T** const starts = starts_.data();
        for (Index i = 0; i < known; ++i) starts[i] = values + rest[i] * stride;
        std::fill(starts + known, starts_.end(), starts[known - 1]);
        return {starts, count, {starts + ahead}, rest.listed() ? 0 : stride};
    }

    kernels::RowList<T> copied(const Samples<T>& samples, Order rest) {
        const kernels::Grid<T>& grid = samples.grid();
        const Index stride = padded<T>(samples.inputs());
        const Index bytes = stride * Index{sizeof(T)};
        // Columns are read in runs of a few cache lines, while the next are on their way.
        const Index most = grid.by_columns
                               ? std::clamp<Index>(1024 / bytes * 32, bytes <= 4096 ? 32 : 64, 512)
                               : std::clamp<Index>(4096 / bytes * 64, bytes <= 8192 ? 64 : 16, 1024);
        const Order part = rest.part(0, most);
        copies_.resize(part.count * stride);
        starts_.resize(part.count + 32);
        for (Index i = 0; i < starts_.size(); ++i)
            starts_[i] = &copies_[std::min(i, part.count - 1) * stride];
        samples.copy(part, {copies_.data(), part.count, samples.inputs(), Eigen::OuterStride<>(stride)});
        kernels::RowList<T> rows{starts_.data(), part.count, {starts_.data()}, stride};
        if (grid.values == nullptr || rest.listed() || rest.count < 2 * most) return rows;
        // Between them, the rows of this chunk fetch every cache line of the next.
        const Index line = in_whole_vectors<T>(1);
        const Index lines = most / line;
        next_.resize(most + 32);
        for (Index i = 0; i < next_.size(); ++i)
            next_[i] = grid.values + rest[most] + i % lines * line + line - 1 +
                       std::min(i / lines, samples.inputs() - 1) * grid.stride;
        rows.ahead = {next_.data(), grid.stride};
        return rows;
    }

    Buffer<T> copies_;
    Buffer<const T*> starts_;
    Buffer<const T*> next_;
};

/// Calls `use(place in order, row)` for each of some dense samples.
template <Number T, class Use>
void for_each_dense_row(const Samples<T>& samples, Order order, Use use) {
    RowReader<T>().read(samples, order, [&](Order part, const kernels::RowList<T>& rows) {
        for (Index i = 0; i < part.count; ++i) {
            if (rows.stride == 0) kernels::prefetch(rows.starts[i + 4], samples.inputs());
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

// Walks through samples row by row, at the pace of the caches.
#pragma once

#include "../kernels/row_lists.hpp"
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
            const kernels::RowList<T> rows = next(samples, rest);
            use(rest.part(0, rows.count), rows);
            done += rows.count;
        }
    }

private:
    kernels::RowList<T> next(const Samples<T>& samples, Order rest) {
        const kernels::Grid<T>& grid = samples.grid();
        const Index inputs = samples.inputs();
        if (grid.has_rows()) {
            const Index known = rest.listed() ? size_of(rest.list) - rest.first : rest.count;
            return lists_.in_place(grid, inputs, rest, rest.count, known, rest.listed());
        }
        const T* const columns =
            grid.values != nullptr && !rest.listed() ? grid.values + rest.first : nullptr;
        return lists_.copied(grid, inputs, columns, rest.count, [&](Index count, T* to, Index stride) {
            samples.copy(rest.part(0, count), {to, count, inputs, Eigen::OuterStride<>(stride)});
        });
    }

    kernels::RowLists<T> lists_;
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

/// The same on several threads, if the `work` on each sample is worth it. Each has its own copy of `use`.
template <Number T, class Use>
void for_each_row_in_parallel(const Samples<T>& samples, Order order, double work, const Use& use) {
    in_parallel(order.count, order.work(work), [&](Index begin, Index end) {
        Use own = use;
        for_each_row(samples, order.part(begin, end - begin),
                     [&](Index i, const auto& row) { own(begin + i, row); });
    });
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

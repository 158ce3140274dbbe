// Presents any batch as one of two plain types, so that what follows is compiled once per scalar.
#pragma once

#include <functional>

#include "../kernels/columns.hpp"
#include "../kernels/sparse.hpp"
#include "inputs.hpp"
#include "weights.hpp"

namespace perceptron::detail {

/// Some of a batch's samples, in the order to take them: those in `indices`, or without it a plain run.
struct Order {
    Index count = 0;
    const int* indices = nullptr;
    Index first = 0;

    static Order of(const std::vector<int>& list) { return {size_of(list), list.data()}; }
    Index operator[](Index i) const { return indices != nullptr ? indices[first + i] : first + i; }
    Order part(Index begin, Index length) const {
        return {std::min(length, count - begin), indices, first + begin};
    }
};

template <Number T>
struct DenseBatch {
    using Scalar = T;
    const char* call;  ///< the public function, for messages
    Index samples;
    Index inputs;
    /// Writes the samples as rows, `stride` apart.
    std::function<void(Order order, T* to, Index stride)> copy{};
    bool by_columns = false;    ///< copying is quick only for consecutive samples
    const T* values = nullptr;  ///< the user's memory if it holds T: rows, or columns, `stride` apart
    Index stride = 0;

    bool has_rows() const { return values != nullptr && !by_columns; }
};

template <Number T>
struct SparseBatch {
    using Scalar = T;
    const char* call;
    Index samples;
    Index inputs;
    const T* values;
    const int* indices;
    const int* starts;
    const int* counts = nullptr;  ///< null when each row ends where the next starts

    kernels::SparseRow<T> row(Index i) const {
        return {values + starts[i], indices + starts[i],
                counts != nullptr ? counts[i] : starts[i + 1] - starts[i]};
    }

    /// `count` indices from the start of row i,
    /// for fetching weights that are too many for the nearest caches.
    const int* ahead(Index i, Index count, Index neurons) const {
        const bool large = neurons * inputs * Index{sizeof(T)} > Index{4} << 20;
        return large && counts == nullptr && starts[i] + count <= starts[samples] ? indices + starts[i]
                                                                                  : nullptr;
    }
};

template <Number T>
[[noreturn]] PERCEPTRON_NOINLINE void fail_at_row(const char* call, Index row, const T* values, Index count) {
    fail(call, ": row ", row, fault_of(values, count));
}

/// A batch whose row i starts at `start(i)` and has its values `step` apart.
template <Number T, class Start>
DenseBatch<T> batch_of_rows(const char* call, Index samples, Index inputs, Index step, Start start) {
    return {call, samples, inputs, [=](Order order, T* to, Index stride) {
                for (Index i = 0; i < order.count; ++i) {
                    if (order.indices != nullptr && i + 4 < order.count)
                        kernels::prefetch(start(order[i + 4]), inputs);
                    if (!convert(start(order[i]), step, inputs, to + i * stride))
                        fail(call, ": row ", order[i], not_whole);
                }
            }};
}

/// Consecutive samples from contiguous columns. Returns false if a value does not convert.
template <Number T, class From>
bool copy_columns(const From* from, Index from_stride, Index samples, Index inputs, T* to, Index to_stride) {
    if constexpr (std::same_as<From, T>) {
        kernels::transpose(from, from_stride, inputs, samples, to, to_stride);
    } else {
        constexpr Index group = 16;
        Buffer<T> converted(group * samples);
        for (Index first = 0; first < inputs; first += group) {
            const Index count = std::min(group, inputs - first);
            for (Index j = 0; j < count; ++j) {
                if (!convert(from + (first + j) * from_stride, 1, samples, converted.data() + j * samples))
                    return false;
            }
            kernels::transpose(converted.data(), samples, count, samples, to + first, to_stride);
        }
    }
    return true;
}

/// A batch whose values are `values[sample * down + input * across]`.
template <Number T, class From>
DenseBatch<T> batch_of_grid(const char* call, const From* values, Index samples, Index inputs, Index down,
                            Index across) {
    if (inputs == 1) across = 1;
    DenseBatch<T> batch =
        batch_of_rows<T>(call, samples, inputs, across, [=](Index i) { return values + i * down; });
    batch.by_columns = across != 1 && down == 1;
    if (batch.by_columns) {
        batch.copy = [=, row_by_row = batch.copy](Order order, T* to, Index stride) {
            if (order.indices != nullptr ||
                !copy_columns(values + order.first, across, order.count, inputs, to, stride)) {
                row_by_row(order, to, stride);
            }
        };
    }
    if constexpr (std::same_as<From, T>) {
        if (across == 1 || down == 1) batch.values = values;
        batch.stride = batch.by_columns ? across : down;
    }
    return batch;
}

template <Number T, EigenSparse X, class Use>
decltype(auto) with_sparse_batch(const char* call, const X& x, Use use) {
    if constexpr (!std::derived_from<X, Eigen::SparseCompressedBase<X>>) {
        constexpr int order = X::IsRowMajor != 0 ? Eigen::RowMajor : Eigen::ColMajor;
        return with_sparse_batch<T>(
            call, Eigen::SparseMatrix<typename X::Scalar, order, typename X::StorageIndex>(x), use);
    } else if constexpr (X::IsRowMajor != 0 && std::same_as<typename X::StorageIndex, int> &&
                         std::same_as<typename X::Scalar, T>) {
        return use(SparseBatch<T>{call, x.rows(), x.cols(), x.valuePtr(), x.innerIndexPtr(),
                                  x.outerIndexPtr(), x.innerNonZeroPtr()});
    } else {
        const auto for_each_entry = [&](auto visit) {
            for (Index outer = 0; outer < x.outerSize(); ++outer) {
                for (typename Eigen::SparseCompressedBase<X>::InnerIterator entry(x, outer); entry; ++entry)
                    visit(entry);
            }
        };
        if (x.nonZeros() > std::numeric_limits<int>::max())
            fail(call, ": a sparse batch has at most 2^31 - 1 entries");
        // A counting sort by row. Filling row i moves starts[i + 1] from
        // where that row starts to where it ends.
        auto starts = Buffer<int>::zeros(x.rows() + 2);
        for_each_entry([&](const auto& entry) { ++starts[entry.row() + 2]; });
        for (Index i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
        Buffer<T> values(x.nonZeros());
        Buffer<int> indices(values.size());
        // Entries by column land all over memory, so each place is fetched a little before it is written.
        const Index peek_end = X::IsRowMajor == 0 && x.isCompressed() ? x.outerIndexPtr()[x.outerSize()] : 0;
        for_each_entry([&](const auto& entry) {
            if (const Index later = &entry.value() - x.valuePtr() + 24; later < peek_end) {
                kernels::prefetch(values.data() + starts[x.innerIndexPtr()[later] + 1]);
                kernels::prefetch(indices.data() + starts[x.innerIndexPtr()[later] + 1]);
            }
            const int place = starts[entry.row() + 1]++;
            indices[place] = static_cast<int>(entry.col());
            if (!convert(entry.value(), values[place])) fail(call, ": row ", entry.row(), not_whole);
        });
        return use(SparseBatch<T>{call, x.rows(), x.cols(), values.data(), indices.data(), starts.data()});
    }
}

/// Returns `use(batch)` for a `DenseBatch<T>` or a `SparseBatch<T>`, after checking the sizes.
template <Number T, TrainingBatch X, class Use>
decltype(auto) with_batch(const char* call, const X& x, Index inputs, Use use) {
    constexpr Index max_samples = std::numeric_limits<int>::max();
    if constexpr (EigenAny<X>) {
        if (x.rows() > max_samples) fail(call, ": a batch has at most ", max_samples, " samples");
        if (x.cols() != inputs && x.rows() != 0) {
            fail(call, ": the samples have ", x.cols(), " columns but the model has ", inputs,
                 " inputs; samples go in rows");
        }
    }
    if constexpr (PlainBatch<X>) {
        return use(x);
    } else if constexpr (EigenSparse<X>) {
        return with_sparse_batch<T>(call, x, use);
    } else if constexpr (InMemory<X>) {
        return use(batch_of_grid<T>(call, x.data(), x.rows(), inputs, x.rowStride(), x.colStride()));
    } else if constexpr (EigenDense<X>) {
        return with_batch<T>(call, x.eval(), inputs, use);
    } else {
        const auto first = std::begin(x);
        for (Index i = 0; i < size_of(x); ++i) {
            if (size_of(first[i]) != inputs) {
                fail(call, ": row ", i, " has ", size_of(first[i]), " values but the model has ", inputs,
                     " inputs");
            }
        }
        return use(
            batch_of_rows<T>(call, size_of(x), inputs, 1, [first](Index i) { return std::data(first[i]); }));
    }
}

}  // namespace perceptron::detail

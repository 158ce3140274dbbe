// Walks through a batch row by row, at the pace of the caches.
#pragma once

#include "batch.hpp"
#include "sample.hpp"

namespace perceptron::detail {

/// A row length rounded up so that rows start on vector boundaries, unless that wastes too much.
template <class T>
Index padded(Index length) {
    constexpr Index lanes = kernels::widest_bytes / Index{sizeof(T)};
    return length < lanes ? length : (length + lanes - 1) / lanes * lanes;
}

/// Hands out a dense batch as pointers to rows, copying a cache-sized chunk at a time if it must.
template <Number T>
class RowReader {
public:
    /// Rows past the end of a chunk can be read, this far: kernels round up and fetch ahead.
    static constexpr Index slack = 128;

    /// Calls `use(part, rows)` for each chunk of `order`.
    template <class Use>
    void read(const DenseBatch<T>& batch, Order order, Use use) {
        for (Index done = 0; done < order.count;) {
            const Order part = next(batch, order, done);
            use(part, static_cast<const T* const*>(rows_.data()));
            done += part.count;
        }
    }

    /// The samples to score together: as many as stay in the first cache,
    /// or more if the weights leave the second.
    static Index block(Index neurons, Index inputs) {
        const Index bytes = inputs * Index{sizeof(T)};
        return bytes <= 1024 || (neurons >= 16 && neurons * bytes > 256 * 1024) ? 16 : bytes <= 2048 ? 8 : 4;
    }

    /// How many rows ahead to fetch, to cover the time that memory takes.
    static Index lookahead(Index inputs, Index block) {
        return std::clamp<Index>(4096 / (inputs * Index{sizeof(T)}), block, 64);
    }

private:
    PERCEPTRON_NOINLINE Order next(const DenseBatch<T>& batch, Order order, Index done) {
        const Index stride = padded<T>(batch.inputs);
        const Index bytes = stride * Index{sizeof(T)};
        const Index least = bytes <= 8192 || batch.by_columns ? 64 : 16;
        const Order part =
            order.part(done, batch.has_rows() ? 1024 : std::clamp<Index>(4096 / bytes * 64, least, 1024));
        rows_.resize(part.count + slack);
        if (batch.has_rows()) {
            for (Index i = 0; i < rows_.size(); ++i)
                rows_[i] = batch.values + order[std::min(done + i, order.count - 1)] * batch.stride;
        } else {
            buffer_.resize(part.count * stride);
            batch.copy(part, buffer_.data(), stride);
            for (Index i = 0; i < rows_.size(); ++i)
                rows_[i] = buffer_.data() + std::min(i, part.count - 1) * stride;
        }
        return part;
    }

    Buffer<T> buffer_;
    Buffer<const T*> rows_;
};

/// Calls `use(sample, row)` for each sample of `order`.
template <Number T, class Use>
void for_each_row(const DenseBatch<T>& batch, Order order, Use use) {
    RowReader<T>().read(batch, order, [&](Order part, const T* const* rows) {
        for (Index i = 0; i < part.count; ++i) {
            if (order.indices != nullptr) kernels::prefetch(rows[i + 4], batch.inputs);
            use(part[i], DenseRow<T>{rows[i], batch.inputs});
        }
    });
}

template <Number T, class Use>
void for_each_row(const SparseBatch<T>& batch, Order order, Use use) {
    for (Index i = 0; i < order.count; ++i) use(order[i], batch.row(order[i]));
}

}  // namespace perceptron::detail

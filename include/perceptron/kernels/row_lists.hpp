// Lists dense rows for the kernels, a chunk at a time, with what they are to fetch meanwhile.
#pragma once

#include "scorer.hpp"

namespace perceptron::kernels {

template <class T>
class RowLists {
public:
    /// The first few of `count` rows, where they lie. `numbers[i]` is known for i < `known`, and those past
    /// `count` are likely to be read next.
    RowList<T> in_place(const Grid<T>& grid, Index inputs, const auto& numbers, Index count, Index known,
                        bool scattered) {
        // Far enough to cover the time that memory takes, and a block of rows, unless those would fill the
        // cache.
        const Index bytes = inputs * Index{sizeof(T)};
        const Index ahead =
            std::min({std::max(16384 / bytes, std::clamp<Index>(65536 / bytes, 4, 16)), Index{224}, known});
        count = std::min<Index>(count, 1024);
        starts_.resize(count + ahead + spare_starts);
        known = std::min(starts_.size(), known);
        const T** const starts = starts_.data();
        for (Index i = 0; i < known; ++i) starts[i] = grid.values + numbers[i] * grid.stride;
        std::fill(starts + known, starts_.end(), starts[known - 1]);
        return {starts, count, {starts + ahead}, scattered ? 0 : grid.stride};
    }

    /// The first few of `count` rows, which `copy(so many, to, stride)` writes. If they are to come from
    /// columns of T, one after the other, those start at `columns`.
    RowList<T> copied(const Grid<T>& grid, Index inputs, const T* columns, Index count, auto copy) {
        // Rows that are a multiple of many lines apart would all compete for the same few places in the
        // cache.
        const Index padded = detail::padded<T>(inputs);
        const Index stride = padded + (grid.by_columns && padded % (8 * line) == 0 ? line : 0);
        const Index bytes = stride * Index{sizeof(T)};
        // Columns are read in runs of a few cache lines, while the next are on their way. Of long rows, the
        // second cache has no room for those, and longer runs do better.
        const bool roomy = bytes <= 4096;
        const Index most = !grid.by_columns
                               ? std::clamp<Index>(4096 / bytes * 64, bytes <= 8192 ? 64 : 16, 1024)
                           : roomy ? std::clamp<Index>(1024 / bytes * 32, 32, 512)
                                   : std::clamp<Index>((Index{2} << 20) / bytes / 32 * 32, 32, 256);
        const Index some = std::min(count, most);
        copies_.resize(some * stride);
        if (std::exchange(stride_, stride) != stride || starts_.size() != some + spare_starts ||
            starts_[0] != copies_.data()) {
            starts_.resize(some + spare_starts);
            for (Index i = 0; i < starts_.size(); ++i) starts_[i] = &copies_[std::min(i, some - 1) * stride];
        }
        copy(some, copies_.data(), stride);
        if (columns == nullptr || !roomy || count < 2 * most)
            return {starts_.data(), some, {starts_.data()}, stride};
        // Between them, the rows of this chunk fetch every cache line of the next.
        next_.resize(most + spare_starts);
        const T** next = next_.data();
        for (Index j = 0; j < line; ++j) {
            const T* const run = columns + std::min(j, inputs - 1) * grid.stride + most;
            for (Index i = std::min(line, most) - 1; i < most; i += line) *next++ = run + i;
        }
        std::fill(next, next_.end(), next[-1]);
        return {starts_.data(), some, {next_.data(), grid.stride}, stride};
    }

private:
    static constexpr Index line = 64 / sizeof(T);

    detail::Buffer<T> copies_;
    Index stride_ = 0;  ///< of the copies
    detail::Buffer<const T*> starts_;
    detail::Buffer<const T*> next_;
};

}  // namespace perceptron::kernels

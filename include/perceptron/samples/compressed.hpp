// Sparse samples as compressed rows, from any sparse Eigen matrix.
#pragma once

#include <memory>

#include "inputs.hpp"
#include "order.hpp"
#include "row.hpp"

namespace perceptron::detail {

inline void check_entries(Index count) {
    if (count > std::numeric_limits<int>::max()) fail("a sparse batch has at most 2^31 - 1 entries");
}

/// Row i has the entries from `starts[i]` to `starts[i + 1]`, in rising order of input.
template <Number T>
struct Compressed {
    std::span<const T> values;
    std::span<const int> indices;
    std::span<const int> starts;
    std::shared_ptr<const void> owner{};  ///< null if they are the user's

    SparseRow<T> row(Index i) const {
        const auto first = extent(starts[extent(i)]);
        const auto count = extent(starts[extent(i + 1)]) - first;
        return {values.subspan(first, count), indices.subspan(first, count)};
    }

    /// Whether the entries are in range, and as promised above.
    bool tidy(Index inputs) const {
        for (Index i = 0; i + 1 < size_of(starts); ++i) {
            const std::span<const int> stored = row(i).indices;
            if (!stored.empty() && (stored.front() < 0 || stored.back() >= inputs)) return false;
            if (std::adjacent_find(stored.begin(), stored.end(), std::greater_equal()) != stored.end())
                return false;
        }
        return true;
    }
};

/// Compressed rows that hold their own entries.
template <Number T>
struct CompressedCopy {
    Buffer<T> values{};
    Buffer<int> indices{};
    Buffer<int> starts = Buffer<int>::zeros(1);

    void add(Index input, T value) {
        values.push_back(value);
        indices.push_back(static_cast<int>(input));
    }

    /// Room for some more entries, to be written.
    std::pair<std::span<int>, std::span<T>> extend(Index count) {
        values.resize(values.size() + count);
        indices.resize(values.size());
        return {span_of(indices).last(extent(count)), span_of(values).last(extent(count))};
    }

    /// A row's values that are not zero, as the inputs from `first` on.
    void add_nonzero(Index first, const auto& row) {
        const Index before = values.size();
        const auto room = extend(size_of(row.values));
        // Which they are cannot be foreseen, so it takes no branch.
        std::size_t count = 0;
        row.for_each([&](Index j, auto value) {
            room.first[count] = static_cast<int>(first + j);
            room.second[count] = static_cast<T>(value);
            count += value != 0 ? 1 : 0;
        });
        values.resize(before + static_cast<Index>(count));
        indices.resize(values.size());
    }

    void end_row() { end_row_at(values.size()); }

    void end_row_at(Index entry) {
        check_entries(entry);
        starts.push_back(static_cast<int>(entry));
    }

    /// The rows of each part in turn.
    void append(std::span<const CompressedCopy> parts) {
        std::vector<Index> firsts{values.size()};
        for (const CompressedCopy& part : parts) {
            for (const int end : span_of(part.starts).subspan(1)) end_row_at(firsts.back() + end);
            firsts.push_back(firsts.back() + part.values.size());
        }
        const Order added{firsts.back() - values.size()};
        extend(added.count);
        each_in_parallel(size_of(parts), added.work(nanosecond), [&](Index i) {
            const CompressedCopy& part = parts[extent(i)];
            std::copy(part.values.begin(), part.values.end(), values.data() + firsts[extent(i)]);
            std::copy(part.indices.begin(), part.indices.end(), indices.data() + firsts[extent(i)]);
        });
    }

    void clear() {
        values.resize(0);
        indices.resize(0);
        starts.resize(1);
    }

    /// Valid until an entry is added.
    Compressed<T> view() const { return {span_of(values), span_of(indices), span_of(starts)}; }

    Compressed<T> share() && {
        const auto kept = std::make_shared<const CompressedCopy>(std::move(*this));
        return {span_of(kept->values), span_of(kept->indices), span_of(kept->starts), kept};
    }
};

/// A counting sort by row.
template <Number T, EigenSparse X>
Compressed<T> sorted_by_row(const char* call, const X& x) {
    const auto for_each_entry = [&](auto visit) {
        for (Index outer = 0; outer < x.outerSize(); ++outer) {
            for (typename Eigen::SparseCompressedBase<X>::InnerIterator entry(x, outer); entry; ++entry)
                visit(entry);
        }
    };
    check_entries(x.nonZeros());
    CompressedCopy<T> rows{Buffer<T>(x.nonZeros()), Buffer<int>(x.nonZeros()),
                           Buffer<int>::zeros(x.rows() + 2)};
    for_each_entry([&](const auto& entry) {
        if (entry.index() < 0 || entry.index() >= x.innerSize())
            fail(call, ": the sparse matrix has an index out of range");
        ++rows.starts[entry.row() + 2];
    });
    for (Index i = 1; i < rows.starts.size(); ++i) rows.starts[i] += rows.starts[i - 1];
    // Entries by column land all over memory, so each place is fetched a little before it is written.
    const std::span rows_to_come(
        x.innerIndexPtr(),
        extent(X::IsRowMajor == 0 && x.isCompressed() ? x.outerIndexPtr()[x.outerSize()] : 0));
    // Filling row i moves starts[i + 1] from where that row starts to where it ends.
    for_each_entry([&](const auto& entry) {
        if (const auto later = extent(&entry.value() - x.valuePtr() + 24); later < rows_to_come.size()) {
            kernels::prefetch(&rows.values[rows.starts[rows_to_come[later] + 1]]);
            kernels::prefetch(&rows.indices[rows.starts[rows_to_come[later] + 1]]);
        }
        const int place = rows.starts[entry.row() + 1]++;
        rows.indices[place] = static_cast<int>(entry.col());
        if (!convert(entry.value(), rows.values[place]))
            fail(call, ": row ", entry.row(), describe(Fault::not_whole));
    });
    rows.starts.resize(x.rows() + 1);
    return std::move(rows).share();
}

/// The same rows with their entries sorted, and those of one input added up.
template <Number T>
Compressed<T> tidied(const char* call, const Compressed<T>& given, Index inputs) {
    CompressedCopy<T> rows;
    std::vector<std::pair<Index, T>> entries;
    for (Index i = 0; i + 1 < size_of(given.starts); ++i) {
        entries.clear();
        given.row(i).for_each([&](Index j, T value) { entries.emplace_back(j, value); });
        std::stable_sort(entries.begin(), entries.end(),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
        for (Index last = -1; const auto& [j, value] : entries) {
            if (j < 0 || j >= inputs) fail(call, ": the sparse matrix has an index out of range");
            if (j != std::exchange(last, j)) rows.add(j, 0);
            if (!kernels::Neuron<T>{rows.values.end() - 1, 1, nullptr}.add(0, 1, value))
                fail(call, ": row ", i, describe(Fault::not_whole));
        }
        rows.end_row();
    }
    return std::move(rows).share();
}

/// A view where the matrix is such rows already, and otherwise a copy.
template <Number T, EigenSparse X>
Compressed<T> compress(const char* call, const X& x) {
    using Plain =
        Eigen::SparseMatrix<typename X::Scalar, X::IsRowMajor != 0 ? Eigen::RowMajor : Eigen::ColMajor,
                            typename X::StorageIndex>;
    if constexpr (!std::derived_from<X, Eigen::SparseCompressedBase<X>>) {
        return tidied(call, sorted_by_row<T>(call, Plain(x)), x.cols());
    } else {
        Compressed<T> rows;
        if constexpr (std::same_as<Plain, Eigen::SparseMatrix<T, Eigen::RowMajor>>) {
            const std::span starts(x.outerIndexPtr(), extent(x.rows() + 1));
            if (x.rows() > 0 && x.isCompressed())
                rows = {{x.valuePtr(), extent(starts.back())},
                        {x.innerIndexPtr(), extent(starts.back())},
                        starts};
        }
        if (rows.starts.empty()) rows = sorted_by_row<T>(call, x);
        // Eigen keeps its own matrices tidy. A map holds whatever it was given, and SciPy allows repeats.
        return std::same_as<X, Plain> || rows.tidy(x.cols()) ? rows : tidied(call, rows, x.cols());
    }
}

}  // namespace perceptron::detail

// Any batch as one type, so that what follows is compiled once per scalar.
#pragma once

#include <functional>

#include "../kernels/scorer.hpp"
#include "compressed.hpp"
#include "order.hpp"

namespace perceptron {

/// Samples whose rows are dense, sparse, or computed as they are needed. It is a view: it must not outlive
/// the batch that it was made from. Copies share any storage.
template <Number T>
class Samples {
    using Order = detail::Order;

public:
    using Scalar = T;
    /// Writes some of the samples as rows.
    using Fill = std::function<void(Order, Block<T>)>;

    /// `call` names the public function in messages.
    template <TrainingBatch X>
    Samples(const char* call, const X& x, Index inputs) : call_(call), inputs_(inputs) {
        if constexpr (detail::Prepared<X>) {
            check_size(x.size(), x.inputs());
            *this = x;
            call_ = call;
        } else if constexpr (detail::EigenSparse<X>) {
            check_size(x.rows(), x.cols());
            compressed_ = detail::compress<T>(call, x);
        } else if constexpr (detail::InMemory<X>) {
            check_size(x.rows(), x.cols());
            view_grid(x.data(), x.rowStride(), inputs == 1 ? 1 : x.colStride());
        } else if constexpr (detail::EigenDense<X>) {
            const auto evaluated = std::make_shared<const typename X::PlainObject>(x);
            *this = Samples(call, *evaluated, inputs);
            owner_ = evaluated;
        } else {
            check_size(detail::size_of(x), inputs);
            view_range(x);
        }
    }

    /// The units of a layer, computed as they are read.
    Samples(const char* call, Index size, Index inputs, Fill fill)
        : call_(call), size_(size), inputs_(inputs), units_(true), fill_(std::move(fill)) {}

    Samples(const char* call, detail::Compressed<T> rows, Index inputs)
        : call_(call),
          size_(detail::size_of(rows.starts) - 1),
          inputs_(inputs),
          compressed_(std::move(rows)) {}

    const char* call() const { return call_; }
    Index size() const { return size_; }
    Index inputs() const { return inputs_; }
    bool units() const { return units_; }
    bool sparse() const { return !fill_; }
    const detail::Compressed<T>& compressed() const { return compressed_; }
    const kernels::Grid<T>& grid() const { return grid_; }

    /// Writes some of the samples as full rows.
    void copy(Order order, Block<T> to) const {
        if (!sparse()) return fill_(order, to);
        to.setZero();
        for (Index i = 0; i < order.count; ++i)
            compressed_.row(order[i]).for_each([&](Index j, T value) { to(i, j) = value; });
    }

    /// The samples with these numbers, as a matrix.
    RowMatrix<T> matrix(std::span<const int> rows) const {
        RowMatrix<T> values(detail::size_of(rows), inputs_);
        copy_many(Order::of(rows), detail::block_of(values));
        return values;
    }

    /// The samples with these numbers, as a copy.
    Samples only(std::span<const int> rows) const {
        if (!sparse()) {
            const auto values = std::make_shared<const RowMatrix<T>>(matrix(rows));
            return Samples(call_, *values, inputs_).keeping(values);
        }
        detail::CompressedCopy<T> some;
        for (const int i : rows) {
            compressed_.row(i).for_each([&](Index j, T value) { some.add(j, value); });
            some.end_row();
        }
        return {call_, std::move(some).share(), inputs_};
    }

    /// The same view, which keeps what it views alive.
    Samples keeping(std::shared_ptr<const void> owner) && {
        owner_ = std::move(owner);
        return std::move(*this);
    }

    /// The same samples with quick access to any row: these, or for columns a copy.
    Samples by_rows() const { return grid_.by_columns ? stored() : *this; }

    /// The same dense samples, copied into rows.
    Samples stored() const {
        const auto storage = std::make_shared<detail::Buffer<T>>(size_ * inputs_);
        Eigen::Map<RowMatrix<T>> all(storage->data(), size_, inputs_);
        copy_many({size_}, detail::block_of(all));
        Samples result(call_, all, inputs_);
        result.owner_ = storage;
        result.units_ = units_;
        return result;
    }

    [[noreturn]] void fail(Index row, detail::Fault fault) const {
        detail::fail(call_, ": row ", row, describe(fault));
    }

private:
    void copy_many(Order order, Block<T> to) const {
        detail::for_each_part(
            order, 256, detail::nanosecond * static_cast<double>(inputs_),
            [&](Index first, Order part) { copy(part, detail::block_of(to.middleRows(first, part.count))); });
    }

    void check_size(Index rows, Index columns) {
        size_ = rows;
        if (rows > std::numeric_limits<int>::max())
            detail::fail(call_, ": a batch has at most 2^31 - 1 samples");
        if (columns != inputs_ && rows != 0) {
            detail::fail(call_, ": the samples have ", columns, " columns but the model has ", inputs_,
                         " inputs; samples go in rows");
        }
    }

    /// `row(i)` gives the values of sample i, and is asked anew each time: they may be a temporary.
    template <class GetRow>
    Fill row_by_row(GetRow row) const {
        return [row, call = call_](Order order, Block<T> to) {
            for (Index i = 0; i < order.count; ++i) {
                const auto& values = row(order[i]);
                if (detail::size_of(values) != to.cols()) {
                    detail::fail(call, ": row ", order[i], " has ", detail::size_of(values),
                                 " values but the model has ", to.cols(), " inputs");
                }
                if (!detail::convert_all(values, Eigen::Map<Eigen::VectorX<T>>(&to(i, 0), to.cols())))
                    detail::fail(call, ": row ", order[i], describe(detail::Fault::not_whole));
            }
        };
    }

    template <class X>
    void view_range(const X& x) {
        fill_ = row_by_row([first = std::begin(x)](Index i) -> decltype(auto) { return first[i]; });
    }

    /// For values at `values[sample * down + input * across]`.
    template <class From>
    void view_grid(const From* values, Index down, Index across) {
        using Strided = Eigen::Map<const Eigen::VectorX<From>, 0, Eigen::InnerStride<>>;
        grid_.by_columns = across != 1 && down == 1;
        if constexpr (std::same_as<From, T>) {
            if (across == 1 || down == 1)
                grid_ = {values, grid_.by_columns ? across : down, grid_.by_columns};
        }
        const Index inputs = inputs_;
        if (across == 1) {
            fill_ = [=, copy_rows = row_by_row([=](Index i) {
                            return std::span(values + i * down, detail::extent(inputs));
                        })](Order order, Block<T> to) {
                for (Index i = 0; order.listed() && i < order.count; ++i)
                    kernels::prefetch(values + order[i] * down, inputs);
                copy_rows(order, to);
            };
            return;
        }
        fill_ = row_by_row(
            [=](Index i) { return Strided(values + i * down, inputs, Eigen::InnerStride<>(across)); });
        if (!grid_.by_columns) return;
        fill_ = [=, copy_rows = fill_](Order order, Block<T> to) {
            if (order.listed() || !copy_columns(Block<const From>(values + order.first, inputs, order.count,
                                                                  Eigen::OuterStride<>(across)),
                                                to))
                copy_rows(order, to);
        };
    }

    /// to = columnsᵀ. Returns false if a value is not a T.
    template <class Columns>
    static bool copy_columns(const Columns& columns, Block<T> to) {
        if constexpr (std::same_as<typename Columns::Scalar, T>) {
            kernels::transpose(columns.data(), columns.outerStride(), columns.rows(), columns.cols(),
                               to.data(), to.outerStride());
        } else {
            constexpr Index group = 16;
            RowMatrix<T> converted(group, columns.cols());
            for (Index first = 0; first < columns.rows(); first += group) {
                const Index count = std::min(group, columns.rows() - first);
                for (Index j = 0; j < count; ++j) {
                    const auto column = columns.row(first + j);
                    if (!detail::convert_all(detail::span_of(column), converted.row(j))) return false;
                }
                copy_columns(converted.topRows(count), detail::block_of(to.middleCols(first, count)));
            }
        }
        return true;
    }

    const char* call_;
    Index size_ = 0;
    Index inputs_;
    bool units_ = false;
    Fill fill_;  ///< empty for sparse samples
    kernels::Grid<T> grid_;
    detail::Compressed<T> compressed_;
    std::shared_ptr<const void> owner_;
};

namespace detail {

/// That a sample stores, on average.
template <Number T>
double values_each(const Samples<T>& samples) {
    return samples.sparse() ? static_cast<double>(samples.compressed().values.size()) /
                                  static_cast<double>(std::max<Index>(samples.size(), 1))
                            : static_cast<double>(samples.inputs());
}

/// Of scoring one sample, in multiply-adds. Reading a value from memory takes about as long as 8, and a
/// sparse one takes 8 times as long in all.
template <Number T>
double work_of(const Samples<T>& samples, Index neurons) {
    return values_each(samples) * static_cast<double>(neurons + 8) * (samples.sparse() ? 8 : 1);
}

}  // namespace detail
}  // namespace perceptron

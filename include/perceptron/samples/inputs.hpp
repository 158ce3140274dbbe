// What users may pass as one sample, as a batch of samples, and as targets.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <initializer_list>
#include <iterator>

#include "scalar.hpp"

namespace perceptron {

template <Number T>
class Samples;

/// What a braced list is taken as.
template <class T>
using List = std::initializer_list<T>;

namespace detail {

template <class Derived>
void as_dense(const Eigen::DenseBase<Derived>&);

template <class Derived>
void as_sparse(const Eigen::SparseMatrixBase<Derived>&);

template <class X>
concept EigenDense = requires(const X& x) { detail::as_dense(x); };

template <class X>
concept EigenSparse = requires(const X& x) { detail::as_sparse(x); };

template <class X>
concept EigenAny = EigenDense<X> || EigenSparse<X>;

template <class Derived, int Level>
void as_map(const Eigen::MapBase<Derived, Level>&);

/// Whether an Eigen object's values lie where its pointer and strides say. Eigen 5 claims that of slices such
/// as `X(seq(...), seq(...))` too, with wrong strides, so only matrices, maps, blocks and their wrappers
/// count.
template <class X>
constexpr bool lies_in_memory() {
    if constexpr ((int{X::Flags} & int{Eigen::DirectAccessBit}) == 0) {
        return false;
    } else if constexpr (std::derived_from<X, Eigen::PlainObjectBase<X>> ||
                         requires(const X& x) { detail::as_map(x); }) {
        return true;
    } else if constexpr (
        requires(const X& x) { x.nestedExpression(); } && !requires(const X& x) { x.rowIndices(); }) {
        return lies_in_memory<std::remove_cvref_t<decltype(std::declval<const X&>().nestedExpression())>>();
    } else {
        return false;
    }
}

template <class X>
concept InMemory = EigenDense<X> && lies_in_memory<X>();

template <class X>
concept NumberRange = !EigenAny<X> && requires(const X& x) {
    std::size(x);
    requires Arithmetic<std::remove_cvref_t<decltype(*std::data(x))>>;
};

template <class X>
concept RowRange = !EigenAny<X> && requires(const X& x) {
    std::size(x);
    requires NumberRange<std::remove_cvref_t<decltype(std::begin(x)[0])>> ||
                 std::derived_from<std::remove_cvref_t<decltype(std::begin(x)[0])>,
                                   Eigen::PlainObjectBase<std::remove_cvref_t<decltype(std::begin(x)[0])>>>;
};

template <class X>
concept Prepared = std::same_as<X, Samples<typename X::Scalar>>;

}  // namespace detail

/// An Eigen vector (dense or sparse, row or column) or a contiguous range of numbers.
template <class X>
concept Sample = (detail::EigenAny<X> && X::IsVectorAtCompileTime != 0) || detail::NumberRange<X>;

/// Samples in rows: an Eigen matrix (dense or sparse) or a random-access range of contiguous rows.
template <class X>
concept Batch =
    (detail::EigenAny<X> && X::IsVectorAtCompileTime == 0) || detail::RowRange<X> || detail::Prepared<X>;

/// A batch, or a column vector as the samples of a model with one input.
template <class X>
concept TrainingBatch = Batch<X> || (detail::EigenDense<X> && X::IsVectorAtCompileTime != 0);

/// One number per sample, in an Eigen vector or a range; or one-hot rows in an Eigen matrix.
template <class Y>
concept Targets = detail::EigenDense<Y> || requires(const Y& y) {
    std::size(y);
    requires Arithmetic<std::iter_value_t<decltype(std::begin(y))>>;
};

/// A view of a buffer that holds one sample after another.
template <Arithmetic T>
Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> rows(
    const T* values, std::integral auto samples, std::integral auto inputs) {
    const auto height = static_cast<Index>(samples);
    const auto width = static_cast<Index>(inputs);
    if (height < 0 || width < 0) detail::fail("rows: the sizes must not be negative");
    if (values == nullptr && height > 0 && width > 0) detail::fail("rows: the pointer is null");
    return {values, height, width};
}

}  // namespace perceptron

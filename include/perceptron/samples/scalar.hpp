// The number types that models are made of, and conversion into them.
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <span>
#include <type_traits>

#include "../kernels/buffer.hpp"
#include "../kernels/elementwise.hpp"
#include "../kernels/fail.hpp"

namespace perceptron {

/// float, double, long double or a signed integer.
template <class T>
concept Number = std::floating_point<T> || std::signed_integral<T>;

/// Whatever samples and targets may be made of.
template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// The type of a model's scores, biases and threshold: the scalar itself, but at least 32 bits.
template <Number Scalar>
using ScoreOf = std::conditional_t<(sizeof(Scalar) < 4), std::int32_t, Scalar>;

using Eigen::Dynamic;

/// A matrix whose rows are contiguous.
template <class T, int Rows = Dynamic, int Columns = Dynamic>
using RowMatrix =
    Eigen::Matrix<T, Rows, Columns, Columns == 1 && Rows != 1 ? Eigen::ColMajor : Eigen::RowMajor>;

/// Some samples in rows, as a view. `Block<const T>` only reads them.
template <class T>
using Block = Eigen::Map<std::conditional_t<std::is_const_v<T>, const RowMatrix<std::remove_const_t<T>>,
                                            RowMatrix<std::remove_const_t<T>>>,
                         0, Eigen::OuterStride<>>;

namespace detail {

/// Holds any T and its negative.
template <Number T>
using Wide = std::conditional_t<std::floating_point<T>, T,
                                std::conditional_t<sizeof(T) < 8, std::int64_t, long double>>;

template <class X>
constexpr Index size_of(const X& x) {
    return static_cast<Index>(std::size(x));
}

template <class Vector>
auto span_of(Vector&& vector) {
    return std::span(vector.data(), extent(size_of(vector)));
}

/// Some rows of a matrix whose rows are contiguous.
template <class Matrix>
auto block_of(Matrix&& rows) {
    return Block<std::remove_pointer_t<decltype(rows.data())>>(rows.data(), rows.rows(), rows.cols(),
                                                               Eigen::OuterStride<>(rows.outerStride()));
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

/// Eigen's own test is always true under -ffast-math.
template <class Contiguous>
bool all_finite(const Contiguous& values) {
    return kernels::all_finite(values.data(), size_of(values));
}

/// to = from. Returns false if `to` is an integer and `from` is fractional or out of its range.
template <Number To, Arithmetic From>
constexpr bool convert(From from, To& to) {
    if constexpr (std::integral<To> && std::floating_point<From>) {
        constexpr auto limit = -static_cast<From>(std::numeric_limits<To>::min());
        if (!kernels::is_finite(from) || from < -limit || from >= limit) return false;
        to = static_cast<To>(from);
        return static_cast<From>(to) == from;
    } else {
        to = static_cast<To>(+from);
        if constexpr (std::integral<To>) return std::in_range<To>(+from);
        return true;
    }
}

/// The same for the values of a dense Eigen object or a contiguous range, into an Eigen view of that shape.
template <class From, class To>
bool convert_all(const From& from, To&& to) {
    using T = typename std::remove_cvref_t<To>::Scalar;
    if constexpr (requires { from.matrix(); }) {
        bool exact = true;
        to = from.matrix().unaryExpr([&exact](auto value) {
            T converted{};
            exact &= convert(value, converted);
            return converted;
        });
        return exact;
    } else {
        using Value = std::remove_cvref_t<decltype(*std::data(from))>;
        if constexpr (std::floating_point<T> || std::same_as<Value, T>) {
            kernels::run<kernels::Convert, T>(to.size(), std::data(from), to.size(), to.data());
            return true;
        } else {
            return convert_all(Eigen::Map<const Eigen::VectorX<Value>>(std::data(from), to.size()), to);
        }
    }
}

}  // namespace detail
}  // namespace perceptron

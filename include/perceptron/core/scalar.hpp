// The number types that models are made of, and conversion into them.
#pragma once

#include <concepts>
#include <type_traits>

#include "../kernels/elementwise.hpp"
#include "buffer.hpp"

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

namespace detail {

/// to = from. Returns false if `to` is an integer and `from` is fractional or out of its range.
template <Number To, Arithmetic From>
PERCEPTRON_INLINE constexpr bool convert(From from, To& to) {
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

/// The same for `count` values that lie `stride` apart.
template <Number To, Arithmetic From>
bool convert(const From* from, Index stride, Index count, To* to) {
    if constexpr (std::floating_point<To> || (std::integral<From> && sizeof(From) < sizeof(To)) ||
                  std::same_as<From, To>) {
        if (stride == 1) {
            kernels::run<kernels::Convert, To>(count, from, count, to);
            return true;
        }
    }
    bool exact = true;
    for (Index j = 0; j < count; ++j) exact &= convert(from[j * stride], to[j]);
    return exact;
}

inline constexpr const char* not_whole =
    " holds a value that is not a whole number in range; an integer model takes no other";

/// Why the values of a sample did not give finite scores.
template <Number T>
const char* fault_of(const T* values, Index count) {
    return kernels::all_finite(values, count)
               ? " overflows the scores; scale the inputs down or use a wider scalar"
               : " holds NaN or infinity, or a value too large for the scalar";
}

}  // namespace detail
}  // namespace perceptron

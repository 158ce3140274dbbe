// The rules for the size s of a correction.
#pragma once

#include "../samples/scalar.hpp"

namespace perceptron {

/// Turns the shortfall (wanted lead minus actual, >= 0) and ‖x‖² + 1 into a step. `rate` is in (0, 1].
/// A rule that can be called with the shortfall alone is spared the cost of the norm.
template <class R>
concept Rule = std::copy_constructible<R> && requires(const R rule, double shortfall, double squared_norm) {
    { rule.rate } -> std::convertible_to<double>;
    { rule(shortfall, squared_norm) } -> std::convertible_to<double>;
};

/// s = η: the classical rule.
struct FixedIncrement {
    double rate = 1;

    constexpr double operator()(double /*shortfall*/, double /*squared_norm*/ = 1) const { return rate; }
};

/// s = η (1 - δ) / (2 (‖x‖² + 1)), where -δ is the shortfall.
struct ModifiedDelta {
    static constexpr bool fractional = true;
    double rate = 1;

    constexpr double operator()(double shortfall, double squared_norm) const {
        return rate * (1 + shortfall) / (2 * squared_norm);
    }
};

/// A rule that a model of `Scalar` can follow: an integer model takes none that says it is `fractional`.
template <class R, class Scalar>
concept RuleFor = Rule<R> && (std::floating_point<Scalar> || !requires { requires R::fractional; });

namespace detail {

template <Number Scalar>
bool valid_rate(double rate) {
    return kernels::is_finite(rate) && rate > 0 && rate <= 1 && (std::floating_point<Scalar> || rate == 1);
}

template <Number Scalar>
void check_rate(const char* call, double rate) {
    if (!valid_rate<double>(rate)) fail(call, ": the rate must satisfy 0 < rate <= 1");
    if (!valid_rate<Scalar>(rate)) fail(call, ": an integer model needs a rate of 1");
}

}  // namespace detail
}  // namespace perceptron

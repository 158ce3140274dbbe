// The two algorithms: what counts as a mistake, and how large a step corrects it.
#pragma once

#include <algorithm>

#include "../kernels/largest.hpp"
#include "error.hpp"
#include "scalar.hpp"

namespace perceptron {

/// Turns the shortfall (wanted lead minus actual, >= 0) and ‖x‖² + 1 into a step. `rate` is in (0, 1].
template <class R>
concept Rule = std::copy_constructible<R> && requires(const R rule, double shortfall, double squared_norm) {
    { rule.rate } -> std::convertible_to<double>;
    { rule(shortfall, squared_norm) } -> std::convertible_to<double>;
};

/// s = η: the classical rule.
struct FixedIncrement {
    double rate = 1;

    constexpr double operator()(double /*shortfall*/, double /*squared_norm*/) const { return rate; }
};

/// s = η (1 - δ) / (2 (‖x‖² + 1)), where -δ is the shortfall.
struct ModifiedDelta {
    double rate = 1;

    constexpr double operator()(double shortfall, double squared_norm) const {
        return rate * (1 + shortfall) / (2 * squared_norm);
    }
};

/// A rule that a model of `Scalar` can follow. The steps of `ModifiedDelta` are fractions.
template <class R, class Scalar>
concept RuleFor = Rule<R> && (std::floating_point<Scalar> || !std::same_as<R, ModifiedDelta>);

namespace detail {

/// How one sample fared. A correction adds s x to neuron `raise` and takes it from neuron `lower`.
/// A single-output model has only one of the two; the other is `none`, and scores 0.
template <Number T>
struct Contest {
    static constexpr Index none = -1;
    Index raise;
    Index lower;
    T own;
    T rival;

    /// From the kernels' view, in which a single output is class 1 and class 0 always scores 0.
    static Contest between(Index neurons, Index label, Index rival_label, T own, T rival) {
        static_assert(none == -1);
        const Index shift = neurons == 1 ? 1 : 0;
        return {label - shift, rival_label - shift, own, rival};
    }

    /// t h for a single output; δ = z_k - z_l for m classes.
    double lead() const { return static_cast<double>(own) - static_cast<double>(rival); }

    /// For a single output, t h <= θ. For m classes, another class wins: ties go to the lowest index.
    bool mistaken(T threshold) const {
        if (lower == none) return own <= threshold;
        if (raise == none) return rival >= -threshold;
        return own < rival || (own == rival && lower < raise);
    }

    /// Calls `add(neuron, ±step)` for the neurons that a correction touches, while it returns true.
    template <class Add>
    PERCEPTRON_INLINE bool correct(T step, Add add) const {
        return (raise == none || add(raise, step)) && (lower == none || add(lower, -step));
    }
};

/// A single-output model's labels are 1 for `on` and 0 for `off`.
template <Number T>
PERCEPTRON_INLINE Contest<T> judge(const T* scores, Index neurons, Index label) {
    constexpr Index none = Contest<T>::none;
    if (neurons == 1) return label == 1 ? Contest<T>{0, none, *scores, 0} : Contest<T>{none, 0, 0, *scores};
    const Index rival = neurons == 2 ? 1 - label : kernels::largest(scores, neurons, label);
    return {label, rival, scores[label], scores[rival]};
}

/// Where this is false, ‖x‖² need not be worked out.
template <Rule R>
inline constexpr bool uses_norm = !std::same_as<R, FixedIncrement>;

/// The rule's step for a sample of ‖x‖² = `squared_norm`. It is not finite if that has overflowed.
template <Rule R>
PERCEPTRON_INLINE double step_of(const R& rule, double shortfall, double squared_norm) {
    return kernels::is_finite(squared_norm) ? static_cast<double>(rule(shortfall, squared_norm + 1))
                                            : squared_norm;
}

/// Narrows a step to the model's type.
/// Returns false unless it is finite, not negative and, for integers, whole.
template <Number T>
PERCEPTRON_INLINE bool narrow_step(double step, T& narrow) {
    return convert(step, narrow) && kernels::is_finite(narrow) && narrow >= 0;
}

inline constexpr const char* overflows_weights =
    " overflows the weights; scale the inputs down or use a wider scalar";

inline constexpr const char* bad_step =
    " gives a step that is negative, overflows or is a fraction in an integer model; check the rule, or "
    "scale the inputs down";

template <Number Scalar, OnError Mode, Rule R>
PERCEPTRON_INLINE bool check_rate(const char* call, const R& rule) {
    const auto rate = static_cast<double>(rule.rate);
    if (!kernels::is_finite(rate) || rate <= 0 || rate > 1)
        return reject<Mode>(call, ": the rate must satisfy 0 < rate <= 1");
    if (std::integral<Scalar> && rate != 1) return reject<Mode>(call, ": an integer model needs a rate of 1");
    return true;
}

}  // namespace detail
}  // namespace perceptron

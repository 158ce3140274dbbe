// One step of learning, on the model's own weights. It changes nothing unless it succeeds.
#pragma once

#include "../core/rules.hpp"
#include "../core/sample.hpp"

namespace perceptron::detail {

/// Adds `step` times a direction to the neurons of a contest. `direction(visit)` calls `visit(input, value)`.
/// A dry run comes first, so that an overflow is found before anything is written.
template <OnError Mode, class W, Number T, class Direction>
PERCEPTRON_NOINLINE bool move_weights(const char* call, W& weights, const Contest<T>& contest, T step,
                                      T bias_input, Direction direction) {
    for (const bool write : {false, true}) {
        const bool fits = contest.correct(step, [&](Index neuron, T signed_step) {
            bool exact = true;
            const auto add = [&](auto& weight, T value) {
                auto sum = weight;
                exact &= kernels::add_scaled(&sum, signed_step, &value, 1) && kernels::is_finite(sum);
                if (write) weight = sum;
            };
            direction([&, row = weights.row(neuron)](Index input, T value) { add(row[input], value); });
            add(weights.bias.data()[neuron], bias_input);
            return exact;
        });
        if (!fits) return reject<Mode>(call, ": the sample", overflows_weights);
    }
    return true;
}

/// w += s x, b += s for the right neuron; w -= s x, b -= s for the wrong one.
template <OnError Mode, class W, class Row, Number T, Rule R>
PERCEPTRON_INLINE bool step_plainly(const char* call, W& weights, const Row& x, const Contest<T>& contest,
                                    double shortfall, const R& rule) {
    T step{};
    if (!narrow_step(step_of(rule, shortfall, uses_norm<R> ? squared_norm(x.values, x.count) : 0), step)) {
        return reject<Mode>(call, ": the sample", bad_step);
    }
    if constexpr (std::floating_point<T> && std::same_as<Row, DenseRow<T>>) {
        // For w + s x to overflow with s <= 1, w x must have overflowed already, in the score.
        if (step <= 1) {
            return contest.correct(step, [&](Index neuron, T signed_step) PERCEPTRON_INLINE_LAMBDA {
                weights.bias.data()[neuron] += signed_step;
                kernels::run_nearby<kernels::AddScaled, T>(x.count, weights.row(neuron), signed_step,
                                                           x.values, x.count);
                return true;
            });
        }
    }
    return move_weights<Mode>(call, weights, contest, step, T{1}, [&](auto visit) {
        for (Index i = 0; i < x.count; ++i) visit(input_of(x, i), x.values[i]);
    });
}

/// Calls `visit(input, u)` for the inputs of u = (x - centre) factor that may not be zero.
template <class U, class Row, class Visit>
void for_each_scaled(const U& units, const Row& x, Visit visit) {
    const auto scaled = [&](Index j, auto value) {
        visit(j, (value - units.centre.data()[j]) * units.factor.data()[j]);
    };
    Index entry = 0;
    if constexpr (requires { x.indices; }) {
        units.for_each_centred([&](Index j) {
            for (; entry < x.count && x.indices[entry] < j; ++entry)
                scaled(x.indices[entry], x.values[entry]);
            scaled(j, entry < x.count && x.indices[entry] == j ? x.values[entry++] : 0);
        });
    }
    for (; entry < x.count; ++entry) scaled(input_of(x, entry), x.values[entry]);
}

/// The same step, taken in the units of the last fit and carried back to the weights on x.
template <OnError Mode, class W, class U, class Row, std::floating_point T, Rule R>
PERCEPTRON_NOINLINE bool step_in_units(const char* call, W& weights, const U& units, const Row& x,
                                       const Contest<T>& contest, double shortfall, const R& rule) {
    using Wide = std::common_type_t<T, double>;
    Wide norm = 0;
    Wide shift = 0;
    for_each_scaled(units, x, [&](Index j, T u) {
        norm += static_cast<Wide>(u) * u;
        shift += static_cast<Wide>(u) * units.factor.data()[j] * units.centre.data()[j];
    });
    double wide_step = step_of(rule, shortfall / units.gain + units.margin, static_cast<double>(norm));
    if (units.margin > 0 && kernels::is_finite(wide_step)) {
        // The fitted weights are an average, far steadier than one step of training leaves them. So the step
        // is a small part of one, and smaller for an outlier.
        wide_step =
            std::min(wide_step, 1.0) * std::min(0.25, units.margin / static_cast<double>(norm + 1) / 16);
    }
    T step{};
    if (!narrow_step(wide_step * units.gain, step)) return reject<Mode>(call, ": the sample", bad_step);
    return move_weights<Mode>(call, weights, contest, step, static_cast<T>(1 - shift), [&](auto visit) {
        for_each_scaled(units, x, [&](Index j, T u) { visit(j, u * units.factor.data()[j]); });
    });
}

}  // namespace perceptron::detail

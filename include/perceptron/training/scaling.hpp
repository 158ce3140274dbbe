// Training sees u = (x - centre) factor. These functions choose those units and move weights between them.
#pragma once

#include "moments.hpp"
#include "options.hpp"

namespace perceptron::detail {

/// sqrt(deviation · range / 4) lies between standardising, which blows up rare values, and scaling to the
/// range, which lets one large value flatten a column. It is 0 for a constant input.
PERCEPTRON_NOINLINE inline double spread_of(const Moments& moments, std::size_t j) {
    const double quarter = moments.high[j] / 4 - moments.low[j] / 4;
    // An input that is set in fewer than 25 samples gains no more from being rare: it may be noise.
    const double least = quarter * std::min(1.0, std::sqrt(400 / moments.count));
    return std::sqrt(std::max(moments.deviation(j), least)) * std::sqrt(quarter);
}

template <std::floating_point T>
PERCEPTRON_RARE Units<T> choose_units(const Moments& moments, bool scale, double margin) {
    // A constant input gets a typical spread,
    // so that it keeps any weight that it has and can be learned later.
    double logs = 0;
    double varying = 0;
    for (std::size_t j = 0; scale && j < moments.mean.size(); j += 1 + moments.mean.size() / 4096) {
        if (spread_of(moments, j) == 0) continue;
        logs += std::log(spread_of(moments, j));
        varying += 1;
    }
    const double typical = varying > 0 ? std::exp(logs / varying) : 1;

    Units<T> units(size_of(moments.mean));
    double mean_squared_norm = 1;
    for (std::size_t j = 0; j < moments.mean.size(); ++j) {
        double factor = 1;
        if (scale) {
            const double size = std::abs(moments.mean[j]);
            const double spread = spread_of(moments, j);
            // A spread that rounding could produce must not earn a weight that drowns the other inputs.
            const double rounding = size * 16 * static_cast<double>(std::numeric_limits<T>::epsilon());
            factor = 1 / (spread > 0 ? std::max(spread, rounding) : std::max(typical, size / 16));
            units.centre.data()[j] = static_cast<T>(moments.mean[j]);
        }
        units.factor.data()[j] = static_cast<T>(factor);
        if (!kernels::is_finite(units.factor.data()[j]))
            fail("input ", j, " varies too little for the scalar; scale it up");
        const double deviation = moments.deviation(j) * factor;
        const double offset = scale ? 0 : moments.mean[j];
        mean_squared_norm += deviation * deviation + offset * offset;
    }
    units.margin = margin * mean_squared_norm;
    if (!kernels::is_finite(units.margin)) fail("the samples' norms overflow; scale the inputs down");
    return units;
}

/// The samples that a fitted model counts for when training goes on from it.
inline constexpr double prior_samples = 4096;

/// Adds such samples as `choose_units` would have made these units of, so that a few new ones change little.
template <std::floating_point T>
void add_prior(Moments& moments, const Units<T>& units, double margin) {
    const double mean_square =
        margin > 0 ? (units.margin / margin - 1) / static_cast<double>(moments.mean.size()) : 1;
    const double ratio = std::sqrt(std::clamp(mean_square, 0.01, 1.0));
    for (std::size_t j = 0; j < moments.mean.size(); ++j) {
        const auto centre = static_cast<double>(units.centre.data()[j]);
        const double spread = 1 / static_cast<double>(units.factor.data()[j]);
        moments.merge(j, prior_samples, centre, prior_samples * (spread * ratio) * (spread * ratio));
        moments.low[j] = std::min(moments.low[j], centre - 2 * spread / ratio);
        moments.high[j] = std::max(moments.high[j], centre + 2 * spread / ratio);
    }
    moments.count += prior_samples;
}

/// b += sign · w·centre.
template <std::floating_point T>
PERCEPTRON_NOINLINE void shift_bias(Weights<T>& weights, const Units<T>& units, int sign) {
    using Wide = std::common_type_t<T, double>;
    for (Index k = 0; k < weights.neurons(); ++k) {
        Wide shift = 0;
        for (Index j = 0; j < weights.inputs(); ++j)
            shift += static_cast<Wide>(weights.row(k)[j]) * units.centre.data()[j];
        weights.bias.data()[k] = static_cast<T>(weights.bias.data()[k] + sign * shift);
    }
}

/// From weights v, c on u to the weights on x that give the same scores: w = v factor, b = c - w·centre.
template <std::floating_point T>
PERCEPTRON_NOINLINE void fold(Weights<T>& weights, const Units<T>& units) {
    for (Index k = 0; k < weights.neurons(); ++k) {
        for (Index j = 0; j < weights.inputs(); ++j) weights.row(k)[j] *= units.factor.data()[j];
    }
    shift_bias(weights, units, -1);
}

/// The inverse of `fold`.
template <std::floating_point T>
void unfold(Weights<T>& weights, const Units<T>& units) {
    shift_bias(weights, units, +1);
    for (Index k = 0; k < weights.neurons(); ++k) {
        for (Index j = 0; j < weights.inputs(); ++j) weights.row(k)[j] /= units.factor.data()[j];
    }
}

}  // namespace perceptron::detail

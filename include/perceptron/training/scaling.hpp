// Training sees u = (x - centre) factor. These functions choose those units and move weights between them.
#pragma once

#include "moments.hpp"
#include "options.hpp"

namespace perceptron::detail {

/// The factor 1 / sqrt(deviation · range / 4) lies between standardising, which blows up rare values, and
/// scaling to the range, which lets one outlier flatten a column. A constant input gets 0.
template <std::floating_point T>
Units<T> choose_units(const Moments& moments, bool scale, double margin) {
    Units<T> units(size_of(moments.mean));
    double mean_squared_norm = 1;
    for (std::size_t j = 0; j < moments.mean.size(); ++j) {
        const double deviation = moments.deviation(j);
        double factor = 1;
        if (scale) {
            const double quarter = moments.high[j] / 4 - moments.low[j] / 4;
            // An input that is set in fewer than 25 samples gains no more from being rare: it may be noise.
            const double least = quarter * std::min(1.0, std::sqrt(400 / moments.count));
            const double spread = std::sqrt(std::max(deviation, least)) * std::sqrt(quarter);
            // A spread that rounding could produce must not earn a weight that drowns the other inputs.
            const double rounding =
                std::abs(moments.mean[j]) * 16 * static_cast<double>(std::numeric_limits<T>::epsilon());
            factor = spread > 0 ? 1 / std::max(spread, rounding) : 0;
            units.centre.data()[j] = static_cast<T>(moments.mean[j]);
        }
        units.factor.data()[j] = static_cast<T>(factor);
        if (!kernels::is_finite(units.factor.data()[j]))
            fail("input ", j, " varies too little for the scalar; scale it up");
        const double offset = scale ? 0 : moments.mean[j];
        mean_squared_norm += deviation * factor * deviation * factor + offset * offset;
    }
    units.margin = margin * mean_squared_norm;
    if (!kernels::is_finite(units.margin)) fail("the samples' norms overflow; scale the inputs down");
    return units;
}

/// From weights on u to the weights on x that give the same scores: w = v factor, b = c - w·centre.
template <std::floating_point T>
void fold(Weights<T>& weights, const Units<T>& units) {
    using Wide = std::common_type_t<T, double>;
    for (Index k = 0; k < weights.neurons(); ++k) {
        T* w = weights.row(k);
        Wide shift = 0;
        for (Index j = 0; j < weights.inputs(); ++j) {
            w[j] *= units.factor.data()[j];
            shift += static_cast<Wide>(w[j]) * units.centre.data()[j];
        }
        weights.bias.data()[k] = static_cast<T>(weights.bias.data()[k] - shift);
    }
}

/// The inverse of `fold`. The weight of a constant input moves into the bias.
template <std::floating_point T>
void unfold(Weights<T>& weights, const Units<T>& units) {
    using Wide = std::common_type_t<T, double>;
    for (Index k = 0; k < weights.neurons(); ++k) {
        T* w = weights.row(k);
        Wide shift = 0;
        for (Index j = 0; j < weights.inputs(); ++j) {
            shift += static_cast<Wide>(w[j]) * units.centre.data()[j];
            w[j] = units.factor.data()[j] > 0 ? w[j] / units.factor.data()[j] : 0;
        }
        weights.bias.data()[k] = static_cast<T>(weights.bias.data()[k] + shift);
    }
}

}  // namespace perceptron::detail

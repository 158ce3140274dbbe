#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "../../kernels/config.hpp"

namespace perceptron::detail {

/// Keeps a number's wild values (see `InputSpread`) from a linear model, without making any two of them one.
struct Fence {
    double low = std::numeric_limits<double>::lowest();  ///< beyond these a value counts by its logarithm
    double high = std::numeric_limits<double>::max();
    double width = 1;
    bool holds = false;  ///< if not, finite values stay as they are

    /// The largest double stands for infinity, which lies one width beyond the rest.
    double operator()(double x) const {
        constexpr double most = std::numeric_limits<double>::max();
        if (std::abs(x) == most) return std::clamp(x > 0 ? high + width : low - width, -most, most);
        if (!holds) return x;
        const auto beyond = [&](double half) {
            return width / 4 * (std::log2(half + width / 8) - std::log2(width / 8));
        };
        return x > high ? high + beyond(x / 2 - high / 2) : x < low ? low - beyond(low / 2 - x / 2) : x;
    }
};

}  // namespace perceptron::detail

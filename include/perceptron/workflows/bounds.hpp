// Tells a row that is far from all those of training. It needs no heap, so that a device can run it too.
#pragma once

#include <array>

#include "../samples/row.hpp"

namespace perceptron::detail {

/// Two measures of how strange a row is, each with its limit. One is how many of its inputs lie outside their
/// usual range. The other is its squared Mahalanobis distance, which also sees inputs that do not go
/// together.
struct Bounds {
    static constexpr std::size_t most_joint = 64;

    std::span<const int> inputs{};  ///< those that are watched; the first of them also jointly
    std::span<const double> low{};
    std::span<const double> high{};
    std::span<const double> centre{};     ///< of those that are watched jointly
    std::span<const double> whitening{};  ///< a square matrix, by rows
    double most_outside = 0;
    double farthest = 0;

    /// `x(input)` gives the row's values.
    double outside(auto x) const {
        int count = 0;
        for (std::size_t j = 0; j < inputs.size(); ++j)
            count += int{x(inputs[j]) < low[j]} + int{x(inputs[j]) > high[j]};
        return count;
    }

    double distance(auto x) const {
        static constexpr std::array<double, most_joint> no_bias{};
        std::array<double, most_joint> moved;  // NOLINT(*-member-init)
        std::array<double, most_joint> white;  // NOLINT(*-member-init)
        for (std::size_t j = 0; j < centre.size(); ++j) moved[j] = x(inputs[j]) - centre[j];
        const Index count = size_of(centre);
        const bool finite = DenseRow<double>{{moved.data(), centre.size()}}.dot(
            kernels::Neurons<double>{whitening.data(), no_bias.data(), count, count, count},
            {white.data(), centre.size()});
        const double squares = DenseRow<double>{{white.data(), centre.size()}}.squared_norm();
        return finite && kernels::is_finite(squares) ? squares : std::numeric_limits<double>::max();
    }

    bool exceeded_by(auto x) const {
        return !inputs.empty() && (outside(x) > most_outside || distance(x) > farthest);
    }
};

}  // namespace perceptron::detail

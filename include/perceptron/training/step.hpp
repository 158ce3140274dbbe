// From a contest to a step: the same for `fit`, `Stream` and `learn`.
#pragma once

#include "../core/algorithm.hpp"
#include "../core/rules.hpp"

namespace perceptron::detail {

/// Without a margin, a mistake gets the rule's own step. With one, so does any lead below the margin, and
///
///     s = size · min(1, rule(shortfall / max(size, softness), ‖x‖² + 1))
///
/// The cap bounds what one sample can do, however wrong it is.
struct Stepper {
    static constexpr double outlier =
        16;  ///< a sample of more than this many mean squared norms steps shorter

    double threshold = 0;  ///< that a single output's lead must pass
    double margin = 0;     ///< the lead that is wanted beyond that
    double norm = 1;       ///< the mean of ‖x‖² + 1
    double size = 1;
    double softness = 2;

    double wanted() const { return threshold + margin; }
    bool due(const Contest& contest) const { return contest.mistake || contest.lead < wanted(); }

    /// For a contest that is due. `squared_norm()` gives ‖x‖². Nothing if the step is not a finite T >= 0.
    template <Number T, Rule R>
    std::optional<T> step(const R& rule, const Contest& contest, auto squared_norm, double weight = 1) const {
        const double shortfall = std::max(wanted() - contest.lead, 0.0);
        const double length = margin > 0 || !std::invocable<const R&, double> ? squared_norm() + 1 : 1;
        double s = rule(margin > 0 ? shortfall * (1 / std::max(size, softness)) : shortfall, length);
        if (!kernels::is_finite(length) || !kernels::is_finite(s)) return std::nullopt;
        if (margin > 0) s = size * std::min(s, 1.0) * (length > outlier * norm ? outlier * norm / length : 1);
        T narrow{};
        return convert(s * weight, narrow) && kernels::is_finite(narrow) && narrow >= 0
                   ? std::optional(narrow)
                   : std::nullopt;
    }
};

}  // namespace perceptron::detail

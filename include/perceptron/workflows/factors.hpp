// Weighs several models' scores against each other.
#pragma once

#include "folds.hpp"

namespace perceptron::detail {

inline constexpr double dropped = -1;  ///< the prior of a part that is left out

/// The factors >= 0 with which the parts' scores add up to the least log-loss, by Newton's method. Few
/// samples leave them near `prior`.
inline Eigen::VectorXd blend_factors(const std::vector<Eigen::MatrixXd>& parts, const HeldBack& held,
                                     const Eigen::VectorXd& prior) {
    const std::vector<int>& labels = held.labels;
    constexpr double stiffness = 16;
    const Index count = prior.size();
    Eigen::VectorXd factors = prior.cwiseMax(0);
    for (int round = 0; round < 12; ++round) {
        Eigen::VectorXd slope = stiffness * (factors - prior);
        Eigen::MatrixXd curvature = stiffness * Eigen::MatrixXd::Identity(count, count);
        std::vector<double> odds(extent(parts[0].cols()));
        std::vector<double> means(parts.size());
        for (Index i = 0; i < size_of(labels); ++i) {
            const auto z = [&](Index part, std::size_t k) {
                return parts[extent(part)](i, static_cast<Index>(k));
            };
            for (std::size_t k = 0; k < odds.size(); ++k) {
                odds[k] = 0;
                for (Index a = 0; a < count; ++a) odds[k] += factors[a] * z(a, k);
            }
            const double best = *std::max_element(odds.begin(), odds.end());
            double mass = 0;
            for (double& value : odds) mass += value = value - best > -16 ? std::exp(value - best) : 0;
            const double weight = held.weights[extent(i)];
            for (Index a = 0; a < count; ++a) {
                double& mean = means[extent(a)] = 0;
                for (std::size_t k = 0; k < odds.size(); ++k) mean += odds[k] / mass * z(a, k);
                slope[a] += weight * (mean - z(a, extent(labels[extent(i)])));
            }
            for (std::size_t k = 0; k < odds.size(); ++k) {
                for (Index a = 0; a < count && odds[k] > 0; ++a) {
                    for (Index b = 0; b < count; ++b)
                        curvature(a, b) += weight * odds[k] / mass * (z(a, k) - means[extent(a)]) *
                                           (z(b, k) - means[extent(b)]);
                }
            }
        }
        // The least of that parabola with no factor below 0, one factor at a time.
        const Eigen::VectorXd before = factors;
        for (int sweep = 0; sweep < 200; ++sweep) {
            for (Index a = 0; a < count; ++a) {
                double fall = slope[a];
                for (Index b = 0; b < count; ++b) fall += curvature(a, b) * (factors[b] - before[b]);
                factors[a] = prior[a] == dropped
                                 ? 0
                                 : std::clamp(factors[a] - fall / curvature(a, a),
                                              std::max(0.0, before[a] - 0.3), before[a] + 0.3);
            }
        }
        if ((factors - before).cwiseAbs().maxCoeff() < 0.01) break;
    }
    return factors;
}

/// The same, after the parts whose factor is not worth their cost have been dropped, the weakest first.
inline Eigen::VectorXd worthwhile_factors(const std::vector<Eigen::MatrixXd>& parts, const HeldBack& held,
                                          Eigen::VectorXd prior) {
    constexpr double least = 0.15;
    while (true) {
        Index weakest = 0;
        Eigen::VectorXd factors = blend_factors(parts, held, prior);
        const Eigen::VectorXd open = (prior.array() == dropped).select(1, factors.array());
        if (open.minCoeff(&weakest) >= least || (prior.array() >= 0).count() == 1) return factors;
        prior[weakest] = dropped;
    }
}

}  // namespace perceptron::detail

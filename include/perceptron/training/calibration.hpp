// Finds the one factor that makes scores log-odds.
#pragma once

#include "random.hpp"
#include "team.hpp"

namespace perceptron::detail {

/// The scores of some samples, less each sample's largest. A single output counts as the scores (0, h).
struct ScoreSample {
    Index classes;
    std::vector<double> scores{};
    std::vector<double> own{};  ///< that of the right class
    std::vector<double> weights{};

    /// The slope and curvature of the log-loss in the factor.
    /// Each target gives `smoothing` to the other classes.
    std::array<double, 2> derivatives(double factor, double smoothing) const {
        std::array<double, 2> result{};
        for (std::size_t i = 0; i < own.size(); ++i) {
            double mass = 0;
            double first = 0;
            double second = 0;
            double others = -own[i];
            for (std::size_t k = 0; k < extent(classes); ++k) {
                const double z = scores[i * extent(classes) + k];
                others += z;
                if (factor * z < -20) continue;
                const double odds = z == 0 ? 1 : std::exp(factor * z);
                mass += odds;
                first += odds * z;
                second += odds * z * z;
            }
            const double expected = first / mass;
            result[0] += weights[i] * (expected - (1 - smoothing) * own[i] -
                                       smoothing * others / static_cast<double>(classes - 1));
            result[1] += weights[i] * (second / mass - expected * expected);
        }
        return result;
    }
};

/// The factor with the least log-loss on a random part of the `candidates`.
/// The targets are smoothed as if one more sample had been seen and was wrong; on separated data the best
/// factor would otherwise be infinite.
template <class Batch, std::floating_point T, class Team>
double calibration(const Weights<T>& weights, const Examples<Batch>& examples, std::vector<int> candidates,
                   Team& team) {
    ScoreSample sample{std::max<Index>(weights.neurons(), 2)};
    const Index count = std::min(size_of(candidates), std::clamp<Index>(65536 / sample.classes, 256, 4096));
    Random{0}.choose(candidates, extent(count));
    std::vector<T> z(extent(sample.classes));
    std::array<double, 2> totals{static_cast<double>(count), 0};
    for_each_row(examples.batch, {count, candidates.data()}, [&](Index i, const auto& row) {
        score_sample<OnError::fail>(examples.batch.call, weights, row,
                                    z.data() + (weights.neurons() == 1 ? 1 : 0));
        const auto largest = static_cast<double>(*std::max_element(z.begin(), z.end()));
        for (const T score : z) {
            sample.scores.push_back(static_cast<double>(score) - largest);
            totals[1] -= sample.scores.back();
        }
        sample.own.push_back(static_cast<double>(z[extent(examples.labels[i])]) - largest);
        sample.weights.push_back(examples.weight(i));
    });
    team.sum(totals.data(), 2);
    if (totals[1] <= 0) return 1;

    // Newton's method on a convex loss, kept inside a bracket. It starts where the mean gap in score is 2.
    const double start = 2 * totals[0] * static_cast<double>(sample.classes - 1) / totals[1];
    double factor = start;
    double low = start / 1024;
    double high = start * 1024;
    for (int round = 0; round < 40 && high > low * 1.01; ++round) {
        std::array<double, 2> slope = sample.derivatives(factor, 1 / (totals[0] + 2));
        team.sum(slope.data(), 2);
        (slope[0] < 0 ? low : high) = factor;
        const double next = slope[1] > 0 ? factor - slope[0] / slope[1] : 0;
        if (std::abs(next - factor) < factor / 100) return next;
        factor = next > low && next < high ? next : std::sqrt(low) * std::sqrt(high);
    }
    return factor;
}

}  // namespace perceptron::detail

// Judges every sample by fixed weights, through the same code as `predict`.
#pragma once

#include "../core/scoring.hpp"
#include "team.hpp"

namespace perceptron::detail {

/// Samples of weight 0 are not counted.
struct Survey {
    double errors = 0;
    double weighted_errors = 0;
    double depth = 0;  ///< Σ -lead over the errors
    double least_lead = std::numeric_limits<double>::max();
    Buffer<double> leads{};  ///< of this member's samples
};

template <class Batch, Number T, class Team>
Survey survey(const Weights<T>& weights, const Examples<Batch>& examples, T threshold, Team& team) {
    Survey result;
    result.leads.resize(examples.batch.samples);
    Buffer<char> wrong(result.leads.size());
    score_batch<T>(weights.view(), examples.batch, [&](const ScoreTile<T>& tile) {
        const int* labels = examples.labels + tile.first;
        Buffer<int> rivals(tile.count);
        if (tile.neurons > 2) tile.largest(rivals.data(), labels);
        for (Index i = 0; i < tile.count; ++i) {
            // As in the kernels, a single output is class 1, and class 0 scores 0.
            const auto score = [&](int label) {
                return tile.neurons > 1 ? tile(i, label) : tile(i, 0) * static_cast<T>(label);
            };
            const int rival = tile.neurons > 2 ? rivals[i] : 1 - labels[i];
            const auto contest =
                Contest<T>::between(tile.neurons, labels[i], rival, score(labels[i]), score(rival));
            result.leads[tile.first + i] = contest.lead();
            wrong[tile.first + i] =
                contest.lead() <= static_cast<double>(threshold) && contest.mistaken(threshold);
        }
    });
    std::array<double, 3> errors{};
    double deepest = -result.least_lead;
    for (Index i = 0; i < examples.batch.samples; ++i) {
        if (examples.weight(i) == 0) continue;
        deepest = std::max(deepest, -result.leads[i]);
        if (wrong[i] == 0) continue;
        errors[0] += 1;
        errors[1] += examples.weight(i);
        errors[2] -= result.leads[i];
    }
    team.sum(errors.data(), 3);
    team.largest(&deepest, 1);
    result.errors = errors[0];
    result.weighted_errors = errors[1];
    result.depth = errors[2];
    result.least_lead = -deepest;
    return result;
}

}  // namespace perceptron::detail

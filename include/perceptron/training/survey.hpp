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
        if (tile.neurons > 1) tile.largest(rivals.data(), labels);
        for (Index i = 0; i < tile.count; ++i) {
            const Index rival = tile.neurons > 1 ? rivals[i] : 0;
            const Contest<T> contest = tile.neurons > 1
                                           ? Contest<T>{labels[i], rival, tile(i, labels[i]), tile(i, rival)}
                                           : judge(tile.scores + i, 1, labels[i]);
            result.leads[tile.first + i] = contest.lead();
            wrong[tile.first + i] = contest.mistaken(threshold);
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

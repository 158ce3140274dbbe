// Judges every sample by fixed weights, through the same code as `predict`.
#pragma once

#include "../core/algorithm.hpp"
#include "../core/parameters.hpp"
#include "../samples/scoring.hpp"
#include "examples.hpp"

namespace perceptron::detail {

/// Samples of weight 0 are not counted.
struct Survey {
    double errors = 0;
    double weighted_errors = 0;
    double depth = 0;  ///< Σ -lead over the errors
    double least_lead = std::numeric_limits<double>::max();

    void add(const Survey& more) {
        *this = {errors + more.errors, weighted_errors + more.weighted_errors, depth + more.depth,
                 std::min(least_lead, more.least_lead)};
    }
};

/// `samples` are those of `examples`, perhaps in another layout. `leads` is empty, or gets each sample's.
template <Number T>
Survey survey(const Parameters<T>& p, T threshold, const Samples<T>& samples, const Examples<T>& examples,
              Team& team, std::span<double> leads = {}) {
    // Tiles start at multiples of a strip. Each has its own totals, so that threads change no sum.
    std::vector<Survey> tiles(extent(samples.size() / kernels::strip<T> + 1));
    score_batch<T>(p.view(), samples, [&](Index first, const ScoreBlock<T>& z) {
        Buffer<int> rivals(z.rows());
        if (z.cols() > 2)
            kernels::largest_of_each(z.data(), z.outerStride(), z.cols(), z.rows(), rivals.data(),
                                     &examples.labels[first]);
        Survey tile;
        for (Index i = 0; i < z.rows(); ++i) {
            const int label = examples.labels[first + i];
            const int rival = z.cols() > 2 ? rivals[i] : 1 - label;
            const Contest contest = z.cols() == 1 ? SingleOutput::judge(label, z(i, 0), threshold)
                                                  : Multiclass::judge(label, rival, z(i, label), z(i, rival));
            if (!leads.empty()) leads[extent(first + i)] = contest.lead;
            if (examples.weight(first + i) == 0) continue;
            const auto wrong = static_cast<double>(contest.mistake);
            tile.add({wrong, wrong * examples.weight(first + i), -wrong * contest.lead, contest.lead});
        }
        tiles[extent(first / kernels::strip<T>)] = tile;
    });
    Survey all;
    for (const Survey& tile : tiles) all.add(tile);
    return {team.sum_of(all.errors), team.sum_of(all.weighted_errors), team.sum_of(all.depth),
            -team.largest_of(-all.least_lead)};
}

}  // namespace perceptron::detail

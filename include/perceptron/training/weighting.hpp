// Combines sample weights, class weights and balancing into one weight per sample.
#pragma once

#include <algorithm>

#include "../core/inputs.hpp"
#include "options.hpp"

namespace perceptron::detail {

/// Empty if every sample counts once. With a margin, steps have a natural size, so the mean weight is made 1.
template <class Team>
std::vector<double> weigh_samples(const Options& options, const std::vector<int>& labels, Index classes,
                                  Team& team) {
    const auto check_count = [](const char* name, const std::vector<double>& weights, Index wanted,
                                const char* things) {
        if (weights.empty() || size_of(weights) == wanted) return;
        fail("fit: there are ", wanted, things, weights.size(), name);
    };
    check_count(" sample_weights", options.sample_weights, size_of(labels), " samples but ");
    check_count(" class_weights", options.class_weights, classes, " classes but ");
    double weighted =
        !options.sample_weights.empty() || !options.class_weights.empty() || options.balanced ? 1 : 0;
    team.largest(&weighted, 1);
    if (weighted == 0) return {};

    std::vector<double> weights = options.sample_weights;
    weights.resize(labels.size(), 1);
    std::vector<double> factors = options.class_weights;
    factors.resize(extent(classes), 1);
    // The weight of each class, then the number of samples that count.
    std::vector<double> totals(extent(classes + 1));
    for (std::size_t i = 0; i < labels.size(); ++i) {
        totals[extent(labels[i])] += weights[i];
        totals.back() += weights[i] > 0 && factors[extent(labels[i])] > 0 ? 1 : 0;
    }
    team.sum(totals.data(), classes + 1);
    double total = 0;
    for (std::size_t k = 0; k < factors.size(); ++k) {
        if (options.balanced && totals[k] > 0) factors[k] /= totals[k];
        total += factors[k] * totals[k];
    }
    if (!kernels::is_finite(total) || total <= 0)
        fail("fit: the samples' weights must add up to a finite number above 0");
    const double unit = options.margin > 0 || options.balanced ? totals.back() / total : 1;
    for (std::size_t i = 0; i < labels.size(); ++i) weights[i] *= factors[extent(labels[i])] * unit;
    return weights;
}

}  // namespace perceptron::detail

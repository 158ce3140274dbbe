// Samples with their labels and weights.
#pragma once

#include "../samples/samples.hpp"
#include "options.hpp"
#include "team.hpp"

namespace perceptron {

template <Number T>
struct Examples {
    Samples<T> samples;
    Eigen::VectorXi labels;  ///< from 0; for a single output, 1 is `on`
    Index classes;
    Eigen::ArrayXd weights{};    ///< none if every sample counts once
    std::vector<int> weighty{};  ///< with weights: the samples whose weight is above 0

    double weight(Index sample) const { return weights.size() > 0 ? weights[sample] : 1; }

    /// The samples that count.
    detail::Order order() const {
        return weights.size() > 0 ? detail::Order::of(weighty) : detail::Order{samples.size()};
    }

    /// The numbers of at most `most` of them, evenly spread. `samples.matrix` gives their values.
    std::vector<int> some(Index most) const { return order().thinned(most); }

    void set_weights(Eigen::ArrayXd given) {
        weights = std::move(given);
        weighty.clear();
        for (int i = 0; i < weights.size(); ++i) {
            if (weights[i] > 0) weighty.push_back(i);
        }
    }
};

namespace detail {

/// How many of the samples that count are in each class: a column for each slice of their order.
template <Number T>
Eigen::ArrayXXi class_counts_by_slice(const Examples<T>& examples) {
    const Order order = examples.order();
    Eigen::ArrayXXi all(examples.classes, slices_for(order.count, 32768));
    each_in_parallel(all.cols(), order.work(nanosecond), [&](Index slice) {
        const Order some = order.slice(slice, all.cols());
        Eigen::ArrayXi counts = Eigen::ArrayXi::Zero(examples.classes);
        for (Index i = 0; i < some.count; ++i) ++counts[examples.labels[some[i]]];
        all.col(slice) = counts;
    });
    return all;
}

template <Number T>
Eigen::ArrayXd class_counts(const Examples<T>& examples) {
    return class_counts_by_slice(examples).rowwise().sum().template cast<double>();
}

/// `given`, or `size` ones if there are none.
inline Eigen::ArrayXd or_ones(const std::vector<double>& given, Index size) {
    Eigen::ArrayXd values = Eigen::ArrayXd::Ones(size);
    std::copy_n(given.begin(), std::min(size, size_of(given)), values.begin());
    return values;
}

/// Joins sample weights, class weights and balancing. With a margin, steps have a natural size, so the mean
/// weight is made 1.
template <Number T>
void weigh(Examples<T>& examples, const Options& options, Team& team) {
    const auto check_count = [](const char* name, const std::vector<double>& weights, Index wanted,
                                const char* things) {
        if (!weights.empty() && size_of(weights) != wanted)
            fail("fit: there are ", wanted, things, weights.size(), name);
    };
    check_count(" sample_weights", options.sample_weights, examples.samples.size(), " samples but ");
    check_count(" class_weights", options.class_weights, examples.classes, " classes but ");
    const bool weighted =
        !options.sample_weights.empty() || !options.class_weights.empty() || options.balanced;
    if (team.largest_of(weighted ? 1 : 0) == 0) return;

    Eigen::ArrayXd weights = or_ones(options.sample_weights, examples.samples.size());
    Eigen::ArrayXd factors = or_ones(options.class_weights, examples.classes);
    Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(examples.classes);
    for (Index i = 0; i < weights.size(); ++i) totals[examples.labels[i]] += weights[i];
    team.sum(span_of(totals));
    double total = 0;
    for (Index k = 0; k < factors.size(); ++k) {
        if (options.balanced && totals[k] > 0) factors[k] /= totals[k];
        total += factors[k] * totals[k];
    }
    if (!kernels::is_finite(total) || total <= 0)
        fail("fit: the samples' weights must add up to a finite number above 0");
    for (Index i = 0; i < weights.size(); ++i) weights[i] *= factors[examples.labels[i]];
    examples.set_weights(std::move(weights));
    const double counted = team.sum_of(static_cast<double>(examples.order().count));
    if (options.margin > 0 || options.balanced) examples.weights *= counted / total;
}

}  // namespace detail
}  // namespace perceptron

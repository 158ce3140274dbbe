#pragma once

#include <mutex>
#include <numeric>

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"

namespace perceptron {

/// A fold from 0 to folds-1 for each sample, at random, with each label spread evenly over the folds.
template <Targets Y>
std::vector<int> stratified_folds(const Y& labels, int folds, std::uint64_t seed = 0) {
    std::vector<double> values;
    if constexpr (detail::EigenDense<Y>) {
        const Eigen::MatrixXd all = labels.template cast<double>();
        const bool one_hot = Y::IsVectorAtCompileTime == 0 && all.cols() > 1;
        const Eigen::VectorXd numbers =
            one_hot ? Eigen::VectorXd(all * Eigen::VectorXd::LinSpaced(all.cols(), 0,
                                                                       static_cast<double>(all.cols() - 1)))
                    : Eigen::VectorXd(all.reshaped());
        values.assign(numbers.begin(), numbers.end());
    } else {
        for (const auto label : labels) values.push_back(static_cast<double>(label));
    }
    const Index samples = detail::size_of(values);
    if (folds < 2 || folds > samples)
        detail::fail("the folds must satisfy 2 <= folds <= samples, which are ", samples, ", not ", folds);
    if (!kernels::all_finite(values.data(), samples)) detail::fail("a label is not finite");
    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    Random{seed}.shuffle(order);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return values[detail::extent(a)] < values[detail::extent(b)]; });
    std::vector<int> fold_of(values.size());
    for (int i = 0; i < samples; ++i) fold_of[detail::extent(order[detail::extent(i)])] = i % folds;
    return fold_of;
}

/// Each sample's prediction by a copy of `model` that was fitted without the sample's fold. Hand the result
/// to `accuracy` or `ConfusionMatrix`. Folds run in parallel, and share the samples.
template <class Model, Batch X, Targets Y, Rule R = typename Model::DefaultRule>
typename Model::BatchOutput cross_validate(const Model& model, const X& samples, const Y& targets,
                                           int folds = 5, const Options& options = {}, const R& rule = {}) {
    if (options.warm_start) detail::fail("cross_validate: a warm start may have seen the held-out samples");
    const std::vector<int> fold_of = stratified_folds(targets, folds, options.seed);
    if (!options.sample_weights.empty() && options.sample_weights.size() != fold_of.size()) {
        detail::fail("cross_validate: there are ", fold_of.size(), " targets but ",
                     options.sample_weights.size(), " sample_weights");
    }
    using Score = ScoreOf<typename Model::Scalar>;
    const Samples<Score> all = Samples<Score>("cross_validate", samples, model.inputs()).by_rows();
    typename Model::BatchOutput result;
    std::mutex mutex;
    detail::in_parallel(folds, 1000.0 * folds * static_cast<double>(all.size()), [&](Index begin, Index end) {
        for (Index fold = begin; fold < end; ++fold) {
            Options without_fold = options;
            without_fold.sample_weights.resize(fold_of.size(), 1);
            for (std::size_t i = 0; i < fold_of.size(); ++i)
                without_fold.sample_weights[i] *= fold_of[i] == fold ? 0 : 1;
            Model copy = model;
            copy.fit(all, targets, without_fold, rule);
            const typename Model::BatchOutput predicted = copy.predict(all);

            const std::scoped_lock lock(mutex);
            if (result.size() == 0) result = predicted;
            for (std::size_t i = 0; i < fold_of.size(); ++i) {
                if (fold_of[i] != fold) continue;
                if constexpr (detail::EigenDense<typename Model::BatchOutput>) {
                    result.row(static_cast<Index>(i)) = predicted.row(static_cast<Index>(i));
                } else {
                    result[i] = predicted[i];
                }
            }
        }
    });
    return result;
}

}  // namespace perceptron

#pragma once

#include <mutex>

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"
#include "folds.hpp"

namespace perceptron {

/// Each sample's prediction by a copy of `model` that was fitted without the sample's fold, or any copy of
/// it. Hand the result to `accuracy` or `ConfusionMatrix`. Folds run in parallel, and share the samples.
template <class Model, Batch X, Targets Y, Rule R = typename Model::DefaultRule>
typename Model::BatchOutput cross_validate(const Model& model, const X& samples, const Y& targets,
                                           int folds = 5, const Options& options = {}, const R& rule = {}) {
    if (options.warm_start) detail::fail("cross_validate: a warm start may have seen the held-out samples");
    using Score = ScoreOf<typename Model::Scalar>;
    const Samples<Score> all = Samples<Score>("cross_validate", samples, model.inputs()).by_rows();
    const std::vector<int> fold_of = stratified_folds(targets, folds, options.seed, first_copies(all));
    if (!options.sample_weights.empty() && options.sample_weights.size() != fold_of.size()) {
        detail::fail("cross_validate: there are ", fold_of.size(), " targets but ",
                     options.sample_weights.size(), " sample_weights");
    }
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
            std::vector<int> held = detail::Order{all.size()}.numbers();
            std::erase_if(held, [&](int i) { return fold_of[detail::extent(i)] != fold; });
            if (held.empty()) continue;
            const typename Model::BatchOutput predicted = copy.predict(all.only(held));

            const std::scoped_lock lock(mutex);
            for (Index place = 0; const int i : held) {
                if constexpr (detail::EigenDense<typename Model::BatchOutput>) {
                    result.resize(all.size(), predicted.cols());
                    result.row(i) = predicted.row(place++);
                } else {
                    result.resize(fold_of.size());
                    result[detail::extent(i)] = predicted[detail::extent(place++)];
                }
            }
        }
    });
    return result;
}

}  // namespace perceptron

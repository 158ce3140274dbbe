// Connects a model to the trainer.
#pragma once

#include "../training/fit.hpp"
#include "linear_model.hpp"

namespace perceptron {

/// Sees the model that a fit would return if it ended after this epoch. Returns false to end it.
template <class Model>
using EpochCallback = std::function<bool(const Model&, const Report&)>;

namespace detail {

/// What training, streaming and saving need of a model, and users do not.
struct Access {
    template <class Model>
    static Index neurons(const Model& model) {
        return model.weights_.neurons();
    }

    template <class Model>
    static TargetSet targets(const Model& model) {
        return Model::targets(neurons(model));
    }

    template <class Model>
    static Fitted<typename Model::Score> get(const Model& model) {
        Fitted<typename Model::Score> fitted{convert_weights<Weights<typename Model::Score>>(model.weights_)};
        if constexpr (std::floating_point<typename Model::Scalar>) {
            if (model.units_) fitted.units = model.units_.plain();
        }
        return fitted;
    }

    /// Changes nothing unless it succeeds.
    template <class Model>
    PERCEPTRON_RARE static void set(Model& model, Fitted<typename Model::Score> fitted) {
        Model::checked_size(fitted.weights.inputs(), fitted.weights.neurons());
        auto weights = convert_weights<typename Model::Parameters>(std::move(fitted.weights));
        if constexpr (std::floating_point<typename Model::Scalar>) {
            using Kept = decltype(model.units_);
            model.units_ = fitted.units ? Kept(*fitted.units) : Kept();
        }
        model.weights_ = std::move(weights);
    }
};

/// Fits a model to a `DenseBatch` or a `SparseBatch`. The model changes only at the very end.
template <class Model, PlainBatch Batch, Targets Y, Rule R, class Team>
PERCEPTRON_RARE Report fit_batch(Model& model, const Batch& batch, const Y& targets, const Options& options,
                                 const R& rule, const EpochCallback<Model>& on_epoch, Team& team) {
    using Score = typename Model::Score;
    check_rate<typename Model::Scalar, OnError::fail>("fit", rule);
    auto samples = static_cast<double>(batch.samples);
    team.sum(&samples, 1);
    if (samples == 0) fail("fit: there are no samples");

    Task<Score> task{Access::neurons(model), samples, model.threshold(), {}, {}};
    if (options.warm_start) task.start = Access::get(model);
    if (on_epoch) {
        task.on_epoch = [&](Fitted<Score> fitted, const Report& report) {
            Model current = model;
            Access::set(current, std::move(fitted));
            return on_epoch(current, report);
        };
    }
    std::optional<Fitted<Score>> fitted;
    Report report = Fit<Batch, R, Team>(batch, Access::targets(model).labels("fit", targets, batch.samples),
                                        checked<Score>(options), rule, std::move(task), team)
                        .run(fitted);
    Access::set(model, std::move(*fitted));
    return report;
}

template <class Model, TrainingBatch X, Targets Y, Rule R, class Team = Alone>
Report fit_model(Model& model, const X& samples, const Y& targets, const Options& options, const R& rule,
                 const EpochCallback<Model>& on_epoch, Team&& team = {}) {
    return with_batch<typename Model::Score>("fit", samples, model.inputs(), [&](const auto& batch) {
        return fit_batch(model, batch, targets, options, rule, on_epoch, team);
    });
}

}  // namespace detail
}  // namespace perceptron

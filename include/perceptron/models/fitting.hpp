// Connects a model to training.
#pragma once

#include "linear_model.hpp"

namespace perceptron::detail {

template <class Model>
Learned<typename Model::Score> learned_by(const Model& model) {
    return {Parameters<typename Model::Score>(model.parameters()), model.threshold(), model.experience()};
}

/// Changes nothing unless it succeeds.
template <class Model>
void restore(Model& model, Learned<typename Model::Score> learned) {
    model.set_parameters(typename Model::ModelParameters(std::move(learned.parameters)),
                         std::move(learned.experience));
}

/// The samples with their targets and weights, checked.
template <Number T, Targets Y>
Examples<T> examples_of(Samples<T> samples, const TargetSet& set, const Y& targets, const Options& options,
                        Team& team) {
    Eigen::VectorXi labels = set.labels(samples.call(), targets, samples.size());
    Examples<T> examples{std::move(samples), std::move(labels), set.classes()};
    weigh(examples, options, team);
    return examples;
}

/// The model changes only at the very end. The options have been checked.
template <class Model, Rule R>
Report fit_examples(Model& model, Examples<typename Model::Score> examples, const Options& options,
                    const R& rule, const EpochCallback<Model>& on_epoch, Team& team) {
    using Score = typename Model::Score;
    check_rate<typename Model::Scalar>("fit", rule.rate);
    check_model_size(examples.samples.inputs(), model.parameters().neurons());
    Learned<Score> learned = options.warm_start
                                 ? learned_by(model)
                                 : Learned<Score>{{model.parameters().neurons(), 1}, model.threshold()};
    Watcher<Score> watch;
    if (on_epoch) {
        watch = [&, now = model](Learned<Score> so_far, const Report& report) mutable {
            restore(now, std::move(so_far));
            return on_epoch(now, report);
        };
    }
    Report report = train(learned, std::move(examples), options, Pupil<Score>::by(rule), watch, team);
    restore(model, std::move(learned));
    return report;
}

template <class Model, TrainingBatch X, Targets Y, Rule R>
Report fit_model(Model& model, const X& batch, const Y& targets, const Options& given, const R& rule,
                 const EpochCallback<Model>& on_epoch, Team&& team = {}) {
    using Score = typename Model::Score;
    check_model_size(model.inputs(), model.parameters().neurons());
    const Options options = checked<Score>(given);
    return fit_examples(
        model,
        examples_of(Samples<Score>("fit", batch, model.inputs()), targets_of(model), targets, options, team),
        options, rule, on_epoch, team);
}

}  // namespace perceptron::detail

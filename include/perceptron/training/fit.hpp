// A whole fit.
#pragma once

#include "few_passes.hpp"
#include "finish.hpp"
#include "separation.hpp"

namespace perceptron::detail {

/// Sees the model that stopping now would give. Returns false to stop. May be empty.
template <Number T>
using Watcher = std::function<bool(Learned<T>, const Report&)>;

/// Puts a model's weights into the units of training, which it chooses for these examples.
template <Number T>
void prepare(Learned<T>& model, [[maybe_unused]] const Examples<T>& examples, const Options& options,
             [[maybe_unused]] Team& team) {
    if (!needs_experience(options)) return model.experience.reset();
    if constexpr (std::floating_point<T>) {
        Experience<T>& experience = model.experience ? *model.experience : model.experience.emplace();
        const bool sized = experience.margin > 0;
        if (options.warm_start) experience.unfold(model.parameters);
        take_in(experience,
                options.warm_start ? std::vector{&model.parameters} : std::vector<Parameters<T>*>(), examples,
                options, team);
        if (options.warm_start && !sized) adopt(experience, model.parameters, examples, team);
        Eigen::ArrayXd counts = class_counts(examples);
        team.sum(span_of(counts));
        count_classes(experience, counts, counts.sum());
    }
}

template <Number T>
std::unique_ptr<Schedule<T>> schedule_for(Trainer<T>& trainer, const Learned<T>& start,
                                          const Examples<T>& examples, const Options& options, double samples,
                                          Team& team) {
    if (options.until == Until::separated)
        return std::make_unique<Separation<T>>(trainer, examples, options, team);
    return whole_epochs(trainer, start.experience, examples, options, samples, team);
}

/// Trains `model`, whose weights matter only if the start is warm. `examples` have been weighed.
template <Number T>
Report train(Learned<T>& model, Examples<T> examples, const Options& options,
             const typename Trainer<T>::Presenter& presenter, const Watcher<T>& watch, Team& team) {
    const double samples = team.sum_of(static_cast<double>(examples.order().count));
    if (samples == 0) fail("fit: there are no samples");
    const Samples<T> given = examples.samples;
    if (options.shuffle || options.until == Until::separated || options.epochs > 2)
        examples.samples = given.by_rows();

    // Choose the units, and a schedule.
    Learned<T> start = std::move(model);
    prepare(start, examples, options, team);
    Trainer<T> trainer(start, examples, options, presenter, team);
    if (options.warm_start) trainer.start_from(start.parameters);
    const std::unique_ptr<Schedule<T>> schedule =
        schedule_for(trainer, start, examples, options, samples, team);
    if (start.experience) start.experience->samples += samples;
    const Finish<T> finish{start, given, examples, options, team};

    // Run its epochs. The pocket holds the best weights so far, if those are wanted.
    std::optional<Survey> latest;
    std::optional<Candidate<T>> pocket;
    const auto kept = [&]() -> Candidate<T> {
        if (pocket && (options.keep == Keep::best || pocket->survey->errors == 0)) return *pocket;
        return {options.keep == Keep::average ? trainer.average().parameters()
                                              : trainer.current().parameters()};
    };
    Report report;
    while (report.stop == Stop::running) {
        schedule->run_epoch(report, latest);
        if (options.keep == Keep::best || options.until == Until::separated) {
            std::optional<Parameters<T>> proposed = schedule->proposal();
            Parameters<T> weights = proposed ? std::move(*proposed) : trainer.current().parameters();
            latest = finish.survey_of(weights, trainer.threshold(), schedule->leads());
            if (!pocket || latest->weighted_errors < pocket->survey->weighted_errors)
                pocket = {std::move(weights), latest};
            if (latest->errors == 0) report.stop = Stop::converged;
        }
        if (report.stop != Stop::converged && report.epochs == options.epochs)
            report.stop = Stop::epoch_limit;
        if (report.stop == Stop::running && watch &&
            !watch(finish.quickly(kept().weights, schedule->optimism()), report))
            report.stop = Stop::callback;
    }

    // Calibrate the result, and fold the units into it.
    if (report.stop == Stop::callback) {
        model = finish.quickly(kept().weights, schedule->optimism());
        report.errors =
            static_cast<Index>(survey(model.parameters, model.threshold, given, examples, team).errors);
        report.converged = report.errors == 0;
    } else {
        model = finish.thoroughly(kept(), schedule->optimism(), report);
        // The average can be wrong where the last weights are not.
        if (options.keep == Keep::average && !report.converged && report.mistakes.back() == 0) {
            Report other = report;
            Learned<T> last =
                finish.thoroughly({trainer.current().parameters()}, schedule->optimism(), other);
            if (other.converged) std::tie(model, report) = std::pair(std::move(last), std::move(other));
        }
    }
    if (!options.warm_start && trainer.steps() > 0)
        report.margin_bound =
            std::sqrt(DenseRow<T>{span_of(trainer.current().all())}.squared_norm()) / trainer.steps();
    if (watch && report.stop != Stop::callback) watch(model, report);
    return report;
}

}  // namespace perceptron::detail

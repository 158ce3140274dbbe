// What a stream has learned, and how one more window of samples changes it.
#pragma once

#include "../models/fitting.hpp"
#include "association.hpp"
#include "window.hpp"

namespace perceptron::detail {

/// The samples as the perceptron of a model that may have a layer sees them.
template <class Model, class T>
Samples<T> seen_by_output([[maybe_unused]] const Model& model, const Samples<T>& samples) {
    if constexpr (requires { model.output(); }) return model.units_of(samples);
    return samples;
}

template <class Model, class T>
Model with_output(Model model, Learned<T> learned) {
    if constexpr (requires { model.output(); }) {
        auto output = model.output();
        restore(output, std::move(learned));
        model.set_output(std::move(output));
    } else {
        restore(model, std::move(learned));
    }
    return model;
}

/// New classes start from zero, which is where the corrections so far would have left them.
template <Number T>
void widen(Parameters<T>& p, Index neurons) {
    if (neurons <= p.neurons()) return;
    Parameters<T> wider(neurons, p.inputs());
    wider.weights().topRows(p.neurons()) = p.weights();
    wider.bias().head(p.neurons()) = p.bias();
    p = std::move(wider);
}

template <class Model>
struct Progress {
    using T = typename Model::Scalar;

    Model start;
    Parameters<T> current;  ///< in training units
    Parameters<T> average;  ///< likewise
    Experience<T> experience;
    double streamed = 0;  ///< samples since `start`; this and the other counts fade
    double counted = 0;   ///< samples in the totals of the classes
    Reserve<T> reserve{};
    Random random;

    Progress(Model model, std::uint64_t seed)
        : start(std::move(model)),
          current(output_of(start).parameters()),
          average(1, 1),
          experience(output_of(start).experience().value_or(Experience<T>{})),
          counted(experience.class_totals.sum()),
          random{seed} {
        experience.unfold(current);
        average = current;
        if (!output_of(start).experience() && !untrained())
            experience.samples = Experience<T>::presumed_samples;
    }

    Index classes() const { return std::max<Index>(current.neurons(), 2); }

    /// One pass over the window, which it may add to. What came before fades to the share `kept`.
    template <Rule R>
    void learn(Window<T>& window, const Options& options, const R& rule, double kept) {
        const Index labels = *std::max_element(window.labels.begin(), window.labels.end()) + 1;
        for (Parameters<T>* p : {&current, &average}) widen(*p, p->neurons() == 1 ? 1 : labels);
        if (options.margin > 0 && streamed == 0 && untrained())
            return begin_with_a_fit(window, options, rule);

        const auto samples = static_cast<double>(window.size());
        for (double* count : {&experience.samples, &experience.calibration.samples, &streamed, &counted})
            *count *= kept;
        experience.class_totals *= kept;
        const Eigen::ArrayXd totals = class_totals(window);
        const Eigen::ArrayXd added = with_credit(totals, samples);
        count_classes(experience, added, 256);
        counted += samples * added.sum() / totals.sum();
        const Index own = window.size();
        if (options.margin > 0 && options.shuffle) replay(window, totals / totals.sum());

        Team alone;
        const Examples<T> examples = examples_of(window, options);
        if (streamed == 0 && !needs_experience(options)) forgo_experience();
        // A long, steady stream of dense samples is looked at more closely only now and then.
        const bool closely = kept < 1 || window.sparse() || window.size() > own ||
                             std::min(streamed, experience.samples) < 8 * samples || random.below(8) == 0;
        if (needs_experience(options) && closely) {
            const bool sized = experience.margin > 0;
            take_in(experience, {&current, &average}, examples, options, alone);
            if (!sized && experience.margin > 0) {
                adopt(experience, current, examples, alone);
                average = current;
            }
        }
        const Learned<T> frame{{current.neurons(), 1}, output_of(start).threshold(), experience};
        Trainer<T> trainer(frame, examples, options, Pupil<T>::by(rule), alone);
        trainer.start_from(Parameters<T>(current) *= static_cast<T>(kept));
        // With a margin: weights that rest on few samples have far to go, so they take longer steps and more
        // passes.
        const double young =
            options.margin > 0 ? std::clamp(100 / std::sqrt(experience.samples + samples), 1.0, 3.0) : 1;
        trainer.stepper.size = young;
        std::vector<int> order = examples.order().numbers();
        std::vector<float> leads(options.margin > 0 ? order.size() : 0);
        for (int pass = 0; pass < std::lround(young); ++pass) {
            if (options.keep == Keep::average) trainer.start_average();
            if (options.shuffle) random.shuffle(order);
            trainer.pass(Order::of(order), leads);
        }

        const Parameters<T> mean = trainer.average().parameters();
        current = trainer.current().parameters();
        experience.samples += samples;
        streamed += samples;
        // With a margin the later windows count for more, as the later epochs of a fit do.
        const double extra = options.margin > 0 ? samples : 0;
        const auto share = static_cast<T>(
            options.keep == Keep::average ? (samples + extra) / (experience.samples + extra) : 1);
        average.weights() = (1 - share) * average.weights() + share * mean.weights();
        average.bias() = (1 - share) * average.bias() + share * mean.bias();
        keep(window, own, closely);
    }

    /// The model so far. Its calibration is that of the start, blended with one on the latest samples of each
    /// class, which have had little effect on the average.
    Model result(const Options& options) const {
        if (streamed == 0) return start;
        Learned<T> model{{1, 1}, output_of(start).threshold()};
        if (needs_experience(options)) model.experience = experience;
        if (options.calibrate) model.experience->calibration.blend(calibration(options, true));
        return with_output(start, model.with(average));
    }

    Calibration calibration(const Options& options, bool with_offsets) const {
        Window<T> latest;
        for (Index k = 0; k < size_of(reserve.classes); ++k)
            reserve.lend(latest, k, std::min(reserve.classes[extent(k)].size(), static_cast<Index>(fresh(k))),
                         fresh(k), start.inputs());
        if (latest.size() == 0) return experience.calibration;
        // Each stands for its share of its class.
        const Eigen::ArrayXd stand_for = experience.class_totals / class_totals(latest).max(1e-300);
        for (std::size_t i = 0; i < latest.weights.size(); ++i)
            latest.weights[i] *= stand_for[latest.labels[i]];
        Team alone;
        const Examples<T> examples = examples_of(latest, options);
        if (examples.order().count == 0) return experience.calibration;
        const Evidence evidence(average, experience.scaler, examples, alone);
        const bool all_there = (class_totals(latest) > 0 || experience.class_totals == 0).all();
        Calibration found = evidence.best(with_offsets && all_there && evidence.mistakes() > 0);
        found.samples = streamed;
        return found;
    }

    /// Keeps the first `own` samples of the window in the reserve: all, or those of classes that are short of
    /// some.
    void keep(Window<T>& window, Index own, bool all = true) {
        window.labels.resize(extent(own));
        reserve.take(window, start.inputs(), classes(), all);
    }

private:
    bool untrained() const {
        return (current.weights().array() == 0).all() && (current.bias().array() == 0).all();
    }

    /// The textbook's steps are on the model's own weights.
    void forgo_experience() {
        for (Parameters<T>* p : {&current, &average}) experience.fold(*p);
        experience = {.samples = experience.samples, .class_totals = experience.class_totals};
    }

    /// A single pass would make little of the first samples, and a layer needs its shape.
    template <Rule R>
    void begin_with_a_fit(Window<T>& window, Options options, const R& rule) {
        options.epochs = Options{}.epochs;
        options.until = Until::plateau;
        options.warm_start = false;
        options.sample_weights = window.weights;
        if (!options.class_weights.empty()) options.class_weights.resize(extent(classes()), 1);
        Model model = with_output(start, Learned<T>{current, output_of(start).threshold()});
        Examples<T> examples = window.examples(start.inputs(), classes());
        const TargetSet set = targets_of(output_of(model));
        if (set.neurons == 1)
            examples.labels = (examples.labels.array() == 1)
                                  .select(Eigen::ArrayXi::Constant(window.size(), set.on), set.off);
        model.fit(examples.samples, examples.labels, options, rule);
        *this = Progress(std::move(model), random.state);
        experience.class_totals = class_totals(window);
        keep(window, window.size());
    }

    Eigen::ArrayXd class_totals(const Window<T>& window) const {
        Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(classes());
        for (std::size_t i = 0; i < window.labels.size(); ++i) totals[window.labels[i]] += window.weights[i];
        return totals;
    }

    /// A class that suddenly joins the others is as common as the window says, not as rare as the long past
    /// would make it. So it is credited with a past, up to that of a usual class.
    Eigen::ArrayXd with_credit(Eigen::ArrayXd totals, double samples) const {
        constexpr double sudden = 8;
        const Eigen::ArrayXd& past = experience.class_totals;
        const Eigen::ArrayXd old = (past > 0).select(totals.head(past.size()), 0);
        const auto known = static_cast<double>((past > 0).count());
        if (2 * static_cast<double>((old > 0).count()) <= known) return totals;
        const double least = sudden * totals.sum() / samples;
        for (Index k = 0; k < totals.size(); ++k) {
            if ((k >= past.size() || past[k] == 0) && totals[k] >= least)
                totals[k] += past.sum() * std::min(totals[k] / old.sum(), 1 / known);
        }
        return totals;
    }

    /// How many samples of a class have not faded.
    double fresh(Index label) const {
        return std::round(counted * experience.class_totals[label] / experience.class_totals.sum());
    }

    /// Fills up a window whose `shares` of the classes are far from the stream's, as when it is sorted by
    /// class.
    void replay(Window<T>& window, const Eigen::ArrayXd& shares) const {
        const auto samples = static_cast<double>(window.size());
        const Eigen::ArrayXd usual = experience.class_totals / experience.class_totals.sum();
        const double lacking = (usual - shares - 3 * (usual / samples).sqrt()).max(0).sum();
        if (lacking < 0.05) return;
        const double filled = samples / std::max(1 - (usual - shares).max(0).sum(), 0.2);
        for (Index k = 0; k < classes(); ++k)
            reserve.lend(window, k, static_cast<Index>(usual[k] * filled - shares[k] * samples), fresh(k),
                         start.inputs());
    }

    /// With the classes' weights. With a margin the mean weight is about 1.
    Examples<T> examples_of(const Window<T>& window, const Options& options) const {
        Examples<T> examples = window.examples(start.inputs(), classes());
        examples.samples = seen_by_output(start, examples.samples);
        const Eigen::ArrayXd& totals = experience.class_totals;
        Eigen::ArrayXd factors = or_ones(options.class_weights, classes());
        // A class that has only just appeared is not yet known to be rare.
        constexpr double most = 100;
        if (options.balanced)
            factors *=
                (totals.sum() / static_cast<double>((totals > 0).count()) / totals.max(1e-300)).min(most);
        if (const double total = (factors * totals).sum(); options.margin > 0 && total > 0)
            factors *= counted / total;
        examples.set_weights(or_ones(window.weights, window.size()) *
                             examples.labels.array().unaryExpr([&](int k) { return factors[k]; }));
        return examples;
    }
};

}  // namespace perceptron::detail

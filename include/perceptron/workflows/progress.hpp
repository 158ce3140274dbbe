// What a stream has learned, and how one more window of samples changes it.
#pragma once

#include <numeric>

#include "../training/calibration.hpp"
#include "../training/survey.hpp"
#include "window.hpp"

namespace perceptron::detail {

template <std::floating_point T>
struct Progress {
    Weights<T> current;   ///< in `units`
    Weights<T> average;   ///< likewise
    double averaged = 0;  ///< the number of samples behind the average
    std::optional<Units<T>>
        units{};  ///< absent until there is a first window, and while the options need none
    Moments moments;
    std::vector<double> class_totals{};
    Random random;

    /// Starts from a model. If that has been trained, it counts for a few thousand samples.
    Progress(Fitted<T> start, const Options& options)
        : current(std::move(start.weights)),
          average(current),
          moments(current.inputs()),
          random{options.seed} {
        if (squared_norm(current.matrix.data(), current.size()) > 0) averaged = prior_samples;
        if (!start.units || !Setup<T>::needs_units(options)) return;
        current.multiply(static_cast<T>(1 / std::exchange(start.units->gain, 1)));
        if (options.scale) {
            units = std::move(start.units);
            unfold(current, *units);
            add_prior(moments, *units, options.margin);
        }
        average = current;
    }

    /// New classes start from zero, which is where the corrections so far would have left them.
    void widen(Index neurons) {
        if (neurons <= current.neurons()) return;
        for (Weights<T>* weights : {&current, &average}) {
            Weights<T> wider(neurons, weights->inputs());
            std::copy_n(weights->matrix.data(), weights->size(), wider.matrix.data());
            std::copy_n(weights->bias.data(), weights->neurons(), wider.bias.data());
            *weights = std::move(wider);
        }
    }

    /// One pass over the window. What came before fades to the share `kept`.
    template <class Batch, Rule R>
    void train(const Batch& batch, const Window<T>& window, const Options& options, const R& rule,
               T threshold, double kept) {
        const std::vector<double> weights = weigh(window, options, kept);
        const Examples<Batch> examples{batch, window.labels.data(), weights.data()};
        if (Setup<T>::needs_units(options)) {
            moments.add(batch, {batch.samples});
            change_units(choose_units<T>(moments, options.scale, options.margin), examples);
        }
        Trainer<Batch, R> trainer(Setup<T>::of(options, current.neurons(), batch.inputs, units, threshold),
                                  rule);
        if (kept < 1) current.multiply(static_cast<T>(kept));
        trainer.start_from(current);
        std::vector<int> order(window.labels.size());
        std::iota(order.begin(), order.end(), 0);
        if (options.shuffle) random.shuffle(order);
        trainer.pass(examples, Order::of(order));
        current = trainer.current();
        if (options.keep != Keep::average) return;

        Alone alone;
        const Weights<T> mean = trainer.read(trainer.mean_state(alone));
        averaged = averaged * kept + static_cast<double>(batch.samples);
        const auto share = static_cast<T>(static_cast<double>(batch.samples) / averaged);
        average.multiply(1 - share);
        kernels::add_scaled(average.matrix.data(), share, mean.matrix.data(), mean.size());
        kernels::add_scaled(average.bias.data(), share, mean.bias.data(), mean.neurons());
    }

    /// The model so far, calibrated on `recent` if the options ask for that.
    Fitted<T> result(const Window<T>& recent, const Options& options) const {
        Fitted<T> model{options.keep == Keep::average ? average : current, units};
        if (!units) return model;
        fold(model.weights, *units);
        if (!options.calibrate || recent.samples() == 0) return model;
        std::vector<int> all(recent.labels.size());
        std::iota(all.begin(), all.end(), 0);
        std::vector<double> weights = recent.weights;
        const std::vector<double> factors = class_factors(options);
        for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= factors[extent(recent.labels[i])];
        Alone alone;
        model.multiply(recent.view(current.inputs(), [&]<class Batch>(const Batch& batch) {
            return calibration(model.weights, Examples<Batch>{batch, recent.labels.data(), weights.data()},
                               all, alone);
        }));
        return model;
    }

private:
    std::vector<double> class_factors(const Options& options) const {
        std::vector<double> factors = options.class_weights;
        factors.resize(std::max(factors.size(), class_totals.size()), 1);
        if (!options.balanced) return factors;
        const double total = std::accumulate(class_totals.begin(), class_totals.end(), 0.0);
        const auto present =
            std::count_if(class_totals.begin(), class_totals.end(), [](double weight) { return weight > 0; });
        for (std::size_t k = 0; k < class_totals.size(); ++k) {
            // A class that has only just appeared is not yet known to be rare.
            if (class_totals[k] > 0)
                factors[k] *= std::min(total / static_cast<double>(present) / class_totals[k], 100.0);
        }
        return factors;
    }

    std::vector<double> weigh(const Window<T>& window, const Options& options, double kept) {
        const bool first = class_totals.empty();
        class_totals.resize(extent(std::max<Index>(current.neurons(), 2)));
        // The average so far knows nothing of a class that is new, and must not outvote what comes.
        const auto is_new = [&](int label) { return class_totals[extent(label)] == 0; };
        if (!first && std::any_of(window.labels.begin(), window.labels.end(), is_new))
            averaged = std::min(averaged, 1024.0);
        for (double& total : class_totals) total *= kept;
        std::vector<double> weights = window.weights;
        for (std::size_t i = 0; i < weights.size(); ++i) class_totals[extent(window.labels[i])] += weights[i];
        const std::vector<double> factors = class_factors(options);
        for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= factors[extent(window.labels[i])];
        return weights;
    }

    /// The same scores in other units. With `shrink`, an input whose spread has grown keeps its weight in the
    /// units of training instead.
    Weights<T> converted(Weights<T> weights, const Units<T>& to, bool shrink) const {
        if (!units) {
            unfold(weights, to);
            return weights;
        }
        Buffer<T> ratio(weights.inputs());
        Buffer<T> shift(ratio.size());
        for (Index j = 0; j < ratio.size(); ++j) {
            const T factor = to.factor.data()[j];
            ratio[j] = units->factor.data()[j] / factor;
            if (shrink) ratio[j] = std::min<T>(ratio[j], 1);
            shift[j] = (to.centre.data()[j] - units->centre.data()[j]) * factor;
        }
        for (Index k = 0; k < weights.neurons(); ++k) {
            Eigen::Map<Eigen::ArrayX<T>> row(weights.row(k), weights.inputs());
            row *= Eigen::Map<const Eigen::ArrayX<T>>(ratio.data(), row.size());
            weights.bias.data()[k] +=
                kernels::run<kernels::Dot, T>(row.size(), static_cast<const T*>(row.data()),
                                              static_cast<const T*>(shift.data()), row.size());
        }
        return weights;
    }

    /// A spread that leaps is either one glitch, and the weights should keep their scores, or the input's
    /// true size, and a weight learned on the small values would drown the rest.
    /// The window's errors tell which.
    template <class Batch>
    void change_units(Units<T> to, const Examples<Batch>& examples) {
        bool leap = false;
        for (Index j = 0; units && j < current.inputs(); ++j)
            leap |= to.factor.data()[j] * 4 < units->factor.data()[j];
        const auto errors = [&](bool shrink) {
            Weights<T> weights = converted(current, to, shrink);
            fold(weights, to);
            Alone alone;
            return survey(weights, examples, T{}, alone).errors;
        };
        const bool shrink = leap && errors(true) < errors(false);
        current = converted(std::move(current), to, shrink);
        average = converted(std::move(average), to, shrink);
        units = std::move(to);
    }
};

}  // namespace perceptron::detail

// Chooses the layers for a table, and joins them into one perceptron.
#pragma once

#include <variant>

#include "../layers/table_layers.hpp"
#include "association.hpp"
#include "factors.hpp"

namespace perceptron {
namespace detail {

/// A callback that only passes the report on, and never stops the fit. Empty if `on_epoch` is.
template <class Model>
EpochCallback<Model> reporting_to(const std::function<void(const Report&)>& on_epoch) {
    if (!on_epoch) return {};
    return [on_epoch](const Model& /*now*/, const Report& report) {
        on_epoch(report);
        return true;
    };
}

/// Fits a perceptron to each layer's units, and to the inputs themselves.
template <Rule R>
class Parts {
public:
    enum : std::uint8_t { linear, steps, random, conjunctions, count };

    Parts(const Examples<double>& examples, const Options& options, const R& rule,
          std::function<void(const Report&)> on_epoch)
        : inputs_(examples),
          options_(options),
          rule_(rule),
          on_epoch_(std::move(on_epoch)),
          squashed_(layers_.fit_squash(examples)),
          linear_(examples.samples.inputs(), examples.classes) {}

    /// Shapes the layers, and trains, on the samples of these weights.
    void fit(const Eigen::ArrayXd& weights, const Eigen::VectorXd& factors) {
        inputs_.set_weights(weights);
        squashed_.set_weights(weights);
        const Index samples = squashed_.order().count;
        if (factors[linear] > 0) train(linear_, inputs_);
        if (factors[steps] > 0) fit_layer(steps, layers_.steps, 0);
        // Many classes need many units, and few samples cannot use them.
        const Index units =
            std::clamp<Index>(std::min<Index>(samples, squashed_.classes > 4 ? 2048 : 384), 128, 2048);
        if (factors[random] > 0) fit_layer(random, layers_.random, units);
        if (factors[conjunctions] > 0) fit_layer(conjunctions, layers_.conjunctions, 0);
    }

    /// Each part's scores of some samples, below their best and no further than is of any account.
    std::vector<Eigen::MatrixXd> scores(const std::vector<int>& rows) const {
        const RowMatrix<float> some = squashed_.samples.matrix(rows);
        const Samples<float> samples("fit", some, some.cols());
        std::vector<Eigen::MatrixXd> all{
            linear_.scores(inputs_.samples.only(rows)),
            models_[steps].scores(units_of(layers_.steps, samples)).template cast<double>(),
            models_[random].scores(units_of(layers_.random, samples)).template cast<double>(),
            models_[conjunctions].scores(units_of(layers_.conjunctions, samples)).template cast<double>()};
        for (Eigen::MatrixXd& z : all) {
            for (Index i = 0; i < z.rows(); ++i) z.row(i) = (z.row(i).array() - z.row(i).maxCoeff()).max(-20);
        }
        return all;
    }

    /// That of the joined perceptron. Each unit keeps its scaling, and a sample at the margin of every part
    /// is at the margin of the whole.
    Experience<double> experience(const Eigen::VectorXd& factors) const {
        Experience<double> joined;
        double at_margin = 0;
        const auto append = [](Scaler<double>::Array& to, const auto& more) {
            to.conservativeResize(to.size() + more.size());
            std::copy(more.begin(), more.end(), to.end() - more.size());
        };
        const auto add = [&](double factor, const auto& part) {
            if (factor == 0) return;
            append(joined.scaler.centre, part->scaler.centre);
            append(joined.scaler.factor, part->scaler.factor);
            append(joined.scaler.reach, part->scaler.reach);
            joined.norm += part->norm - 1;
            joined.samples = part->samples;
            joined.calibration.samples = part->calibration.samples;
            joined.class_totals = part->class_totals;
            at_margin += factor * part->calibration.gain * part->margin;
        };
        add(factors[linear], linear_.experience());
        for (const int part : {steps, random, conjunctions})
            add(factors[part], models_[extent(part)].experience());
        joined.margin = options_.margin * joined.norm;
        if (at_margin > 0) joined.calibration.gain = at_margin / joined.margin;
        return joined;
    }

    /// The layers whose factors are above 0, and the weights on all their units.
    std::pair<TableLayers<>, Parameters<double>> join(const Eigen::VectorXd& factors) && {
        layers_.linear = factors[linear] > 0;
        if (factors[steps] == 0) layers_.steps = {};
        if (factors[random] == 0) layers_.random = {};
        if (factors[conjunctions] == 0) layers_.conjunctions = {};
        Parameters<double> joined(inputs_.classes, layers_.units());
        Index first = 0;
        for (int part = 0; part < count; ++part) {
            if (factors[part] == 0) continue;
            Parameters<double> p = part == linear ? linear_.parameters()
                                                  : Parameters<double>(models_[extent(part)].parameters());
            p *= factors[part];
            // The layers' units are about 1 in size, so further digits would only lengthen the file.
            if (part != linear) p.weights() = (p.weights() * 1e6).array().round() / 1e6;
            joined.weights().middleCols(std::exchange(first, first + p.inputs()), p.inputs()) = p.weights();
            joined.bias() += p.bias();
        }
        return {std::move(layers_), std::move(joined)};
    }

private:
    void fit_layer(int part, auto& layer, Index wanted) {
        layer.fit(squashed_, wanted, options_.seed);
        Examples<float> examples = squashed_;
        examples.samples = units_of(layer, squashed_.samples);
        // Units that fit a cache are worked out only once.
        if (!examples.samples.sparse() && examples.samples.size() * layer.units() <= Index{1} << 22)
            examples.samples = examples.samples.stored();
        train(models_[extent(part)], std::move(examples));
    }

    template <class Model>
    void train(Model& model, Examples<typename Model::Scalar> examples) {
        Team alone;
        model = Model(1, examples.classes);
        fit_examples(model, std::move(examples), options_, rule_, reporting_to<Model>(on_epoch_), alone);
    }

    Examples<double> inputs_;
    const Options& options_;
    const R& rule_;
    std::function<void(const Report&)> on_epoch_;
    TableLayers<> layers_;
    Examples<float> squashed_;
    MulticlassPerceptron<> linear_;
    std::vector<MulticlassPerceptron<float>> models_{count, {1, 2}};
};

/// Inputs like words are too many for the layers.
inline bool too_wide_for_layers(const Examples<double>& examples) {
    const Index inputs = examples.samples.inputs();
    return (inputs > TableLayers<>::most_squashed && TableLayers<>::commonest(examples).second < 0.8) ||
           examples.classes * (inputs + 16384) > max_weights;
}

/// `fit_table`, which leaves the parts' `factors` there. If they are there already, it takes them as they
/// are.
template <class Model, Rule R>
std::variant<Model, Layered<Model, TableLayers<>>> fit_parts(
    Model blank, const Examples<double>& examples, const Options& options, const R& rule,
    const std::function<void(const Report&)>& on_epoch, Eigen::VectorXd& factors) {
    Team alone;
    const auto fit_plain_model = [&] {
        return fit_examples(blank, examples, options, rule, reporting_to<Model>(on_epoch), alone);
    };
    const Index samples = examples.order().count;
    const bool choosing = factors.size() == 0;
    if (choosing) {
        // A few samples that a line separates give no reason for a curve. A tiny table keeps these factors.
        const bool plain = samples == 0 || too_wide_for_layers(examples) ||
                           (samples < HeldBack::fewest && fit_plain_model().converged);
        factors = plain ? Eigen::Vector4d(1, 0, 0, 0) : Eigen::Vector4d(0.15, 0.25, 0.3, 0.3);
    }
    const auto layered = [&] { return factors.tail(3).maxCoeff() > 0; };
    if (layered()) {
        Parts parts(examples, options, rule, on_epoch);
        const Eigen::ArrayXd all = examples.weights.size() > 0
                                       ? examples.weights
                                       : Eigen::ArrayXd::Ones(examples.samples.size()).eval();
        const HeldBack held =
            choosing ? hold_back(examples, options.seed, first_copies(examples.samples)) : HeldBack{};
        if (!held.rows.empty()) {
            Eigen::ArrayXd weights = all;
            weights(held.rows) = 0;
            parts.fit(weights, factors);
            factors = worthwhile_factors(parts.scores(held.rows), held, factors);
        }
        if (layered()) {
            // An eighth more samples would add too little.
            if (held.folds < 8) parts.fit(all, factors);
            Experience<double> experience = parts.experience(factors);
            auto [layers, parameters] = std::move(parts).join(factors);
            blank.set_parameters(std::move(parameters), std::move(experience));
            return Layered<Model, TableLayers<>>::assembled(examples.samples.inputs(), std::move(blank),
                                                            std::move(layers));
        }
    }
    fit_plain_model();
    return blank;
}

}  // namespace detail

/// Fits each of the `TableLayers` alone, weighs them on samples that it holds back, and drops those that do
/// not help. The rest are fitted again to all the samples, unless those are many, and joined. If no layer
/// helps, the result is a plain perceptron. `blank` gives the activation, the sizes and the threshold.
template <class Model, TrainingBatch X, Targets Y, Rule R = ModifiedDelta>
    requires std::same_as<typename Model::ModelParameters, Parameters<double>>
std::variant<Model, Layered<Model, TableLayers<>>> fit_table(
    Model blank, const X& batch, const Y& labels, const Options& given = {}, const R& rule = {},
    const std::function<void(const Report&)>& on_epoch = {}) {
    const Options options = detail::checked<double>(given);
    if (options.warm_start || !options.calibrate)
        detail::fail(
            "fit_table: the layers are weighed as log-odds, so it needs calibrate, and takes no warm start");
    detail::Team alone;
    const Examples<double> examples =
        detail::examples_of(Samples<double>("fit", batch, blank.inputs()).by_rows(),
                            detail::targets_of(blank), labels, options, alone);
    Eigen::VectorXd factors;
    return detail::fit_parts(std::move(blank), examples, options, rule, on_epoch, factors);
}

}  // namespace perceptron

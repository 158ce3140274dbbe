// A fixed association layer in front of a perceptron, for curved boundaries.
#pragma once

#include "../core/metrics.hpp"
#include "../layers/random_units.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"

namespace perceptron {

/// A perceptron whose inputs are the units of a layer. Only the perceptron is trained. The units are computed
/// as they are needed, a few samples at a time, and never stored.
///
/// `Front` is a layer, or the activation of a layer of `RandomUnits`.
template <class Model, class Front = Relu>
    requires std::floating_point<typename Model::Scalar> &&
             (Layer<Front, typename Model::Scalar> || UnitActivation<Front, typename Model::Scalar>)
class Layered {
public:
    using Scalar = typename Model::Scalar;
    using Output = typename Model::Output;
    using BatchOutput = typename Model::BatchOutput;
    using DefaultRule = typename Model::DefaultRule;
    using LayerType =
        std::conditional_t<Layer<Front, Scalar>, Front,
                           RandomUnits<Scalar, std::conditional_t<Layer<Front, Scalar>, Relu, Front>>>;

    /// A layer that is free to choose gets as many units as `output` has inputs.
    template <std::integral Count>
    Layered(Count inputs, Model output, LayerType layer = {})
        : inputs_(static_cast<Index>(inputs)), layer_(std::move(layer)), output_(std::move(output)) {
        detail::check_model_size(inputs_, 1);
    }

    /// From a layer that has been fitted, and a perceptron on its units.
    static Layered assembled(Index inputs, Model output, LayerType layer) {
        if (layer.units() != output.inputs())
            detail::fail("the model has ", output.inputs(), " inputs but the layer has ", layer.units(),
                         " units");
        Layered model(inputs, std::move(output), std::move(layer));
        model.fitted_ = true;
        return model;
    }

    explicit Layered(Blank tag) : output_(tag) {}

    Index inputs() const { return inputs_; }
    Index units() const { return output_.inputs(); }
    bool fitted() const { return fitted_; }
    const LayerType& layer() const& { return layer_; }
    LayerType layer() const&& { return layer_; }
    const Model& output() const& { return output_; }
    Model output() const&& { return output_; }

    /// Replaces the perceptron by one with as many inputs.
    void set_output(Model output) {
        if (output.inputs() != units())
            detail::fail("set_output: the model has ", output.inputs(), " inputs but the layer has ", units(),
                         " units");
        output_ = std::move(output);
    }

    /// Fits the layer, with `options.seed`, unless a warm start has one to keep. Then it trains the
    /// perceptron. On an error both stay as they were.
    template <TrainingBatch X = List<List<Scalar>>, Targets Y = List<int>, RuleFor<Scalar> R = DefaultRule>
    Report fit(const X& batch, const Y& targets, const Options& given = {}, const R& rule = {},
               const EpochCallback<Layered>& on_epoch = {}) {
        detail::check_model_size(units(), 1);
        Options options = detail::checked<Scalar>(given);
        options.warm_start &= fitted_;
        detail::Team alone;
        Examples<Scalar> examples = detail::examples_of(Samples<Scalar>("fit", batch, inputs_).by_rows(),
                                                        detail::targets_of(output_), targets, options, alone);
        if (examples.order().count == 0) detail::fail("fit: there are no samples");

        Layered next = *this;
        if (!options.warm_start) next.layer_.fit(examples, units(), options.seed);
        next.fitted_ = true;
        examples.samples = next.units_of(examples.samples);
        EpochCallback<Model> relay;
        if (on_epoch) {
            relay = [&, now = next](const Model& output, const Report& so_far) mutable {
                now.output_ = output;
                return on_epoch(now, so_far);
            };
        }
        const Report report =
            detail::fit_examples(next.output_, std::move(examples), options, rule, relay, alone);
        *this = std::move(next);
        return report;
    }

    template <Sample X = List<Scalar>>
    Output predict(const X& x) const {
        return output_.predict(transform(x));
    }

    template <Batch X = List<List<Scalar>>>
    BatchOutput predict(const X& batch) const {
        if constexpr (scores_itself) {
            const typename Model::BatchScores z = scores(batch);
            return output_.activate(z);
        } else {
            return output_.predict(units_of({"predict", batch, inputs_}));
        }
    }

    template <Sample X = List<Scalar>>
    typename Model::SampleScores scores(const X& x) const {
        return output_.scores(transform(x));
    }

    template <Batch X = List<List<Scalar>>>
    typename Model::BatchScores scores(const X& batch) const {
        if constexpr (scores_itself) {
            require_fitted();
            return layer_.scores(output_.parameters(), {"scores", batch, inputs_});
        } else {
            return output_.scores(units_of({"scores", batch, inputs_}));
        }
    }

    /// The perceptron's `learn`, after a fit.
    template <Sample X = List<Scalar>, Arithmetic Target, RuleFor<Scalar> R = DefaultRule>
    bool learn(const X& x, Target target, const R& rule = {}) {
        return output_.learn(transform(x), target, rule);
    }

    /// The perceptron's `correct`, after a fit.
    template <Sample X = List<Scalar>, Arithmetic Target>
    bool correct(const X& x, Target target) {
        return output_.correct(transform(x), target);
    }

    /// The units of one sample.
    template <Sample X = List<Scalar>>
    Eigen::VectorX<Scalar> transform(const X& x) const {
        require_fitted();
        RowMatrix<Scalar> inputs = RowMatrix<Scalar>::Zero(1, inputs_);
        const detail::Fault fault = detail::visit_row<Scalar>(x, inputs_, 0, [&](const auto& row, auto) {
            row.for_each([&](Index j, Scalar value) { inputs(0, j) = value; });
            return detail::all_finite(inputs) ? detail::Fault::none : detail::Fault::not_finite;
        });
        if (fault != detail::Fault::none)
            detail::fail_on_sample("the association layer", fault, detail::size_of(x), inputs_);
        Eigen::VectorX<Scalar> result(units());
        units_of({"the association layer", inputs, inputs_}).copy({1}, detail::block_of(result.transpose()));
        return result;
    }

    /// The units of a batch, as samples that are computed when they are read. They must not outlive this
    /// model.
    Samples<Scalar> units_of(const Samples<Scalar>& samples) const {
        require_fitted();
        if (samples.inputs() != inputs_)
            detail::fail("units_of: the samples have ", samples.inputs(), " columns but the model has ",
                         inputs_, " inputs");
        return perceptron::units_of(layer_, samples);
    }

    void fields(auto& archive) {
        archive.kind("kind", "layered");
        if (archive.version() > 1) archive.field("inputs", inputs_);
        if (!archive.reading) require_fitted();
        output_.fields(archive);
        layer_.fields(archive);
        if constexpr (requires { layer_.inputs(); }) {
            if (archive.version() == 1) inputs_ = layer_.inputs();
            archive.require(layer_.inputs() == inputs_, "its layer");
        }
        detail::check_model_size(inputs_, 1);
        archive.require(layer_.units() == units(), "its layer");
        if (archive.reading) fitted_ = true;
    }

private:
    /// A layer may know a faster way to the scores than through its units.
    static constexpr bool scores_itself =
        requires(const LayerType layer, const Model model, const Samples<Scalar> samples) {
            layer.scores(model.parameters(), samples);
        };

    void require_fitted() const {
        if (!fitted_ || layer_.units() == 0)
            detail::fail("the association layer takes its shape from the samples; call fit first");
    }

    Index inputs_ = 1;
    LayerType layer_;
    bool fitted_ = false;
    Model output_;
};

template <std::integral Count, class Model, Layer<typename Model::Scalar> Front>
Layered(Count, Model, Front) -> Layered<Model, Front>;

namespace detail {

/// The perceptron of a model that may have a layer.
template <class Model>
const auto& output_of(const Model& model) {
    if constexpr (requires { model.output(); }) {
        return model.output();
    } else {
        return model;
    }
}

}  // namespace detail
}  // namespace perceptron

// Rosenblatt's association layer: fixed random units in front of a perceptron, for curved boundaries.
#pragma once

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"
#include "wiring.hpp"

namespace perceptron {

template <class Object>
struct Stored;

/// Turns a unit's weighted sum into its output.
template <class A, class Scalar>
concept UnitActivation = std::default_initializable<A> && requires(const A activation, Scalar sum) {
    { activation(sum) } -> std::convertible_to<Scalar>;
};

/// max(sum, 0): the accurate choice.
struct Relu {
    template <std::floating_point Scalar>
    constexpr Scalar operator()(Scalar sum) const {
        return sum > 0 ? sum : 0;
    }
};

/// 1 if the sum is above 0, else 0: the original units.
struct BinaryThreshold {
    template <std::floating_point Scalar>
    constexpr Scalar operator()(Scalar sum) const {
        return sum > 0 ? 1 : 0;
    }
};

/// A perceptron whose inputs are the units of an association layer. Only the perceptron is trained.
/// The units' outputs are computed as they are needed, a few samples at a time, and never stored.
template <class Model, UnitActivation<typename Model::Scalar> Activation = Relu>
    requires std::floating_point<typename Model::Scalar>
class Layered {
public:
    using Scalar = typename Model::Scalar;
    using Output = typename Model::Output;
    using BatchOutput = typename Model::BatchOutput;
    using DefaultRule = typename Model::DefaultRule;

    /// The layer has as many units as `output` has inputs.
    template <std::integral Count>
    Layered(Count inputs, Model output) : inputs_(static_cast<Index>(inputs)), output_(std::move(output)) {
        detail::check_model_size(inputs_, 1);
    }

    Index inputs() const { return inputs_; }
    Index units() const { return output_.inputs(); }
    const Model& output() const { return output_; }

    /// Draws the layer from `options.seed` and scales it to the samples, unless a warm start has one to keep.
    /// Then it trains the perceptron. On an error both stay as they were.
    template <TrainingBatch X = detail::List<detail::List<Scalar>>, Targets Y = detail::List<int>,
              RuleFor<Scalar> R = DefaultRule>
    Report fit(const X& samples, const Y& targets, const Options& options = {}, const R& rule = {},
               const EpochCallback<Layered>& on_epoch = {}) {
        Layered next = *this;
        const Report report = detail::with_batch<Scalar>("fit", samples, inputs_, [&](const auto& batch) {
            if (!options.warm_start || layer_.bias.empty())
                next.layer_ = detail::draw_connections<Scalar>(batch, active(batch.samples, options), units(),
                                                               options.seed);
            EpochCallback<Model> relay;
            if (on_epoch) {
                relay = [&](const Model& output, const Report& so_far) {
                    Layered now = next;
                    now.output_ = output;
                    return on_epoch(now, so_far);
                };
            }
            return next.output_.fit(next.associate(batch), targets, options, rule, relay);
        });
        *this = std::move(next);
        return report;
    }

    template <Sample X = detail::List<Scalar>>
    Output predict(const X& x) const {
        return output_.predict(transform(x));
    }

    template <Batch X = detail::List<detail::List<Scalar>>>
    BatchOutput predict(const X& samples) const {
        return detail::with_batch<Scalar>("predict", samples, inputs_, [&](const auto& batch) {
            return output_.predict(associate(batch));
        });
    }

    template <Sample X = detail::List<Scalar>>
    typename Model::SampleScores scores(const X& x) const {
        return output_.scores(transform(x));
    }

    template <Batch X = detail::List<detail::List<Scalar>>>
    typename Model::BatchScores scores(const X& samples) const {
        return detail::with_batch<Scalar>(
            "scores", samples, inputs_, [&](const auto& batch) { return output_.scores(associate(batch)); });
    }

    /// One step of the perceptron, after a fit.
    template <Sample X = detail::List<Scalar>, Arithmetic Target, RuleFor<Scalar> R = DefaultRule>
    bool learn(const X& x, Target target, const R& rule = {}) {
        return output_.learn(transform(x), target, rule);
    }

    /// The units' outputs for one sample.
    template <Sample X = detail::List<Scalar>>
    Eigen::VectorX<Scalar> transform(const X& x) const {
        const kernels::Wiring<Scalar> wires = wiring();
        Eigen::VectorX<Scalar> centred =
            -Eigen::Map<const Eigen::VectorX<Scalar>>(layer_.centre.data(), inputs_);
        Eigen::VectorX<Scalar> sums = Eigen::Map<const Eigen::VectorX<Scalar>>(wires.bias, wires.units);
        detail::with_sample<Scalar, Dynamic, detail::OnError::fail>(
            "the association layer", x, inputs_, [&](const auto& row) {
                for (Index i = 0; i < row.count; ++i) centred[detail::input_of(row, i)] += row.values[i];
                for (Index wire = 0; wire < wires.fan_in * wires.units; wire += wires.units) {
                    for (Index k = 0; k < wires.units; ++k)
                        sums[k] += wires.weights[wire + k] * centred[wires.inputs[wire + k]];
                }
                if (kernels::all_finite(row.values, row.count) &&
                    kernels::all_finite(sums.data(), wires.units))
                    return true;
                detail::fail("the association layer: the sample", detail::fault_of(row.values, row.count));
            });
        return sums.unaryExpr([](Scalar sum) -> Scalar { return Activation{}(sum); });
    }

private:
    template <class>
    friend struct Stored;

    static std::vector<int> active(Index samples, const Options& options) {
        std::vector<int> result;
        for (int i = 0; i < samples; ++i) {
            if (i >= detail::size_of(options.sample_weights) ||
                options.sample_weights[detail::extent(i)] != 0)
                result.push_back(i);
        }
        if (result.empty()) detail::fail("fit: there are no samples");
        return result;
    }

    kernels::Wiring<Scalar> wiring() const {
        if (layer_.bias.empty())
            detail::fail("the association layer takes its scale from the samples; call fit first");
        return layer_.view();
    }

    /// Returns false on overflow. Threads share the units in whole groups, so each unit is computed the same
    /// way however many there are.
    static bool fire(const kernels::Wiring<Scalar>& wires, const Scalar* columns, Index count, Scalar* to,
                     Index stride) {
        constexpr Index group = 64;
        const Index groups = std::max<Index>(1, wires.units / group);
        std::atomic<bool> finite = true;
        detail::in_parallel(groups, static_cast<double>(wires.units * wires.fan_in * 4 * kernels::panel),
                            [&](Index first, Index last) {
                                const Index end = last == groups ? wires.units : last * group;
                                if (!kernels::run<kernels::Associate<Activation>, Scalar>(
                                        wires.units, &wires, first * group, end, columns, count, to, stride))
                                    finite = false;
                            });
        return finite;
    }

    /// The batch as the perceptron sees it.
    template <detail::PlainBatch Given>
    detail::DenseBatch<Scalar> associate(const Given& batch) const {
        return {batch.call, batch.samples, units(),
                [&batch, this, wires = wiring()](detail::Order order, Scalar* to, Index stride) {
                    using kernels::panel;
                    auto rows = detail::Buffer<Scalar>::zeros(panel * inputs_);
                    detail::Buffer<Scalar> columns(rows.size());
                    for (Index first = 0; first < order.count; first += panel) {
                        const detail::Order part = order.part(first, panel);
                        detail::write_centred(batch, part, layer_.centre.data(), rows.data());
                        kernels::transpose(rows.data(), inputs_, panel, inputs_, columns.data(), panel);
                        if (fire(wires, columns.data(), part.count, to + first * stride, stride)) continue;
                        const Scalar* largest =
                            std::max_element(rows.data(), rows.data() + rows.size(),
                                             [](Scalar a, Scalar b) { return std::abs(a) < std::abs(b); });
                        detail::fail(batch.call, ": row ", part[(largest - rows.data()) / inputs_],
                                     " overflows the association layer");
                    }
                }};
    }

    Index inputs_;
    detail::Connections<Scalar> layer_;
    Model output_;
};

}  // namespace perceptron

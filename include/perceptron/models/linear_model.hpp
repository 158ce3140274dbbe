// What the two perceptrons share: scoring, prediction and learning on one set of weights.
#pragma once

#include "../core/error.hpp"
#include "../samples/sample.hpp"
#include "../samples/targets.hpp"
#include "../training/fit.hpp"
#include "../training/online.hpp"
#include "boxed.hpp"
#include "outputs.hpp"

namespace perceptron {

/// A threshold converts to the type of the scores only if no fraction can be lost on the way.
template <class From, class Score>
concept ThresholdFor = std::integral<From> || (std::floating_point<From> && std::floating_point<Score>);

/// Sees the model that a fit would return if it ended after this epoch. Returns false to end it.
template <class Model>
using EpochCallback = std::function<bool(const Model&, const Report&)>;

namespace detail {

template <class Model>
TargetSet targets_of(const Model& model) {
    if constexpr (Model::BatchScores::ColsAtCompileTime == 1) {
        return {1, Model::ModelActivation::on, Model::ModelActivation::off};
    } else {
        return {model.parameters().neurons()};
    }
}

}  // namespace detail

/// Asks for an object that is fit only to be loaded into.
struct Blank {};

/// The base of both perceptrons. `Neurons` is 1 for the single-output model, and otherwise the number of
/// classes.
template <Number ScalarType, class Activation, int Inputs, int Neurons>
class LinearModel {
    using Fault = detail::Fault;
    static constexpr bool single = Neurons == 1;
    static constexpr bool real = std::floating_point<ScalarType>;

public:
    using Scalar = ScalarType;
    using ModelActivation = Activation;
    using Score = ScoreOf<Scalar>;
    using DefaultRule = std::conditional_t<single || !real, FixedIncrement, ModifiedDelta>;
    using ModelParameters = Parameters<Scalar, Neurons, Inputs>;
    using ModelExperience = Experience<detail::Real<Scalar>>;
    /// One score, or a vector of them.
    using SampleScores = std::conditional_t<single, Score, Eigen::Matrix<Score, Neurons, 1>>;
    using BatchScores = Eigen::Matrix<Score, Dynamic, Neurons>;
    using Output = detail::OutputOf<Activation, Score, Neurons>;
    using BatchOutput = typename detail::Outputs<Output>::Type;

    explicit constexpr LinearModel(Blank /*tag*/)
        : parameters_(Neurons == Dynamic ? 2 : Neurons, Inputs == Dynamic ? 1 : Inputs) {}

    constexpr Index inputs() const { return parameters_.inputs(); }
    constexpr Score threshold() const { return threshold_; }

    template <ThresholdFor<Score> Value>
    constexpr void set_threshold(Value value) {
        Score threshold{};
        if (!detail::convert(value, threshold) || !kernels::is_finite(threshold) || threshold < 0)
            detail::fail("the threshold must be finite and >= 0");
        threshold_ = threshold;
    }

    constexpr const ModelParameters& parameters() const& { return parameters_; }
    constexpr ModelParameters parameters() const&& { return parameters_; }

    /// What the last fit left for `learn` to go on with. Nothing if it takes the textbook's steps.
    std::optional<ModelExperience> experience() const {
        return memory() != nullptr ? std::optional(memory()->experience) : std::nullopt;
    }

    /// Replaces all that has been learned. Sizes that are not fixed in the type may change.
    void set_parameters(ModelParameters parameters, std::optional<ModelExperience> experience = {}) {
        check_classes(parameters.neurons());
        if (!parameters.finite()) detail::fail("set_parameters: a value is not finite");
        if (experience && (!real || !experience->suits(parameters.neurons(), parameters.inputs())))
            detail::fail("set_parameters: the experience is not that of these parameters");
        if constexpr (real) memory_ = experience ? Box(Memory(std::move(*experience))) : Box();
        parameters_ = std::move(parameters);
    }

    template <Sample X = List<Scalar>>
    SampleScores scores(const X& x) const {
        SampleScores result{};
        scores_into(x, result);
        return result;
    }

    /// One row of scores per sample.
    template <Batch X = List<List<Scalar>>>
    BatchScores scores(const X& batch) const {
        const Samples<Score> samples("scores", batch, inputs());
        BatchScores result(samples.size(), parameters_.neurons());
        score_all(samples,
                  [&](Index first, const ScoreBlock<Score>& z) { result.middleRows(first, z.rows()) = z; });
        return result;
    }

    template <Sample X = List<Scalar>>
    Output predict(const X& x) const {
        Output output{};
        check("predict", x, predict_into(x, output));
        return output;
    }

    /// One output per sample; outputs that are vectors go in rows.
    template <Batch X = List<List<Scalar>>>
    BatchOutput predict(const X& batch) const {
        const Samples<Score> samples("predict", batch, inputs());
        detail::Outputs<Output> outputs = room_for_outputs(samples.size());
        score_all(samples, [&](Index first, const ScoreBlock<Score>& z) {
            outputs.template fill<Activation, Neurons>(first, z, threshold_);
        });
        return std::move(outputs.values);
    }

    /// The outputs that these rows of scores give.
    BatchOutput activate(const BatchScores& scores) const {
        if (scores.cols() != parameters_.neurons() || !detail::all_finite(scores))
            detail::fail("activate: each row needs ", parameters_.neurons(), " finite scores");
        const Eigen::Matrix<Score, Dynamic, Dynamic, Eigen::ColMajor> z = scores;
        detail::Outputs<Output> outputs = room_for_outputs(z.rows());
        if (z.rows() > 0)
            outputs.template fill<Activation, Neurons>(
                0, ScoreBlock<Score>(z.data(), z.rows(), z.cols(), Eigen::OuterStride<>(z.rows())),
                threshold_);
        return std::move(outputs.values);
    }

    /// As `predict`, but a bad sample gives nothing in place of an error.
    template <Sample X = List<Scalar>>
    std::optional<Output> try_predict(const X& x) const {
        Output output{};
        return predict_into(x, output) == Fault::none ? std::optional<Output>(std::move(output))
                                                      : std::nullopt;
    }

    /// One step of learning. Returns whether the sample was a mistake.
    template <Sample X = List<Scalar>, class Target = List<int>, RuleFor<Scalar> R = DefaultRule>
        requires Arithmetic<Target> || (Sample<Target> && !single)
    bool learn(const X& x, const Target& target, const R& rule = {}) {
        bool mistake = false;
        const Fault fault = step(x, target, rule, mistake);
        if (fault == Fault::target) detail::targets_of(*this).refuse(target, "learn: the target");
        if (fault == Fault::rate) detail::check_rate<Scalar>("learn", rule.rate);
        check("learn", x, fault);
        return mistake;
    }

    /// As `learn`, but a bad sample or target gives nothing in place of an error.
    template <Sample X = List<Scalar>, class Target = List<int>, RuleFor<Scalar> R = DefaultRule>
        requires Arithmetic<Target> || (Sample<Target> && !single)
    std::optional<bool> try_learn(const X& x, const Target& target, const R& rule = {}) {
        bool mistake = false;
        return step(x, target, rule, mistake) == Fault::none ? std::optional(mistake) : std::nullopt;
    }

    /// The least step after which the sample is right, by more than the threshold. Returns whether it needed
    /// one.
    template <Sample X = List<Scalar>, class Target = List<int>>
        requires Arithmetic<Target> || (Sample<Target> && !single)
    bool correct(const X& x, const Target& target) {
        const int label = detail::targets_of(*this).label(target);
        if (label < 0) detail::targets_of(*this).refuse(target, "correct: the target");
        bool mistake = false;
        check("correct", x, visit(x, [&]<class Row>(const Row& row, std::span<Score> z) {
                  if constexpr (real) {
                      if (const Memory* known = memory())
                          return detail::make_right(parameters_, known->scaled(row, 0), label, threshold_,
                                                    known->experience.calibration.gain, z, mistake);
                  }
                  return detail::make_right(parameters_, detail::Checked<Row>{row}, label, threshold_, 1, z,
                                            mistake);
              }));
        return mistake;
    }

    /// The activation is not saved.
    void fields(auto& archive) {
        archive.kind("kind", single ? "single" : "multiclass");
        archive.template scalar<Scalar>();
        archive.field("threshold", threshold_);
        archive.require(threshold_ >= 0, "its threshold");
        parameters_.fields(archive);
        std::optional<ModelExperience> known = experience();
        archive.optional("scaled", known, parameters_.neurons(), inputs());
        if (archive.reading) set_parameters(std::move(parameters_), std::move(known));
    }

protected:
    constexpr LinearModel(Index inputs, Index neurons) : parameters_(check_classes(neurons), inputs) {}

    /// Replaces the weights, which ends any experience. Nothing changes if a value does not fit.
    constexpr void assign_weights(const auto& values) {
        assign("set_weights", values, parameters_.stored_weights());
        memory_ = {};
    }

    constexpr void assign_bias(const auto& values) { assign("set_bias", values, parameters_.stored_bias()); }

    /// The values of a dense vector that is not a sample, such as new weights.
    template <int Size, Sample X>
    static void with_values(const char* call, const X& x, Index count, auto use) {
        if (detail::size_of(x) != count)
            detail::fail(call, ": there are ", detail::size_of(x), " values but the model needs ", count);
        const Fault fault =
            detail::visit_row<Score, Size, 1>(x, count, 1, [&](const detail::DenseRow<Score>& row, auto) {
                use(row.values);
                return Fault::none;
            });
        if (fault != Fault::none) detail::fail_on_sample(call, fault, count, count);
    }

    template <class X, class Out>
    Fault predict_into(const X& x, Out& output) const {
        return visit(x, [&](const auto& row, std::span<Score> z) {
            if (!row.dot(parameters_.view(), z)) return Fault::overflows_scores;
            detail::write(output, Activation{}(as_scores(z), threshold_));
            return Fault::none;
        });
    }

    template <class X, class Out>
    void scores_into(const X& x, Out& output) const {
        check("scores", x, visit(x, [&](const auto& row, std::span<Score> z) {
                  if (!row.dot(parameters_.view(), z)) return Fault::overflows_scores;
                  detail::write(output, as_scores(z));
                  return Fault::none;
              }));
    }

    template <class X>
    void check(const char* call, const X& x, Fault fault) const {
        if (fault != Fault::none) detail::fail_on_sample(call, fault, detail::size_of(x), inputs());
    }

private:
    using Memory = detail::Memory<detail::Real<Scalar>>;
    using Box = std::conditional_t<real, detail::Boxed<Memory>, std::false_type>;

    const Memory* memory() const {
        if constexpr (real) return memory_.get();
        return nullptr;
    }

    static constexpr Index check_classes(Index neurons) {
        if (!single && neurons < 2) detail::fail("a model needs at least 2 classes, not ", neurons);
        return neurons;
    }

    static constexpr void assign(const char* call, const auto& values, auto& storage) {
        const auto to = std::span(storage.data(), values.size());
        for (std::size_t i = 0; i < to.size(); ++i) {
            std::remove_reference_t<decltype(to[i])> value{};
            if (!detail::convert(values[i], value) || !kernels::is_finite(value))
                detail::fail(call, ": value ", i, " is not finite, or does not fit the model's scalar");
        }
        for (std::size_t i = 0; i < to.size(); ++i) detail::convert(values[i], to[i]);
    }

    /// Returns `use(row, room for the scores)`.
    template <class X>
    Fault visit(const X& x, auto use) const {
        return detail::visit_row<Score, Inputs, Neurons>(
            x, inputs(), parameters_.neurons(), [&](const auto& row, std::span<Score> z) {
                const Fault fault = use(row, z);
                return fault == Fault::overflows_scores ? fault_of(row) : fault;
            });
    }

    /// The scores as an activation takes them.
    static auto as_scores(std::span<Score> z) {
        if constexpr (single) {
            return z[0];
        } else {
            return Scores<Score, Neurons>(z.data(), detail::size_of(z));
        }
    }

    detail::Outputs<Output> room_for_outputs(Index samples) const {
        return {samples, [&] {
                    std::vector<Score> zeros(detail::extent(parameters_.neurons()));
                    return Output(Activation{}(as_scores(zeros), threshold_));
                }};
    }

    void score_all(const Samples<Score>& samples, const detail::TileReader<Score>& use) const {
        detail::check_model_size(inputs(), parameters_.neurons());
        if constexpr (std::same_as<Scalar, Score>) {
            detail::score_batch(parameters_.view(), samples, use);
        } else {
            detail::score_batch(Parameters<Score>(parameters_).view(), samples, use);
        }
    }

    template <class X, class Target, class R>
    Fault step(const X& x, const Target& target, const R& rule, bool& mistake) {
        const int label = detail::targets_of(*this).label(target);
        if (label < 0) return Fault::target;
        if (!detail::valid_rate<Scalar>(rule.rate)) return Fault::rate;
        return visit(x, [&](const auto& row, std::span<Score> z) {
            if constexpr (real) {
                if (const Memory* known = memory())
                    return kernels::out_of_line([&] {
                        return detail::learn_on(parameters_, *known, row, label, threshold_, z, rule,
                                                mistake);
                    });
            }
            return detail::learn_plainly(parameters_, row, label, threshold_, z, rule, mistake);
        });
    }

    ModelParameters parameters_;
    Score threshold_{};
    Box memory_{};
};

}  // namespace perceptron

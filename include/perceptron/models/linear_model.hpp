// What the two perceptrons share: scoring, prediction and learning on one set of weights.
#pragma once

#include <optional>

#include "../core/activations.hpp"
#include "../core/targets.hpp"
#include "../core/units.hpp"
#include "../training/step.hpp"
#include "outputs.hpp"

namespace perceptron {

namespace detail {

/// A threshold converts to the type of the scores only if no fraction can be lost on the way.
template <class From, class Score>
concept ThresholdFor = std::integral<From> || (std::floating_point<From> && std::floating_point<Score>);

struct Access;

/// `Neurons` is 1 for the single-output model, and otherwise the number of classes.
template <Number ScalarType, class Activation, int Inputs, int Neurons>
class LinearModel {
    static constexpr bool single = Neurons == 1;

public:
    using Scalar = ScalarType;
    using Score = ScoreOf<Scalar>;
    using DefaultRule = std::conditional_t<single || std::integral<Scalar>, FixedIncrement, ModifiedDelta>;
    /// One score, or a vector of them.
    using SampleScores = std::conditional_t<single, Score, Eigen::Matrix<Score, Neurons, 1>>;
    using BatchScores = Eigen::Matrix<Score, Dynamic, Neurons>;
    using Output = OutputOf<Activation, Score, Neurons>;
    using BatchOutput = typename Outputs<Output>::Type;

    constexpr Index inputs() const { return weights_.inputs(); }
    constexpr Score threshold() const { return threshold_; }

    template <ThresholdFor<Score> Value>
    constexpr void set_threshold(Value value) {
        Score threshold{};
        if (!convert(value, threshold) || !kernels::is_finite(threshold) || threshold < 0) {
            fail("the threshold must be finite and >= 0");
        }
        threshold_ = threshold;
    }

    template <Sample X = List<Scalar>>
    SampleScores scores(const X& x) const {
        SampleScores result{};
        scores_into(x, result);
        return result;
    }

    /// One row of scores per sample.
    template <Batch X = List<List<Scalar>>>
    BatchScores scores(const X& samples) const {
        BatchScores result(count_samples(samples), weights_.neurons());
        score_all("scores", samples, [&](const ScoreTile<Score>& tile) {
            for (Index k = 0; k < tile.neurons; ++k)
                std::copy_n(tile.scores + k * tile.stride, tile.count, &result(tile.first, k));
        });
        return result;
    }

    template <Sample X = List<Scalar>>
    PERCEPTRON_INLINE Output predict(const X& x) const {
        Output output{};
        predict_into<OnError::fail>(x, output);
        return output;
    }

    /// One output per sample; outputs that are vectors go in rows.
    template <Batch X = List<List<Scalar>>>
    BatchOutput predict(const X& samples) const {
        Outputs<Output> outputs(count_samples(samples), [&] { return activate_zeros(); });
        score_all("predict", samples, [&](const ScoreTile<Score>& tile) {
            outputs.template fill<Activation, Neurons>(tile, threshold_);
        });
        return std::move(outputs.values);
    }

    /// As `predict`, but a bad sample gives nothing in place of an error.
    template <Sample X = List<Scalar>>
    std::optional<Output> try_predict(const X& x) const {
        Output output{};
        return predict_into<OnError::refuse>(x, output) ? std::optional<Output>(std::move(output))
                                                        : std::nullopt;
    }

    /// One step of learning. Returns whether the sample was a mistake, and so was corrected.
    template <Sample X = List<Scalar>, class Target = List<int>, RuleFor<Scalar> R = DefaultRule>
        requires Arithmetic<Target> || (Sample<Target> && !single)
    PERCEPTRON_INLINE bool learn(const X& x, const Target& target, const R& rule = {}) {
        bool corrected = false;
        step<OnError::fail>(x, target, rule, corrected);
        return corrected;
    }

    /// As `learn`, but a bad sample or target gives nothing in place of an error.
    template <Sample X = List<Scalar>, class Target = List<int>, RuleFor<Scalar> R = DefaultRule>
        requires Arithmetic<Target> || (Sample<Target> && !single)
    std::optional<bool> try_learn(const X& x, const Target& target, const R& rule = {}) {
        bool corrected = false;
        return step<OnError::refuse>(x, target, rule, corrected) ? std::optional(corrected) : std::nullopt;
    }

protected:
    using Parameters = Weights<Scalar, Neurons, Inputs>;

    constexpr LinearModel(Index inputs, Index neurons) : weights_(checked_size(inputs, neurons), inputs) {}

    constexpr const Parameters& parameters() const { return weights_; }

    /// Replaces the weights from `count` values, or the biases. Nothing changes if a value does not fit.
    template <Arithmetic From>
    constexpr void assign_weights(const From* values) {
        assign("set_weights", values, weights_.size(), weights_.matrix.data());
    }

    template <Arithmetic From>
    constexpr void assign_bias(const From* values) {
        assign("set_bias", values, weights_.neurons(), weights_.bias.data());
    }

    template <OnError Mode, class X, class Use>
    PERCEPTRON_INLINE bool with_scores(const char* call, const X& x, Use use) const {
        return with_sample<Score, Inputs, Mode>(
            call, x, inputs(), [&](const auto& row) PERCEPTRON_INLINE_LAMBDA {
                return with_scratch<Score, Neurons>(
                    weights_.neurons(), [&](Score* z) PERCEPTRON_INLINE_LAMBDA {
                        return score_sample<Mode>(call, weights_, row, z) && use(row, z);
                    });
            });
    }

    template <OnError Mode, class X, class Out>
    PERCEPTRON_INLINE bool predict_into(const X& x, Out& output) const {
        return with_scores<Mode>("predict", x, [&](const auto& /*row*/, Score* z) PERCEPTRON_INLINE_LAMBDA {
            write(output, Activation{}(as_scores(z), threshold_));
            return true;
        });
    }

    template <class X, class Out>
    PERCEPTRON_INLINE void scores_into(const X& x, Out& output) const {
        with_scores<OnError::fail>("scores", x, [&](const auto& /*row*/, Score* z) PERCEPTRON_INLINE_LAMBDA {
            write(output, as_scores(z));
            return true;
        });
    }

    /// The scores as an activation takes them.
    PERCEPTRON_INLINE auto as_scores(Score* z) const {
        if constexpr (single) {
            return *z;
        } else {
            return Scores<Score, Neurons>(z, weights_.neurons());
        }
    }

private:
    friend Access;

    static constexpr Index checked_size(Index inputs, Index neurons) {
        if (Inputs != Dynamic && inputs != Inputs)
            fail("this model's type has ", Inputs, " inputs, not ", inputs);
        if (Neurons != Dynamic && neurons != Neurons)
            fail("this model's type has ", Neurons, " classes, not ", neurons);
        if (!single && neurons < 2) fail("a model needs at least 2 classes, not ", neurons);
        check_model_size(inputs, neurons);
        return neurons;
    }

    template <class From, class To>
    static constexpr void assign(const char* call, const From* values, Index count, To* to) {
        for (Index i = 0; i < count; ++i) {
            To value{};
            if (!convert(values[i], value) || !kernels::is_finite(value))
                fail(call, ": value ", i, " is not finite, or does not fit the model's scalar");
        }
        for (Index i = 0; i < count; ++i) convert(values[i], to[i]);
    }

    static constexpr TargetSet targets(Index neurons) {
        if constexpr (single) {
            return {1, Activation::on, Activation::off};
        } else {
            return {neurons};
        }
    }

    Output activate_zeros() const {
        std::vector<Score> zeros(extent(weights_.neurons()));
        return Activation{}(as_scores(zeros.data()), threshold_);
    }

    template <class X>
    void score_all(const char* call, const X& samples, const TileReader<Score>& use) const {
        with_batch<Score>(call, samples, inputs(), [&](const auto& batch) {
            if constexpr (std::same_as<Scalar, Score>) {
                score_batch(weights_.view(), batch, use);
            } else {
                score_batch(convert_weights<Weights<Score>>(weights_).view(), batch, use);
            }
        });
    }

    /// Returns false if it refuses the sample.
    template <OnError Mode, class X, class Target, class R>
    PERCEPTRON_INLINE bool step(const X& x, const Target& target, const R& rule, bool& corrected) {
        constexpr const char* call = "learn";
        const TargetSet set = targets(weights_.neurons());
        const int label = set.label(target);
        if (label < 0) return set.refuse<Mode>(target, "learn: the target");
        return check_rate<Scalar, Mode>(call, rule) &&
               with_scores<Mode>(call, x, [&](const auto& row, Score* z) PERCEPTRON_INLINE_LAMBDA {
                   const Contest<Score> contest = judge(z, weights_.neurons(), label);
                   corrected = contest.mistaken(threshold_);
                   if (!corrected) return true;
                   const double shortfall = (single ? static_cast<double>(threshold_) : 0) - contest.lead();
                   if constexpr (std::floating_point<Scalar>) {
                       if (units_)
                           return step_in_units<Mode>(call, weights_, units_, row, contest, shortfall, rule);
                   }
                   return step_plainly<Mode>(call, weights_, row, contest, shortfall, rule);
               });
    }

    Parameters weights_;
    Score threshold_{};
    std::conditional_t<std::floating_point<Scalar>, KeptUnits<Scalar, Inputs>, std::false_type> units_{};
};

}  // namespace detail
}  // namespace perceptron

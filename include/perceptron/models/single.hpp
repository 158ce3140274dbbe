#pragma once

#include "fitting.hpp"

namespace perceptron {

/// The single-output perceptron: h = b + w·x, corrected by w += η t x and b += η t whenever t h <= θ.
template <Number Scalar = double, SingleActivation<Scalar> Activation = Bipolar, int Inputs = Dynamic>
class Perceptron : public LinearModel<Scalar, Activation, Inputs, 1> {
    using Base = LinearModel<Scalar, Activation, Inputs, 1>;

public:
    using typename Base::DefaultRule;
    using typename Base::Score;

    explicit constexpr Perceptron(Blank tag) : Base(tag) {}

    /// Zero weights and bias.
    template <std::integral Count, ThresholdFor<Score> Threshold = int>
    explicit constexpr Perceptron(Count inputs, Threshold threshold = 0)
        : Base(static_cast<Index>(inputs), 1) {
        this->set_threshold(threshold);
    }

    constexpr Perceptron()
        requires(Inputs != Dynamic)
        : Base(Inputs, 1) {}

    /// A finished model, which can be `constexpr`.
    template <std::size_t Size>
        requires(Inputs == static_cast<int>(Size))
    constexpr Perceptron(const std::array<Scalar, Size>& weights, Score bias, Score threshold = 0)
        : Perceptron(Inputs, threshold) {
        this->assign_weights(weights);
        this->assign_bias(std::array{bias});
    }

    /// One weight per input, as a copy. It is const so that writing to it does not compile.
    const Eigen::Matrix<Scalar, Inputs, 1> weights() const {
        return this->parameters().weights().transpose();
    }

    constexpr Score bias() const { return this->parameters().stored_bias()[0]; }

    template <Sample W = List<Scalar>>
    void set_weights(const W& weights) {
        Base::template with_values<Inputs>("set_weights", weights, this->inputs(),
                                           [&](const auto& values) { this->assign_weights(values); });
    }

    template <Arithmetic Value>
    constexpr void set_bias(Value bias) {
        this->assign_bias(std::array{bias});
    }

    /// Trains from zero, unless `options.warm_start` is set. On an error the model stays as it was.
    template <TrainingBatch X = List<List<Scalar>>, Targets Y = List<int>, RuleFor<Scalar> R = DefaultRule>
    Report fit(const X& samples, const Y& targets, const Options& options = {}, const R& rule = {},
               const EpochCallback<Perceptron>& on_epoch = {}) {
        return detail::fit_model(*this, samples, targets, options, rule, on_epoch);
    }

    /// 1 / (1 + exp(-h)): the chance that the sample is in the class, if the fit was calibrated.
    template <Sample X = List<Scalar>>
        requires std::floating_point<Scalar>
    Scalar probability(const X& x) const {
        return logistic(this->scores(x));
    }

    template <Batch X = List<List<Scalar>>>
        requires std::floating_point<Scalar>
    Eigen::VectorX<Scalar> probability(const X& samples) const {
        return this->scores(samples).unaryExpr([](Scalar score) { return logistic(score); });
    }

private:
    static Scalar logistic(Scalar score) {
        const Scalar odds = std::exp(-std::abs(score));
        return (score < 0 ? odds : 1) / (1 + odds);
    }
};

}  // namespace perceptron

#pragma once

#include "fitting.hpp"

namespace perceptron {

/// An Eigen vector, row or map to write into.
template <class Out>
concept DenseOutput = detail::EigenDense<std::remove_cvref_t<Out>>;

/// One neuron per class: z = W x + b. When class l wins a sample of class k, w_k += s x and w_l -= s x.
template <Number Scalar = double, MulticlassActivation<Scalar> Activation = Argmax, int Inputs = Dynamic,
          int Classes = Dynamic>
    requires(Classes == Dynamic || Classes >= 2)
class MulticlassPerceptron : public LinearModel<Scalar, Activation, Inputs, Classes> {
    using Base = LinearModel<Scalar, Activation, Inputs, Classes>;
    using Weights = typename Base::ModelParameters::Weights;
    using Biases = typename Base::ModelParameters::Biases;

public:
    using Base::predict;
    using Base::scores;
    using typename Base::DefaultRule;
    using typename Base::Score;

    explicit constexpr MulticlassPerceptron(Blank tag) : Base(tag) {}

    /// Zero weights and biases. Labels are 0 .. classes-1. Only the activation uses the threshold.
    template <std::integral InputCount, std::integral ClassCount, ThresholdFor<Score> Threshold = int>
    constexpr MulticlassPerceptron(InputCount inputs, ClassCount classes, Threshold threshold = 0)
        : Base(static_cast<Index>(inputs), static_cast<Index>(classes)) {
        this->set_threshold(threshold);
    }

    constexpr MulticlassPerceptron()
        requires(Inputs != Dynamic && Classes != Dynamic)
        : Base(Inputs, Classes) {}

    /// A finished model, which can be `constexpr`. The weights go class by class.
    template <std::size_t Size, std::size_t Count>
        requires(Classes == static_cast<int>(Count) && Inputs * Classes == static_cast<int>(Size))
    constexpr MulticlassPerceptron(const std::array<Scalar, Size>& weights,
                                   const std::array<Score, Count>& bias, Score threshold = 0)
        : MulticlassPerceptron(Inputs, Classes, threshold) {
        this->assign_weights(weights);
        this->assign_bias(bias);
    }

    constexpr Index classes() const { return this->parameters().neurons(); }

    /// Classes x inputs. A reference; or a copy, if both sizes are fixed or the model is a temporary.
    std::conditional_t<Inputs == Dynamic || Classes == Dynamic, const Weights&, const Weights> weights()
        const& {
        if constexpr (Inputs == Dynamic || Classes == Dynamic) {
            return this->parameters().stored_weights();
        } else {
            return this->parameters().weights();
        }
    }
    const Weights weights() const&& { return this->parameters().weights(); }

    /// One per class. A reference; or a copy, if their number is fixed or the model is a temporary.
    std::conditional_t<Classes == Dynamic, const Biases&, const Biases> bias() const& {
        if constexpr (Classes == Dynamic) {
            return this->parameters().stored_bias();
        } else {
            return this->parameters().bias();
        }
    }
    const Biases bias() const&& { return this->parameters().bias(); }

    /// Classes x inputs, as an Eigen matrix or as rows.
    template <TrainingBatch W = List<List<Scalar>>>
    void set_weights(const W& weights) {
        const Samples<Score> rows("set_weights", weights, this->inputs());
        if (rows.size() != classes())
            detail::fail("set_weights: there are ", rows.size(), " rows but the model has ", classes(),
                         " classes");
        RowMatrix<Score> values(classes(), this->inputs());
        rows.copy({classes()}, detail::block_of(values));
        this->assign_weights(detail::span_of(values));
    }

    template <Sample B = List<Score>>
    void set_bias(const B& bias) {
        Base::template with_values<Classes>("set_bias", bias, classes(),
                                            [&](const auto& values) { this->assign_bias(values); });
    }

    /// Trains from zero, unless `options.warm_start` is set. On an error the model stays as it was.
    template <TrainingBatch X = List<List<Scalar>>, Targets Y = List<int>, RuleFor<Scalar> R = DefaultRule>
    Report fit(const X& samples, const Y& labels, const Options& options = {}, const R& rule = {},
               const EpochCallback<MulticlassPerceptron>& on_epoch = {}) {
        return detail::fit_model(*this, samples, labels, options, rule, on_epoch);
    }

    /// Writes the scores into the caller's Eigen vector, row or map, and so allocates nothing.
    template <Sample X = List<Scalar>, class Out>
        requires DenseOutput<Out>
    void scores(const X& x, Out&& output) const {
        this->scores_into(x, output);
    }

    /// The same for an output that is a vector.
    template <Sample X = List<Scalar>, class Out>
        requires DenseOutput<Out>
    void predict(const X& x, Out&& output) const {
        this->check("predict", x, this->predict_into(x, output));
    }
};

}  // namespace perceptron

#pragma once

#include "fitting.hpp"

namespace perceptron {

/// One neuron per class: z = W x + b. When class l wins a sample of class k, w_k += s x and w_l -= s x.
template <Number Scalar = double, MulticlassActivation<Scalar> Activation = Argmax, int Inputs = Dynamic,
          int Classes = Dynamic>
    requires(Classes == Dynamic || Classes >= 2)
class MulticlassPerceptron : public detail::LinearModel<Scalar, Activation, Inputs, Classes> {
    using Base = detail::LinearModel<Scalar, Activation, Inputs, Classes>;

public:
    using Base::predict;
    using Base::scores;
    using typename Base::DefaultRule;
    using typename Base::Score;

    /// Zero weights and biases. Labels are 0 .. classes-1. Only the activation uses the threshold.
    template <std::integral InputCount, std::integral ClassCount, detail::ThresholdFor<Score> Threshold = int>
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
        this->assign_weights(weights.data());
        this->assign_bias(bias.data());
    }

    constexpr Index classes() const { return this->parameters().neurons(); }

    /// Classes x inputs. A reference, or a copy if both sizes are fixed.
    typename detail::Grid<Scalar, Classes, Inputs>::View weights() const {
        return this->parameters().matrix.matrix();
    }

    /// One per class. A reference, or a copy if their number is fixed.
    typename detail::Grid<Score, Classes, 1>::View bias() const { return this->parameters().bias.matrix(); }

    /// Classes x inputs, as a dense Eigen matrix or as rows.
    template <TrainingBatch W = detail::List<detail::List<Scalar>>>
        requires(!detail::EigenSparse<W>)
    void set_weights(const W& weights) {
        detail::with_batch<Score>("set_weights", weights, this->inputs(),
                                  [&](const detail::DenseBatch<Score>& rows) {
                                      if (rows.samples != classes())
                                          detail::fail("set_weights: there are ", rows.samples,
                                                       " rows but the model has ", classes(), " classes");
                                      detail::Buffer<Score> values(rows.samples * rows.inputs);
                                      rows.copy({rows.samples}, values.data(), rows.inputs);
                                      this->assign_weights(values.data());
                                  });
    }

    template <Sample B = detail::List<Score>>
    void set_bias(const B& bias) {
        detail::with_dense_sample<Score, Classes>("set_bias", bias, classes(),
                                                  [&](const Score* values) { this->assign_bias(values); });
    }

    /// Trains from zero, unless `options.warm_start` is set. On an error the model stays as it was.
    template <TrainingBatch X = detail::List<detail::List<Scalar>>, Targets Y = detail::List<int>,
              RuleFor<Scalar> R = DefaultRule>
    Report fit(const X& samples, const Y& labels, const Options& options = {}, const R& rule = {},
               const EpochCallback<MulticlassPerceptron>& on_epoch = {}) {
        return detail::fit_model(*this, samples, labels, options, rule, on_epoch);
    }

    /// Writes the scores into the caller's Eigen vector, row or map, and so allocates nothing.
    template <Sample X = detail::List<Scalar>, class Out>
        requires detail::EigenDense<std::remove_cvref_t<Out>>
    void scores(const X& x, Out&& output) const {
        this->scores_into(x, output);
    }

    /// The same for an output that is a vector.
    template <Sample X = detail::List<Scalar>, class Out>
        requires detail::EigenDense<std::remove_cvref_t<Out>>
    void predict(const X& x, Out&& output) const {
        this->template predict_into<detail::OnError::fail>(x, output);
    }
};

}  // namespace perceptron

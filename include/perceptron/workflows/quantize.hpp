// Turns a trained model into one of integers, for processors without floating point.
#pragma once

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"

namespace perceptron {

/// How the integer model's inputs relate to those that the model was trained on.
struct Quantization {
    double largest_input;    ///< the largest magnitude that an integer input will have
    double input_scale = 1;  ///< an integer input is the trained one times this, rounded
};

namespace detail {

/// Multiplies the weights, biases and threshold by the largest factor at which the weights fit the integer
/// and no input within range can overflow a score. Outputs do not depend on that factor.
template <class To, class From>
To quantized(To to, const From& from, const Quantization& how) {
    for (const double value : {how.largest_input, how.input_scale}) {
        if (!kernels::is_finite(value) || value <= 0)
            fail("quantize: the largest input and the input scale must be finite and > 0");
    }
    const auto source = Parameters<double>(from.parameters());
    const Eigen::ArrayXXd weights = source.weights().array() / how.input_scale;
    const Eigen::ArrayXd bias = source.bias().array();
    const auto threshold = static_cast<double>(from.threshold());
    // Rounding adds up to a half to each weight. Doubles count exactly only up to 2^53.
    const auto top = [](auto limit) { return std::min(static_cast<double>(limit), 0x1p53); };
    const double room = top(std::numeric_limits<typename To::Score>::max()) -
                        (static_cast<double>(weights.cols()) * how.largest_input + 1) / 2;
    if (room <= 0) fail("quantize: inputs this large overflow the scores; lower the input scale");
    const double largest_score =
        std::max((weights.abs().rowwise().sum() * how.largest_input + bias.abs()).maxCoeff(), threshold);
    double factor = largest_score > 0 ? room / largest_score : 1;
    if (weights.abs().maxCoeff() > 0)
        factor =
            std::min(factor, top(std::numeric_limits<typename To::Scalar>::max()) / weights.abs().maxCoeff());

    Parameters<double> scaled = source;
    scaled.weights() = (weights * factor).round();
    scaled.bias() = (bias * factor).round();
    to.set_parameters(typename To::ModelParameters(scaled));
    to.set_threshold(static_cast<typename To::Score>(std::round(threshold * factor)));
    return to;
}

}  // namespace detail

template <std::signed_integral Integer, std::floating_point Scalar, class Activation, int Inputs>
Perceptron<Integer, Activation, Inputs> quantize(const Perceptron<Scalar, Activation, Inputs>& model,
                                                 const Quantization& how) {
    return detail::quantized(Perceptron<Integer, Activation, Inputs>(model.inputs()), model, how);
}

template <std::signed_integral Integer, std::floating_point Scalar, class Activation, int Inputs, int Classes>
MulticlassPerceptron<Integer, Activation, Inputs, Classes> quantize(
    const MulticlassPerceptron<Scalar, Activation, Inputs, Classes>& model, const Quantization& how) {
    return detail::quantized(
        MulticlassPerceptron<Integer, Activation, Inputs, Classes>(model.inputs(), model.classes()), model,
        how);
}

}  // namespace perceptron

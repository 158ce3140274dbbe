// Turns a trained model into one of integers, for processors without floating point.
#pragma once

#include "../core/metrics.hpp"
#include "../layers/layer.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"

namespace perceptron {

/// How the integer model's inputs relate to those that the model was trained on, if all have one scale.
struct Quantization {
    double largest_input;    ///< the largest magnitude that an integer input will have
    double input_scale = 1;  ///< an integer input is the trained one times this, rounded
};

/// An integer model in which each input has its own scale.
template <class Model>
struct Quantized {
    using Integer = typename Model::Scalar;

    Model model;
    Eigen::RowVectorXd centre;  ///< an integer input is (x - centre) scale, rounded and held within ±largest
    Eigen::RowVectorXd scale;
    double largest;

    /// Samples as `model` takes them.
    template <TrainingBatch X = List<List<double>>>
    RowMatrix<Integer> inputs_of(const X& batch) const {
        const Samples<double> samples("quantize", batch, model.inputs());
        RowMatrix<Integer> result(samples.size(), samples.inputs());
        detail::for_each_block(samples, {samples.size()}, 0, [&](Index first, Block<const double> x) {
            result.middleRows(first, x.rows()) = ((x.rowwise() - centre).array().rowwise() * scale.array())
                                                     .round()
                                                     .min(largest)
                                                     .max(-largest)
                                                     .template cast<Integer>();
        });
        return result;
    }

    template <TrainingBatch X = List<List<double>>>
    typename Model::BatchOutput predict(const X& batch) const {
        return model.predict(inputs_of(batch));
    }
};

namespace detail {

template <std::signed_integral Integer, std::floating_point Scalar, class Activation, int Inputs>
Perceptron<Integer, Activation, Inputs> integer_twin(const Perceptron<Scalar, Activation, Inputs>& model) {
    return Perceptron<Integer, Activation, Inputs>(model.inputs());
}

template <std::signed_integral Integer, std::floating_point Scalar, class Activation, int Inputs, int Classes>
MulticlassPerceptron<Integer, Activation, Inputs, Classes> integer_twin(
    const MulticlassPerceptron<Scalar, Activation, Inputs, Classes>& model) {
    return {model.inputs(), model.classes()};
}

/// Gives `to` these weights and this threshold, times the largest factor at which the weights fit the integer
/// and no input within ±`largest_input` can overflow a score. Outputs do not depend on that factor, which it
/// returns. The biases make up for the rounding of the weights at `centre`.
template <class To>
double round_into(To& to, const Parameters<double>& p, double threshold, double largest_input,
                  const Eigen::VectorXd& centre) {
    // Rounding adds up to a half to each weight, and as much again through the bias. Doubles count exactly
    // only up to 2^53.
    const auto top = [](auto limit) { return std::min(static_cast<double>(limit), 0x1p53); };
    const double room = top(std::numeric_limits<typename To::Score>::max()) -
                        (static_cast<double>(p.inputs()) * largest_input + centre.lpNorm<1>() + 1) / 2;
    if (room <= 0) fail("quantize: inputs this large overflow the scores; lower the input scale");
    const Eigen::ArrayXXd sizes = p.weights().array().abs();
    const double largest_score =
        std::max((sizes.rowwise().sum() * largest_input + p.bias().array().abs()).maxCoeff(), threshold);
    double factor = largest_score > 0 ? room / largest_score : 1;
    if (sizes.maxCoeff() > 0)
        factor = std::min(factor, top(std::numeric_limits<typename To::Scalar>::max()) / sizes.maxCoeff());

    Parameters<double> whole = p;
    whole.weights() = (p.weights() * factor).array().round();
    whole.bias() =
        (p.bias() * factor + (p.weights() * factor - whole.weights()).lazyProduct(centre)).array().round();
    to.set_parameters(typename To::ModelParameters(whole));
    to.set_threshold(static_cast<typename To::Score>(std::round(threshold * factor)));
    return factor;
}

}  // namespace detail

/// With one scale for all the inputs. It fails if rounding would move the scores by more than a twentieth of
/// their spread, as far as the model's experience tells that.
template <std::signed_integral Integer, class Model>
auto quantize(const Model& model, const Quantization& how) -> decltype(detail::integer_twin<Integer>(model)) {
    for (const double value : {how.largest_input, how.input_scale}) {
        if (!kernels::is_finite(value) || value <= 0)
            detail::fail("quantize: the largest input and the input scale must be finite and > 0");
    }
    Parameters<double> p(model.parameters());
    p.weights() /= how.input_scale;
    Eigen::VectorXd centre = Eigen::VectorXd::Zero(p.inputs());
    Eigen::VectorXd spread = Eigen::VectorXd::Constant(p.inputs(), how.largest_input);
    if (const auto known = model.experience(); known && !known->scaler.empty()) {
        centre = known->scaler.centre.transpose().template cast<double>() * how.input_scale;
        spread = known->scaler.factor.transpose().template cast<double>().inverse() * how.input_scale;
        if (centre.cwiseAbs().maxCoeff() > how.largest_input)
            detail::fail("quantize: an input's mean in training is above the largest input");
    }
    auto whole = detail::integer_twin<Integer>(model);
    const double factor =
        detail::round_into(whole, p, static_cast<double>(model.threshold()), how.largest_input, centre);
    const RowMatrix<double> lost =
        whole.parameters().weights().template cast<double>() / factor - p.weights();
    // An input that varies by less than whole numbers can is not one, so its own rounding counts too.
    const Eigen::VectorXd blur = (spread.array() < 2.0 / 3).cast<double>() / std::sqrt(12.0);
    const double noise =
        std::hypot((lost * spread.asDiagonal()).norm(), (p.weights() * blur.asDiagonal()).norm());
    if (20 * noise > (p.weights() * spread.asDiagonal()).norm())
        detail::fail(
            "quantize: one scale for all the inputs rounds too much of them or of the weights away; give it "
            "the samples, so that each has its own");
    return whole;
}

/// With a scale for each input, from its range in these samples. It fails unless 99% of them get the model's
/// own output.
template <std::signed_integral Integer, class Model, Batch X>
auto quantize(const Model& model, const X& batch)
    -> Quantized<decltype(detail::integer_twin<Integer>(model))> {
    const Samples<double> samples("quantize", batch, model.inputs());
    if (samples.size() == 0) detail::fail("quantize: there are no samples");
    Eigen::RowVectorXd high =
        Eigen::RowVectorXd::Constant(model.inputs(), std::numeric_limits<double>::lowest());
    Eigen::RowVectorXd low = -high;
    detail::for_each_block(samples, {samples.size()}, 0, [&](Index, Block<const double> x) {
        high = high.cwiseMax(x.colwise().maxCoeff());
        low = low.cwiseMin(x.colwise().minCoeff());
    });
    // The inputs and the weights share the bits of a score. A later input may lie a little outside the range.
    auto whole = detail::integer_twin<Integer>(model);
    const double score =
        std::min(static_cast<double>(std::numeric_limits<typename decltype(whole)::Score>::max()), 0x1p53);
    const double largest = std::floor(std::min(static_cast<double>(std::numeric_limits<Integer>::max()),
                                               std::sqrt(score / static_cast<double>(model.inputs()))));
    const Eigen::RowVectorXd centre = high / 2 + low / 2;
    const Eigen::RowVectorXd reach = 1.2 * (high / 2 - low / 2);
    const Eigen::RowVectorXd scale = (reach.array() > 0).select(largest / reach.array(), largest);

    Parameters<double> p(model.parameters());
    p.bias() += p.weights().lazyProduct(centre.transpose());
    p.weights().array().rowwise() /= scale.array();
    detail::round_into(whole, p, static_cast<double>(model.threshold()), largest,
                       Eigen::VectorXd::Zero(p.inputs()));
    Quantized<decltype(whole)> result{std::move(whole), centre, scale, largest};

    const auto wanted = model.predict(batch);
    const auto found = result.predict(samples);
    Index others = 0;
    for (Index i = 0; i < samples.size(); ++i) {
        if constexpr (detail::EigenDense<decltype(found)>) {
            others += found.row(i) == wanted.row(i) ? 0 : 1;
        } else {
            others += found[detail::extent(i)] == wanted[detail::extent(i)] ? 0 : 1;
        }
    }
    if (100 * others > samples.size())
        detail::fail("quantize: ", others, " of the ", samples.size(),
                     " samples would get another output; use a wider integer");
    return result;
}

}  // namespace perceptron

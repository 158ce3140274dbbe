// Writes a model as C++, to be compiled in as a constant.
#pragma once

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"
#include "files/atomic_file.hpp"
#include "files/text.hpp"

namespace perceptron {
namespace detail {

template <class Activation>
inline constexpr std::string_view activation_name =
    std::same_as<Activation, Bipolar>          ? "Bipolar"
    : std::same_as<Activation, Sign>           ? "Sign"
    : std::same_as<Activation, Step>           ? "Step"
    : std::same_as<Activation, Argmax>         ? "Argmax"
    : std::same_as<Activation, OneHot>         ? "OneHot"
    : std::same_as<Activation, ArgmaxOrReject> ? "ArgmaxOrReject"
    : std::same_as<Activation, Softmax>        ? "Softmax"
                                               : "";

template <Number T>
std::string type_name() {
    if constexpr (std::integral<T>) return "std::int" + std::to_string(8 * sizeof(T)) + "_t";
    return std::same_as<T, float> ? "float" : std::same_as<T, double> ? "double" : "long double";
}

template <Number T>
std::string literal(T value) {
    const std::string digits = spell(value);
    if constexpr (std::integral<T>) return digits;
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") +
           (std::same_as<T, float>    ? "F"
            : std::same_as<T, double> ? ""
                                      : "L");
}

template <Number T, Number From>
std::string array_literal(const From* values, Index count) {
    std::string text = "    std::array<" + type_name<T>() + ", " + std::to_string(count) + ">{";
    for (Index i = 0; i < count; ++i) text += (i % 12 == 0 ? "\n        " : " ") + literal(values[i]) + ",";
    return text + "\n    },\n";
}

}  // namespace detail

/// A header that defines `constexpr` model `name`, with its sizes fixed. It has the weights, the biases and
/// the threshold; a copy of it learns in raw units. The activation must be one of the library's.
template <Number Scalar, class Activation, int Inputs, int Neurons>
    requires(!detail::activation_name<Activation>.empty())
std::string to_source(const detail::LinearModel<Scalar, Activation, Inputs, Neurons>& model,
                      std::string_view name) {
    const auto is_letter = [](char c) { return c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); };
    if (name.empty() || !is_letter(name[0]) ||
        !std::all_of(name.begin(), name.end(), [&](char c) { return is_letter(c) || detail::is_digit(c); })) {
        detail::fail("to_source: the name must be a C++ identifier");
    }
    const auto weights = detail::Access::get(model).weights;
    std::string text =
        "#pragma once\n\n#include <perceptron/perceptron.hpp>\n\ninline constexpr perceptron::";
    text += Neurons == 1 ? "Perceptron<" : "MulticlassPerceptron<";
    text += detail::type_name<Scalar>() +
            ", perceptron::" + std::string(detail::activation_name<Activation>) + ", " +
            std::to_string(weights.inputs());
    if (Neurons != 1) text += ", " + std::to_string(weights.neurons());
    text += "> " + std::string(name) + "{\n" +
            detail::array_literal<Scalar>(weights.matrix.data(), weights.size());
    text += Neurons == 1 ? "    " + detail::literal(*weights.bias.data()) + ",\n"
                         : detail::array_literal<ScoreOf<Scalar>>(weights.bias.data(), weights.neurons());
    return text + "    " + detail::literal(model.threshold()) + ",\n};\n";
}

}  // namespace perceptron

// Writes a model as C++, to be compiled in as a constant.
#pragma once

#include "../workflows/quantize.hpp"
#include "files/atomic_file.hpp"
#include "files/text.hpp"

namespace perceptron {

/// An activation's name in C++. Specialise it to write a model with your own.
template <class Activation>
inline constexpr std::string_view source_name{};
template <>
inline constexpr std::string_view source_name<Bipolar> = "perceptron::Bipolar";
template <>
inline constexpr std::string_view source_name<Sign> = "perceptron::Sign";
template <>
inline constexpr std::string_view source_name<Step> = "perceptron::Step";
template <>
inline constexpr std::string_view source_name<Argmax> = "perceptron::Argmax";
template <>
inline constexpr std::string_view source_name<OneHot> = "perceptron::OneHot";
template <>
inline constexpr std::string_view source_name<ArgmaxOrReject> = "perceptron::ArgmaxOrReject";
template <>
inline constexpr std::string_view source_name<ArgmaxUnlessClose> = "perceptron::ArgmaxUnlessClose";
template <>
inline constexpr std::string_view source_name<Softmax> = "perceptron::Softmax";

namespace detail {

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

template <Number T>
std::string array_literal(std::span<const T> values) {
    std::string text = "    std::array<" + type_name<T>() + ", " + std::to_string(values.size()) + ">{";
    for (std::size_t i = 0; i < values.size(); ++i)
        text += (i % 12 == 0 ? "\n        " : " ") + literal(values[i]) + ",";
    return text + "\n    },\n";
}

inline void check_identifier(std::string_view name) {
    constexpr std::string_view keywords =
        " alignas alignof and asm auto bitand bitor bool break case catch char class compl concept const "
        "consteval constexpr constinit continue"
        " decltype default delete do double else enum explicit export extern false float for friend goto if "
        "inline int long main mutable namespace"
        " new noexcept not nullptr operator or perceptron private protected public register requires return "
        "short signed sizeof static std struct switch"
        " template this throw true try typedef typeid typename union unsigned using virtual void volatile "
        "while xor ";
    const auto is_letter = [](char c) { return c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); };
    if (name.empty() || !is_letter(name[0]) ||
        keywords.find(" " + std::string(name) + " ") != std::string_view::npos ||
        !std::all_of(name.begin(), name.end(), [&](char c) { return is_letter(c) || is_digit(c); })) {
        fail("the name must be a C++ identifier, and no keyword, nor main, std or perceptron");
    }
}

}  // namespace detail

/// A header that defines `constexpr` model `name`, with its sizes fixed. It has the weights, the biases and
/// the threshold; a copy of it learns in raw units.
template <Number Scalar, class Activation, int Inputs, int Neurons>
    requires(!source_name<Activation>.empty())
std::string to_source(const LinearModel<Scalar, Activation, Inputs, Neurons>& model, std::string_view name) {
    detail::check_identifier(name);
    const auto& weights = model.parameters();
    std::string text =
        "#pragma once\n\n#include <perceptron/perceptron.hpp>\n\ninline constexpr perceptron::";
    text += Neurons == 1 ? "Perceptron<" : "MulticlassPerceptron<";
    text += detail::type_name<Scalar>() + ", " + std::string(source_name<Activation>) + ", " +
            std::to_string(weights.inputs());
    if (Neurons != 1) text += ", " + std::to_string(weights.neurons());
    text +=
        "> " + std::string(name) + "{\n" + detail::array_literal<Scalar>(detail::span_of(weights.weights()));
    text += Neurons == 1 ? "    " + detail::literal(weights.bias()[0]) + ",\n"
                         : detail::array_literal<ScoreOf<Scalar>>(detail::span_of(weights.bias()));
    return text + "    " + detail::literal(model.threshold()) + ",\n};\n";
}

/// The same, and how the device is to turn its inputs into integers: `name_centre`, `name_scale` and
/// `name_largest`.
template <class Model>
std::string to_source(const Quantized<Model>& quantized, std::string_view name) {
    const std::string start = "\ninline constexpr auto " + std::string(name);
    const auto array = [](const Eigen::RowVectorXd& values) {
        const std::string text = detail::array_literal<double>(detail::span_of(values));
        return text.substr(0, text.rfind(',')) + ";\n";
    };
    return to_source(quantized.model, name) + start + "_centre =\n" + array(quantized.centre) + start +
           "_scale =\n" + array(quantized.scale) + start +
           "_largest = " + detail::literal(quantized.largest) + ";\n";
}

}  // namespace perceptron

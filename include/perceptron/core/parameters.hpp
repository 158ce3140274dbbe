// The numbers that both models are made of.
#pragma once

#include <array>

#include "../kernels/neuron.hpp"
#include "../kernels/row.hpp"
#include "../samples/scalar.hpp"

namespace perceptron {

/// The largest model. Anything larger is refused before memory is asked for.
inline constexpr Index max_inputs = Index{1} << 24;
inline constexpr Index max_classes = Index{1} << 14;
inline constexpr Index max_weights = Index{1} << 28;

namespace detail {

constexpr void check_model_size(Index inputs, Index neurons) {
    if (inputs < 1 || inputs > max_inputs)
        fail("a model needs 1 <= inputs <= ", max_inputs, ", not ", inputs);
    if (neurons < 1 || neurons > max_classes)
        fail("a model has at most ", max_classes, " classes, not ", neurons);
    if (neurons > max_weights / inputs) {
        fail("a model has at most ", max_weights, " weights, not ", neurons, " classes x ", inputs,
             " inputs");
    }
}

/// A matrix that starts at zero.
template <class T, int Rows, int Columns>
struct Storage {
    RowMatrix<T, Rows, Columns> values;

    Storage(Index rows, Index columns) : values(rows, columns) {
        prefer_huge_pages(values.data(), extent(values.size()) * sizeof(T));
        values.setZero();
    }
    Index rows() const { return values.rows(); }
    Index columns() const { return values.cols(); }
};

/// With both sizes fixed it is an array, which can be `constexpr`.
template <class T, int Rows, int Columns>
    requires(Rows != Dynamic && Columns != Dynamic)
struct Storage<T, Rows, Columns> {
    std::array<T, extent(Rows) * Columns> values{};

    constexpr Storage(Index /*rows*/, Index /*columns*/) {}
    static constexpr Index rows() { return Rows; }
    static constexpr Index columns() { return Columns; }
};

}  // namespace detail

/// One row of weights and one bias per neuron, starting at zero. A single-output model has one neuron.
template <Number Scalar, int Neurons = Dynamic, int Inputs = Dynamic>
class Parameters {
public:
    using Score = ScoreOf<Scalar>;
    using Weights = RowMatrix<Scalar, Neurons, Inputs>;
    using Biases = Eigen::Matrix<Score, Neurons, 1>;

    constexpr Parameters(Index neurons, Index inputs)
        : weights_(checked(neurons, inputs), inputs), bias_(neurons, 1) {}

    /// From another scalar or kind of size. It is an error if a value does not fit.
    template <Number From, int FromNeurons, int FromInputs>
    explicit Parameters(const Parameters<From, FromNeurons, FromInputs>& from)
        : Parameters(from.neurons(), from.inputs()) {
        if (!detail::convert_all(from.weights(), weights()) || !detail::convert_all(from.bias(), bias()) ||
            !finite())
            detail::fail(
                "the weights overflow the model's scalar; scale the inputs down or use a wider scalar");
    }

    constexpr Index neurons() const { return weights_.rows(); }
    constexpr Index inputs() const { return weights_.columns(); }

    /// Neurons x inputs.
    Eigen::Map<Weights> weights() { return {weights_.values.data(), neurons(), inputs()}; }
    Eigen::Map<const Weights> weights() const { return {weights_.values.data(), neurons(), inputs()}; }
    Eigen::Map<Biases> bias() { return {bias_.values.data(), neurons()}; }
    Eigen::Map<const Biases> bias() const { return {bias_.values.data(), neurons()}; }

    /// What holds them: an Eigen matrix, or with its sizes fixed a `std::array`, which can be `constexpr`.
    constexpr auto& stored_weights() { return weights_.values; }
    constexpr const auto& stored_weights() const { return weights_.values; }
    constexpr auto& stored_bias() { return bias_.values; }
    constexpr const auto& stored_bias() const { return bias_.values; }

    bool finite() const { return detail::all_finite(weights_.values) && detail::all_finite(bias_.values); }

    Parameters& operator*=(Scalar factor) {
        weights() *= factor;
        bias() *= factor;
        return *this;
    }

    /// As rows take them: all to score with, and one to add to.
    kernels::Neurons<Score, Scalar> view() const {
        return {weights().data(), bias().data(), neurons(), inputs(), inputs()};
    }
    kernels::Neuron<Score, Scalar> neuron(Index k) { return {&weights()(k, 0), 1, &bias()[k]}; }

    void fields(auto& archive) {
        Index rows = neurons();
        Index columns = inputs();
        archive.field("size", rows, columns);
        checked(rows, columns);
        archive.matrix("bias", bias_.values, rows, 1);
        archive.matrix("weights", weights_.values, rows, columns);
    }

private:
    static constexpr Index checked(Index neurons, Index inputs) {
        if (Inputs != Dynamic && inputs != Inputs)
            detail::fail("this model's type has ", Inputs, " inputs, not ", inputs);
        if (Neurons != Dynamic && neurons != Neurons)
            detail::fail("this model's type has ", Neurons, " classes, not ", neurons);
        detail::check_model_size(inputs, neurons);
        return neurons;
    }

    detail::Storage<Scalar, Neurons, Inputs> weights_;
    detail::Storage<Score, Neurons, 1> bias_;
};

}  // namespace perceptron

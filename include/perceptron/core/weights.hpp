// The numbers that both models are made of.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>

#include "../kernels/row.hpp"
#include "error.hpp"
#include "scalar.hpp"

namespace perceptron {

using Eigen::Dynamic;

/// The largest model. Anything larger is refused before memory is asked for.
inline constexpr Index max_inputs = Index{1} << 24;
inline constexpr Index max_classes = Index{1} << 14;
inline constexpr Index max_weights = Index{1} << 28;

namespace detail {

constexpr void check_model_size(Index inputs, Index neurons) {
    if (inputs < 1 || inputs > max_inputs)
        fail("a model needs 1 <= inputs <= ", max_inputs, ", not ", inputs);
    if (neurons > max_classes) fail("a model has at most ", max_classes, " classes, not ", neurons);
    if (neurons > max_weights / inputs) {
        fail("a model has at most ", max_weights, " weights, not ", neurons, " classes x ", inputs,
             " inputs");
    }
}

/// A matrix whose rows are contiguous.
template <class T, int Rows, int Columns>
using RowMatrix =
    Eigen::Matrix<T, Rows, Columns, Columns == 1 && Rows != 1 ? Eigen::ColMajor : Eigen::RowMajor>;

/// Storage that starts at zero: an Eigen matrix, or with both sizes fixed an array, which can be `constexpr`.
template <class T, int Rows, int Columns>
class Grid {
public:
    using Matrix = RowMatrix<T, Rows, Columns>;
    using View = const Matrix&;

    PERCEPTRON_NOINLINE Grid(Index rows, Index columns) : values_(rows, columns) {
        prefer_huge_pages(data(), extent(values_.size()) * sizeof(T));
        std::fill_n(data(), values_.size(), T{});
    }

    // Out of line, which shortens the compile of every fit.
    PERCEPTRON_NOINLINE Grid(const Grid& other) : Grid(other.rows(), other.columns()) {
        std::copy_n(other.data(), values_.size(), data());
    }
    Grid& operator=(const Grid& other) { return *this = Grid(other); }
    Grid(Grid&&) noexcept = default;
    Grid& operator=(Grid&&) noexcept = default;

    T* data() { return values_.data(); }
    const T* data() const { return values_.data(); }
    Index rows() const { return values_.rows(); }
    Index columns() const { return values_.cols(); }
    View matrix() const { return values_; }

private:
    Matrix values_;
};

template <class T, int Rows, int Columns>
    requires(Rows != Dynamic && Columns != Dynamic)
class Grid<T, Rows, Columns> {
public:
    using View = RowMatrix<T, Rows, Columns>;

    constexpr Grid(Index /*rows*/, Index /*columns*/) {}
    constexpr T* data() { return values_.data(); }
    constexpr const T* data() const { return values_.data(); }
    static constexpr Index rows() { return Rows; }
    static constexpr Index columns() { return Columns; }
    View matrix() const { return Eigen::Map<const View>(data()); }

private:
    std::array<T, static_cast<std::size_t>(Rows) * Columns> values_{};
};

/// One row of weights and one bias per neuron. A single-output model has one neuron.
template <Number Scalar, int Neurons = Dynamic, int Inputs = Dynamic>
struct Weights {
    using Score = ScoreOf<Scalar>;
    Grid<Scalar, Neurons, Inputs> matrix;
    Grid<Score, Neurons, 1> bias;

    constexpr Weights(Index neuron_count, Index input_count)
        : matrix(neuron_count, input_count), bias(neuron_count, 1) {}

    constexpr Index neurons() const { return matrix.rows(); }
    constexpr Index inputs() const { return matrix.columns(); }
    constexpr Index size() const { return neurons() * inputs(); }
    Scalar* row(Index neuron) { return matrix.data() + neuron * inputs(); }
    const Scalar* row(Index neuron) const { return matrix.data() + neuron * inputs(); }
    kernels::Neurons<Score, Scalar> view() const {
        return {matrix.data(), bias.data(), neurons(), inputs(), inputs()};
    }
    bool finite() const {
        return kernels::all_finite(matrix.data(), size()) && kernels::all_finite(bias.data(), neurons());
    }

    PERCEPTRON_NOINLINE void multiply(Scalar factor) {
        for (Index i = 0; i < size(); ++i) matrix.data()[i] *= factor;
        for (Index k = 0; k < neurons(); ++k) bias.data()[k] *= factor;
    }
};

/// The same weights in another type, or an error if they do not fit it.
template <class To, class From>
To convert_weights(From&& from) {
    if constexpr (std::same_as<To, std::remove_cvref_t<From>>) {
        return std::forward<From>(from);
    } else {
        To to(from.neurons(), from.inputs());
        if (!convert(from.matrix.data(), 1, from.size(), to.matrix.data()) ||
            !convert(from.bias.data(), 1, from.neurons(), to.bias.data()) || !to.finite()) {
            fail("the weights overflow the model's scalar; scale the inputs down or use a wider scalar");
        }
        return to;
    }
}

}  // namespace detail
}  // namespace perceptron

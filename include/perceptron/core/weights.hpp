// The numbers that both models are made of.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <optional>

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

    Grid(Index rows, Index columns) : values_(rows, columns) {
        prefer_huge_pages(data(), extent(values_.size()) * sizeof(T));
        std::fill_n(data(), values_.size(), T{});
    }

    T* data() { return values_.data(); }
    const T* data() const { return values_.data(); }
    Index rows() const { return values_.rows(); }
    Index columns() const { return values_.cols(); }
    View matrix() const { return values_; }

private:
    Matrix values_;
};

template <class T, int Rows, int Columns>
requires(Rows != Dynamic && Columns != Dynamic) class Grid<T, Rows, Columns> {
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

    void multiply(Scalar factor) {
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

/// The units of a fit, which sees u = (x - centre) factor in place of x.
template <Number Scalar, int Inputs = Dynamic>
struct Units {
    Grid<Scalar, 1, Inputs> centre;
    Grid<Scalar, 1, Inputs> factor;
    double gain = 1;    ///< the model's scores over the trainer's
    double margin = 0;  ///< the lead that the trainer wants, in its own units

    explicit constexpr Units(Index inputs) : centre(1, inputs), factor(1, inputs) {}
};

/// The units as a model keeps them, for `learn`. An input that is mostly zero is not centred, so that a step
/// on a sparse sample touches few weights.
template <Number Scalar, int Inputs>
class KeptUnits : public Units<Scalar, Inputs> {
public:
    /// None: the model steps on the inputs as they are.
    constexpr KeptUnits() : Units<Scalar, Inputs>(Inputs == Dynamic ? 0 : Inputs) { this->gain = 0; }

    explicit constexpr operator bool() const { return this->gain > 0; }

    explicit KeptUnits(const Units<Scalar>& units) : Units<Scalar, Inputs>(units.centre.columns()) {
        this->gain = units.gain;
        this->margin = units.margin;
        for (Index j = 0; j < units.centre.columns(); ++j) {
            this->factor.data()[j] = units.factor.data()[j];
            if (std::abs(units.centre.data()[j] * units.factor.data()[j]) * 4 < 1) continue;
            this->centre.data()[j] = units.centre.data()[j];
            if constexpr (Inputs == Dynamic) centred_.push_back(static_cast<int>(j));
        }
    }

    template <class Visit>
    void for_each_centred(Visit visit) const {
        if constexpr (Inputs == Dynamic) {
            for (const int j : centred_) visit(j);
        } else {
            for (Index j = 0; j < Inputs; ++j) visit(j);
        }
    }

    Units<Scalar> plain() const {
        Units<Scalar> units(this->centre.columns());
        std::copy_n(this->centre.data(), this->centre.columns(), units.centre.data());
        std::copy_n(this->factor.data(), this->factor.columns(), units.factor.data());
        units.gain = this->gain;
        units.margin = this->margin;
        return units;
    }

private:
    std::conditional_t<Inputs == Dynamic, std::vector<int>, std::array<int, 0>> centred_{};
};

/// All that a model has learned, with its sizes and scalar made plain for training and saving.
template <Number T>
struct Fitted {
    Weights<T> weights;
    std::optional<Units<T>> units{};  ///< absent if the weights were trained on the inputs as they are

    void multiply(double gain) {
        weights.multiply(static_cast<T>(gain));
        if (units) units->gain *= gain;
        if (!weights.finite()) fail("the calibrated weights overflow the scalar; scale the inputs up");
    }
};

}  // namespace detail
}  // namespace perceptron

// The units in which a model was fitted, which it keeps so that it can go on learning.
#pragma once

#include <optional>
#include <vector>

#include "weights.hpp"

namespace perceptron::detail {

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

}  // namespace perceptron::detail

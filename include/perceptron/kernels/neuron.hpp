// One neuron's weights and bias, wherever they lie, for a row to add itself to.
#pragma once

#include <span>

#include "elementwise.hpp"

namespace perceptron::kernels {

/// Each call returns false if an integer overflows. A trial writes nothing, and finds any kind of overflow.
template <class T, class Weight = T, bool Trial = false>
struct Neuron {
    Weight* weights;
    Index stride;  ///< from one input's weight to the next's
    T* bias;

    Neuron<T, Weight, true> trial() const { return {weights, stride, bias}; }

    /// w[input] += step value.
    PERCEPTRON_INLINE bool add(Index input, T step, T value) const {
        return add_one(weights[input * stride], step, value);
    }

    /// b += step value.
    PERCEPTRON_INLINE bool add_to_bias(T step, T value) const { return add_one(*bias, step, value); }

    /// w += step x, for weights that lie side by side and have given x a finite score.
    PERCEPTRON_INLINE bool add(T step, std::span<const T> x) const {
        const auto count = static_cast<Index>(x.size());
        if constexpr (std::floating_point<T>) {
            if constexpr (!Trial) run_nearby<AddScaled, T>(count, weights, step, x.data(), count);
            // For w + s x to overflow with |s| <= 1, w x must have overflowed already, in the score.
            if (!Trial || std::abs(step) <= 1) return true;
        }
        Weight* const to = weights;
        for (Index j = 0; j < count; ++j) {
            if (!add_one(to[j], step, x.data()[j])) return false;
        }
        return true;
    }

private:
    template <class Sum>
    PERCEPTRON_INLINE static bool add_one(Sum& to, T step, T value) {
        Sum sum = to;
        bool fits = true;
        if constexpr (std::integral<T>) {
            fits = add_product(sum, step, value);
        } else {
            sum += step * value;
        }
        if (!Trial && fits) to = sum;
        return fits && (!Trial || is_finite(sum));
    }
};

}  // namespace perceptron::kernels

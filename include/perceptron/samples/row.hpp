// One sample, as the algorithms see it.
#pragma once

#include "../kernels/neuron.hpp"
#include "../kernels/sparse.hpp"
#include "scalar.hpp"

namespace perceptron::detail {

/// All that the algorithms ask of a sample. The two that return a bool return false on overflow.
template <class X>
concept Row =
    requires(const X x, typename X::Scalar step, std::span<typename X::Scalar> z,
             kernels::Neurons<typename X::Scalar> neurons, kernels::Neuron<typename X::Scalar> neuron) {
        { x.dot(neurons, z) } -> std::same_as<bool>;       // z = W x + b
        { x.add_to(neuron, step) } -> std::same_as<bool>;  // w += step x,  b += step
        { x.squared_norm() } -> std::same_as<double>;      // ‖x‖²
    };

template <Number T>
struct DenseRow {
    using Scalar = T;
    std::span<const T> values;

    bool dot(const auto& neurons, std::span<T> z) const {
        return kernels::score_row(neurons, values.data(), z.data());
    }
    bool add_to(const auto& neuron, T step) const {
        return neuron.add(step, values) && neuron.add_to_bias(step, 1);
    }
    double squared_norm() const { return kernels::squared_norm(values.data(), size_of(values)); }

    /// Calls `visit(input, value)` for each value that is stored.
    void for_each(auto visit) const {
        for (Index j = 0; const T value : values) visit(j++, value);
    }
};

template <Number T>
struct SparseRow {
    using Scalar = T;
    std::span<const T> values;
    std::span<const int> indices;
    const int* ahead = nullptr;  ///< see `kernels::SparseRow`

    static SparseRow of(const kernels::SparseRow<T>& row) {
        return {{row.values, extent(row.count)}, {row.indices, extent(row.count)}, row.ahead};
    }
    kernels::SparseRow<T> view() const { return {values.data(), indices.data(), size_of(values), ahead}; }

    bool dot(const auto& neurons, std::span<T> z) const {
        return kernels::score_sparse(neurons, view(), z.data());
    }
    double squared_norm() const { return DenseRow<T>{values}.squared_norm(); }

    bool add_to(const auto& neuron, T step) const {
        bool fits = true;
        for_each([&](Index j, T value) { fits &= neuron.add(j, step, value); });
        return fits && neuron.add_to_bias(step, 1);
    }

    void for_each(auto visit) const {
        for (std::size_t entry = 0; entry < values.size(); ++entry)
            visit(Index{indices[entry]}, values[entry]);
    }
};

/// Why a sample could not be used.
enum class Fault {
    none,
    size,
    not_whole,
    not_finite,
    overflows_scores,
    overflows_weights,
    bad_step,
    target,
    rate
};

/// Why a row's scores were not finite.
template <class X>
Fault fault_of(const X& row) {
    return all_finite(row.values) ? Fault::overflows_scores : Fault::not_finite;
}

/// The end of a sentence that starts with the sample.
constexpr const char* describe(Fault fault) {
    switch (fault) {
        case Fault::not_whole:
            return " holds a value that is not a whole number in range; an integer model takes no other";
        case Fault::not_finite:
            return " holds NaN or infinity, or a value too large for the scalar";
        case Fault::overflows_scores:
            return " overflows the scores; scale the inputs down or use a wider scalar";
        case Fault::overflows_weights:
            return " overflows the weights; scale the inputs down or use a wider scalar";
        case Fault::bad_step:
            return " gives a step that is negative, overflows or is a fraction in an integer model; check "
                   "the rule, "
                   "or scale the inputs down";
        default:
            return " cannot be used";
    }
}

}  // namespace perceptron::detail

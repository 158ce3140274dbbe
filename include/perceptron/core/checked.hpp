// A row whose corrections are made whole or not at all, for a model's own weights.
#pragma once

#include "algorithm.hpp"

namespace perceptron::detail {

/// Only finds out whether the weights could take it.
template <Row X>
struct Trial : X {
    bool add_to(const auto& neuron, typename X::Scalar step) const { return X::add_to(neuron.trial(), step); }
};

template <Row X>
struct Checked : X {};

template <Row X>
bool correct(auto& w, const Checked<X>& x, const Contest& contest, typename X::Scalar s) {
    const X& row = x;
    return correct(w, Trial<X>{row}, contest, s) && correct(w, row, contest, s);
}

}  // namespace perceptron::detail

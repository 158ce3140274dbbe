// What stands between the inputs and a perceptron: Rosenblatt's association layer.
#pragma once

#include "../training/examples.hpp"

namespace perceptron {

/// Turns samples into units. It is shaped once, by the training samples, and then never changes.
/// To be saved, it also lists its `fields(archive)`.
template <class L, class Scalar>
concept Layer =
    std::semiregular<L> && requires(L layer, const L fitted, const Examples<Scalar> examples, Index wanted,
                                    std::uint64_t seed, Block<const Scalar> inputs, Block<Scalar> units) {
        layer.fit(examples, wanted, seed);  // `wanted` units, if it is free to choose
        { fitted.units() } -> std::convertible_to<Index>;
        fitted.transform(inputs, units);  // a few finite samples, one to a row
    };

}  // namespace perceptron

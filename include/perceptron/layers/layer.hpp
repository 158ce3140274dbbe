// What stands between the inputs and a perceptron: Rosenblatt's association layer.
#pragma once

#include "../samples/row_reader.hpp"
#include "../training/examples.hpp"

namespace perceptron {

/// Writes the units of a few finite samples, one to a row.
template <class L, class Scalar>
concept DenseUnits = requires(const L layer, Block<const Scalar> inputs, Block<Scalar> units) {
    layer.transform(inputs, units);
};

/// Gives the units of a whole batch, as sparse samples.
template <class L, class Scalar>
concept SparseUnits = requires(const L layer, const Samples<Scalar> samples) {
    { layer.units_of(samples) } -> std::same_as<Samples<Scalar>>;
};

/// Turns samples into units. It is shaped once, by the training samples, and then never changes.
/// To be saved, it also lists its `fields(archive)`.
template <class L, class Scalar>
concept Layer =
    std::semiregular<L> && (DenseUnits<L, Scalar> || SparseUnits<L, Scalar>) &&
    requires(L layer, const L fitted, const Examples<Scalar> examples, Index wanted, std::uint64_t seed) {
        layer.fit(examples, wanted, seed);  // `wanted` units, if it is free to choose
        { fitted.units() } -> std::convertible_to<Index>;
    };

namespace detail {

/// Calls `use(place in order, rows)` for a few of the samples at a time, which are finite. Several threads
/// may do so, if the `work` on each sample is worth it.
template <std::floating_point T, class Use>
void for_each_block(const Samples<T>& samples, Order order, double work, Use use) {
    const Index together = std::clamp<Index>(8192 / samples.inputs(), 16, 256);
    for_each_part(order, together, work, [&](Index first, Order part) {
        RowMatrix<T> rows(part.count, samples.inputs());
        samples.copy(part, block_of(rows));
        if (!all_finite(rows)) require_finite(samples, part);
        use(first, block_of(std::as_const(rows)));
    });
}

}  // namespace detail

/// The units of a fitted layer, as samples. Dense ones are computed when they are read, so they must not
/// outlive it.
template <std::floating_point T, Layer<T> L>
Samples<T> units_of(const L& layer, const Samples<T>& samples) {
    if constexpr (SparseUnits<L, T>) {
        return layer.units_of(samples);
    } else {
        return {samples.call(), samples.size(), layer.units(),
                [&layer, samples](detail::Order order, Block<T> to) {
                    detail::for_each_block(samples, order, 0, [&](Index first, Block<const T> rows) {
                        layer.transform(rows, detail::block_of(to.middleRows(first, rows.rows())));
                    });
                }};
    }
}

}  // namespace perceptron

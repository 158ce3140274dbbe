// Draws the random connections of an association layer.
#pragma once

#include <numeric>

#include "../kernels/association.hpp"
#include "../training/random.hpp"
#include "../training/scaling.hpp"

namespace perceptron::detail {

/// Writes the samples of `order` as full rows of x - centre.
template <std::floating_point T, class Batch>
void write_centred(const Batch& batch, Order order, const T* centre, T* to) {
    for_each_row(batch, order, [&](Index sample, const auto& row) {
        if (!kernels::all_finite(row.values, row.count))
            fail_at_row(batch.call, sample, row.values, row.count);
        if constexpr (requires { row.indices; }) {
            std::fill_n(to, batch.inputs, T{});
            for (Index entry = 0; entry < row.count; ++entry) to[row.indices[entry]] = row.values[entry];
        } else {
            std::copy_n(row.values, row.count, to);
        }
        kernels::add_scaled(to, T{-1}, centre, batch.inputs);
        to += batch.inputs;
    });
}

/// The layout of `kernels::Wiring`, on x - centre.
template <std::floating_point T>
struct Connections {
    std::vector<T> centre;
    std::vector<int> inputs;
    std::vector<T> weights;
    std::vector<T> bias;

    kernels::Wiring<T> view() const {
        return {inputs.data(), weights.data(), bias.data(), size_of(bias), size_of(inputs) / size_of(bias)};
    }
};

/// For each input, those that vary most with it: on an image, the pixels around it. They are sought among
/// a thousand or so neighbouring inputs, so that the work grows only with the number of inputs.
/// `rows` are centred samples.
template <std::floating_point T>
std::vector<std::vector<int>> kindred_inputs(const Buffer<T>& rows, const std::vector<int>& varying,
                                             Index inputs, Index wanted) {
    const Index samples = size_of(rows) / inputs;
    Buffer<T> columns(rows.size());
    kernels::transpose(rows.data(), inputs, samples, inputs, columns.data(), samples);
    std::vector<const T*> starts;
    for (const int j : varying) {
        Eigen::Map<Eigen::VectorX<T>>(columns.data() + j * samples, samples).stableNormalize();
        starts.push_back(columns.data() + j * samples);
    }
    starts.resize(starts.size() + kernels::tile_rows, starts.back());

    const Index count = size_of(varying);
    const Index reach = std::min(count, std::max<Index>(1024, wanted));
    std::vector<std::vector<int>> kindred(varying.size());
    Buffer<T> correlations(reach + kernels::tile_rows);
    std::vector<int> order(extent(reach));
    for (Index i = 0; i < count; ++i) {
        const Index first = std::clamp<Index>(i - reach / 2, 0, count - reach);
        const T zero = 0;
        kernels::score_rows<T>({starts[extent(i)], &zero, 1, samples, 0}, starts.data() + first,
                               starts.data() + first, reach, correlations.data(), 0);
        const auto strength = [&](int place) { return std::pair(-std::abs(correlations[place]), place); };
        std::iota(order.begin(), order.end(), 0);
        std::partial_sort(order.begin(), order.begin() + wanted, order.end(),
                          [&](int a, int b) { return strength(a) < strength(b); });
        for (Index k = 0; k < wanted; ++k)
            kindred[extent(i)].push_back(varying[extent(first + order[extent(k)])]);
    }
    return kindred;
}

/// Each unit weighs a few kindred inputs at random,
/// and fires for about a quarter of the samples. Labels play no part.
template <std::floating_point T, class Batch>
Connections<T> draw_connections(const Batch& batch, std::vector<int> active, Index units,
                                std::uint64_t seed) {
    const Index inputs = batch.inputs;
    Moments moments(inputs);
    moments.add(batch, Order::of(active));

    const Units<T> scaling = choose_units<T>(moments, true, 0);
    std::vector<int> varying;
    for (int j = 0; j < inputs; ++j) {
        if (moments.high[extent(j)] > moments.low[extent(j)]) varying.push_back(j);
    }
    if (varying.empty()) varying.push_back(0);

    Random random{seed};
    const Index samples = std::min(size_of(active), std::clamp<Index>((Index{1} << 22) / inputs, 16, 1024));
    random.choose(active, extent(samples));
    Buffer<T> rows(samples * inputs);
    write_centred(batch, {samples, active.data()}, scaling.centre.data(), rows.data());

    // Eight inputs to a unit, or more if the units would otherwise miss many inputs.
    const Index count = size_of(varying);
    const Index fan_in = std::min(count, std::max<Index>(8, 4 * count / units));
    const bool local = count > 6 * fan_in && fan_in <= 64;
    std::vector<std::vector<int>> pools{varying};
    if (local) pools = kindred_inputs(rows, varying, inputs, 6 * fan_in);

    Connections<T> result{{scaling.centre.data(), scaling.centre.data() + inputs},
                          std::vector<int>(extent(units * fan_in)),
                          std::vector<T>(extent(units * fan_in)),
                          std::vector<T>(extent(units))};
    for (Index unit = 0; unit < units; ++unit) {
        std::vector<int>& pool = pools[random.below(pools.size())];
        random.choose(pool, extent(fan_in));
        for (Index i = 0; i < fan_in; ++i) {
            const int j = result.inputs[extent(i * units + unit)] = pool[extent(i)];
            result.weights[extent(i * units + unit)] =
                static_cast<T>(random.bell()) * scaling.factor.data()[j];
        }
        // The boundary passes by the highest of a few samples: a little off it,
        // so that rounding does not decide there.
        T highest = std::numeric_limits<T>::lowest();
        for (int draw = 0; draw < 3; ++draw) {
            const T* row = rows.data() + random.below(extent(samples)) * extent(inputs);
            T sum = 0;
            for (Index i = 0; i < fan_in; ++i)
                sum += result.weights[extent(i * units + unit)] * row[pool[extent(i)]];
            highest = std::max(highest, sum);
        }
        result.bias[extent(unit)] = static_cast<T>(random.bell() / 16) - highest;
    }
    return result;
}

}  // namespace perceptron::detail

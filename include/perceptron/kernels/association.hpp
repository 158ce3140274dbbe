// Computes sparsely wired units, with the lanes running across the samples.
#pragma once

#include <atomic>

#include "columns.hpp"
#include "parallel.hpp"
#include "scaling.hpp"

namespace perceptron::kernels {

/// Unit k is bias[k] + Σ weights[i units + k] x[inputs[i units + k]], over i < fan_in.
template <class T>
struct Wiring {
    const int* inputs;
    const T* weights;
    const T* bias;
    Index units;
    Index fan_in;
};

/// The samples in one call.
inline constexpr Index panel = 16;

/// Writes units begin .. end of `count` rows, from `x[input * panel + sample]`. Returns false on overflow.
template <class Activation>
struct Associate {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static bool run(const Wiring<T>* given, Index begin, Index end, const T* x, Index count,
                                      T* to, Index stride) {
        using V = Pack<T, Lanes>;
        const Wiring<T> wiring = *given;
        V probe{};
        for (Index sample = 0; sample < count; sample += Lanes) {
            for (Index done = begin; done < end; done += Lanes) {
                const Index first = std::min(done, end - Lanes);
                V square[Lanes];
                PERCEPTRON_UNROLL
                for (int k = 0; k < Lanes; ++k) square[k] = wiring.bias[first + k] - V{};
                for (Index i = 0; i < wiring.fan_in; ++i) {
                    const Index wire = i * wiring.units + first;
                    PERCEPTRON_UNROLL
                    for (int k = 0; k < Lanes; ++k) {
                        V values;
                        load(values, x + wiring.inputs[wire + k] * panel + sample);
                        square[k] += wiring.weights[wire + k] * values;
                    }
                }
                flip<Lanes>(square);
                V seen{};
                PERCEPTRON_UNROLL
                for (int r = 0; r < Lanes; ++r) {
                    watch<T>(seen, square[r]);
                    if (sample + r >= count) continue;
                    T* row = to + (sample + r) * stride + first;
                    T sums[Lanes];
                    store(sums, square[r]);
                    for (int k = 0; k < Lanes; ++k) row[k] = static_cast<T>(Activation{}(sums[k]));
                }
                probe += seen;
            }
        }
        return all_watched_finite<T, Lanes>(probe);
    }
};

/// Writes the units of `count` rows. Returns false on overflow. Threads share the units in whole groups, so
/// each unit is computed the same way however many there are.
template <class Activation, class T>
bool associate(const Wiring<T>& wiring, const Scaling<T>& scaling, const T* from, Index from_stride,
               Index count, Index inputs, T* to, Index stride) {
    const Index panels = (count + panel - 1) / panel;
    auto rows = detail::Buffer<T>::zeros(panels * panel * inputs);
    detail::Buffer<T> columns(rows.size());
    for (Index i = 0; i < count; ++i) standardise(from + i * from_stride, scaling, inputs, &rows[i * inputs]);
    for (Index i = 0; i < count; i += panel)
        transpose(&rows[i * inputs], inputs, panel, inputs, &columns[i * inputs], panel);

    constexpr Index group = 64;
    const Index groups = std::max<Index>(1, wiring.units / group);
    std::atomic<bool> finite = true;
    detail::in_parallel(
        groups, static_cast<double>(wiring.units * wiring.fan_in * 4 * count), [&](Index first, Index last) {
            const Index end = last == groups ? wiring.units : last * group;
            for (Index i = 0; i < count; i += panel) {
                if (!run<Associate<Activation>, T>(wiring.units, &wiring, first * group, end,
                                                   &columns[i * inputs], std::min(panel, count - i),
                                                   to + i * stride, stride))
                    finite = false;
            }
        });
    return finite;
}

}  // namespace perceptron::kernels

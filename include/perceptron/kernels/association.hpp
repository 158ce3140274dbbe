// Computes sparsely wired units, with the lanes running across the samples.
#pragma once

#include "columns.hpp"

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
                Transpose::swap_corners<Lanes, Lanes / 2>(square);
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

}  // namespace perceptron::kernels

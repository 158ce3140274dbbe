// Ramps from 0 to 1, each on one input.
#pragma once

#include <algorithm>

#include "pack.hpp"

namespace perceptron::kernels {

struct Ramps {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* x, const int* sources, const T* starts, const T* slopes,
                                      Index count, T* to) {
        using V = Pack<T, Lanes>;
        for (Index k = 0; k < count; ++k) to[k] = x[sources[k]];
        const auto ramp = [&](V& value, Index k) PERCEPTRON_INLINE_LAMBDA {
            V start;
            V slope;
            load(value, to + k);
            load(start, starts + k);
            load(slope, slopes + k);
            value = (value - start) * slope;
            value = value > V{} ? value : V{};
            value = 1 - value;
            value = 1 - (value > V{} ? value : V{});
        };
        // The last vector is worked out first, because the one before may overlap it.
        V last;
        ramp(last, count - Lanes);
        for (Index k = 0; k + Lanes < count; k += Lanes) {
            V value;
            ramp(value, k);
            store(to + k, value);
        }
        store(to + count - Lanes, last);
    }
};

/// to[k] = (x[sources[k]] - starts[k]) slopes[k], held within 0 and 1.
template <class T>
void ramps(const T* x, const int* sources, const T* starts, const T* slopes, Index count, T* to) {
    run<Ramps, T>(count, x, sources, starts, slopes, count, to);
}

}  // namespace perceptron::kernels

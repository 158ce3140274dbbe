// Kernels that treat each place in a row alone.
#pragma once

#include <algorithm>

#include "integer.hpp"
#include "pack.hpp"

namespace perceptron::kernels {

struct AddScaled {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(T* to, T step, const T* from, Index length) {
        Pack<T, Lanes> last;
        Pack<T, Lanes> sum;
        Pack<T, Lanes> x;
        // The last vector is worked out first, because the one before may overlap it.
        load(last, to + length - Lanes);
        load(x, from + length - Lanes);
        last += step * x;
        for (Index j = 0; j + Lanes < length; j += Lanes) {
            load(sum, to + j);
            load(x, from + j);
            sum += step * x;
            store(to + j, sum);
        }
        store(to + length - Lanes, last);
    }
};

/// The same for a row that may be shorter than a vector.
template <int Lanes, class T>
PERCEPTRON_INLINE void add_scaled_any(T* to, T step, const T* from, Index length) {
    if constexpr (Lanes > 1) {
        if (length < Lanes) return add_scaled_any<(Lanes > 4 ? 4 : 1)>(to, step, from, length);
    }
    AddScaled::run<Lanes>(to, step, from, length);
}

template <class T>
PERCEPTRON_NOINLINE void add_scaled_row(T* to, T step, const T* from, Index length) {
    run<AddScaled, T>(length, to, step, from, length);
}

/// to = from, in another type.
struct Convert {
    template <int Lanes, class T, class From>
    PERCEPTRON_INLINE static void run(const From* from, Index length, T* to) {
        for (Index done = 0; done < length; done += Lanes) {
            const Index j = std::min(done, length - Lanes);
            Pack<T, Lanes> x;
            load_as<T, Lanes>(x, from + j);
            store(to + j, x);
        }
    }
};

struct AllFinite {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static bool run(const T* values, Index length) {
        constexpr Index chains = 8;
        Pack<T, Lanes> probes[chains] = {};
        Pack<T, Lanes> x;
        Index done = 0;
        while (done + chains * Lanes <= length) {
            PERCEPTRON_UNROLL
            for (Index i = 0; i < chains; ++i, done += Lanes) {
                load(x, values + done);
                watch<T>(probes[i], x);
            }
        }
        for (; done < length; done += Lanes) {
            load(x, values + std::min(done, length - Lanes));
            watch<T>(probes[0], x);
        }
        return all_watched_finite<T, Lanes>((probes[0] + probes[1] + (probes[2] + probes[3])) +
                                            (probes[4] + probes[5] + (probes[6] + probes[7])));
    }
};

template <class T>
PERCEPTRON_NOINLINE bool all_finite(const T* values, Index length) {
    if constexpr (std::is_integral_v<T>) {
        return true;
    } else {
        return run<AllFinite, T>(length, values, length);
    }
}

}  // namespace perceptron::kernels

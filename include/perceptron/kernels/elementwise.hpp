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
        Pack<T, Lanes> probe{};
        for (Index done = 0; done < length; done += Lanes) {
            Pack<T, Lanes> x;
            load(x, values + std::min(done, length - Lanes));
            watch<T>(probe, x);
        }
        return all_watched_finite<T, Lanes>(probe);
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

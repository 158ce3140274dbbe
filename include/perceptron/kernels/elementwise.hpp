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

/// to += step * from. Returns false, part of the way through, if an integer overflows.
template <class Weight, class T>
PERCEPTRON_INLINE bool add_scaled(Weight* to, T step, const T* from, Index length) {
    if constexpr (std::is_integral_v<T>) {
        for (Index j = 0; j < length; ++j) {
            if (!add_product(to[j], step, from[j])) return false;
        }
    } else if (length == 1) {
        *to += step * *from;
    } else {
        add_scaled_row(to, step, from, length);
    }
    return true;
}

/// to = (from - centre) * factor.
struct Standardise {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* const* from, Index rows, const T* centre, const T* factor,
                                      Index length, T* to, Index to_stride) {
        for (Index r = 0; r < rows; ++r, to += to_stride) {
            const T* row = from[r];
            for (Index done = 0; done < length; done += Lanes) {
                const Index j = std::min(done, length - Lanes);
                Pack<T, Lanes> x;
                Pack<T, Lanes> shift;
                Pack<T, Lanes> scale;
                load(x, row + j);
                load(shift, centre + j);
                load(scale, factor + j);
                x = (x - shift) * scale;
                store(to + j, x);
            }
        }
    }
};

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

/// For each column: Σ (x - shift), Σ (x - shift)², and the least and greatest x.
template <class T>
struct ColumnTotals {
    T* shift;
    T* sum;
    T* squares;
    T* low;
    T* high;
};

/// Adds rows to the totals, and meanwhile fetches the rows in `ahead`.
struct AddToTotals {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* const* rows, const T* const* ahead, Index count, Index length,
                                      const ColumnTotals<T>* totals) {
        using V = Pack<T, Lanes>;
        for (Index done = 0; done < length; done += Lanes) {
            const Index j = std::min(done, length - Lanes);
            V shift;
            V low;
            V high;
            V sums[2] = {};
            load(shift, totals->shift + j);
            load(low, totals->low + j);
            load(high, totals->high + j);
            for (Index r = 0; r < count; ++r) {
                V x;
                load(x, rows[r] + j);
                prefetch(ahead[r] + j);
                low = x < low ? x : low;
                high = x > high ? x : high;
                x -= shift;
                sums[0] += x;
                sums[1] += x * x;
            }
            store(totals->low + j, low);
            store(totals->high + j, high);
            PERCEPTRON_UNROLL
            for (int i = 0; i < 2; ++i) {
                T* total = (i == 0 ? totals->sum : totals->squares) + j;
                drop_overlap<T>(sums[i], done - j);
                load(shift, total);
                sums[i] += shift;
                store(total, sums[i]);
            }
        }
    }
};

}  // namespace perceptron::kernels

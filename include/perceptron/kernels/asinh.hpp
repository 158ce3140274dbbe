// The inverse hyperbolic sine of many floats.
#pragma once

#include "pack.hpp"

namespace perceptron::kernels {

struct Asinh {
    template <int Lanes>
    PERCEPTRON_INLINE static void run(float* values, Index count) {
        Pack<float, Lanes> last;
        Pack<float, Lanes> x;
        // The last vector is worked out first, because the one before may overlap it.
        load(last, values + count - Lanes);
        apply<Lanes>(last);
        for (Index j = 0; j + Lanes < count; j += Lanes) {
            load(x, values + j);
            apply<Lanes>(x);
            store(values + j, x);
        }
        store(values + count - Lanes, last);
    }

    /// x = ±ln(|x| + √(x² + 1))
    template <int Lanes>
    PERCEPTRON_INLINE static void apply(Pack<float, Lanes>& x) {
        if constexpr (Lanes == 1) {
            x = std::asinh(x);
        } else {
            using V = Pack<float, Lanes>;
            using Bits = Pack<std::int32_t, Lanes>;
            constexpr auto one = std::bit_cast<std::int32_t>(1.0F);
            constexpr auto root_of_half = std::bit_cast<std::int32_t>(0.70710678F);
            constexpr int digits = std::numeric_limits<float>::digits - 1;
            const Bits sign = reinterpret_cast<Bits>(x) & std::numeric_limits<std::int32_t>::min();

            // Vectors have no root. Halving the exponent guesses its inverse to a tenth, and each of
            // Newton's steps squares the error.
            const V square = x * x + 1.0F;
            V inverse = reinterpret_cast<V>(one + ((one - reinterpret_cast<Bits>(square)) >> 1));
            PERCEPTRON_UNROLL
            for (int step = 0; step < 3; ++step) inverse *= 1.5F - square * inverse * (0.5F * inverse);
            const Bits sum = reinterpret_cast<Bits>(reinterpret_cast<V>(reinterpret_cast<Bits>(x) ^ sign) +
                                                    square * inverse);

            // The sum is 2^e m with m near 1, and ln m = 2 (t + t³/3 + t⁵/5 ...) for t = (m - 1) / (m + 1).
            const Bits e = (sum - root_of_half) >> digits;
            const V m = reinterpret_cast<V>(sum - (e << digits));
            const V t = (m - 1.0F) / (m + 1.0F);
            const V s = t * t;
            convert_lanes(x, e);
            x = x * 0.69314718F + t * (2.0F + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7))));
            x = reinterpret_cast<V>(reinterpret_cast<Bits>(x) ^ sign);
        }
    }
};

/// In place, for values whose squares are finite. The error is below 2e-7 (1 + |the result|).
inline void asinh(float* values, Index count) {
    if (count > 0) run<Asinh, float>(count, values, count);
}

}  // namespace perceptron::kernels

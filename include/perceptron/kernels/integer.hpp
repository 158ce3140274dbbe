// Integer arithmetic that reports overflow. Each function returns false instead of a wrong number.
#pragma once

#include "pack.hpp"

namespace perceptron::kernels {

/// sum += a b.
template <std::signed_integral T>
PERCEPTRON_INLINE bool add_product(T& sum, std::int64_t a, std::int64_t b) {
#if defined(__GNUC__)
    std::int64_t product = 0;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(sum, product, &sum);
#else
    const double estimate = static_cast<double>(a) * static_cast<double>(b);
    if (std::abs(estimate) + std::abs(static_cast<double>(sum)) > 9e18) return false;
    const std::int64_t exact = sum + a * b;
    sum = static_cast<T>(exact);
    return std::in_range<T>(exact);
#endif
}

/// sum += w·x.
struct ExactDot {
    template <int Lanes, class Weight, class T>
    PERCEPTRON_INLINE static bool run(const Weight* w, const T* x, Index length, T* sum) {
        if constexpr (Lanes > 1) {
            // Wrapping arithmetic is exact if Σ |w x| fits, and floats can tell whether it does.
            using Wrapping = Pack<std::uint32_t, Lanes>;
            using Estimate = Pack<float, Lanes>;
            Wrapping total{};
            Estimate size{};
            for (Index done = 0; done < length; done += Lanes) {
                const Index at = done + Lanes <= length ? done : length - Lanes;
                Pack<T, Lanes> a;
                Pack<T, Lanes> b;
                load_as<T, Lanes>(a, w + at);
                load(b, x + at);
                if (at != done) drop_overlap<T>(b, done - at);
                Wrapping wrapping[2];
                Estimate estimate[2];
                convert_lanes(wrapping[0], a);
                convert_lanes(wrapping[1], b);
                convert_lanes(estimate[0], a);
                convert_lanes(estimate[1], b);
                total += wrapping[0] * wrapping[1];
                const Estimate product = estimate[0] * estimate[1];
                size += product > 0 ? product : -product;
            }
            if (folded<Fold::sum, float, Lanes>(size) < 1e9F) {
                return add_product(*sum, static_cast<T>(folded<Fold::sum, std::uint32_t, Lanes>(total)), 1);
            }
        }
        std::int64_t total = 0;
        for (Index j = 0; j < length; ++j) {
            if (!add_product(total, w[j], x[j])) return false;
        }
        return add_product(*sum, total, 1);
    }
};

}  // namespace perceptron::kernels

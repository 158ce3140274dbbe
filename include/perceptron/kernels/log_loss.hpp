// The slopes of the log-loss of scaled scores, with the lanes running across the samples.
#pragma once

#include "buffer.hpp"
#include "pack.hpp"

namespace perceptron::kernels {

/// x = exp(x) for x <= 0, to within a ten-thousandth of it; and about 0 below -30.
template <int Lanes>
PERCEPTRON_INLINE void rough_exp(Pack<float, Lanes>& x) {
    using V = Pack<float, Lanes>;
    const V power = (x > -30.0F ? x : -30.0F - V{}) * 1.44269504F + 127.0F;
    Pack<std::int32_t, Lanes> bits;
    V whole;
    convert_lanes(bits, power);
    convert_lanes(whole, bits);
    const V part = power - whole;
    bits <<= 23;
    std::memcpy(&x, &bits, sizeof x);
    x *= 1.0F + part * (0.695117F + part * (0.227645F + part * 0.077067F));
}

/// Samples with scores z <= 0, whose chances are p = softmax(gain z + offsets). Their number is a multiple
/// of 16.
struct LogLoss {
    /// What is added up for each class, and last for the gain. Each is weighted.
    enum Sum : std::uint8_t {
        slope,      ///< p - y; for the gain, E z - target
        curvature,  ///< p (1 - p); for the gain, the variance of z
        coupling,   ///< p (z - E z)
        noise,      ///< (weight (p - y))²
        sums
    };

    const float* scores;  ///< `[class * samples + sample]`
    const float* labels;
    const float* weights;
    const float* targets;  ///< the mean of z under the truth
    Index samples;
    Index classes;

    /// Sets `out[class * sums + sum]`. The offsets are <= 0.
    void add_up(float gain, const float* offsets, double* out) const {
        auto room = detail::Buffer<float>::zeros((classes + 1) * (sums + 1) * 16);
        run_wide<LogLoss, float>(16, this, gain, offsets, room.data(), out);
    }

    template <int Lanes>
    PERCEPTRON_INLINE static void run(const LogLoss* given, float gain, const float* offsets, float* room,
                                      double* out) {
        using V = Pack<float, Lanes>;
        const LogLoss loss = *given;
        V* totals = reinterpret_cast<V*>(room);
        V* odds = totals + (loss.classes + 1) * sums;
        for (Index i = 0; i < loss.samples; i += Lanes) {
            V mass{};
            V mean{};
            V square{};
            V z;
            for (Index k = 0; k < loss.classes; ++k) {
                load(z, loss.scores + k * loss.samples + i);
                odds[k] = gain * z + offsets[k];
                rough_exp<Lanes>(odds[k]);
                mass += odds[k];
                mean += odds[k] * z;
                square += odds[k] * z * z;
            }
            V label;
            V weight;
            V target;
            load(label, loss.labels + i);
            load(weight, loss.weights + i);
            load(target, loss.targets + i);
            const V share = 1.0F / mass;
            mean *= share;
            for (Index k = 0; k < loss.classes; ++k) {
                load(z, loss.scores + k * loss.samples + i);
                const V p = odds[k] * share;
                const V error = weight * (label == static_cast<float>(k) ? p - 1.0F : p);
                totals[k * sums + slope] += error;
                totals[k * sums + curvature] += weight * p * (1.0F - p);
                totals[k * sums + coupling] += weight * p * (z - mean);
                totals[k * sums + noise] += error * error;
            }
            totals[loss.classes * sums + slope] += weight * (mean - target);
            totals[loss.classes * sums + curvature] += weight * (square * share - mean * mean);
        }
        for (Index i = 0; i < (loss.classes + 1) * sums; ++i)
            out[i] = folded<Fold::sum, float, Lanes>(totals[i]);
    }
};

}  // namespace perceptron::kernels

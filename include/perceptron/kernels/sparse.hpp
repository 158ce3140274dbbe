// Scores one sparse sample, with the lanes running across the neurons.
#pragma once

#include <algorithm>

#include "row.hpp"

namespace perceptron::kernels {

/// The stored entries of one sample.
template <class T>
struct SparseRow {
    const T* values;
    const int* indices;
    Index count;
    const int* ahead = nullptr;  ///< as many indices again, whose weights are worth fetching meanwhile
};

/// Fetches a row that is read once, so that it does not push the weights out of the cache.
template <class T>
PERCEPTRON_INLINE void prefetch_passing([[maybe_unused]] const SparseRow<T>& row) {
#if defined(__GNUC__)
    for (Index entry = 0; entry < std::min<Index>(row.count, 256); entry += 64 / Index{sizeof(T)}) {
        __builtin_prefetch(row.values + entry, 0, 0);
        __builtin_prefetch(row.indices + entry, 0, 0);
    }
#endif
}

/// Vectors need the neurons of an input to lie side by side.
struct ScoreSparse {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static bool run(const Neurons<T>* w, const SparseRow<T>* x, T* scores) {
        Pack<T, Lanes> probe{};
        if (w->count == Lanes && w->input_stride == Lanes && x->ahead == nullptr) {
            // With constant strides, an entry costs three loads and a multiply-add.
            some<Lanes, 1>(Neurons<T>{w->weights, w->bias, Lanes, w->inputs, 1, Lanes}, *x, nullptr, 0,
                           scores, probe);
        } else {
            for (Index done = 0; done < w->count; done += Index{2} * Lanes)
                some<Lanes, 2>(*w, *x, x->ahead, done, scores, probe);
        }
        return all_watched_finite<T, Lanes>(probe);
    }

    /// `Width` vectors of neurons, for enough entries at a time to make four chains.
    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void some(Neurons<T> w, SparseRow<T> x, const int* ahead, Index first, T* scores,
                                       Pack<T, Lanes>& probe) {
        using V = Pack<T, Lanes>;
        const Index at[2] = {std::min(first, w.count - Lanes),
                             std::min(first + Index{Width - 1} * Lanes, w.count - Lanes)};
        const T* const starts[2] = {w.weights + at[0] * w.stride, w.weights + at[1] * w.stride};
        V sums[4] = {};
        const auto multiply = [&](Index entry, int chain) PERCEPTRON_INLINE_LAMBDA {
            if (ahead != nullptr) {
                prefetch(starts[0] + ahead[entry] * w.input_stride);
                if constexpr (Lanes > 2) prefetch(starts[1] + ahead[entry] * w.input_stride + Lanes - 1);
            }
            PERCEPTRON_UNROLL
            for (int i = 0; i < Width; ++i) {
                V weights;
                load(weights, starts[i] + x.indices[entry] * w.input_stride);
                sums[chain * Width + i] += x.values[entry] * weights;
            }
        };
        constexpr int chains = 4 / Width;
        Index entry = 0;
        for (; entry + chains <= x.count; entry += chains) {
            PERCEPTRON_UNROLL
            for (int chain = 0; chain < chains; ++chain) multiply(entry + chain, chain);
        }
        for (; entry < x.count; ++entry) multiply(entry, 0);
        PERCEPTRON_UNROLL
        for (int i = Width; i < 4; ++i) sums[i % Width] += sums[i];
        PERCEPTRON_UNROLL
        for (int i = 0; i < Width; ++i) {
            V score;
            load(score, w.bias + at[i]);
            score += sums[i];
            store(scores + at[i], score);
            watch<T>(probe, score);
        }
    }
};

/// scores = W x + bias. Returns false on overflow, NaN or infinity.
template <class T, class Weight>
bool score_sparse(const Neurons<T, Weight>& w, const SparseRow<T>& x, T* scores) {
    if constexpr (std::is_integral_v<T>) {
        for (Index k = 0; k < w.count; ++k) {
            std::int64_t sum = w.bias[k];
            for (Index entry = 0; entry < x.count; ++entry) {
                const Weight weight = w.weights[k * w.stride + x.indices[entry] * w.input_stride];
                if (!add_product(sum, weight, x.values[entry])) return false;
            }
            if (!std::in_range<T>(sum)) return false;
            scores[k] = static_cast<T>(sum);
        }
        return true;
    } else {
#if defined(PERCEPTRON_VECTORS)
        if constexpr (std::same_as<T, float>) {
            if (w.count == 2 && w.stride == 1) return on_baseline<ScoreSparse, 2>(&w, &x, scores);
        }
#endif
        return run<ScoreSparse, T>(w.stride == 1 ? w.count : 1, &w, &x, scores);
    }
}

}  // namespace perceptron::kernels

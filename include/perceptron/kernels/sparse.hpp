// Scores one sparse sample, with the lanes running across the neurons.
#pragma once

#include <algorithm>

#include "integer.hpp"
#include "pack.hpp"

namespace perceptron::kernels {

/// The stored entries of one sample.
template <class T>
struct SparseRow {
    const T* values;
    const int* indices;
    Index count;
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

/// `values[neuron * neuron_stride + input * input_stride]`. Vectors need a neuron stride of 1.
template <class Weight>
struct StridedWeights {
    const Weight* values;
    Index neurons;
    Index neuron_stride;
    Index input_stride;
};

template <class Weight>
StridedWeights(const Weight*, Index, Index, Index) -> StridedWeights<Weight>;

struct ScoreSparse {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static bool run(const StridedWeights<T>* w, const T* bias, const SparseRow<T>* x,
                                      const int* ahead, T* scores) {
        Pack<T, Lanes> probe{};
        if (w->neurons == Lanes && w->input_stride == Lanes && ahead == nullptr) {
            // With constant strides, an entry costs three loads and a multiply-add.
            some<Lanes, 1>(StridedWeights<T>{w->values, Lanes, 1, Lanes}, bias, *x, nullptr, 0, scores,
                           probe);
        } else {
            for (Index done = 0; done < w->neurons; done += Index{2} * Lanes)
                some<Lanes, 2>(*w, bias, *x, ahead, done, scores, probe);
        }
        return all_watched_finite<T, Lanes>(probe);
    }

    /// `Width` vectors of neurons, for enough entries at a time to make four chains.
    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void some(StridedWeights<T> w, const T* bias, SparseRow<T> x, const int* ahead,
                                       Index first, T* scores, Pack<T, Lanes>& probe) {
        using V = Pack<T, Lanes>;
        const Index at[2] = {std::min(first, w.neurons - Lanes),
                             std::min(first + Index{Width - 1} * Lanes, w.neurons - Lanes)};
        const T* const starts[2] = {w.values + at[0] * w.neuron_stride, w.values + at[1] * w.neuron_stride};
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
            load(score, bias + at[i]);
            score += sums[i];
            store(scores + at[i], score);
            watch<T>(probe, score);
        }
    }
};

/// scores = W x + bias. Returns false on overflow, NaN or infinity.
/// `ahead` is null, or as many indices as x has, whose weights are fetched meanwhile.
template <class T, class Weight>
bool score_sparse(const StridedWeights<Weight>& w, const T* bias, const SparseRow<T>& x, T* scores,
                  [[maybe_unused]] const int* ahead = nullptr) {
    if constexpr (std::is_integral_v<T>) {
        for (Index k = 0; k < w.neurons; ++k) {
            std::int64_t sum = bias[k];
            for (Index entry = 0; entry < x.count; ++entry) {
                const Weight weight = w.values[k * w.neuron_stride + x.indices[entry] * w.input_stride];
                if (!add_product(sum, weight, x.values[entry])) return false;
            }
            if (!std::in_range<T>(sum)) return false;
            scores[k] = static_cast<T>(sum);
        }
        return true;
    } else {
#if defined(PERCEPTRON_VECTORS)
        if constexpr (std::same_as<T, float>) {
            if (w.neurons == 2 && w.neuron_stride == 1)
                return on_baseline<ScoreSparse, 2>(&w, bias, &x, ahead, scores);
        }
#endif
        return run<ScoreSparse, T>(w.neuron_stride == 1 ? w.neurons : 1, &w, bias, &x, ahead, scores);
    }
}

}  // namespace perceptron::kernels

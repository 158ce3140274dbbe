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
                                      T* scores) {
        using V = Pack<T, Lanes>;
        V probe{};
        // Two vectors of neurons and two entries at a time make four chains.
        for (Index done = 0; done < w->neurons; done += Index{2} * Lanes) {
            const Index at[2] = {std::min(done, w->neurons - Lanes),
                                 std::min(done + Lanes, w->neurons - Lanes)};
            V sums[4] = {};
            const auto multiply = [&](Index entry, int chain) PERCEPTRON_INLINE_LAMBDA {
                const T* weights = w->values + x->indices[entry] * w->input_stride;
                PERCEPTRON_UNROLL
                for (int i = 0; i < 2; ++i) {
                    V pack;
                    load(pack, weights + at[i] * (Lanes == 1 ? w->neuron_stride : 1));
                    sums[chain + i] += x->values[entry] * pack;
                }
            };
            Index entry = 0;
            for (; entry + 1 < x->count; entry += 2) {
                multiply(entry, 0);
                multiply(entry + 1, 2);
            }
            if (entry < x->count) multiply(entry, 0);
            PERCEPTRON_UNROLL
            for (int i = 0; i < 2; ++i) {
                V score;
                load(score, bias + at[i]);
                score += sums[i] + sums[i + 2];
                store(scores + at[i], score);
                watch<T>(probe, score);
            }
        }
        return all_watched_finite<T, Lanes>(probe);
    }
};

/// scores = W x + bias. Returns false on overflow, NaN or infinity.
template <class T, class Weight>
bool score_sparse(const StridedWeights<Weight>& w, const T* bias, const SparseRow<T>& x, T* scores) {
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
        return run<ScoreSparse, T>(w.neuron_stride == 1 ? w.neurons : 1, &w, bias, &x, scores);
    }
}

}  // namespace perceptron::kernels

// Scores dense samples that lie in rows, several to one pass over the weights.
#pragma once

#include "row.hpp"

namespace perceptron::kernels {

/// Where some dense rows start. Kernels round up and fetch ahead, so `slack` more starts can be read.
template <class T>
struct RowList {
    static constexpr Index slack = 128;
    const T* const* starts;
    Index count;
    bool scattered;  ///< the hardware will not foresee the next
};

/// The samples in one register tile.
inline constexpr int tile_rows = 4;

/// Sets `scores[neuron * stride + sample]` for `count` samples, rounded up to whole tiles. Meanwhile it
/// fetches the samples in `ahead`. Every shape of tile adds in the same order, so equal neurons tie exactly.
struct ScoreRows {
    template <class T>
    struct Work {
        Neurons<T> neurons;
        const T* const* rows;
        const T* const* ahead;
        Index count;
        T* scores;
        Index stride;
    };

    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const Work<T>* work) {
        // Sixteen sums need the 32 registers of AVX-512.
        constexpr int widest = Lanes == 1 ? 1 : sizeof(T) * Lanes == 64 ? 4 : 2;
        from<Lanes, widest>(Work<T>(*work), 0, 0);
    }

    /// Each group of neurons fetches its share of a tile's rows.
    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void from(const Work<T>& work, Index first, Index fetched) {
        for (; first + Width <= work.neurons.count; first += Width) {
            Index share = 0;
            while ((fetched + share + 1) * work.neurons.count <= (first + Width) * tile_rows) ++share;
            for (Index r = 0; r < work.count; r += tile_rows)
                tile<Lanes, Width>(work, first, r, work.ahead + r + fetched, share);
            fetched += share;
        }
        if constexpr (Width > 1) from<Lanes, Width / 2>(work, first, fetched);
    }

    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void tile(const Work<T>& work, Index first, Index row, const T* const* ahead,
                                       Index share) {
        using V = Pack<T, Lanes>;
        constexpr int count = Width * tile_rows;
        const Neurons<T>& neurons = work.neurons;
        V sums[count] = {};
        const auto multiply = [&](Index at, Index overlap) PERCEPTRON_INLINE_LAMBDA {
            V w[Width];
            PERCEPTRON_UNROLL
            for (int k = 0; k < Width; ++k) {
                load(w[k], neurons.weights + (first + k) * neurons.stride + at);
                if (overlap != 0) drop_overlap<T>(w[k], overlap);
            }
            PERCEPTRON_UNROLL
            for (int r = 0; r < tile_rows; ++r) {
                V x;
                load(x, work.rows[row + r] + at);
                if (r < share) prefetch(ahead[r] + at + overlap);
                PERCEPTRON_UNROLL
                for (int k = 0; k < Width; ++k) sums[k * tile_rows + r] += w[k] * x;
            }
        };
        Index j = 0;
        for (; j + Lanes <= neurons.inputs; j += Lanes) multiply(j, 0);
        if (Lanes > 1 && j < neurons.inputs) multiply(neurons.inputs - Lanes, j + Lanes - neurons.inputs);

        constexpr int together = count < Lanes ? count : Lanes;
        T dots[16];
        PERCEPTRON_UNROLL
        for (int i = 0; i < count; i += together) {
            fold_sums<Lanes, together>(sums + i);
            store(dots + i, sums[i]);
        }
        PERCEPTRON_UNROLL
        for (int i = 0; i < count; i += group<Lanes>) {
            const Index neuron = first + i / tile_rows;
            Pack<T, group<Lanes>> scores;
            load(scores, dots + i);
            scores += neurons.bias[neuron];
            store(work.scores + neuron * work.stride + row + i % tile_rows, scores);
        }
    }
};

template <class T>
void score_rows(const Neurons<T>& neurons, const T* const* rows, const T* const* ahead, Index count,
                T* scores, Index stride) {
    const ScoreRows::Work<T> work{neurons, rows, ahead, count, scores, stride};
    run<ScoreRows, T>(neurons.inputs, &work);
}

}  // namespace perceptron::kernels

// Scores dense samples that lie in rows, several to one pass over the weights.
#pragma once

#include "row.hpp"

namespace perceptron::kernels {

/// What to fetch while some rows are worked on: a `Trail` for each.
template <class T>
struct Ahead {
    const T* const* starts;
    Index step = 1;

    Ahead operator+(Index rows) const { return {starts + rows, step}; }
    PERCEPTRON_INLINE Trail<T> operator[](Index row) const { return {starts[row], step}; }
};

/// Calls `fetch(i)` for the first `count` of four. Three count as four.
PERCEPTRON_INLINE void fetch_some(Index count, auto fetch) {
    if (count == 0) return;
    fetch(0);
    if (count == 1) return;
    fetch(1);
    if (count == 2) return;
    fetch(2);
    fetch(3);
}

/// Kernels round up, so this many more starts can be read after those of a `RowList`, and of its `ahead`.
inline constexpr Index spare_starts = 32;

/// Where some dense rows start.
template <class T>
struct RowList {
    const T* const* starts;
    Index count;
    Ahead<T> ahead;
    Index stride;  ///< from each to the next; 0 if they are scattered
};

/// The samples in one register tile.
inline constexpr int tile_rows = 4;

/// The most neurons in one. Sixteen sums need the 32 registers of AVX-512; twelve just fit the 16 of the
/// others.
template <class T, int Lanes>
inline constexpr int tile_neurons = Lanes == 1                ? 1
                                    : sizeof(T) * Lanes == 64 ? 4
                                                              : 3;

/// Calls `tile(first neuron, width, first trail, trails)` to cover the neurons, and to share out so many
/// trails. One neuron alone is slow, so none is left so.
template <int Width>
PERCEPTRON_INLINE void for_each_tile(Index neurons, Index trails, auto tile, Index first = 0,
                                     Index trail = 0) {
    for (; neurons - first >= Width && (Width <= 2 || neurons - first != Width + 1); first += Width) {
        const Index from = trail;
        while ((trail + 1) * neurons <= (first + Width) * trails) ++trail;
        tile(first, std::integral_constant<int, Width>{}, from, trail - from);
    }
    if constexpr (Width > 1) for_each_tile<Width - 1>(neurons, trails, tile, first, trail);
}

/// Sets `scores[neuron * stride + sample]` for `count` samples, rounded up to whole tiles. Meanwhile it
/// fetches the samples in `ahead`. Every shape of tile adds in the same order, so equal neurons tie exactly.
struct ScoreRows {
    template <class T>
    struct Work {
        Neurons<T> neurons;
        const T* const* rows;
        Ahead<T> ahead;
        Index count;
        T* scores;
        Index stride;
    };

    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const Work<T>* given) {
        const Work<T> work = *given;
        for_each_tile<tile_neurons<T, Lanes>>(
            work.neurons.count, tile_rows,
            [&](Index first, auto width, Index trail, Index trails) PERCEPTRON_INLINE_LAMBDA {
                for (Index r = 0; r < work.count; r += tile_rows) {
                    tile<Lanes, width>(work, first, r, [&](Index j) PERCEPTRON_INLINE_LAMBDA {
                        fetch_some(trails, [&](int i) PERCEPTRON_INLINE_LAMBDA {
                            work.ahead[r + trail + i].fetch(j);
                        });
                    });
                }
            });
    }

    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void tile(const Work<T>& work, Index first, Index row, auto fetch) {
        using V = Pack<T, Lanes>;
        constexpr int count = Width * tile_rows;
        const Neurons<T>& neurons = work.neurons;
        V sums[count] = {};
        const auto multiply = [&](Index at, Index overlap) PERCEPTRON_INLINE_LAMBDA {
            fetch(at + overlap);
            V w[Width];
            PERCEPTRON_UNROLL
            for (int k = 0; k < Width; ++k) {
                load(w[k], neurons.weights + (first + k) * neurons.stride + at);
                if (overlap != 0) drop_overlap<T>(w[k], overlap);
            }
            PERCEPTRON_UNROLL
            for (int r = 0; r < tile_rows; ++r) {
                V x;
                load_for<Width>(x, work.rows[row + r] + at);
                PERCEPTRON_UNROLL
                for (int k = 0; k < Width; ++k) sums[k * tile_rows + r] += w[k] * x;
            }
        };
        Index j = 0;
        for (; j + Lanes <= neurons.inputs; j += Lanes) multiply(j, 0);
        if (Lanes > 1 && j < neurons.inputs) multiply(neurons.inputs - Lanes, j + Lanes - neurons.inputs);

        constexpr int together = std::min<int>(Lanes, std::bit_floor(unsigned{count}));
        constexpr int whole = count / together * together;
        T dots[count + Lanes];  // whole packs are stored
        PERCEPTRON_UNROLL
        for (int i = 0; i < whole; i += together) {
            fold_sums<Lanes, together>(sums + i);
            store(dots + i, sums[i]);
        }
        if constexpr (whole < count) {
            fold_sums<Lanes, count - whole>(sums + whole);
            store(dots + whole, sums[whole]);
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
void score_rows(const Neurons<T>& neurons, const T* const* rows, Ahead<T> ahead, Index count, T* scores,
                Index stride) {
    const ScoreRows::Work<T> work{neurons, rows, ahead, count, scores, stride};
    run<ScoreRows, T>(neurons.inputs, &work);
}

}  // namespace perceptron::kernels

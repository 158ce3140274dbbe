// Scores dense samples that lie in rows, several to one pass over the weights.
#pragma once

#include "row.hpp"

namespace perceptron::kernels {

/// What to fetch while some rows are worked on: with input j of row i, `starts[i] + j * step`.
template <class T>
struct Ahead {
    const T* const* starts;
    Index step = 1;

    Ahead operator+(Index rows) const { return {starts + rows, step}; }
    PERCEPTRON_INLINE void fetch(Index row, Index input) const {
        prefetch_past(starts[row], detail::extent(input * step) * sizeof(T));
    }
};

/// Where some dense rows start. Kernels round up, so 32 more starts can be read, here and in `ahead`.
template <class T>
struct RowList {
    const T* const* starts;
    Index count;
    Ahead<T> ahead;
    Index stride;  ///< from each to the next; 0 if they are scattered
};

/// The samples in one register tile.
inline constexpr int tile_rows = 4;

/// Whether to take a tile of so many neurons from those that are left. One alone is slow, so none is left so.
constexpr bool fills_tile(Index left, int width) {
    return left >= width && (width <= 2 || left != width + 1);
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
    PERCEPTRON_INLINE static void run(const Work<T>* work) {
        // Sixteen sums need the 32 registers of AVX-512; twelve just fit the 16 of the others.
        constexpr int widest = Lanes == 1 ? 1 : sizeof(T) * Lanes == 64 ? 4 : 3;
        from<Lanes, widest>(Work<T>(*work), 0, 0);
    }

    /// Each group of neurons fetches its share of a tile's rows.
    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void from(const Work<T>& work, Index first, Index fetched) {
        for (; fills_tile(work.neurons.count - first, Width); first += Width) {
            Index share = 0;
            while ((fetched + share + 1) * work.neurons.count <= (first + Width) * tile_rows) ++share;
            for (Index r = 0; r < work.count; r += tile_rows)
                tile<Lanes, Width>(work, first, r, work.ahead + (r + fetched), share);
            fetched += share;
        }
        if constexpr (Width > 1) from<Lanes, Width - 1>(work, first, fetched);
    }

    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void tile(const Work<T>& work, Index first, Index row, Ahead<T> ahead,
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
                if (r < share) ahead.fetch(r, at + overlap);
                PERCEPTRON_UNROLL
                for (int k = 0; k < Width; ++k) sums[k * tile_rows + r] += w[k] * x;
            }
        };
        Index j = 0;
        for (; j + Lanes <= neurons.inputs; j += Lanes) multiply(j, 0);
        if (Lanes > 1 && j < neurons.inputs) multiply(neurons.inputs - Lanes, j + Lanes - neurons.inputs);

        constexpr int together = std::min<int>(Lanes, std::bit_floor(unsigned{count}));
        constexpr int whole = count / together * together;
        T dots[24];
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

// Scores dense samples that lie in columns: z = W x + b, with the lanes running across the samples.
#pragma once

#include <algorithm>

#include "rows.hpp"

namespace perceptron::kernels {

/// Column kernels take samples in multiples of this.
template <class T>
inline constexpr Index strip = 4 * widest_bytes / sizeof(T);

/// `values[input * stride + sample]`.
template <class T>
struct Columns {
    const T* values;
    Index stride;
};

/// Sets `scores[neuron * count + sample]`, and meanwhile fetches the same places in `ahead`.
struct ScoreColumns {
    struct Part {
        Index begin, end;  ///< inputs
        Index sample, count;
    };

    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const Neurons<T>* given, Columns<T> x, Columns<T> ahead, Index count,
                                      T* scores) {
        constexpr Index line = 64 / sizeof(T);
        const Neurons<T> neurons = *given;
        // A few columns at a time: the memory system follows only so many streams.
        const Index streams = x.stride == count ? 128 : 16;
        for (Index begin = 0; begin < neurons.inputs; begin += streams) {
            const Index end = std::min(begin + streams, neurons.inputs);
            for (Index sample = 0; sample < count; sample += Index{4} * Lanes) {
                for_each_tile<tile_neurons<T, Lanes>>(
                    neurons.count, std::max<Index>(4 * Lanes / line, 1),
                    [&](Index first, auto width, Index trail, Index trails) PERCEPTRON_INLINE_LAMBDA {
                        const Part part{begin, end, sample, count};
                        tile<Lanes, width>(
                            neurons, first, x, part, scores, [&](Index j) PERCEPTRON_INLINE_LAMBDA {
                                fetch_some(trails, [&](int i) PERCEPTRON_INLINE_LAMBDA {
                                    prefetch(ahead.values + j * ahead.stride + sample + (trail + i) * line);
                                });
                            });
                    });
            }
        }
    }

    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void tile(const Neurons<T>& neurons, Index first, const Columns<T>& x,
                                       const Part& part, T* scores, auto fetch) {
        using V = Pack<T, Lanes>;
        const T* weights = neurons.weights + first * neurons.stride;
        T* own = scores + first * part.count + part.sample;
        V sums[Width * 4] = {};
        for (Index j = part.begin; j < part.end; ++j) {
            fetch(j);
            PERCEPTRON_UNROLL
            for (Index v = 0; v < 4; ++v) {
                V values;
                load_for<Width>(values, x.values + j * x.stride + part.sample + v * Lanes);
                PERCEPTRON_UNROLL
                for (Index k = 0; k < Width; ++k) sums[k * 4 + v] += weights[k * neurons.stride + j] * values;
            }
        }
        PERCEPTRON_UNROLL
        for (int i = 0; i < Width * 4; ++i) {
            T* const to = own + i / 4 * part.count + i % 4 * Lanes;
            V before = neurons.bias[first + i / 4] - V{};
            if (part.begin > 0) load(before, to);
            store(to, before + sums[i]);
        }
    }
};

/// to[j * to_stride + i] = from[i * from_stride + j], for i < lines and j < length.
struct Transpose {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* from, Index from_stride, Index lines, Index length, T* to,
                                      Index to_stride) {
        // It fetches lines that are some way on: the hardware does not foresee the steps between them.
        const std::size_t bytes = detail::extent(from_stride) * sizeof(T);
        const bool apart = bytes > 1024;
        const std::size_t later = apart ? 16 * bytes + sizeof(T) * Lanes / 2 : 8192;
        const Index followed = apart ? lines - 16 - Lanes : lines;
        // So many lines fill whole cache lines of `to`.
        constexpr Index band = 2 * widest_bytes / sizeof(T);
        for (Index first = 0; first < lines; first += band) {
            for (Index done = 0; done < length; done += Lanes) {
                for (Index line = first; line < std::min(first + band, lines); line += Lanes) {
                    const Index i = std::min(line, lines - Lanes);
                    const Index j = std::min(done, length - Lanes);
                    const std::size_t ahead = i <= followed ? later : 0;
                    Pack<T, Lanes> square[Lanes];
                    PERCEPTRON_UNROLL
                    for (Index r = 0; r < Lanes; ++r) {
                        const T* const values = from + (i + r) * from_stride + j;
                        load(square[r], values);
                        if constexpr (sizeof square[r] >= 32) prefetch(past(values, ahead));
                    }
                    flip<Lanes>(square);
                    PERCEPTRON_UNROLL
                    for (Index r = 0; r < Lanes; ++r) store(to + (j + r) * to_stride + i, square[r]);
                }
            }
        }
    }
};

template <class T>
PERCEPTRON_NOINLINE void transpose(const T* from, Index from_stride, Index lines, Index length, T* to,
                                   Index to_stride) {
    run<Transpose, T>(std::min(lines, length), from, from_stride, lines, length, to, to_stride);
}

}  // namespace perceptron::kernels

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
        Index share;  ///< of the four vectors to fetch, per neuron, in 65536ths
    };

    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const Neurons<T>* neurons, Columns<T> x, Columns<T> ahead, Index count,
                                      T* scores) {
        constexpr int widest = Lanes == 1 ? 1 : sizeof(T) * Lanes == 64 ? 4 : 3;
        // A few columns at a time: the memory system follows only so many streams.
        const Index streams = x.stride == strip<T> ? 128 : 16;
        const Index share = (Index{4} << 16) / neurons->count + 1;
        for (Index k = 0; k < neurons->count; ++k) {
            const Pack<T, Lanes> bias = neurons->bias[k] - Pack<T, Lanes>{};
            for (Index sample = 0; sample < count; sample += Lanes) store(scores + k * count + sample, bias);
        }
        for (Index begin = 0; begin < neurons->inputs; begin += streams) {
            const Index end = std::min(begin + streams, neurons->inputs);
            for (Index sample = 0; sample < count; sample += Index{4} * Lanes) {
                from<Lanes, widest>(*neurons, 0, x, ahead, Part{begin, end, sample, count, share}, scores);
            }
        }
    }

    template <int Lanes, int Width, class T>
    PERCEPTRON_INLINE static void from(const Neurons<T>& neurons, Index first, const Columns<T>& x,
                                       const Columns<T>& ahead, const Part& part, T* scores) {
        using V = Pack<T, Lanes>;
        for (; fills_tile(neurons.count - first, Width); first += Width) {
            const T* weights = neurons.weights + first * neurons.stride;
            T* tile = scores + first * part.count + part.sample;
            V sums[Width * 4];
            const auto [fetch_from, fetch_to] =
                std::pair(first * part.share >> 16, (first + Width) * part.share >> 16);
            PERCEPTRON_UNROLL
            for (int i = 0; i < Width * 4; ++i) {
                load(sums[i], tile + i / 4 * part.count + i % 4 * Lanes);
            }
            for (Index j = part.begin; j < part.end; ++j) {
                PERCEPTRON_UNROLL
                for (Index v = 0; v < 4; ++v) {
                    V values;
                    load(values, x.values + j * x.stride + part.sample + v * Lanes);
                    if (v >= fetch_from && v < fetch_to)
                        prefetch(ahead.values + j * ahead.stride + part.sample + v * Lanes);
                    PERCEPTRON_UNROLL
                    for (Index k = 0; k < Width; ++k)
                        sums[k * 4 + v] += weights[k * neurons.stride + j] * values;
                }
            }
            PERCEPTRON_UNROLL
            for (int i = 0; i < Width * 4; ++i) store(tile + i / 4 * part.count + i % 4 * Lanes, sums[i]);
        }
        if constexpr (Width > 1) from<Lanes, Width - 1>(neurons, first, x, ahead, part, scores);
    }
};

/// to[j * to_stride + i] = from[i * from_stride + j], for i < lines and j < length.
struct Transpose {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* from, Index from_stride, Index lines, Index length, T* to,
                                      Index to_stride) {
        // The hardware does not foresee the step to a line that lies far on.
        constexpr Index later = 16;
        const bool apart = from_stride * Index{sizeof(T)} > 1024;
        for (Index line = 0; line < lines; line += Lanes) {
            const Index i = std::min(line, lines - Lanes);
            for (Index done = 0; done < length; done += Lanes) {
                const Index j = std::min(done, length - Lanes);
                Pack<T, Lanes> square[Lanes];
                PERCEPTRON_UNROLL
                for (Index r = 0; r < Lanes; ++r) load(square[r], from + (i + r) * from_stride + j);
                if (apart && i + later + Lanes <= lines) {
                    PERCEPTRON_UNROLL
                    for (Index r = 0; r < Lanes; ++r)
                        prefetch(from + (i + later + r) * from_stride + j + Lanes / 2);
                }
                swap_corners<Lanes, Lanes / 2>(square);
                PERCEPTRON_UNROLL
                for (Index r = 0; r < Lanes; ++r) store(to + (j + r) * to_stride + i, square[r]);
            }
        }
    }

    template <int Lanes, int Half, class V>
    PERCEPTRON_INLINE static void swap_corners(V* square) {
        if constexpr (Half > 0) {
            PERCEPTRON_UNROLL
            for (int pair = 0; pair < Lanes / 2; ++pair) {
                const int r = pair / Half * 2 * Half + pair % Half;
                butterfly<Half, Lanes>(square[r], square[r + Half]);
            }
            swap_corners<Lanes, Half / 2>(square);
        }
    }
};

template <class T>
PERCEPTRON_NOINLINE void transpose(const T* from, Index from_stride, Index lines, Index length, T* to,
                                   Index to_stride) {
    run<Transpose, T>(std::min(lines, length), from, from_stride, lines, length, to, to_stride);
}

}  // namespace perceptron::kernels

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
        // A band of lines at a time, which fills whole cache lines of `to`. The last may overlap the one
        // before.
        const Index band = std::min<Index>(16, lines / Lanes * Lanes);
        const std::size_t bytes = detail::extent(from_stride) * sizeof(T);
        for (Index covered = 0; covered < lines; covered += band) {
            const Index squares = (std::min(band, lines - covered) + Lanes - 1) / Lanes;
            const Index first = std::min(covered, lines - squares * Lanes);
            // The hardware does not foresee the steps between lines, so those of a later band are fetched.
            const std::size_t ahead = bytes <= 1024                     ? 8192
                                      : covered + band * 3 / 2 <= lines ? 16 * bytes + sizeof(T) * Lanes / 2
                                                                        : 0;
            for (Index done = 0; done < length; done += Lanes) {
                const Index j = std::min(done, length - Lanes);
                const T* values = from + first * from_stride + j;
                T* place = to + j * to_stride + first;
                for (Index i = 0; i < squares; ++i, place += Lanes) {
                    Pack<T, Lanes> square[Lanes];
                    PERCEPTRON_UNROLL
                    for (Index r = 0; r < Lanes; ++r, values = past(values, bytes)) {
                        load(square[r], values);
                        if constexpr (sizeof square[r] >= 32) prefetch(past(values, ahead));
                    }
                    flip<Lanes>(square);
                    PERCEPTRON_UNROLL
                    for (Index r = 0; r < Lanes; ++r) store(place + r * to_stride, square[r]);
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

// Scores dense samples one at a time: z = W x + b, with the lanes running along the inputs.
#pragma once

#include <algorithm>

#include "integer.hpp"
#include "pack.hpp"

namespace perceptron::kernels {

template <class T, class Weight = T>
struct Neurons {
    const Weight* weights;
    const T* bias;
    Index count;
    Index inputs;
    Index stride;            ///< from one neuron's weights to the next's
    Index input_stride = 1;  ///< more only for sparse samples
};

/// What to fetch while a row is worked on: with its input j, `start + j * step`.
template <class T>
struct Trail {
    const T* start;
    Index step = 1;

    /// A long row, or the next one, is probably on its way from memory.
    static Trail after(const T* row) { return {past(row, 4096)}; }
    PERCEPTRON_INLINE void fetch(Index input) const {
        prefetch(past(start, detail::extent(input * step) * sizeof(T)));
    }
};

/// Adds x times each of `Width` rows of weights to its pack in `sums`. Each sum is split into `Chains`, which
/// do not wait for one another. With the same `Chains`, equal rows give equal sums.
template <int Lanes, int Width, int Chains, class T>
PERCEPTRON_INLINE void multiply_row(const T* weights, Index stride, const T* row, Index inputs,
                                    Trail<T> ahead, Pack<T, Lanes>* sums) {
    using V = Pack<T, Lanes>;
    const auto multiply = [&](Index at, Index overlap, V* to) PERCEPTRON_INLINE_LAMBDA {
        V x;
        load_for<Width>(x, row + at);
        if (overlap != 0) drop_overlap<T>(x, overlap);
        PERCEPTRON_UNROLL
        for (int k = 0; k < Width; ++k) {
            V w;
            load(w, weights + k * stride + at);
            to[k] += w * x;
        }
    };
    Index j = 0;
    if (Chains > 1 && inputs >= Index{Chains} * Lanes) {
        V more[Chains * Width] = {};
        do {
            PERCEPTRON_UNROLL
            for (int chain = 0; chain < Chains; ++chain, j += Lanes) {
                if (chain * int{sizeof(V)} % 64 == 0) ahead.fetch(j);
                multiply(j, 0, chain == 0 ? sums : more + chain * Width);
            }
        } while (j + Index{Chains} * Lanes <= inputs);
        PERCEPTRON_UNROLL
        for (int i = Width; i < Chains * Width; ++i) sums[i % Width] += more[i];
    }
    for (; j + Lanes <= inputs; j += Lanes) {
        ahead.fetch(j);
        multiply(j, 0, sums);
    }
    if (Lanes > 1 && j < inputs) {
        ahead.fetch(j);
        multiply(inputs - Lanes, j + Lanes - inputs, sums);
    }
}

/// a·b.
struct Dot {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static T run(const T* a, const T* b, Index length) {
        Pack<T, Lanes> sum{};
        multiply_row<Lanes, 1, 4>(a, 0, b, length, Trail<T>::after(b), &sum);
        return folded<Fold::sum, T, Lanes>(sum);
    }
};

/// ‖x‖². Squares that are too large for T may still fit a double.
template <class T>
PERCEPTRON_NOINLINE double squared_norm(const T* values, Index count) {
    if constexpr (std::floating_point<T>) {
        const T sum = run<Dot, T>(count, values, values, count);
        if (is_finite(sum)) return static_cast<double>(sum);
    }
    double sum = 0;
    for (Index j = 0; j < count; ++j) sum += static_cast<double>(values[j]) * static_cast<double>(values[j]);
    return sum;
}

/// The same, given the sum in T.
template <class T>
PERCEPTRON_INLINE double checked_norm(T sum, const T* values, Index count) {
    return is_finite(sum) ? static_cast<double>(sum) : squared_norm(values, count);
}

/// The scores of two or more neurons come in small vectors of this many.
template <int Lanes>
inline constexpr int group = Lanes < 4 ? Lanes : 4;

/// Calls `take(scores, first, width)` for groups of neurons, which may overlap.
/// Lane i is neuron first + i % width.
template <int Lanes, class T, class Take>
PERCEPTRON_INLINE void score_groups(const Neurons<T>& neurons, const T* row, Take take) {
    const auto score = [&](Index first, auto tile_width) PERCEPTRON_INLINE_LAMBDA {
        Pack<T, Lanes> sums[tile_width] = {};
        multiply_row<Lanes, tile_width, 2>(neurons.weights + first * neurons.stride, neurons.stride, row,
                                           neurons.inputs, Trail<T>::after(row), sums);
        fold_sums<Lanes, tile_width>(sums);
        Pack<T, group<Lanes>> scores;
        Pack<T, group<Lanes>> bias;
        std::memcpy(&scores, sums, sizeof scores);
        load_repeated<tile_width>(bias, neurons.bias + first);
        scores += bias;
        take(scores, first, tile_width);
    };
    constexpr int wide = group<Lanes>;
    Index first = 0;
    for (; first + wide <= neurons.count; first += wide) score(first, std::integral_constant<int, wide>{});
    if constexpr (wide > 1) {
        for (; first < neurons.count; first += 2)
            score(std::min(first, neurons.count - 2), std::integral_constant<int, 2>{});
    }
}

struct ScoreRow {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static bool run(const Neurons<T>* neurons, const T* row, T* scores) {
        Pack<T, group<Lanes>> probe{};
        score_groups<Lanes>(Neurons<T>(*neurons), row,
                            [&](const auto& some, Index first, auto tile_width) PERCEPTRON_INLINE_LAMBDA {
                                std::memcpy(scores + first, &some, tile_width * sizeof(T));
                                watch<T>(probe, some);
                            });
        return all_watched_finite<T, group<Lanes>>(probe);
    }
};

/// Scores one sample. Returns false on overflow, NaN or infinity.
template <class T, class Weight>
PERCEPTRON_INLINE bool score_row(const Neurons<T, Weight>& neurons, const T* row, T* scores) {
    const Index inputs = neurons.inputs;
    if constexpr (std::is_integral_v<T>) {
        for (Index k = 0; k < neurons.count; ++k) {
            scores[k] = neurons.bias[k];
            if (!run<ExactDot, T>(inputs, neurons.weights + k * neurons.stride, row, inputs, scores + k))
                return false;
        }
        return true;
    } else if (neurons.count == 1) {
        *scores = run_nearby<Dot, T>(inputs, neurons.weights, row, inputs) + *neurons.bias;
        return is_finite(*scores);
    } else {
        return run<ScoreRow, T>(inputs, &neurons, row, scores);
    }
}

}  // namespace perceptron::kernels

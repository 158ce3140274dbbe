// The exact inner loops of training for many neurons, or very short rows. Several samples are scored at once.
// A correction by sample i then moves two scores of each later sample j by s (x_i·x_j + 1), so the result is
// that of taking one sample at a time.
#pragma once

#include "columns.hpp"
#include "standings.hpp"

namespace perceptron::kernels {

/// The most rows that are scored together.
inline constexpr Index most_swept = 16;

/// Makes the corrections among `count` rows from row `start` on, whose scores are `scores[class * stride +
/// row]`. `multiply(i, from, products)` sets products[j] = x_i·x_j, for j from `from` up to the stride.
/// Returns how many rows are done: all, unless a score is not finite.
template <int Lanes, int Width, class T, class Step, class Multiply>
PERCEPTRON_INLINE Index settle(const Block<T>& block, Index start, Index count, Index stride, Step& step_for,
                               Multiply multiply) {
    using V = Pack<T, Width>;
    const int unmoved = block.learner.neurons == 1 ? 1 : 0;
    const Index classes = block.learner.neurons + unmoved;
    // With few classes, the rival that a row has would often be out of date.
    const bool rank_anew = classes <= 4;
    for (Index first = 0; first < count; first += Width) {
        const T* const scores = block.scores + first;
        Standings<T, Width> lanes;
        load_as<T, Width>(lanes.label, block.labels + start + first);
        lanes.rank(scores, classes, stride);
        for (int from = 0;;) {
            if (!all_watched_finite<T, Width>(lanes.probe)) return first + from;
            const int i = lanes.first_within(block.limit, from);
            if (i >= std::min<Index>(Width, count - first)) break;
            const auto rival = static_cast<int>(lane_of<T>(lanes.rival, i));
            const T rival_score = scores[rival * stride + i];
            if (rival_score != lane_of<T>(lanes.best, i)) {
                lanes.rank(scores, classes, stride);
                continue;
            }
            const Index place = start + first + i;
            const int label = block.labels[place];
            const T* const row = block.rows[place];
            alignas(widest_bytes) T products[most_swept];
            multiply(first + i, first, products);
            const T step = step_for(block.first + place, 0, label, rival, scores[label * stride + i],
                                    rival_score, [&]() PERCEPTRON_INLINE_LAMBDA {
                                        return checked_norm(products[first + i], row, block.learner.inputs);
                                    });
            const auto follow = [&](int moved, T by) PERCEPTRON_INLINE_LAMBDA {
                for (Index j = first; j < stride; j += Width) {
                    V score;
                    V product;
                    load(score, block.scores + moved * stride + j);
                    load(product, products + j);
                    score += by * static_cast<T>(moved >= unmoved) * (product + 1);
                    store(block.scores + moved * stride + j, score);
                    if (j == first && !rank_anew)
                        lanes.template enter<false>(static_cast<T>(moved) - V{}, score);
                }
            };
            follow(label, step);
            follow(rival, -step);
            if (rank_anew) lanes.rank(scores, classes, stride);
            block.template correct<Lanes>(place, rival, step, block.learner.inputs);
            from = i + 1;
        }
    }
    return count;
}

/// For long rows, of which it takes up to `most_swept`. The lanes run along the inputs.
template <class T>
struct SweepRows {
    template <int Lanes, class Step>
    PERCEPTRON_INLINE static Index run(const Block<T>* given, Step* step_for) {
        const Block<T> block = *given;
        const Neurons<T> neurons = block.learner.view();
        const Index stride = (block.count + tile_rows - 1) / tile_rows * tile_rows;
        const Index unmoved = neurons.count == 1 ? stride : 0;
        std::fill_n(block.scores, unmoved, T{});
        score_rows(neurons, block.rows, block.ahead, block.count, block.scores + unmoved, stride);
        return settle<Lanes, group<Lanes>>(
            block, 0, block.count, stride, *step_for,
            [&](Index i, Index from, T* products) PERCEPTRON_INLINE_LAMBDA {
                const T no_bias = 0;
                const ScoreRows::Work<T> work{
                    {block.rows[i], &no_bias, 1, neurons.inputs, 0}, block.rows, block.ahead, 0, products, 0};
                for (Index j = from / tile_rows * tile_rows; j < stride; j += tile_rows)
                    ScoreRows::tile<Lanes, 1>(work, 0, j, [](Index) {});
            });
    }
};

/// For short rows, which it also needs as columns, up to a whole number of strips. There is a lane for each
/// sample.
template <class T>
struct SweepColumns {
    /// Of samples at a time. Two share each weight that is spread over the lanes, which AVX-512 does for
    /// free.
    template <int Lanes>
    static constexpr int vectors = Lanes * sizeof(T) == 64 ? 1 : 2;

    template <int Lanes, class Step>
    PERCEPTRON_INLINE static Index run(const Block<T>* given, Columns<T> all, Step* step_for) {
        constexpr Index together = Index{vectors<Lanes>} * Lanes;
        const Block<T> block = *given;
        const Neurons<T> neurons = block.learner.view();
        std::fill_n(block.scores, together, T{});
        T* const scores = block.scores + (neurons.count == 1 ? together : 0);
        for (Index first = 0; first < block.count; first += together) {
            const Columns<T> x{all.values + first, all.stride};
            for (Index j = 0; j < neurons.inputs; j += widest_bytes / Index{sizeof(T)}) {
                PERCEPTRON_UNROLL
                for (int i = 0; i < together; ++i) block.ahead[first + i].fetch(j);
            }
            score_from<Lanes, 4>(neurons, 0, x, scores);
            const Index count = std::min(together, block.count - first);
            const Index done = settle<Lanes, Lanes>(
                block, first, count, together, *step_for,
                [&](Index i, Index /*from*/, T* products) PERCEPTRON_INLINE_LAMBDA {
                    const T no_bias = 0;
                    score<Lanes, 1, 4>({block.rows[first + i], &no_bias, 1, neurons.inputs, 0}, 0, x,
                                       products);
                });
            if (done < count) return first + done;
        }
        return block.count;
    }

    /// Every width adds in the same order, so equal neurons tie exactly.
    template <int Lanes, int Width>
    PERCEPTRON_INLINE static void score_from(const Neurons<T>& neurons, Index first, const Columns<T>& x,
                                             T* scores) {
        for (; first + Width <= neurons.count; first += Width)
            score<Lanes, Width, 2>(neurons, first, x, scores);
        if constexpr (Width > 1) score_from<Lanes, Width / 2>(neurons, first, x, scores);
    }

    /// Of `Width` neurons, with `Sums` for each that do not wait for one another.
    template <int Lanes, int Width, int Sums>
    PERCEPTRON_INLINE static void score(const Neurons<T>& neurons, Index first, const Columns<T>& x,
                                        T* scores) {
        constexpr int across = vectors<Lanes>;
        constexpr int chains = Sums / across;
        Pack<T, Lanes> sums[chains][Width * across] = {};
        const T* weights[Width];
        PERCEPTRON_UNROLL
        for (int k = 0; k < Width; ++k) weights[k] = neurons.weights + (first + k) * neurons.stride;
        const auto add = [&](Index j, int chain) PERCEPTRON_INLINE_LAMBDA {
            Pack<T, Lanes> values[across];
            PERCEPTRON_UNROLL
            for (int v = 0; v < across; ++v) load(values[v], x.values + j * x.stride + v * Lanes);
            PERCEPTRON_UNROLL
            for (int i = 0; i < Width * across; ++i)
                sums[chain][i] += weights[i / across][j] * values[i % across];
        };
        Index j = 0;
        for (; j + chains <= neurons.inputs; j += chains) {
            PERCEPTRON_UNROLL
            for (int chain = 0; chain < chains; ++chain) add(j + chain, chain);
        }
        for (; chains > 1 && j < neurons.inputs; ++j) add(j, 0);
        PERCEPTRON_UNROLL
        for (int i = 0; i < Width * across; ++i) {
            PERCEPTRON_UNROLL
            for (int chain = 1; chain < chains; ++chain) sums[0][i] += sums[chain][i];
            store(scores + (first * across + i) * Lanes, sums[0][i] + neurons.bias[first + i / across]);
        }
    }
};

}  // namespace perceptron::kernels

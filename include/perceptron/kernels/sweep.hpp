// The inner loop of training on short rows: one lane per sample, so only corrections are taken one by one.
#pragma once

#include "row.hpp"

namespace perceptron::kernels {

/// Weights in training: a padded row for each neuron, then the biases. A single output is the second of two
/// classes, whose first always scores 0.
template <class T>
struct Learner {
    T* weights;
    T* lag;       ///< null, or laid out likewise: Σ time Δw
    double time;  ///< of row 0
    Index neurons;
    Index inputs;
    Index stride;

    Neurons<T> view() const { return {weights, weights + neurons * stride, neurons, inputs, stride}; }

    /// Raises the label's neuron and lowers the rival's. `add(to, step)` does to += step x.
    template <class Add>
    PERCEPTRON_INLINE void move(Index row, int label, int rival, T step, Add add) const {
        const auto one = [&](T* state, Index neuron, T by) PERCEPTRON_INLINE_LAMBDA {
            add(state + neuron * stride, by);
            state[neurons * stride + neuron] += by;
        };
        const auto both = [&](T* state, T by) PERCEPTRON_INLINE_LAMBDA {
            if (neurons == 1) return one(state, 0, by * static_cast<T>(label - rival));
            one(state, label, by);
            one(state, rival, -by);
        };
        both(weights, step);
        if (lag != nullptr) both(lag, step * static_cast<T>(time + static_cast<double>(row)));
    }
};

/// Some rows to present.
template <class T>
struct Block {
    Learner<T> learner;
    const T* const* rows;
    const T* const* ahead;  ///< rows to fetch meanwhile
    const int* labels;      ///< readable up to a whole number of vectors
    Index first;            ///< the number of the first row
    Index count;
    T limit;    ///< rows that lead by more may be passed over
    T* scores;  ///< room for a vector per neuron, and one more
};

/// Class numbers are held as T, so that every comparison is between like vectors. No select shares an arm
/// with the one before it: GCC would merge their masks, lane by lane if the vector is wider
/// than the build's own.
template <class T, int Lanes>
struct Standings {
    using V = Pack<T, Lanes>;
    V label;
    V own{};    ///< the score of the sample's label
    V best{};   ///< at least the best score of another class; exact if `rival` still has it
    V rival{};  ///< that class
    V probe{};

    PERCEPTRON_INLINE void rank(const T* scores, Index classes, Index stride = Lanes) {
        best = std::numeric_limits<T>::lowest() - V{};
        rival = label == V{} ? T{1} - V{} : V{};
        V k{};
        for (Index i = 0; i < classes; ++i, k += 1) {
            V score;
            load(score, scores + i * stride);
            enter<true>(k, score);
        }
    }

    /// Takes in the scores of class k. `InOrder`: no lower class is still to come.
    template <bool InOrder>
    PERCEPTRON_INLINE void enter(const V& k, const V& score) {
        watch<T>(probe, score);
        own = label == k ? score : own;
        const V other = label == k ? std::numeric_limits<T>::lowest() - V{} : score;
        if constexpr (InOrder) {
            rival = other > best ? k : rival;
        } else {
            const V challenger = other >= best ? k : rival + 1;
            const V holder = other > best ? k + 1 : rival;
            rival = challenger < holder ? challenger : holder;
        }
        best = other > best ? other : best;
    }

    /// The first lane from `from` on whose lead is at most `limit`, or else `Lanes`.
    PERCEPTRON_INLINE int first_within(T limit, int from) const {
        V lane;
        load(lane, lane_numbers<T>);
        const V open = lane >= static_cast<T>(from) ? -lane : T{-Lanes} - lane;
        const V found = own - best <= limit ? open : T{-Lanes} - V{};
        return static_cast<int>(-folded<Fold::largest, T, Lanes>(found));
    }
};

/// Scores `Lanes` samples at once. A correction by sample i then moves two scores of each later sample j by
/// s (x_i·x_j + 1), so the result is that of taking one sample at a time.
template <class T>
struct Sweep {
    /// The rows must lie side by side, padded as the weights are, and be readable up to a whole number of
    /// vectors. Returns how many are done: all, unless a score is not finite.
    template <int Lanes, class Step>
    PERCEPTRON_INLINE static Index run(const Block<T>* given, Step* step_for) {
        using V = Pack<T, Lanes>;
        const Block<T> sweep = *given;
        const Neurons<T> neurons = sweep.learner.view();
        const int unmoved = neurons.count == 1 ? 1 : 0;
        store(sweep.scores, V{});
        for (Index first = 0; first < sweep.count; first += Lanes) {
            const T* rows = sweep.rows[first];
            const auto count = static_cast<int>(std::min<Index>(Lanes, sweep.count - first));
            int fetched = 0;
            // A little at a time: in bursts, memory and arithmetic would take turns.
            const auto fetch_some = [&]() PERCEPTRON_INLINE_LAMBDA {
                if (fetched >= Lanes) return;
                const T* const* next = sweep.ahead + first + fetched;
                for (Index j = 0; j <= neurons.stride; j += widest_bytes / Index{sizeof(T)}) {
                    prefetch(next[0] + j);
                    prefetch(next[1] + j);
                }
                fetched += 2;
            };
            for (Index k = 0; k < neurons.count; ++k) {
                V score;
                dots<Lanes>(score, neurons.weights + k * neurons.stride, rows, neurons.stride);
                score += neurons.bias[k];
                store(sweep.scores + (k + unmoved) * Lanes, score);
                fetch_some();
            }
            Standings<T, Lanes> lanes;
            load_as<T, Lanes>(lanes.label, sweep.labels + first);
            lanes.rank(sweep.scores, neurons.count + unmoved);
            for (int from = 0;;) {
                if (!all_watched_finite<T, Lanes>(lanes.probe)) return first + from;
                const int i = lanes.first_within(sweep.limit, from);
                if (i >= count) break;
                const int label = sweep.labels[first + i];
                const auto rival = static_cast<int>(lane_of<T>(lanes.rival, i));
                const T rival_score = sweep.scores[rival * Lanes + i];
                if (rival_score != lane_of<T>(lanes.best, i)) {
                    lanes.rank(sweep.scores, neurons.count + unmoved);
                    continue;
                }
                V products;
                const T* row = rows + i * neurons.stride;
                dots<Lanes>(products, row, rows, neurons.stride);
                products += 1;
                const T step = (*step_for)(
                    sweep.first + first + i, 0, label, rival, sweep.scores[label * Lanes + i], rival_score,
                    [&]() PERCEPTRON_INLINE_LAMBDA { return norm_of<Lanes>(row, neurons.stride); });
                sweep.learner.move(sweep.first + first + i, label, rival, step,
                                   [&](T* to, T by) PERCEPTRON_INLINE_LAMBDA {
                                       add_scaled<Lanes>(to, by, row, neurons.stride);
                                   });
                const auto follow = [&](int moved, T by) PERCEPTRON_INLINE_LAMBDA {
                    V score;
                    load(score, sweep.scores + moved * Lanes);
                    score += by * static_cast<T>(moved >= unmoved) * products;
                    store(sweep.scores + moved * Lanes, score);
                    lanes.template enter<false>(static_cast<T>(moved) - V{}, score);
                };
                follow(label, step);
                follow(rival, -step);
                from = i + 1;
                fetch_some();
            }
            while (fetched < Lanes) fetch_some();
        }
        return sweep.count;
    }

    /// This and the next are for padded rows, which need no care at their ends.
    template <int Lanes>
    PERCEPTRON_INLINE static void add_scaled(T* to, T step, const T* row, Index length) {
        for (Index j = 0; j < length; j += Lanes) {
            Pack<T, Lanes> sum;
            Pack<T, Lanes> x;
            load(sum, to + j);
            load(x, row + j);
            sum += step * x;
            store(to + j, sum);
        }
    }

    template <int Lanes>
    PERCEPTRON_INLINE static double norm_of(const T* row, Index length) {
        Pack<T, Lanes> sum{};
        for (Index j = 0; j < length; j += Lanes) {
            Pack<T, Lanes> x;
            load(x, row + j);
            sum += x * x;
        }
        const T total = folded<Fold::sum, T, Lanes>(sum);
        return is_finite(total) ? static_cast<double>(total) : squared_norm(row, length);
    }

    /// Lane j of `result` = x · row j.
    template <int Lanes>
    PERCEPTRON_INLINE static void dots(Pack<T, Lanes>& result, const T* x, const T* rows, Index length) {
        Pack<T, Lanes> sums[Lanes] = {};
        for (Index j = 0; j < length; j += Lanes) {
            Pack<T, Lanes> left;
            load(left, x + j);
            const T* row = rows + j;
            PERCEPTRON_UNROLL
            for (int r = 0; r < Lanes; ++r, row += length) {
                Pack<T, Lanes> right;
                load(right, row);
                sums[r] += left * right;
            }
        }
        fold_sums<Lanes, Lanes>(sums);
        result = sums[0];
    }
};

}  // namespace perceptron::kernels

// Weights in training, some rows to present to them, and how those rows stand.
#pragma once

#include "elementwise.hpp"
#include "rows.hpp"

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
    Ahead<T> ahead;
    const int* labels;  ///< readable up to a whole number of vectors
    Index first;        ///< the number of the first row
    Index count;
    T limit;    ///< rows that lead by more may be passed over
    T* scores;  ///< room for those that are scored together, for each neuron and one more

    /// Takes a step for row i, of which `length` values can be read.
    template <int Lanes>
    PERCEPTRON_INLINE void correct(Index i, int rival, T step, Index length) const {
        const T* const row = rows[i];
        learner.move(first + i, labels[i], rival, step, [&](T* to, T by) PERCEPTRON_INLINE_LAMBDA {
            add_scaled_any<Lanes>(to, by, row, length);
        });
    }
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
        best = best > other ? best : other;  // by another comparison, so that it is one instruction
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

}  // namespace perceptron::kernels

// The exact inner loop of training for a few neurons: one row at a time, with all their sums in registers.
#pragma once

#include "standings.hpp"

namespace perceptron::kernels {

/// A sum for each of so many neurons, and the row, fit sixteen registers.
inline constexpr int most_scanned = 12;

/// A row that falls short, and how it stands against its best rival.
template <class T>
struct Shortfall {
    Index row;
    int rival;
    T own;
    T best;
};

/// Moves `found->row` on to the next row that leads by the limit or less, or else to the end. Returns false,
/// and leaves it, if a score on the way is not finite.
template <int Count>
struct FindShortfall {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static bool run(const Block<T>* block, Shortfall<T>* found) {
        // There is a lane for each class. A single output's sum lands in the first, so its class 0 takes the
        // second.
        constexpr int together = std::clamp<int>(std::bit_ceil(unsigned{Count}), group<Lanes>, Lanes);
        constexpr int packs = (std::max(Count, 2) + together - 1) / together;
        constexpr int places = packs * together;
        using V = Pack<T, together>;
        const V lowest = std::numeric_limits<T>::lowest() - V{};
        const Neurons<T> neurons = block->learner.view();
        constexpr int chains = Count == 1   ? 4
                               : Count <= 3 ? 2
                                            : 1;  // so that at least four sums are under way
        T biases[places];
        PERCEPTRON_UNROLL
        for (int k = 0; k < places; ++k)
            biases[k] = k < Count ? neurons.bias[k] : k == 1 ? 0 : std::numeric_limits<T>::lowest();
        V probe{};
        Index i = found->row;
        for (; i < block->count; ++i) {
            Pack<T, Lanes> sums[places] = {};
            multiply_row<Lanes, Count, chains>(neurons.weights, neurons.stride, block->rows[i],
                                               neurons.inputs, block->ahead[i], sums);
            const int label = block->labels[i];
            const int own = Count == 1 ? 1 - label : label;
            T scores[places];
            V classes[packs];
            V others[packs];
            V best = lowest;
            PERCEPTRON_UNROLL
            for (int p = 0; p < packs; ++p) {
                V z;
                V bias;
                fold_sums<Lanes, together>(sums + p * together);
                std::memcpy(&z, sums + p * together, sizeof z);
                load(bias, biases + p * together);
                z += bias;
                store(scores + p * together, z);
                watch<T>(probe, z);
                load(classes[p], lane_numbers<T> + p * together);
                others[p] = classes[p] == static_cast<T>(own) ? lowest : z;
                if (p == 0) best = others[p];
                if (p > 0) best = others[p] > best ? others[p] : best;
            }
            const T top = folded<Fold::largest, T, together>(best);
            if (scores[own] - top > block->limit) continue;
            V rival = lowest;  // negated, so that the lowest class wins a tie
            PERCEPTRON_UNROLL
            for (int p = packs - 1; p >= 0; --p) rival = others[p] == top ? -classes[p] : rival;
            if (!all_watched_finite<T, together>(probe)) return false;
            *found = {i,
                      Count <= 2 ? 1 - label : static_cast<int>(-folded<Fold::largest, T, together>(rival)),
                      scores[own], top};
            return true;
        }
        if (!all_watched_finite<T, together>(probe)) return false;
        found->row = i;
        return true;
    }
};

/// Only from the `common_path` on, as each path takes long to compile. Returns how many rows are done: all,
/// unless a score is not finite.
struct Scan {
    template <int Lanes, class T, class Step>
    PERCEPTRON_INLINE static Index run(const Block<T>* given, Step* step_for) {
        const Block<T> block = *given;
        const Index inputs = block.learner.inputs;
        for (Shortfall<T> found{};; ++found.row) {
            const bool finite =
                with_constant<most_scanned>(block.learner.neurons, [&](auto count) PERCEPTRON_INLINE_LAMBDA {
                    return run_wide<FindShortfall<count>, T, common_path>(inputs, given, &found);
                });
            const Index i = found.row;
            if (!finite || i == block.count) return i;
            const T* const row = block.rows[i];
            const T step =
                (*step_for)(block.first + i, 0, block.labels[i], found.rival, found.own, found.best,
                            [&]() PERCEPTRON_INLINE_LAMBDA {
                                return checked_norm(Dot::run<Lanes>(row, row, inputs), row, inputs);
                            });
            block.template correct<Lanes>(i, found.rival, step, inputs);
        }
    }
};

}  // namespace perceptron::kernels

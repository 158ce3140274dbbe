// Finds the largest score. Ties go to the lowest index.
#pragma once

#include <algorithm>

#include "pack.hpp"

namespace perceptron::kernels {

/// Within one sample's scores. Indices are held as T, which is exact up to the limit on classes.
struct Largest {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static Index run(const T* scores, Index count, Index skip) {
        using V = Pack<T, Lanes>;
        const V lowest = std::numeric_limits<T>::lowest() - V{};
        const T left_out = static_cast<T>(skip);
        V numbers;
        load(numbers, lane_numbers<T>);
        V best = lowest;
        V where = static_cast<T>(skip == 0 ? 1 : 0) - V{};
        for (Index done = 0; done < count; done += Lanes) {
            const Index at = std::min(done, count - Lanes);
            const V index = numbers + static_cast<T>(at);
            V score;
            load(score, scores + at);
            score = index == left_out ? lowest : score;
            where = score > best ? index : where;
            best = score > best ? score : best;
        }
        const V tied = best == folded<Fold::largest, T, Lanes>(best) ? -where : lowest;
        return static_cast<Index>(-folded<Fold::largest, T, Lanes>(tied));
    }
};

/// The index of the largest of `count` finite scores, leaving out number `skip`.
template <class T>
PERCEPTRON_INLINE Index largest(const T* scores, Index count, Index skip = -1) {
    if (count >= 8) return run<Largest, T>(count, scores, count, skip);
    return Largest::run<1>(scores, count, skip);
}

/// The same for many samples, whose scores are `scores[neuron * stride + sample]`. `skip` may be null.
struct LargestOfEach {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* scores, Index stride, Index neurons, Index samples,
                                      const int* skip, int* winners) {
        using V = Pack<T, Lanes>;
        const V lowest = std::numeric_limits<T>::lowest() - V{};
        for (Index done = 0; done < samples; done += Lanes) {
            const Index at = std::min(done, samples - Lanes);
            V left_out = T{-1} - V{};
            if (skip != nullptr) load_as<T, Lanes>(left_out, skip + at);
            V best = lowest;
            V where = left_out == V{} ? T{1} - V{} : V{};
            V index{};
            for (Index k = 0; k < neurons; ++k, index += 1) {
                V score;
                load(score, scores + k * stride + at);
                score = index == left_out ? lowest : score;
                where = score > best ? index : where;
                best = best > score ? best : score;
            }
            T indices[Lanes];
            store(indices, where);
            for (int lane = 0; lane < Lanes; ++lane) winners[at + lane] = static_cast<int>(indices[lane]);
        }
    }
};

template <class T>
void largest_of_each(const T* scores, Index stride, Index neurons, Index samples, int* winners,
                     const int* skip = nullptr) {
    run<LargestOfEach, T>(samples, scores, stride, neurons, samples, skip, winners);
}

}  // namespace perceptron::kernels

// Walks rows down a tree of thresholds, several at a time and without a branch.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "pack.hpp"

namespace perceptron::kernels {

/// A row goes on to node `next`, or to the one after that if its input is above the threshold. A leaf leads
/// to itself.
template <class T>
struct Node {
    int input;
    int next;
    T threshold;

    static Node leaf(int number) { return {0, number, std::numeric_limits<T>::max()}; }
};

/// Moves the rows whose value is at most the threshold to the front, and returns how many they are. Both
/// sides keep their order. It takes no branch, as which side a row is on cannot be foreseen.
template <class T>
std::size_t part_rows(std::span<int> rows, const T* values, Index stride, T threshold, int* spare) {
    std::size_t below = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const int row = spare[i - below] = rows[i];
        rows[below] = row;
        below += values[row * stride] <= threshold ? 1U : 0U;
    }
    std::copy_n(spare, rows.size() - below, rows.subspan(below).begin());
    return below;
}

/// For each of four splits, how many of these rows lie above it.
template <class T>
PERCEPTRON_INLINE void count_above(std::span<const int> rows, const T* values, Index stride,
                                   const std::array<Node<T>, 4>& splits, float* counts) {
    if constexpr (own_lanes<T> == 4) {
        using V = Pack<T, 4>;
        const auto [a, b, c, d] = splits;
        const V thresholds{a.threshold, b.threshold, c.threshold, d.threshold};
        Pack<Lane<T>, 4> sums{};
        for (const int row : rows) {
            const T* const x = values + row * stride;
            sums -= V{x[a.input], x[b.input], x[c.input], x[d.input]} > thresholds;
        }
        for (int i = 0; i < 4; ++i) counts[i] = static_cast<float>(sums[i]);
    } else {
        for (const Node<T>& split : splits) {
            const auto above = [&](int row) { return values[row * stride + split.input] > split.threshold; };
            *counts++ = static_cast<float>(std::count_if(rows.begin(), rows.end(), above));
        }
    }
}

/// Some trees, whose nodes are numbered together. `units` has the number of each leaf.
template <class T>
struct Forest {
    const Node<T>* nodes;
    const int* units;
    const int* roots;
    const int* depths;
    Index trees;
};

/// Sets `leaves[row * trees + tree]` to the unit of the leaf that the row reaches. A step waits for the one
/// before, so several walks go together: of different rows if there are enough, and otherwise of different
/// trees.
template <Index Together = 8, class T>
void walk(const Forest<T>& forest, const T* rows, Index stride, Index count, int* leaves) {
    const auto walk_some = [forest, rows, stride, leaves](auto row_of, auto tree_of,
                                                          int depth) PERCEPTRON_INLINE_LAMBDA {
        int at[Together];
        PERCEPTRON_UNROLL
        for (Index i = 0; i < Together; ++i) at[i] = forest.roots[tree_of(i)];
        for (int level = 0; level < depth; ++level) {
            PERCEPTRON_UNROLL
            for (Index i = 0; i < Together; ++i) {
                const Node<T>& node = forest.nodes[at[i]];
                at[i] = node.next + int{rows[row_of(i) * stride + node.input] > node.threshold};
            }
        }
        PERCEPTRON_UNROLL
        for (Index i = 0; i < Together; ++i)
            leaves[row_of(i) * forest.trees + tree_of(i)] = forest.units[at[i]];
    };
    const Index whole = count / Together * Together;
    for (Index tree = 0; tree < forest.trees; ++tree) {
        for (Index first = 0; first < whole; first += Together)
            walk_some([=](Index i) { return first + i; }, [=](Index) { return tree; }, forest.depths[tree]);
    }
    for (Index row = whole; row < count; ++row) {
        for (Index first = 0; first < forest.trees; first += Together) {
            const Index end = std::min(first + Together, forest.trees);
            walk_some([=](Index) { return row; }, [=](Index i) { return std::min(first + i, end - 1); },
                      *std::max_element(forest.depths + first, forest.depths + end));
        }
    }
}

}  // namespace perceptron::kernels

// Walks rows down a tree of thresholds, several at a time and without a branch.
#pragma once

#include <algorithm>
#include <limits>

#include "config.hpp"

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

/// Sets `leaves[i * leaf_stride]` to the unit of the node that row i reaches in `depth` steps from `root`.
template <Index Together = 8, class T>
void walk(const Node<T>* nodes, const int* units, int root, int depth, const T* rows, Index stride,
          Index count, int* leaves, Index leaf_stride) {
    for (Index first = 0; first < count; first += Together) {
        const T* row[Together];
        int at[Together];
        PERCEPTRON_UNROLL
        for (Index i = 0; i < Together; ++i) {
            row[i] = rows + std::min(first + i, count - 1) * stride;
            at[i] = root;
        }
        for (int level = 0; level < depth; ++level) {
            PERCEPTRON_UNROLL
            for (Index i = 0; i < Together; ++i) {
                const Node<T>& node = nodes[at[i]];
                at[i] = node.next + int{row[i][node.input] > node.threshold};
            }
        }
        for (Index i = 0; i < std::min(Together, count - first); ++i)
            leaves[(first + i) * leaf_stride] = units[at[i]];
    }
}

}  // namespace perceptron::kernels

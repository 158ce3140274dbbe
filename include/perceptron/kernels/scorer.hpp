// Scores a tile of dense samples by the kernel that suits their layout.
#pragma once

#include "buffer.hpp"
#include "columns.hpp"

namespace perceptron::kernels {

/// The rows to score together: as many as stay in the first cache, or more if the weights leave the second.
template <class T>
Index rows_together(Index neurons, Index inputs) {
    const Index bytes = inputs * Index{sizeof(T)};
    return bytes <= 1024 || (neurons >= 16 && neurons * bytes > 256 * 1024) ? 16 : bytes <= 2048 ? 8 : 4;
}

/// `values[sample * stride + input]`, or by columns `values[input * stride + sample]`.
template <class T>
struct Grid {
    const T* values = nullptr;  ///< null if the samples lie nowhere as T
    Index stride = 0;
    bool by_columns = false;

    bool has_rows() const { return values != nullptr && !by_columns; }
};

/// Writes `scores[neuron * stride + sample]`, where the stride is a whole number of strips.
template <class T>
class TileScorer {
public:
    TileScorer(const Neurons<T>& neurons, const Grid<T>& grid, Index samples)
        : neurons_(neurons), grid_(grid), samples_(samples) {}

    Index tile_size() const {
        if (!grid_.by_columns) {
            const Index strips = 16384 / (strip<T> * neurons_.inputs * Index{sizeof(T)});
            return narrow() && grid_.has_rows() ? std::clamp<Index>(strips, 1, 4) * strip<T> : 256;
        }
        return std::clamp<Index>(32 * 1024 / neurons_.count / strip<T> * strip<T>, strip<T>, 2048);
    }

    /// With few neurons and long rows, memory sets the pace, and it is fastest read straight through.
    bool one_by_one() const {
        return neurons_.count <= 2 && grid_.has_rows() && neurons_.inputs * Index{sizeof(T)} > 1024;
    }

    /// Scores the samples where they lie. Returns false if the tile does not suit that.
    bool in_place(Index first, Index count, T* scores, Index stride) {
        Columns<T> x{};
        Columns<T> ahead{};
        if (grid_.by_columns && grid_.values != nullptr && count == stride) {
            x = {grid_.values + first, grid_.stride};
            ahead = {x.values + (first + count + 2 * strip<T> <= samples_ ? 2 * strip<T> : 0), x.stride};
        } else if (narrow() && grid_.has_rows() && count == stride) {
            const T* rows = grid_.values + first * grid_.stride;
            columns_.resize(neurons_.inputs * count);
            transpose(rows, grid_.stride, count, neurons_.inputs, columns_.data(), count);
            x = {columns_.data(), count};
            ahead = {rows + (first + 2 * count <= samples_ ? count * grid_.stride : 0), count};
        } else {
            return false;
        }
        run_wide<ScoreColumns, T>(strip<T>, &neurons_, x, ahead, stride, scores);
        return true;
    }

    void by_rows(const RowList<T>& rows, T* scores, Index stride) const {
        const Index together = rows_together<T>(neurons_.count, neurons_.inputs);
        for (Index i = 0; i < rows.count; i += together) {
            score_rows(neurons_, rows.starts + i, rows.ahead + i, std::min(together, rows.count - i),
                       scores + i, stride);
        }
    }

private:
    /// With short rows or many neurons, turning them into columns costs less than summing across lanes.
    bool narrow() const {
        return neurons_.inputs * Index{sizeof(T)} <= std::clamp<Index>(40 * neurons_.count, 256, 2048);
    }

    Neurons<T> neurons_;
    Grid<T> grid_;
    Index samples_;
    detail::Buffer<T> columns_;
};

/// The same neurons in `storage`, laid out for scoring many samples: for dense ones on vector boundaries, and
/// for sparse ones with the weights of each input side by side, where they share a cache line.
template <class T>
Neurons<T> rearranged(Neurons<T> neurons, bool sparse, detail::Buffer<T>& storage) {
    const Index stride = sparse ? neurons.inputs : detail::padded<T>(neurons.inputs);
    storage.resize(neurons.count * stride);
    if (sparse)
        transpose(neurons.weights, neurons.stride, neurons.count, neurons.inputs, storage.data(),
                  neurons.count);
    for (Index k = 0; k < neurons.count && !sparse; ++k)
        std::copy_n(neurons.weights + k * neurons.stride, neurons.inputs, storage.data() + k * stride);
    return {storage.data(), neurons.bias,        neurons.count,
            neurons.inputs, sparse ? 1 : stride, sparse ? neurons.count : 1};
}

}  // namespace perceptron::kernels

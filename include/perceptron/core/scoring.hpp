// Scores a batch, a tile of samples at a time, by the kernel that suits its layout.
#pragma once

#include "../kernels/largest.hpp"
#include "parallel.hpp"
#include "row_reader.hpp"

namespace perceptron::detail {

/// The finite scores of `count` samples from number `first`: `scores[neuron * stride + sample]`.
template <Number T>
struct ScoreTile {
    Index first;
    Index count;
    Index neurons;
    const T* scores;
    Index stride;

    T operator()(Index sample, Index neuron) const { return scores[neuron * stride + sample]; }

    /// Each sample's best neuron, leaving out its entry in `skip` if that is given.
    void largest(int* winners, const int* skip = nullptr) const {
        kernels::run<kernels::LargestOfEach, T>(count, scores, stride, neurons, count, skip, winners);
    }
};

/// May be called from several threads at once, for different samples.
template <Number T>
using TileReader = std::function<void(const ScoreTile<T>&)>;

template <Number T>
class DenseScorer {
public:
    DenseScorer(const kernels::Neurons<T>& neurons, const DenseBatch<T>& batch)
        : neurons_(neurons), batch_(batch) {}

    Index tile_size() const {
        if (!batch_.by_columns) return narrow() && batch_.has_rows() ? strip : 256;
        return std::clamp<Index>(32 * 1024 / neurons_.count / strip * strip, strip, 2048);
    }

    ScoreTile<T> score(Order tile) {
        const Index stride = (tile.count + strip - 1) / strip * strip;
        if (scores_.size() != neurons_.count * stride) scores_ = Buffer<T>::zeros(neurons_.count * stride);
        bool done = false;
        if constexpr (std::floating_point<T>) {
            // With few neurons and long rows, memory sets the pace, and it is fastest read straight through.
            const bool straight =
                neurons_.count <= 2 && batch_.has_rows() && batch_.inputs * Index{sizeof(T)} > 1024;
            if (!straight) {
                if (!by_columns(tile, stride)) by_rows(tile, stride);
                // The samples that pad a tile are copies of real ones, or left over from a tile that passed.
                done = kernels::all_finite(scores_.data(), neurons_.count * stride);
            }
        }
        if (!done) one_by_one(tile, stride);
        return {tile.first, tile.count, neurons_.count, scores_.data(), stride};
    }

private:
    static constexpr Index strip = kernels::strip<T>;

    /// With short rows, turning them into columns costs less than summing across lanes.
    bool narrow() const { return batch_.inputs * Index{sizeof(T)} <= (neurons_.count < 12 ? 256 : 512); }

    /// Returns false if the tile does not suit.
    bool by_columns(Order tile, Index stride) {
        kernels::Columns<T> x{};
        kernels::Columns<T> ahead{};
        if (batch_.by_columns && batch_.values != nullptr && tile.count == stride) {
            x = {batch_.values + tile.first, batch_.stride};
            ahead = {x.values + (tile.first + tile.count + 2 * strip <= batch_.samples ? 2 * strip : 0),
                     x.stride};
        } else if (narrow() && batch_.has_rows() && tile.count == strip) {
            const T* first = batch_.values + tile.first * batch_.stride;
            columns_.resize(batch_.inputs * strip);
            kernels::transpose(first, batch_.stride, strip, batch_.inputs, columns_.data(), strip);
            x = {columns_.data(), strip};
            ahead = {first + (tile.first + 3 * strip <= batch_.samples ? 2 * strip * batch_.stride : 0),
                     strip};
        } else {
            return false;
        }
        kernels::run_wide<kernels::ScoreColumns, T>(strip, &neurons_, x, ahead, stride, scores_.data());
        return true;
    }

    void by_rows(Order tile, Index stride) {
        const Index block = RowReader<T>::block(neurons_.count, neurons_.inputs);
        const Index lookahead = RowReader<T>::lookahead(neurons_.inputs, block);
        reader_.read(batch_, tile, [&](Order part, const T* const* rows) {
            T* scores = scores_.data() + (part.first - tile.first);
            for (Index i = 0; i < part.count; i += block) {
                kernels::score_rows(neurons_, rows + i, rows + i + lookahead, std::min(block, part.count - i),
                                    scores + i, stride);
            }
        });
    }

    /// Also for integers, and to name the row that is at fault.
    void one_by_one(Order tile, Index stride) {
        Buffer<T> scores(neurons_.count);
        for_each_row(batch_, tile, [&](Index sample, const DenseRow<T>& row) {
            if (!kernels::score_row(neurons_, row.values, scores.data()))
                fail_at_row(batch_.call, sample, row.values, row.count);
            for (Index k = 0; k < neurons_.count; ++k) scores_[k * stride + sample - tile.first] = scores[k];
        });
    }

    kernels::Neurons<T> neurons_;
    const DenseBatch<T>& batch_;
    RowReader<T> reader_;
    Buffer<T> columns_;
    Buffer<T> scores_;
};

template <Number T>
void score_batch(kernels::Neurons<T> neurons, const DenseBatch<T>& batch, const TileReader<T>& use) {
    Buffer<T> aligned;
    if (batch.samples >= 64 && !batch.by_columns) {
        const Index stride = padded<T>(neurons.inputs);
        aligned.resize(neurons.count * stride);
        for (Index k = 0; k < neurons.count; ++k)
            std::copy_n(neurons.weights + k * neurons.stride, neurons.inputs, aligned.data() + k * stride);
        neurons.weights = aligned.data();
        neurons.stride = stride;
    }
    const Index size = DenseScorer<T>(neurons, batch).tile_size();
    // Reading a value from memory takes about as long as eight multiply-adds.
    const double work =
        static_cast<double>(batch.samples) * static_cast<double>((neurons.count + 8) * neurons.inputs);
    in_parallel((batch.samples + size - 1) / size, work, [&](Index begin, Index end) {
        DenseScorer<T> scorer(neurons, batch);
        for (Index tile = begin; tile < end; ++tile)
            use(scorer.score(Order{batch.samples}.part(tile * size, size)));
    });
}

template <Number T>
void score_batch(const kernels::Neurons<T>& neurons, const SparseBatch<T>& batch, const TileReader<T>& use) {
    constexpr Index size = 64;
    const Index entries = batch.starts[batch.samples] - batch.starts[0];
    kernels::StridedWeights<T> weights{neurons.weights, neurons.count, neurons.stride, 1};
    Buffer<T> by_input;
    // Side by side, the weights of one input share a cache line. The copy pays if there are entries enough.
    if (neurons.count > 1 && entries > neurons.inputs / 4) {
        by_input.resize(neurons.count * neurons.inputs);
        kernels::transpose(neurons.weights, neurons.stride, neurons.count, neurons.inputs, by_input.data(),
                           neurons.count);
        weights = {by_input.data(), neurons.count, 1, neurons.count};
    }
    const double work = static_cast<double>(entries) * static_cast<double>(neurons.count + 32);
    in_parallel((batch.samples + size - 1) / size, work, [&](Index begin, Index end) {
        Buffer<T> by_sample(size * neurons.count);
        Buffer<T> scores(by_sample.size());
        for (Index first = begin * size; first < std::min(end * size, batch.samples); first += size) {
            const Index count = std::min(size, batch.samples - first);
            for (Index i = 0; i < count; ++i) {
                const kernels::SparseRow<T> row = batch.row(first + i);
                if (!kernels::score_sparse(weights, neurons.bias, row, by_sample.data() + i * neurons.count,
                                           batch.ahead(first + i + 1, row.count, neurons.count))) {
                    fail_at_row(batch.call, first + i, row.values, row.count);
                }
            }
            kernels::transpose(by_sample.data(), neurons.count, count, neurons.count, scores.data(), size);
            use({first, count, neurons.count, scores.data(), size});
        }
    });
}

}  // namespace perceptron::detail

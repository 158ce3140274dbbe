// Scores a batch, a tile of samples at a time.
#pragma once

#include "row_reader.hpp"

namespace perceptron {

/// The finite scores of some samples: a row for each sample, and a column for each neuron.
template <class Score>
using ScoreBlock =
    Eigen::Map<const Eigen::Matrix<Score, Dynamic, Dynamic, Eigen::ColMajor>, 0, Eigen::OuterStride<>>;

namespace detail {

/// Scores the tiles of one thread.
template <Number T>
class Scorer {
public:
    Scorer(const kernels::Neurons<T>& neurons, const Samples<T>& samples)
        : neurons_(neurons), samples_(samples), dense_(neurons, samples.grid(), samples.size()) {}

    Index tile_size() const { return samples_.sparse() ? kernels::strip<T> : dense_.tile_size(); }

    ScoreBlock<T> operator()(Order tile) {
        const Index stride = (tile.count + kernels::strip<T> - 1) / kernels::strip<T> * kernels::strip<T>;
        if (scores_.size() != neurons_.count * stride) scores_ = Buffer<T>::zeros(neurons_.count * stride);
        if (!all_at_once(tile, stride)) one_by_one(tile, stride);
        return {scores_.data(), tile.count, neurons_.count, Eigen::OuterStride<>(stride)};
    }

private:
    /// Returns false if the samples do not suit it, or a score is not finite.
    bool all_at_once([[maybe_unused]] Order tile, [[maybe_unused]] Index stride) {
        if constexpr (std::floating_point<T>) {
            if (samples_.sparse() || dense_.one_by_one()) return false;
            if (!dense_.in_place(tile.first, tile.count, scores_.data(), stride)) {
                reader_.read(samples_, tile, [&](Order part, const kernels::RowList<T>& rows) {
                    dense_.by_rows(rows, &scores_[part.first - tile.first], stride);
                });
            }
            // The samples that pad a tile are copies of real ones, or left over from a tile that passed.
            return all_finite(scores_);
        }
        return false;
    }

    void one_by_one(Order tile, Index stride) {
        const Index neurons = neurons_.count;
        by_sample_.resize(tile.count * neurons);
        const auto score = [&](Index i, const auto& row) {
            if (!row.dot(neurons_, std::span(&by_sample_[i * neurons], extent(neurons))))
                samples_.fail(tile[i], fault_of(row));
        };
        if (samples_.sparse()) for_each_sparse_row(samples_, tile, neurons * Index{sizeof(T)}, score);
        if (!samples_.sparse()) for_each_dense_row(samples_, tile, score);
        kernels::transpose(by_sample_.data(), neurons, tile.count, neurons, scores_.data(), stride);
    }

    kernels::Neurons<T> neurons_;
    const Samples<T>& samples_;
    kernels::TileScorer<T> dense_;
    RowReader<T> reader_;
    Buffer<T> scores_;
    Buffer<T> by_sample_;
};

/// Gets the number of a tile's first sample, and its scores. Several threads may call it at once.
template <Number T>
using TileReader = std::function<void(Index first, const ScoreBlock<T>&)>;

template <Number T>
void score_batch(kernels::Neurons<T> neurons, const Samples<T>& samples, const TileReader<T>& use) {
    const Index values =
        samples.sparse() ? size_of(samples.compressed().values) : samples.size() * samples.inputs();
    // A better layout of the weights pays if there are samples enough.
    const bool pays = samples.sparse() ? neurons.count > 1 && values > neurons.inputs / 4
                                       : samples.size() >= 64 && !samples.grid().by_columns;
    Buffer<T> storage;
    if (pays) neurons = kernels::rearranged(neurons, samples.sparse(), storage);
    const double work = Order{samples.size()}.work(work_of(samples, neurons.count));
    const Index size = Scorer<T>(neurons, samples).tile_size();
    in_parallel((samples.size() + size - 1) / size, work, [&](Index begin, Index end) {
        Scorer<T> score(neurons, samples);
        for (Index tile = begin; tile < end; ++tile)
            use(tile * size, score(Order{samples.size()}.part(tile * size, size)));
    });
}

}  // namespace detail
}  // namespace perceptron

// How the trainer scores and corrects with dense samples.
#pragma once

#include "../core/row_reader.hpp"
#include "../core/rules.hpp"
#include "../core/units.hpp"
#include "../kernels/sweep.hpp"

namespace perceptron::detail {

/// The trainer's state is one row per neuron, padded with zeros to whole vectors, then the biases.
template <Number T>
class DenseRows {
public:
    PERCEPTRON_RARE DenseRows(Index neurons, Index inputs, const Units<T>* units)
        : neurons_(neurons),
          inputs_(inputs),
          stride_((inputs + lanes - 1) / lanes * lanes),
          short_(std::floating_point<T> && stride_ * Index{sizeof(T)} <= 1536),
          block_(short_ ? std::max<Index>(1, 8192 / (most_rows * stride_ * Index{sizeof(T)})) * most_rows
                        : RowReader<T>::block(neurons, inputs)),
          scores_(2 * most_rows * neurons) {
        if (units == nullptr && !short_) return;
        staged_ = Buffer<T>::zeros(block_ * stride_);
        centre_.resize(inputs);
        factor_.resize(inputs);
        for (Index j = 0; j < inputs; ++j) {
            centre_[j] = units != nullptr ? units->centre.data()[j] : 0;
            factor_[j] = units != nullptr ? units->factor.data()[j] : 1;
        }
    }

    Index state_size() const { return bias_at() + neurons_; }

    void write_state(const Weights<T>& weights, T* state) const {
        for (Index k = 0; k < neurons_; ++k) std::copy_n(weights.row(k), inputs_, state + k * stride_);
        std::copy_n(weights.bias.data(), neurons_, state + bias_at());
    }

    void read_state(const T* state, Weights<T>& weights) const {
        for (Index k = 0; k < neurons_; ++k) std::copy_n(state + k * stride_, inputs_, weights.row(k));
        std::copy_n(state + bias_at(), neurons_, weights.bias.data());
    }

    /// A sample in the units of training. `Lanes` is 0 outside a kernel.
    template <int Lanes>
    struct Row {
        const T* values;
        Index length;
        Index stride;
        Index bias_at;

        PERCEPTRON_INLINE double squared_norm() const {
            if constexpr (Lanes > 0) {
                const T sum = kernels::Sweep<T>::template squared_norm<Lanes>(values, length);
                if (kernels::is_finite(sum)) return static_cast<double>(sum);
            }
            return detail::squared_norm(values, length);
        }

        /// w += step x, b += step. Returns false if an integer overflows.
        PERCEPTRON_INLINE bool add_to(T* state, Index neuron, T step) const {
            if constexpr (Lanes > 0) {
                kernels::Sweep<T>::template add_scaled<Lanes>(state + neuron * stride, step, values, length);
                state[bias_at + neuron] += step;
                return true;
            } else {
                const T one = 1;
                return kernels::add_scaled(state + neuron * stride, step, values, length) &&
                       kernels::add_scaled(state + bias_at + neuron, step, &one, 1);
            }
        }
    };

    /// Calls `consider(place in order, row, contest)` for every sample whose lead may be `wanted` or less.
    /// It returns the step that it has taken, or 0.
    template <class Consider>
    void present(const DenseBatch<T>& batch, const int* labels, Order order, const T* state,
                 [[maybe_unused]] double wanted, Consider consider) {
        const kernels::Neurons<T> neurons{state, state + bias_at(), neurons_, inputs_, stride_};
        const Index lookahead = RowReader<T>::lookahead(inputs_, std::min<Index>(block_, 64));
        reader_.read(batch, order, [&](Order part, const T* const* raw) {
            labels_.resize(part.count + most_rows);
            std::fill_n(labels_.data() + part.count, most_rows, 0);
            for (Index i = 0; i < part.count; ++i) labels_[i] = labels[part[i]];
            for (Index first = 0; first < part.count; first += block_) {
                Block block{raw + first, raw + first + lookahead, labels_.data() + first,
                            std::min(block_, part.count - first), part.first - order.first + first};
                Index done = 0;
                if constexpr (std::floating_point<T>) {
                    stage(block);
                    if (short_) done = sweep(neurons, block, wanted, consider);
                    if (!short_ && neurons_ > 4) done = patch(neurons, block, consider);
                }
                // The plain loop: for integers, for long rows with few neurons, and to name the row that
                // stopped a faster one.
                for (Index i = done; i < block.count; ++i) {
                    if (order.indices != nullptr) kernels::prefetch(block.ahead[i], inputs_);
                    const T* row = staged_.empty() ? block.rows[i] : staged_.data() + i * stride_;
                    if (!kernels::score_row(neurons, row, scores_.data()))
                        fail_at_row(batch.call, part[first + i], raw[first + i], inputs_);
                    consider_outside(consider, block.place + i, row,
                                     judge(scores_.data(), neurons_, block.labels[i]));
                }
            }
        });
    }

private:
    static constexpr Index lanes = kernels::widest_bytes / sizeof(T);
    static constexpr Index most_rows = 16;  ///< that are scored together

    struct Block {
        const T* const* rows;
        const T* const* ahead;  ///< to fetch meanwhile
        const int* labels;
        Index count;
        Index place;  ///< of the first in the order
    };

    Index bias_at() const { return neurons_ * stride_; }

    template <class Consider>
    PERCEPTRON_NOINLINE T consider_outside(Consider& consider, Index place, const T* row,
                                           const Contest<T>& contest) const {
        return consider(place, Row<0>{row, inputs_, stride_, bias_at()}, contest);
    }

    /// Puts the block in the units of training.
    void stage(Block& block) {
        if (staged_.empty()) return;
        kernels::run<kernels::Standardise, T>(inputs_, block.rows, block.count, centre_.data(),
                                              factor_.data(), inputs_, staged_.data(), stride_);
        if (short_) return;
        for (Index i = 0; i < size_of(staged_rows_); ++i)
            staged_rows_[extent(i)] = staged_.data() + std::min(i, block.count - 1) * stride_;
        block.rows = staged_rows_.data();
    }

    /// For short rows. Returns how many samples are done.
    template <class Consider>
    Index sweep(const kernels::Neurons<T>& neurons, const Block& block, double wanted, Consider& consider) {
        // The limit is generous, so that rounding hides no sample.
        const kernels::Sweep<T> work{
            neurons,        staged_.data(), block.labels, block.count, static_cast<T>(wanted * (1 + 1e-6)),
            scores_.data(), block.ahead};

        auto inside = [&, work, place = block.place, stride = stride_, bias = bias_at()](
                          auto lane_count, Index i, Index rival, T own,
                          T rival_score) PERCEPTRON_INLINE_LAMBDA {
            return consider(place + i, Row<lane_count>{work.rows + i * stride, stride, stride, bias},
                            Contest<T>::between(work.neurons.count, work.labels[i], rival, own, rival_score));
        };
        return kernels::run_wide<kernels::Sweep<T>, T>(lanes, &work, &inside);
    }

    /// For long rows: the same method as `kernels::Sweep`, on fewer samples and with the scores side by side.
    template <class Consider>
    Index patch(const kernels::Neurons<T>& neurons, const Block& block, Consider& consider) {
        T* by_neuron = scores_.data() + block_ * neurons_;
        kernels::score_rows(neurons, block.rows, block.ahead, block.count, by_neuron, block_);
        kernels::transpose(by_neuron, block_, neurons_, block.count, scores_.data(), neurons_);
        for (Index i = 0; i < block.count; ++i) {
            T* scores = scores_.data() + i * neurons_;
            if (!kernels::all_finite(scores, neurons_)) return i;
            const Contest<T> contest = judge(scores, neurons_, block.labels[i]);
            const T step = consider_outside(consider, block.place + i, block.rows[i], contest);
            const Index later = block.count - i - 1;
            if (step == 0 || later == 0) continue;
            const T one = 1;
            std::array<T, most_rows> products{};
            kernels::score_rows<T>({block.rows[i], &one, 1, inputs_, 0}, block.rows + i + 1, block.ahead,
                                   later, products.data(), 0);
            for (Index j = 0; j < later; ++j) {
                scores += neurons_;
                scores[contest.raise] += step * products[extent(j)];
                scores[contest.lower] -= step * products[extent(j)];
            }
        }
        return block.count;
    }

    Index neurons_;
    Index inputs_;
    Index stride_;
    bool short_;
    Index block_;
    RowReader<T> reader_;
    Buffer<T> scores_;
    Buffer<T> centre_;
    Buffer<T> factor_;
    Buffer<T> staged_;  ///< empty if the rows are used where they lie
    Buffer<int> labels_;
    std::array<const T*, most_rows + kernels::tile_rows> staged_rows_{};
};

}  // namespace perceptron::detail

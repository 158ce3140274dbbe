// How the trainer scores and corrects with sparse samples, at a cost that follows the non-zeros.
#pragma once

#include "../core/row_reader.hpp"
#include "../core/rules.hpp"
#include "../core/units.hpp"

namespace perceptron::detail {

/// The trainer's state has the neurons of each input side by side, then the biases c, then the products q.
///
/// Centring would fill every zero, so it is applied lazily. With a = x factor and m = centre factor, a sample
/// is u = a - m. The state holds p = Σ s a in place of the weights v = p - c m, and q = p·m. Then
///     v·u + c = p·a - q + c (1 + m·m - m·a).
/// An input with a large |m| would lose its precision that way. It is nearly always stored, so it is centred
/// on the spot.
template <Number T>
class SparseRows {
public:
    SparseRows(Index neurons, Index inputs, const Units<T>* units)
        : neurons_(neurons), inputs_(inputs), scores_(neurons), offsets_(neurons) {
        if (units == nullptr) return;
        columns_.resize(inputs);
        for (Index j = 0; j < inputs; ++j) {
            const Column column = columns_[j] = {units->centre.data()[j], units->factor.data()[j]};
            if (column.eager()) eager_.push_back(static_cast<int>(j));
            mean_norm_ += static_cast<double>(column.lazy_mean() * column.lazy_mean());
        }
    }

    Index state_size() const { return bias_at() + 2 * neurons_; }

    void write_state(const Weights<T>& weights, T* state) const {
        kernels::transpose(weights.matrix.data(), inputs_, neurons_, inputs_, state, neurons_);
        T* bias = std::copy_n(weights.bias.data(), neurons_, state + bias_at()) - neurons_;
        T* product = std::fill_n(bias + neurons_, neurons_, T{}) - neurons_;
        for (Index j = 0; j < size_of(columns_); ++j) {
            const T mean = columns_[j].lazy_mean();
            kernels::add_scaled(state + j * neurons_, mean, bias, neurons_);
            kernels::add_scaled(product, mean, state + j * neurons_, neurons_);
        }
    }

    void read_state(const T* state, Weights<T>& weights) const {
        kernels::transpose(state, neurons_, inputs_, neurons_, weights.matrix.data(), inputs_);
        std::copy_n(state + bias_at(), neurons_, weights.bias.data());
        Buffer<T> means(columns_.size());
        for (Index j = 0; j < means.size(); ++j) means[j] = columns_[j].lazy_mean();
        for (Index k = 0; k < neurons_ && !means.empty(); ++k) {
            kernels::add_scaled(weights.row(k), -weights.bias.data()[k], means.data(), inputs_);
        }
    }

    /// Calls `consider(place in order, row, contest)` for every sample.
    template <class Consider>
    void present(const SparseBatch<T>& batch, const int* labels, Order order, const T* state,
                 double /*wanted*/, Consider consider) {
        const kernels::StridedWeights<T> weights{state, neurons_, 1, neurons_};
        for (Index i = 0; i < order.count; ++i) {
            if (i + 8 < order.count) {
                kernels::prefetch(labels + order[i + 8]);
                kernels::prefetch(batch.starts + order[i + 8]);
                kernels::prefetch_passing(batch.row(order[i + 4]));
            }
            const kernels::SparseRow<T> raw = row_ = batch.row(order[i]);
            const T* bias = columns_.empty() ? state + bias_at() : stage(state);
            const int* next = batch.ahead(order[std::min(i + 1, order.count - 1)], row_.count, neurons_);
            if (!kernels::score_sparse(weights, bias, row_, scores_.data(), next))
                fail_at_row(batch.call, order[i], raw.values, raw.count);
            consider(i, *this, judge(scores_.data(), neurons_, labels[order[i]]));
        }
    }

    /// ‖x‖² of the sample being considered.
    double squared_norm() const {
        return std::max(0.0, detail::squared_norm(row_.values, row_.count) -
                                 2 * static_cast<double>(along_mean_) + mean_norm_);
    }

    /// w += step x, b += step, for the same. Returns false if an integer overflows.
    bool add_to(T* state, Index neuron, T step) const {
        const T one = 1;
        T* weights = state + neuron;
        bool exact = true;
        for (Index entry = 0; entry < row_.count; ++entry) {
            exact &=
                kernels::add_scaled(weights + row_.indices[entry] * neurons_, step, row_.values + entry, 1);
        }
        weights[bias_at() + neurons_] += step * along_mean_;
        return exact && kernels::add_scaled(weights + bias_at(), step, &one, 1);
    }

private:
    struct Column {
        T centre;
        T factor;

        bool eager() const { return std::abs(centre * factor) > 8; }
        T lazy_mean() const { return eager() ? 0 : centre * factor; }
    };

    Index bias_at() const { return inputs_ * neurons_; }

    /// Scales the sample, and returns what to add to p·a for each neuron.
    const T* stage(const T* state) {
        values_.resize(row_.count);
        T along_mean = 0;
        Index eager = 0;
        for (Index entry = 0; entry < row_.count; ++entry) {
            const Column column = columns_[row_.indices[entry]];
            if (column.eager()) {
                values_[entry] = (row_.values[entry] - column.centre) * column.factor;
                ++eager;
            } else {
                values_[entry] = row_.values[entry] * column.factor;
                along_mean += values_[entry] * (column.centre * column.factor);
            }
        }
        if (eager < size_of(eager_)) add_absent_inputs();
        row_.values = values_.data();
        along_mean_ = along_mean;
        const T* bias = state + bias_at();
        const T share = static_cast<T>(1 + mean_norm_) - along_mean;
        for (Index k = 0; k < neurons_; ++k) offsets_[k] = bias[k] * share - bias[neurons_ + k];
        return offsets_.data();
    }

    void add_absent_inputs() {
        indices_.assign(row_.indices, row_.indices + row_.count);
        for (const int j : eager_) {
            if (std::binary_search(row_.indices, row_.indices + row_.count, j)) continue;
            indices_.push_back(j);
            values_.push_back(-columns_[j].centre * columns_[j].factor);
        }
        row_ = {nullptr, indices_.data(), size_of(indices_)};
    }

    Index neurons_;
    Index inputs_;
    Buffer<Column> columns_;  ///< empty without scaling
    std::vector<int> eager_;
    double mean_norm_ = 0;  ///< m·m
    T along_mean_ = 0;      ///< m·a
    kernels::SparseRow<T> row_{};
    Buffer<T> values_;
    std::vector<int> indices_;
    Buffer<T> scores_;
    Buffer<T> offsets_;
};

}  // namespace perceptron::detail

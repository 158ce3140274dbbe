// The one training loop. Fitting, separating, streaming and MPI all drive it.
#pragma once

#include "dense_rows.hpp"
#include "scaling.hpp"
#include "sparse_rows.hpp"

namespace perceptron::detail {

/// Samples with their labels. `weights` is null, or has one entry per sample.
template <class Batch>
struct Examples {
    const Batch& batch;
    const int* labels;
    const double* weights = nullptr;

    double weight(Index sample) const { return weights != nullptr ? weights[sample] : 1; }
};

/// What a pass over some samples saw. Counts are doubles, as a team adds them up.
struct Tally {
    double mistakes = 0;
    double updates = 0;
    double loss = 0;  ///< Σ weight · shortfall

    Tally& operator+=(const Tally& other) {
        mistakes += other.mistakes;
        updates += other.updates;
        loss += other.loss;
        return *this;
    }
};

/// What the options mean for the trainer.
template <Number T>
struct Setup {
    Index neurons;
    Index inputs;
    const Units<T>* units;  ///< null to train on the inputs as they are
    T threshold;
    double margin;        ///< the lead wanted beyond the threshold
    double outlier_norm;  ///< with a margin: a sample with a larger squared norm takes a shorter step
    bool averaging;

    static bool needs_units(const Options& options) {
        return options.scale || options.margin > 0 || options.calibrate;
    }

    /// Only a single output trains to its threshold,
    /// and only if calibration will not set the scale afterwards.
    static Setup of(const Options& options, Index neurons, Index inputs, const std::optional<Units<T>>& units,
                    T threshold) {
        const double margin = units ? units->margin : 0;
        return {neurons,
                inputs,
                options.scale ? &*units : nullptr,
                neurons == 1 && !options.calibrate ? threshold : 0,
                margin,
                margin > 0 ? 16 * margin / options.margin : 0,
                options.keep == Keep::average || (options.until == Until::separated && margin > 0)};
    }
};

/// Holds the weights in the units of training, and their average over time.
template <class Batch, Rule R>
class Trainer {
    using T = typename Batch::Scalar;
    using Rows = std::conditional_t<std::same_as<Batch, DenseBatch<T>>, DenseRows<T>, SparseRows<T>>;

public:
    /// Starts from zero.
    Trainer(const Setup<T>& setup, const R& rule)
        : setup_(setup),
          rule_(rule),
          rows_(setup.neurons, setup.inputs, setup.units),
          state_(Buffer<T>::zeros(rows_.state_size())),
          lag_(Buffer<T>::zeros(setup.averaging ? state_.size() : 0)) {}

    /// Presents each sample of `order` once.
    PERCEPTRON_NOINLINE Tally pass(const Examples<Batch>& examples, Order order) {
        Tally tally;
        const double wanted = static_cast<double>(setup_.threshold) + setup_.margin;
        const auto consider = [&](Index place, const auto& row, const Contest<T>& contest)
                                  PERCEPTRON_INLINE_LAMBDA -> T {
            const double shortfall = wanted - contest.lead();
            const bool mistaken = contest.mistaken(setup_.threshold);
            if (!mistaken && shortfall <= 0) return 0;

            const Index sample = order[place];
            const double norm = setup_.margin > 0 || uses_norm<R> ? row.squared_norm() : 0;
            double wide_step = step_of(rule_, shortfall, norm);
            double weight = examples.weight(sample);
            if (setup_.margin > 0 && kernels::is_finite(wide_step)) {
                // One outlier must not throw the weights much further than
                // a fixed step on a typical sample would.
                wide_step = std::min(wide_step, 1.0);
                if (norm > setup_.outlier_norm) weight *= setup_.outlier_norm / norm;
            }
            wide_step *= weight;
            T step{};
            if (!narrow_step(wide_step, step)) fail(examples.batch.call, ": row ", sample, bad_step);

            const auto time = static_cast<T>(clock_ + static_cast<double>(place));
            const bool fits =
                contest.correct(step, [&](Index neuron, T signed_step) PERCEPTRON_INLINE_LAMBDA {
                    if (setup_.averaging) row.add_to(lag_.data(), neuron, signed_step * time);
                    return row.add_to(state_.data(), neuron, signed_step);
                });
            if (!fits) fail(examples.batch.call, ": row ", sample, overflows_weights);
            steps_ += wide_step;
            tally += {mistaken ? 1.0 : 0.0, 1, shortfall * weight};
            return step;
        };
        rows_.present(examples.batch, examples.labels, order, state_.data(), wanted, consider);
        clock_ += static_cast<double>(order.count);
        return tally;
    }

    const Setup<T>& setup() const { return setup_; }

    /// The weights are Σ s t x, and no margin can exceed ‖w‖ / Σ s.
    /// This is that Σ s, or less after a `rewrite`
    /// that adds to the weights; the bound then still holds.
    double steps() const { return steps_; }
    void set_steps(double steps) { steps_ = steps; }

    void start_from(const Weights<T>& weights) { rows_.write_state(weights, state_.data()); }

    PERCEPTRON_NOINLINE Weights<T> read(const Buffer<T>& state) const {
        Weights<T> weights(setup_.neurons, setup_.inputs);
        rows_.read_state(state.data(), weights);
        if (!weights.finite())
            fail("training overflowed the weights; scale the inputs down or use a wider scalar");
        return weights;
    }

    Weights<T> current() const { return read(state_); }

    /// The mean of the weights after every sample, over the whole team. An update made at time τ is missing
    /// from τ of the T moments, so the mean is w - Σ τ Δw / T,
    /// at no cost for the samples that change nothing.
    template <class Team>
    Buffer<T> mean_state(Team& team) const {
        double total = clock_;
        team.sum(&total, 1);
        auto mean = Buffer<T>::zeros(state_.size());
        kernels::add_scaled(mean.data(), static_cast<T>(clock_ / total), state_.data(), size_of(mean));
        kernels::add_scaled(mean.data(), static_cast<T>(-1 / total), lag_.data(), size_of(mean));
        team.sum(mean.data(), size_of(mean));
        return mean;
    }

    void restart_average() {
        std::fill_n(lag_.data(), lag_.size(), T{});
        clock_ = 0;
    }

    /// Lets `change(values, count)` replace the weights by any linear mix, and keeps the average true.
    template <class Change>
    void rewrite(Change change) {
        const auto book = [&](double sign) {
            if (setup_.averaging)
                kernels::add_scaled(lag_.data(), static_cast<T>(sign * clock_), state_.data(), size_of(lag_));
        };
        book(-1);
        change(state_.data(), size_of(state_));
        book(+1);
    }

    void double_weights() {
        rewrite([](T* state, Index size) { kernels::add_scaled(state, T{1}, state, size); });
        steps_ *= 2;
    }

private:
    Setup<T> setup_;
    R rule_;
    Rows rows_;
    Buffer<T> state_;
    Buffer<T> lag_;  ///< Σ τ Δw
    double clock_ = 0;
    double steps_ = 0;
};

}  // namespace perceptron::detail

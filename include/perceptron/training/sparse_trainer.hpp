// The `Trainer` for weights that are kept only where they are not zero. The same schedules drive it.
#pragma once

#include "../kernels/sparse_weights.hpp"
#include "../samples/sparse_batch.hpp"
#include "trainer.hpp"

namespace perceptron::detail {

/// A sparse row that `SparseWeights` can score.
struct ListedRow : SparseRow<float> {
    std::span<const float> head_start{};  ///< none, or one for each class

    /// With its row of the head starts, if there are any.
    static ListedRow of(const SparseRow<float>& x, const RowMatrix<float>& head_starts, Index row) {
        return {x, head_starts.size() > 0 ? std::span(&head_starts(row, 0), extent(head_starts.cols()))
                                          : std::span<const float>()};
    }

    using SparseRow<float>::dot;
    bool dot(const kernels::SparseWeights& weights, std::span<float> z) const {
        const bool finite = weights.score(view(), z.data());
        std::transform(head_start.begin(), head_start.end(), z.begin(), z.begin(), std::plus());
        return finite;
    }

    using SparseRow<float>::add_to;
    bool add_to(const kernels::SparseWeights::Adder<false>& neuron, float step) const {
        return neuron.add(step, view()) && neuron.add_to_bias(step, 1);
    }
};

class SparseTrainer {
public:
    /// The one part of training that knows the rule: the step for a sample of some weight.
    using Step =
        std::function<std::optional<float>(const Stepper&, const Contest&, const ListedRow&, double)>;

    template <Rule R>
    static Step by(const R& rule) {
        return [rule](const Stepper& by_now, const Contest& contest, const ListedRow& x, double weight) {
            return by_now.step<float>(rule, contest, [&] { return x.squared_norm(); }, weight);
        };
    }

    /// Of `examples` it reads the labels and weights; the samples are `rows`.
    SparseTrainer(SparseReader& rows, const Examples<float>& examples, Step step)
        : rows_(rows),
          examples_(examples),
          step_(std::move(step)),
          weights_(examples.classes, examples.samples.inputs()) {}

    /// Less than the dense trainer's: a sample that is held out takes its rare inputs with it.
    static constexpr double watched_share = 0.1;
    Stepper stepper;
    int rivals = 1;  ///< a step is never shared

    /// Presents each sample of `order` once, and writes its lead to `leads`, if there are any.
    Tally pass(Order order, std::span<float> leads = {}) {
        Tally tally;
        std::vector<float> z(extent(weights_.neurons()));
        rows_.read(order, [&](Index place, const SparseRow<float>& row) {
            const Index sample = order[place];
            const ListedRow x = ListedRow::of(row, rows_.batch().head_start, sample);
            const auto step = [&](const Contest& contest) -> std::optional<float> {
                if (!leads.empty()) leads[extent(place)] = static_cast<float>(contest.lead);
                if (!stepper.due(contest)) return 0;
                tally = {tally.mistakes + (contest.mistake ? 1 : 0), tally.updates + 1};
                const std::optional<float> s = step_(stepper, contest, x, examples_.weight(sample));
                if (s && lag_) correct(*lag_, x, contest, *s * static_cast<float>(clock_ + place));
                return s;
            };
            const Fault fault = learn(weights_, x, examples_.labels[sample], 0.0F, span_of(z), step);
            if (fault != Fault::none) examples_.samples.fail(sample, fault);
        });
        clock_ += order.count;
        return tally;
    }

    void start_average() {
        lag_.emplace(weights_.neurons(), weights_.inputs());
        clock_ = 0;
    }

    /// As the `Trainer`'s. The average is w - Σ τ Δw / T, and so are its scores.
    auto average_scorer() const {
        return [this](const Delegates& chosen, Scored& scored) {
            Eigen::VectorXf z(weights_.neurons());
            Eigen::VectorXf lagged(weights_.neurons());
            scored.neurons = weights_.neurons();
            rows_.read(Order::of(chosen.samples), [&](Index place, const SparseRow<float>& x) {
                const int sample = chosen.samples[extent(place)];
                if (!ListedRow::of(x, rows_.batch().head_start, sample).dot(weights_, span_of(z)) ||
                    (lag_ && !ListedRow{x}.dot(*lag_, span_of(lagged))))
                    examples_.samples.fail(sample, Fault::overflows_scores);
                if (lag_) z -= lagged / static_cast<float>(std::max<Index>(clock_, 1));
                scored.add(span_of(z), examples_.labels[sample], chosen.weights[extent(place)]);
            });
        };
    }

    /// Replaces the weights by their average, and stops averaging.
    kernels::SparseWeights& settle() {
        if (!lag_) return weights_;
        const float share = 1 / static_cast<float>(std::max<Index>(clock_, 1));
        for (Index j = 0; j < weights_.inputs(); ++j)
            lag_->for_each(j, [&](int k, float lag) { weights_.at(j, k) -= share * lag; });
        for (std::size_t k = 0; k < weights_.bias().size(); ++k)
            weights_.bias()[k] -= share * lag_->bias()[k];
        lag_.reset();
        return weights_;
    }

private:
    SparseReader& rows_;
    const Examples<float>& examples_;
    Step step_;
    kernels::SparseWeights weights_;
    std::optional<kernels::SparseWeights> lag_;  ///< Σ τ Δw
    Index clock_ = 0;
};

}  // namespace perceptron::detail

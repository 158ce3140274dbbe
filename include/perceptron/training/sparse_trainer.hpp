// The `Trainer` for weights that are kept only where they are not zero. The same schedules drive it.
#pragma once

#include "../kernels/sparse_changes.hpp"
#include "../samples/listed_row.hpp"
#include "batching.hpp"
#include "trainer.hpp"

namespace perceptron::detail {

class SparseTrainer {
public:
    /// The one part of training that knows the rule: the step for a sample of some ‖x‖² and weight.
    using Step = std::function<std::optional<float>(const Stepper&, const Contest&, double, double)>;

    template <Rule R>
    static Step by(const R& rule) {
        return [rule](const Stepper& by_now, const Contest& contest, double squared_norm, double weight) {
            return by_now.step<float>(rule, contest, [&] { return squared_norm; }, weight);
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

    /// From now on a batch of samples is judged by the same weights, so that threads can share it.
    void hire_for(int /*epochs*/) { batching_ = plan_batches(rows_, examples_, stepper.norm); }

    /// Presents each sample of `order` once, and writes its lead to `leads`, if there are any.
    Tally pass(Order order, std::span<float> leads = {}) {
        Tally tally;
        rows_.read_many(order, [&](Index first, Rows rows) {
            for (Index done = 0; done < size_of(rows); done += batching_.size) {
                const Rows some =
                    rows.subspan(extent(done), extent(std::min(batching_.size, size_of(rows) - done)));
                const Order batch = order.part(first + done, size_of(some));
                score_batch(batch, some);
                tally += judge_all(batch, some, leads.subspan(leads.empty() ? 0 : extent(first + done)));
                kernels::apply(changes_, weights_, lag_ ? &*lag_ : nullptr,
                               Order{size_of(changes_)}.work(2 * work()));
            }
        });
        return tally;
    }

    void start_average() {
        lag_.emplace(weights_.neurons(), weights_.inputs());
        clock_ = 0;
    }

    /// As the `Trainer`'s. The average is w - Σ τ Δw / T, and so are its scores.
    auto average_scorer() const {
        return [this](const Delegates& chosen, Scored& scored) {
            const Order order = Order::of(chosen.samples);
            const float share = per_moment();
            scored.neurons = weights_.neurons();
            rows_.read_many(order, [&](Index first, Rows rows) {
                const Order part = order.part(first, size_of(rows));
                RowMatrix<float> z(part.count, weights_.neurons());
                RowMatrix<float> lagged = RowMatrix<float>::Zero(z.rows(), z.cols());
                for_each(part, rows, [&](Index i, const ListedRow& x) {
                    return x.dot(weights_, span_of(z.row(i))) &&
                           (!lag_ || lag_->score(x.view(), &lagged(i, 0)));
                });
                z -= share * lagged;
                for (Index i = 0; i < part.count; ++i)
                    scored.add(span_of(z.row(i)), examples_.labels[part[i]],
                               chosen.weights[extent(first + i)]);
            });
        };
    }

    /// Replaces the weights by their average, and stops averaging.
    kernels::SparseWeights& settle() {
        if (!lag_) return weights_;
        const float share = per_moment();
        // Every weight that has a lag has its room already.
        in_parallel(weights_.inputs(), weights_.work(), [&](Index begin, Index end) {
            for (Index j = begin; j < end; ++j)
                lag_->for_each(j, [&](int k, float lag) { weights_.at(j, k) -= share * lag; });
        });
        for (std::size_t k = 0; k < weights_.bias().size(); ++k)
            weights_.bias()[k] -= share * lag_->bias()[k];
        lag_.reset();
        return weights_;
    }

private:
    using Rows = SparseReader::Rows;

    /// Of a sample.
    struct Facts {
        int label;
        double weight;
        double squared_norm;
    };

    float per_moment() const { return 1 / static_cast<float>(std::max<Index>(clock_, 1)); }

    /// Of going through one row with all the weights of its inputs. It is set high: from batch to batch the
    /// threads stay awake, so even a little is worth sharing.
    double work() const {
        return rows_.batch().work(8 * nanosecond + static_cast<double>(weights_.neurons()));
    }

    /// Several threads may call `score(place, row with its head start)`, which returns false on overflow.
    void for_each(Order order, Rows rows, auto score) const {
        in_parallel(order.count, order.work(work()), [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                if (!score(i, ListedRow::of(SparseReader::fetching_next(rows, i), rows_.batch().head_start,
                                            order[i])))
                    examples_.samples.fail(order[i], Fault::overflows_scores);
            }
        });
    }

    /// Also looks up all that `judge_all` needs, which has only one thread to wait for memory.
    void score_batch(Order batch, Rows rows) {
        scores_.resize(batch.count, weights_.neurons());
        facts_.resize(extent(batch.count));
        for_each(batch, rows, [&](Index i, const ListedRow& x) {
            facts_[extent(i)] = {examples_.labels[batch[i]], examples_.weight(batch[i]), x.squared_norm()};
            return x.dot(weights_, span_of(scores_.row(i)));
        });
    }

    /// Finds the steps of a batch, in turn.
    Tally judge_all(Order batch, Rows rows, std::span<float> leads) {
        Tally tally;
        changes_.clear();
        moved_.setZero(weights_.neurons());
        for (Index i = 0; i < batch.count; ++i, ++clock_) {
            const Facts& facts = facts_[extent(i)];
            scores_.row(i) += batching_.overlap * moved_;
            const Contest contest = judge(span_of(scores_.row(i)), facts.label, 0.0F);
            if (!leads.empty()) leads[extent(i)] = static_cast<float>(contest.lead);
            if (!stepper.due(contest)) continue;
            const std::optional<float> s = step_(stepper, contest, facts.squared_norm, facts.weight);
            if (!s) examples_.samples.fail(batch[i], Fault::bad_step);
            tally += {contest.mistake ? 1.0 : 0.0, 1, *s};
            moved_[contest.label] += *s;
            moved_[contest.rival] -= *s;
            changes_.push_back(
                {rows[extent(i)].view(), contest.label, contest.rival, *s, *s * static_cast<float>(clock_)});
        }
        return tally;
    }

    SparseReader& rows_;
    const Examples<float>& examples_;
    Step step_;
    kernels::SparseWeights weights_;
    std::optional<kernels::SparseWeights> lag_;  ///< Σ τ Δw
    Index clock_ = 0;
    Batching batching_;

    RowMatrix<float> scores_;  ///< of a batch
    std::vector<Facts> facts_;
    Eigen::RowVectorXf moved_;  ///< each class, by its steps so far
    std::vector<kernels::Change> changes_;
};

}  // namespace perceptron::detail

// Presents samples to the algorithms, and holds the weights and their average. Fitting, separating, streaming
// and MPI all drive it.
#pragma once

#include "../kernels/stack.hpp"
#include "experience.hpp"
#include "weights.hpp"

namespace perceptron::detail {

/// What a pass over some samples saw. Counts are doubles, as a team adds them up.
struct Tally {
    double mistakes = 0;
    double updates = 0;
};

template <Number T>
class Trainer {
    static constexpr bool real = std::floating_point<T>;

public:
    /// The one part of training that knows the rule.
    using Presenter = std::function<void(Trainer&, Order, std::span<float>)>;

    template <Rule R>
    static Presenter by(const R& rule);

    /// Starts from zero, in the units of `model`'s experience, which must outlive it.
    Trainer(const Learned<T>& model, const Examples<T>& examples, const Options& options, Presenter presenter,
            Team& team)
        : examples_(examples),
          team_(team),
          // Only a single output trains to its threshold, and only if calibration will not set the scale
          // afterwards.
          threshold_(model.parameters.neurons() == 1 && !options.calibrate ? model.threshold : 0),
          weights_(model.parameters.neurons(), examples.samples.inputs(), examples.samples.sparse()),
          present_(std::move(presenter)) {
        stepper.threshold = static_cast<double>(threshold_);
        if (!model.experience) return;
        stepper.margin = model.experience->margin;
        stepper.norm = model.experience->norm;
        scaler_ = &model.experience->scaler;
        // To separate the samples as they are, training must see them so.
        if (options.until == Until::separated) wild_ = 0;
    }

    static constexpr double watched_share = 1.0 / 3;  ///< of a class, at most, for a schedule to measure on
    Stepper stepper;
    int rivals =
        1;  ///< in a pass with `leads`: how many of the best rivals a sample is held against, in turn

    /// Presents each sample of `order` once. Given `leads`, it may judge a few samples by the same weights,
    /// which is faster, and writes each one's lead there.
    ///
    /// In a team, each member presents its own samples, and the weights are mixed after every
    /// `team.interval`.
    Tally pass(Order order, std::span<float> leads = {}) {
        tally_ = {};
        if (team_.size() == 1) {
            present_(*this, order, leads);
            return tally_;
        }
        const auto most = static_cast<Index>(team_.largest_of(static_cast<double>(order.count)));
        if (most == 0) return {};
        const double members = team_.sum_of(order.count > 0 ? 1 : 0);
        const double share = order.count > 0 ? 1 / members : 0;
        const Index rounds = team_.interval == 0 ? 1 : (most - 1) / team_.interval + 1;
        for (Index round = 0; round < rounds; ++round, ++team_.mixes) {
            const Index begin = order.count * round / rounds;
            present_(*this, order.part(begin, order.count * (round + 1) / rounds - begin),
                     leads.subspan(leads.empty() ? 0 : extent(begin)));
            if constexpr (real) rewrite([&](auto all) { team_.sum(span_of(all *= static_cast<T>(share))); });
        }
        steps_ = team_.sum_of(steps_ * share);
        return {team_.sum_of(tally_.mistakes), team_.sum_of(tally_.updates)};
    }

    void start_from(const Parameters<T>& p) { weights_.assign(p); }
    const Weights<T>& current() const { return weights_; }
    T threshold() const { return threshold_; }

    /// The weights are Σ s t x, so no margin can exceed ‖w‖ / Σ s. This is that Σ s, or less after a
    /// `rewrite` that adds to the weights; the bound then still holds.
    double steps() const { return steps_; }

    /// Averages from now on, and forgets any average so far.
    void start_average() {
        if (!lag_) lag_ = weights_;
        lag_->all().setZero();
        clock_ = 0;
    }

    /// The mean of the weights after every sample since then, over the whole team. An update made at time τ
    /// is missing from τ of the T moments, so the mean is w - Σ τ Δw / T, at no cost for samples that change
    /// nothing.
    Weights<T> average() const {
        Weights<T> mean = weights_;
        if constexpr (real) {
            const double total = lag_ ? team_.sum_of(clock_) : 0;
            if (!lag_ || total == 0) return mean;
            mean.all() =
                weights_.all() * static_cast<T>(clock_ / total) - lag_->all() * static_cast<T>(1 / total);
            team_.sum(span_of(mean.all()));
        }
        return mean;
    }

    /// Adds what the average of this moment makes of some samples to a `Scored`. It needs an experience.
    auto average_scorer() const {
        return [this, p = average().parameters()](const Delegates& chosen, Scored& scored) {
            scored.add(p, *scaler_, examples_, chosen);
        };
    }

    /// Lets `change(all the numbers)` replace the weights by any linear mix, and keeps the average true.
    void rewrite(auto change) {
        if (lag_) lag_->all() -= static_cast<T>(clock_) * weights_.all();
        change(weights_.all());
        if (lag_) lag_->all() += static_cast<T>(clock_) * weights_.all();
    }

    void double_weights() {
        rewrite([](auto all) { all *= 2; });
        steps_ *= 2;
    }

private:
    template <Rule R>
    void present(const R& rule, Order order, std::span<float> leads) {
        const Samples<T>& samples = examples_.samples;
        const auto step_for = [&](Index place, int round, const Contest& contest, auto squared_norm) -> T {
            if (!stepper.due(contest)) return 0;
            const std::optional<T> s =
                stepper.step<T>(rule, contest, squared_norm,
                                examples_.weights.size() > 0 ? examples_.weights[order[place]] : 1);
            if (!s) samples.fail(order[place], Fault::bad_step);
            tally_.mistakes += round == 0 && contest.mistake ? 1 : 0;
            tally_.updates += 1;
            steps_ += static_cast<double>(*s);
            return *s;
        };
        // The plain loop, on a row in training units.
        const auto learn_row = [&](Index place, const auto& x) {
            scores_.resize(extent(weights_.neurons()));
            int round = 0;
            const auto step = [&](const Contest& contest) {
                if (round == 0 && !leads.empty()) leads[extent(place)] = static_cast<float>(contest.lead);
                const T s = step_for(place, round++, contest, [&] { return x.squared_norm(); });
                if (lag_ && s != 0)
                    correct(*lag_, x, contest, s * static_cast<T>(clock_ + static_cast<double>(place)));
                if (rivals > 1) scores_[extent(contest.rival)] = std::numeric_limits<T>::lowest() / 2;
                return s;
            };
            const int label = examples_.labels[order[place]];
            const Fault fault = learn(weights_, x, label, threshold_, span_of(scores_), step);
            while (fault == Fault::none && round < rivals && !leads.empty()) {
                const Contest contest = judge(span_of(scores_), label, threshold_);
                if (!stepper.due(contest)) break;
                correct(weights_, x, contest, step(contest));
            }
            if (fault != Fault::none) kernels::out_of_line([&] { fail_at(samples, order[place], fault); });
        };
        if constexpr (!real) {
            for_each_row(samples, order, learn_row);
        } else if (samples.sparse()) {
            if (!sparse_ && scaling().centre != nullptr) sparse_.emplace(scaling(), samples.inputs());
            kernels::in_line([&] {
                for_each_sparse_row(
                    samples, order, (weights_.neurons() + (sparse_ ? 4 : 0)) * Index{sizeof(T)},
                    [&](Index place, const SparseRow<T>& x) {
                        if (place + 8 < order.count) kernels::prefetch(&examples_.labels[order[place + 8]]);
                        learn_row(place, sparse_ ? SparseRow<T>::of((*sparse_)(x.view())) : x);
                    });
            });
        } else {
            present_dense(order, leads, step_for, learn_row);
        }
        clock_ += static_cast<double>(order.count);
    }

    /// The vector loops reach the plain loop's result sooner, and leave to it the rows that they cannot take.
    void present_dense(Order order, std::span<float> leads, const auto& step_for, const auto& learn_row) {
        const kernels::Neurons<T> shape = weights_.view();
        if (!dense_) dense_.emplace(shape.count, shape.inputs, scaling());
        reader_.read(examples_.samples, order, [&](Order part, const kernels::RowList<T>& rows) {
            const Index first = part.first - order.first;
            labels_.resize(part.count + kernels::DenseLoop<T>::most_rows);
            for (Index i = 0; i < labels_.size(); ++i)
                labels_[i] = i < part.count ? examples_.labels[part[i]] : 0;
            dense_->present(
                {weights_.all().data(), lag_ ? lag_->all().data() : nullptr,
                 clock_ + static_cast<double>(first), shape.count, shape.inputs, shape.stride},
                // The limit is generous, so that rounding hides no sample.
                rows, labels_.data(), static_cast<T>(stepper.wanted() * (1 + 1e-6)),
                leads.empty() ? nullptr : &leads[extent(first)], rivals,
                [&, first, neurons = shape.count](Index i, int round, int label, int rival, T own, T other,
                                                  auto squared_norm) {
                    return step_for(first + i, round, judge(neurons, label, rival, own, other, threshold_),
                                    squared_norm);
                },
                [&](Index i, std::span<const T> values) { learn_row(first + i, DenseRow<T>{values}); });
        });
    }

    kernels::Scaling<Real<T>> scaling() const {
        return scaler_ != nullptr ? scaler_->view(wild_) : kernels::Scaling<Real<T>>{};
    }

    const Examples<T>& examples_;
    Team& team_;
    T threshold_;
    const Scaler<Real<T>>* scaler_ = nullptr;
    Real<T> wild_ = 1;
    Weights<T> weights_;
    std::optional<Weights<T>> lag_;  ///< Σ τ Δw
    double clock_ = 0;
    double steps_ = 0;
    Tally tally_;
    Presenter present_;

    RowReader<T> reader_;
    std::optional<kernels::DenseLoop<T>> dense_;
    std::optional<kernels::SparseScaling<Real<T>>> sparse_;
    Buffer<int> labels_;
    std::vector<T> scores_;
};

template <Number T>
template <Rule R>
typename Trainer<T>::Presenter Trainer<T>::by(const R& rule) {
    return [rule](Trainer& self, Order order, std::span<float> leads) { self.present(rule, order, leads); };
}

}  // namespace perceptron::detail

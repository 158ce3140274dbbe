// Holds the weights and their average, and has them trained. Fitting, separating, streaming and MPI all drive
// it.
#pragma once

#include "crew.hpp"

namespace perceptron::detail {

template <Number T>
class Trainer {
    static constexpr bool real = std::floating_point<T>;

public:
    using Presenter = typename Pupil<T>::Presenter;

    /// Starts from zero, in the units of `model`'s experience, which must outlive it.
    Trainer(const Learned<T>& model, const Examples<T>& examples, const Options& options, Presenter presenter,
            Team& team)
        : examples_(examples),
          team_(team),
          scaler_(model.experience ? &model.experience->scaler : nullptr),
          // Only a single output trains to its threshold, and only if calibration will not set the scale
          // afterwards. To separate the samples as they are, training must see them so, wild values and all.
          own_(examples, model.parameters.neurons(),
               model.parameters.neurons() == 1 && !options.calibrate ? model.threshold : 0,
               scaler_ ? scaler_->view(options.until == Until::separated ? 0 : 1)
                       : kernels::Scaling<Real<T>>{}),
          present_(std::move(presenter)) {
        stepper.threshold = static_cast<double>(own_.threshold());
        if (!model.experience) return;
        stepper.margin = model.experience->margin;
        stepper.norm = model.experience->norm;
    }

    static constexpr double watched_share = 1.0 / 3;  ///< of a class, at most, for a schedule to measure on
    Stepper stepper;
    int rivals = 1;  ///< see `Drill`

    /// From now on a `Crew` shares each pass, if the samples are enough for so many epochs.
    void hire_for(int epochs) {
        const Shifts shifts = plan_shifts(examples_, own_.weights, epochs);
        if (team_.size() == 1 && shifts.members > 1) crew_.emplace(shifts, own_.weights);
    }

    /// Presents a `Drill`. In a team, each member presents its own samples, and the weights are mixed after
    /// every `team.interval`.
    Tally pass(Order order, std::span<float> leads = {}) {
        const Drill drill{stepper, rivals, order, leads};
        if (team_.size() > 1) return pass_in_team(drill);
        const Tally tally = crew_ ? crew_->teach(own_, present_, drill) : present_(own_, drill);
        steps_ += tally.steps;
        return tally;
    }

    void start_from(const Parameters<T>& p) { own_.weights.assign(p); }
    const Weights<T>& current() const { return own_.weights; }
    T threshold() const { return own_.threshold(); }

    /// The weights are Σ s t x, so no margin can exceed ‖w‖ / Σ s. This is that Σ s, or less after a
    /// `rewrite` that adds to the weights; the bound then still holds.
    double steps() const { return steps_; }

    /// Averages from now on, and forgets any average so far.
    void start_average() {
        if (!own_.lag) own_.lag = own_.weights;
        own_.lag->all().setZero();
        own_.clock = 0;
    }

    /// The mean of the weights after every sample since then, over the whole team. An update made at time τ
    /// is missing from τ of the T moments, so the mean is w - Σ τ Δw / T, at no cost for samples that change
    /// nothing.
    Weights<T> average() const {
        Weights<T> mean = own_.weights;
        if constexpr (real) {
            const double total = own_.lag ? team_.sum_of(own_.clock) : 0;
            if (!own_.lag || total == 0) return mean;
            mean.all() = own_.weights.all() * static_cast<T>(own_.clock / total) -
                         own_.lag->all() * static_cast<T>(1 / total);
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
        if (own_.lag) own_.lag->all() -= static_cast<T>(own_.clock) * own_.weights.all();
        change(own_.weights.all());
        if (own_.lag) own_.lag->all() += static_cast<T>(own_.clock) * own_.weights.all();
    }

    void double_weights() {
        rewrite([](auto all) { all *= 2; });
        steps_ *= 2;
    }

private:
    Tally pass_in_team(const Drill& drill) {
        const auto most = static_cast<Index>(team_.largest_of(static_cast<double>(drill.order.count)));
        if (most == 0) return {};
        const double members = team_.sum_of(drill.order.count > 0 ? 1 : 0);
        const double share = drill.order.count > 0 ? 1 / members : 0;
        const Index rounds = team_.interval == 0 ? 1 : (most - 1) / team_.interval + 1;
        Tally tally;
        for (Index round = 0; round < rounds; ++round, ++team_.mixes) {
            tally += present_(own_, drill.slice(round, rounds));
            if constexpr (real) rewrite([&](auto all) { team_.sum(span_of(all *= static_cast<T>(share))); });
        }
        steps_ = team_.sum_of((steps_ + tally.steps) * share);
        return {team_.sum_of(tally.mistakes), team_.sum_of(tally.updates)};
    }

    const Examples<T>& examples_;
    Team& team_;
    const Scaler<Real<T>>* scaler_;
    Pupil<T> own_;
    std::optional<Crew<T>> crew_;
    double steps_ = 0;
    Presenter present_;
};

}  // namespace perceptron::detail

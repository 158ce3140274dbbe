// The default schedule.
#pragma once

#include "roster.hpp"
#include "schedule.hpp"

namespace perceptron::detail {

/// A few epochs with a falling step, of which the second half is averaged.
///
/// The first half does not see some of the samples, which then show how much the weights flatter the rest. In
/// a large set, a sample that leads by more than the margin rests for some epochs.
template <std::floating_point T, class AnyTrainer = Trainer<T>>
class FewPasses : public Schedule<T> {
public:
    /// `samples` is the team's. Those of the experience have been learned already, and shorten the steps.
    FewPasses(AnyTrainer& trainer, const Experience<T>& experience, const Examples<T>& examples,
              const Options& options, double samples, Team& team)
        : trainer_(trainer),
          examples_(examples),
          options_(options),
          team_(team),
          samples_(samples),
          epochs_(std::min(options.epochs, planned_epochs(samples + experience.samples, examples))),
          share_(samples / (samples + experience.samples)),
          roster_(examples.order(), examples.samples.size(),
                  options.shuffle ? std::optional(Random{options.seed}) : std::nullopt) {
        if (large()) trainer.rivals = rivals();
        if (large()) trainer.hire_for(epochs_);
        // With many samples to a weight there is no optimism to measure.
        if (epochs_ == 1 || (!examples.samples.units() &&
                             (!options.calibrate || samples >= plenty_of_samples * free_weights(examples))))
            return;
        // A small set is held out a third at a time, or chance would set its gain. The last turn is the fit's
        // own.
        const bool few = samples < 768;
        parts_ = deal(delegates(examples, few ? 1 : AnyTrainer::watched_share), examples.labels,
                      examples.classes, few ? 3 : 2);
        for (std::size_t part = 2; few && part > 0; --part) {
            AnyTrainer scout = trainer;
            hold_out(part);
            for (int epoch = 0; epoch < half(); ++epoch) present(scout, epoch);
            score_held(scout, part);
        }
        hold_out(0);
    }

    Tally epoch(const std::optional<Survey>& /*last*/) override {
        if (!parts_.empty() && examples_.samples.units()) prolong_if_improving();
        if (epoch_ == half() && !parts_.empty()) {
            score_held(trainer_, 0);
            const Evidence unseen(unseen_, team_);
            constexpr double enough = 12;
            if (unseen.samples() >= enough)
                optimism_ = {Evidence(seen_, team_).best(true).gain, unseen.best(true).gain};
        }
        const Tally tally = present(trainer_, epoch_++);
        if (epoch_ < epochs_) let_rest();
        if (epoch_ == epochs_) stop_ = Stop::plateau;
        if (tally.updates == 0 && team_.sum_of(static_cast<double>(roster_.awake().count)) == samples_)
            stop_ = Stop::converged;
        if (tally.updates == 0) epoch_ = std::max(epoch_, half());
        return tally;
    }

    Stop stop() const override { return stop_; }
    std::optional<Optimism> optimism() const override { return optimism_; }

private:
    int half() const { return epochs_ / 2; }
    bool large() const { return samples_ >= 2048; }

    /// With few samples to a class, the one rival that a sample lowers is mostly noise. Several share its
    /// step.
    int rivals() const {
        const Samples<T>& x = examples_.samples;
        const double values = x.sparse()
                                  ? team_.sum_of(static_cast<double>(x.compressed().values.size())) / samples_
                                  : static_cast<double>(x.inputs());
        return static_cast<int>(std::clamp(
            static_cast<double>(examples_.classes) * std::min(1.0 / 8, 3 * values / samples_), 1.0, 8.0));
    }

    Tally present(AnyTrainer& trainer, int epoch) {
        if (options_.keep == Keep::average && (epoch == half() || epoch == half() / 2))
            trainer.start_average();
        // The step falls from 3 to 1.
        trainer.stepper.size = share_ * std::clamp(std::max(boldness_, stretch_), 1.0, 6.0) / trainer.rivals *
                               std::pow(3, 1 - (epoch + 0.5) / epochs_);
        const Order awake = roster_.call(epoch);
        leads_.resize(large() ? awake.count : 0);
        const Tally tally = trainer.pass(awake, span_of(leads_));
        if (large() && examples_.samples.units()) {
            const double guessing = samples_ * (1 - 1 / static_cast<double>(examples_.classes));
            boldness_ = 0.6 * guessing / (tally.mistakes + 1);
        }
        return tally;
    }

    /// For 2 (lead / margin - 1) epochs, and at most 8.
    void let_rest() {
        const auto per_lead = static_cast<float>(2 / trainer_.stepper.wanted());
        const Order awake = roster_.awake();
        in_parallel(leads_.size(), awake.work(2 * nanosecond), [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                const auto epochs = static_cast<int>(std::clamp(leads_[i] * per_lead, -1e6F, 1e6F)) - 2;
                roster_.rest(awake[i], epoch_ + std::clamp(epochs, 0, 8));
            }
        });
    }

    /// Doubles the epochs if the second half of those so far has cut the mistakes on the held-out samples by
    /// a tenth.
    void prolong_if_improving() {
        if (epoch_ == 0 || (epoch_ != half() && (epoch_ != half() / 2 || stretch_ > 1))) return;
        Scored held;
        trainer_.average_scorer()(parts_[0], held);
        const double mistakes = team_.sum_of(held.mistakes);
        const double before = std::exchange(held_mistakes_, mistakes);
        const bool affordable =
            2 * epochs_ <= std::min(options_.epochs, 4096) && (stretch_ < 4 || epochs_ * samples_ < 2e5);
        if (epoch_ != half() || mistakes + 1 >= 0.9 * before || !affordable) return;
        epochs_ *= 2;
        stretch_ *= 2;
        seen_ = unseen_ = {};
        hold_out(0);
    }

    void hold_out(std::size_t part) {
        roster_.wake_all();
        for (const int sample : parts_[part].samples) roster_.rest(sample, half());
    }

    void score_held(const AnyTrainer& trainer, std::size_t part) {
        const auto score = trainer.average_scorer();
        score(parts_[part], unseen_);
        score(parts_[(part + 1) % parts_.size()], seen_);
    }

    AnyTrainer& trainer_;
    const Examples<T>& examples_;
    const Options& options_;
    Team& team_;
    double samples_;
    int epochs_;
    double share_;  ///< of all that the weights will have learned
    /// A layer's units are many and alike, so the weights may have a long way to go. Where few mistakes make
    /// little noise, the steps grow by this factor; and where the fit has been prolonged, by its stretch.
    double boldness_ = 1;
    double held_mistakes_ = 0;  ///< when they were last counted
    double stretch_ = 1;        ///< the epochs over those that were planned
    int epoch_ = 0;
    Stop stop_ = Stop::running;

    Roster roster_;
    Buffer<float> leads_;  ///< of those that are awake

    std::vector<Delegates> parts_;  ///< to hold out
    Scored seen_;
    Scored unseen_;
    std::optional<Optimism> optimism_;
};

/// Of the schedules that go through the samples in whole epochs, the one that the options ask for.
template <Number T, class AnyTrainer>
std::unique_ptr<Schedule<T>> whole_epochs(
    AnyTrainer& trainer, [[maybe_unused]] const std::optional<Experience<Real<T>>>& experience,
    const Examples<T>& examples, const Options& options, double samples, [[maybe_unused]] Team& team) {
    if (options.until != Until::plateau)
        return std::make_unique<Epochs<T, AnyTrainer>>(trainer, examples, options, 0);
    if constexpr (std::floating_point<T>) {
        if (options.margin > 0 && experience)
            return std::make_unique<FewPasses<T, AnyTrainer>>(trainer, *experience, examples, options,
                                                              samples, team);
    }
    // A constant step, with no margin, takes about three times as long to get as far.
    return std::make_unique<Epochs<T, AnyTrainer>>(trainer, examples, options,
                                                   3 * planned_epochs(samples, examples));
}

}  // namespace perceptron::detail

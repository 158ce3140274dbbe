// What to present in each epoch, and when to stop.
#pragma once

#include "../samples/random.hpp"
#include "report.hpp"
#include "survey.hpp"
#include "trainer.hpp"

namespace perceptron::detail {

template <Number T>
class Schedule {
public:
    virtual ~Schedule() = default;

    /// `last` is the survey of the weights that the epoch before proposed, if one was made.
    virtual Tally epoch(const std::optional<Survey>& last) = 0;

    void run_epoch(Report& report, const std::optional<Survey>& last = {}) {
        const Tally tally = epoch(last);
        ++report.epochs;
        report.updates += static_cast<Index>(tally.updates);
        report.mistakes.push_back(static_cast<Index>(tally.mistakes));
        report.stop = stop();
    }

    /// Why it has ended, if it has.
    virtual Stop stop() const { return Stop::running; }

    /// The weights to survey, if they are not the trainer's own.
    virtual std::optional<Parameters<T>> proposal() const { return std::nullopt; }

    /// Where a survey should leave each sample's lead; empty if the schedule has no use for them.
    virtual std::span<double> leads() { return {}; }

    /// How much surer the weights were on their own samples than they should be, if it has found that out.
    virtual std::optional<Optimism> optimism() const { return std::nullopt; }
};

/// The weights that matter: those of one class could all be 0.
template <Number T>
double free_weights(const Examples<T>& examples) {
    return static_cast<double>((examples.classes - 1) * examples.samples.inputs());
}

/// Enough to a weight that the weights cannot fit the noise.
inline constexpr double plenty_of_samples = 16;

/// The epochs that a fit needs. Many samples to a weight teach much in one epoch, and a few cost nothing to
/// repeat. Several classes take longer to settle, which pays where there is no noise to fit.
template <Number T>
int planned_epochs(double samples, const Examples<T>& examples) {
    const double weights = free_weights(examples);
    const double most = examples.classes > 2 && samples >= plenty_of_samples * weights ? 12 : 6;
    const double for_many =
        std::clamp(std::ceil((80000 + 60 * weights) / samples), samples < 1e6 ? 3.0 : 2.0, most);
    return static_cast<int>(std::clamp(5000 / samples, for_many, 1000.0));
}

/// Every sample in every epoch, until an epoch makes no update or `planned` epochs are over.
template <Number T, class AnyTrainer = Trainer<T>>
class Epochs : public Schedule<T> {
public:
    Epochs(AnyTrainer& trainer, const Examples<T>& examples, const Options& options, int planned)
        : trainer_(trainer), order_(examples.order()), random_{options.seed}, left_(planned) {
        if (options.shuffle) list_ = order_.numbers();
        if (options.keep == Keep::average) trainer.start_average();
    }

    Tally epoch(const std::optional<Survey>& /*last*/) override {
        random_.shuffle(list_);
        const Tally tally = trainer_.pass(list_.empty() ? order_ : Order::of(list_));
        stop_ = tally.updates == 0 ? Stop::converged : --left_ == 0 ? Stop::plateau : Stop::running;
        return tally;
    }

    Stop stop() const override { return stop_; }

private:
    AnyTrainer& trainer_;
    Order order_;
    std::vector<int> list_;  ///< empty to go in order
    Random random_;
    int left_;
    Stop stop_ = Stop::running;
};

}  // namespace perceptron::detail

// The schedule of `Options::until_separated()`: what to train on between two surveys of all the samples.
#pragma once

#include "schedule.hpp"

namespace perceptron::detail {

/// The `count` or so candidates with the smallest leads, and all those whose lead is at most `floor`.
inline std::vector<int> nearest(const Buffer<double>& leads, Order candidates, Index count, double floor) {
    if (count >= candidates.count) return candidates.numbers();
    // The limit is a quantile of enough of the leads that about 256 lie below it.
    std::vector<double> some;
    for (const int i : candidates.thinned(candidates.count * 256 / count)) some.push_back(leads[i]);
    const auto limit = some.begin() + size_of(some) * count / candidates.count;
    std::nth_element(some.begin(), limit, some.end());
    std::vector<int> chosen;
    for (Index i = 0; i < candidates.count; ++i) {
        if (leads[candidates[i]] <= std::max(floor, *limit))
            chosen.push_back(static_cast<int>(candidates[i]));
    }
    return chosen;
}

/// The convergence theorem holds for any order of presentation, so an epoch trains only on the samples
/// nearest the boundary. Two more devices speed up the early epochs:
///  - while the errors are no deeper than the jitter that single steps cause, the weights are doubled, which
///  is
///    the same as halving the step;
///  - the drift of the average from one epoch to the next is repeated, which crosses long, narrow valleys.
/// Both end after a fixed number of epochs. What is left corrects a wrong sample every epoch, from whatever
/// weights it was given, and so converges on separable data.
template <Number T>
class Separation : public Schedule<T> {
public:
    Separation(Trainer<T>& trainer, const Examples<T>& examples, const Options& options, Team& team)
        : trainer_(trainer),
          order_(examples.order()),
          team_(team),
          random_{options.seed},
          leads_(examples.samples.size()),
          weights_(trainer.current().neurons() * examples.samples.inputs()),
          averaging_(options.keep == Keep::average || options.margin > 0) {
        trainer.stepper.softness = 1;
    }

    Tally epoch(const std::optional<Survey>& last) override {
        std::vector<int> working =
            last ? nearest(leads_, order_,
                           std::max({static_cast<Index>(4 * last->errors), order_.count / 32, weights_}),
                           trainer_.stepper.threshold)
                 : first_choice();
        // The passes cost about as much as the survey that follows them.
        const Index budget = std::max<Index>(order_.count / 2, 8192);
        const Index wanted = !last || working.empty() ? 1 : std::max<Index>(3, budget / size_of(working));
        const auto passes = static_cast<Index>(team_.largest_of(static_cast<double>(wanted)));
        if (last) accelerate(*last);
        if (averaging_) trainer_.start_average();

        Tally total;
        const double steps_before = trainer_.steps();
        settled_ = false;
        for (Index pass = 0; pass < passes && !settled_; ++pass) {
            random_.shuffle(working);
            const Tally tally = trainer_.pass(Order::of(working));
            total = {pass == 0 ? tally.mistakes : total.mistakes, total.updates + tally.updates};
            settled_ = tally.mistakes == 0;
        }
        if (total.updates > 0) mean_step_ = (trainer_.steps() - steps_before) * team_.size() / total.updates;
        if (averaging_) mean_ = trainer_.average();
        return total;
    }

    /// The epoch's average, which is steadier, unless its last pass was free of mistakes.
    std::optional<Parameters<T>> proposal() const override {
        return (settled_ || !mean_ ? trainer_.current() : *mean_).parameters();
    }
    std::span<double> leads() override { return span_of(leads_); }

private:
    std::vector<int> first_choice() {
        const Index enough = std::clamp<Index>(40 * weights_, order_.count / 16, order_.count / 8);
        std::vector<int> all = order_.numbers();
        const auto count = extent(std::min(order_.count, std::max<Index>(enough, 1024)));
        random_.choose(all, count);
        all.resize(count);
        return all;
    }

    void accelerate([[maybe_unused]] const Survey& last) {
        constexpr int first_drift = 7;
        constexpr int last_epoch = 500;
        constexpr int most_doublings = 20;
        if constexpr (std::floating_point<T>) {
            constexpr T momentum = T{7} / 8;
            if (++epochs_ > last_epoch || !mean_ || trainer_.stepper.margin == 0) return;
            if (epochs_ >= first_drift)
                trainer_.rewrite([&](auto all) { all += momentum * (mean_->all() - mean_before_); });
            mean_before_ = mean_->all();
            // A run that lasts has far to travel, for which its steps must stay long.
            const double jitter = (epochs_ < first_drift ? 4 : 2) * trainer_.stepper.margin * mean_step_;
            if (last.depth >= jitter * last.errors || ++doublings_ > most_doublings) return;
            trainer_.double_weights();
            mean_before_ *= 2;
        }
    }

    Trainer<T>& trainer_;
    Order order_;
    Team& team_;
    Random random_;
    Buffer<double> leads_;
    Index weights_;  ///< their number
    bool averaging_;
    int epochs_ = 0;
    int doublings_ = 0;
    double mean_step_ = 1;
    bool settled_ = false;
    std::optional<Weights<T>> mean_;
    Eigen::VectorX<T> mean_before_;
};

}  // namespace perceptron::detail

// The schedule of `Options::until_separated()`: what to train on between two surveys of all the samples.
#pragma once

#include "random.hpp"
#include "survey.hpp"

namespace perceptron::detail {

/// The `count` or so candidates with the smallest leads, and all those whose lead is at most `floor`.
inline std::vector<int> nearest(const Buffer<double>& leads, const std::vector<int>& candidates, Index count,
                                double floor) {
    if (count >= size_of(candidates)) return candidates;
    // The limit is a quantile of some of the leads, found by halving its range.
    const Index stride = std::max<Index>(1, count / 256);
    Buffer<double> some;
    for (Index i = 0; i < size_of(candidates); i += stride) some.push_back(leads[candidates[extent(i)]]);
    double low = floor;
    double limit = std::max(floor, *std::max_element(some.data(), some.data() + some.size()));
    for (int halving = 0; halving < 60; ++halving) {
        const double middle = low / 2 + limit / 2;
        const Index below = stride * std::count_if(some.data(), some.data() + some.size(),
                                                   [=](double lead) { return lead <= middle; });
        (below < count ? low : limit) = middle;
        if (below >= count && below <= count + count / 8) break;
    }
    std::vector<int> chosen;
    for (const int i : candidates) {
        if (leads[i] <= limit) chosen.push_back(i);
    }
    return chosen;
}

/// The convergence theorem holds for any order of presentation, so a round trains only on the samples
/// nearest the boundary. Two more devices speed up the early rounds:
///  - while the errors are no deeper than the jitter that single steps cause, the weights are doubled, which
///    is the same as halving the step;
///  - the drift of the average from one round to the next is repeated, which crosses long, narrow valleys.
/// Both end after a fixed number of rounds. What is left corrects a wrong sample every round, from whatever
/// weights it was given, and so converges on separable data.
template <Number T>
class Separator {
public:
    /// `survey` is of the weights from `proposal`, and is absent in the first round.
    template <class Trainer, class Batch, class Team>
    PERCEPTRON_RARE Tally round(Trainer& trainer, const Examples<Batch>& examples,
                                const std::vector<int>& active, const Survey* survey, Random& random,
                                Team& team) {
        const Index samples = size_of(active);
        std::vector<int> working;
        double passes = 1;
        if (survey == nullptr) {
            working = active;
            const Index enough = std::clamp<Index>(40 * trainer.setup().neurons * trainer.setup().inputs,
                                                   samples / 16, samples / 8);
            const auto count = extent(std::min(samples, std::max<Index>(enough, 1024)));
            random.choose(working, count);
            working.resize(count);
        } else {
            const Index count = std::max({static_cast<Index>(4 * survey->errors), samples / 32,
                                          trainer.setup().neurons * trainer.setup().inputs});
            working = nearest(survey->leads, active, count, static_cast<double>(trainer.setup().threshold));
            // The passes cost about as much as the survey that follows them.
            if (!working.empty())
                passes = std::max(3.0, std::max(static_cast<double>(samples) / 2, 8192.0) /
                                           static_cast<double>(working.size()));
            team.largest(&passes, 1);
            accelerate(trainer, *survey);
        }
        Tally total;
        const double steps_before = trainer.steps();
        for (int pass = 0; pass < static_cast<int>(passes); ++pass) {
            random.shuffle(working);
            const Tally tally = team.pass(trainer, examples, Order::of(working));
            total += tally;
            settled_ = tally.mistakes == 0;
            if (settled_) break;
        }
        if (total.updates > 0) mean_step_ = (trainer.steps() - steps_before) * team.members() / total.updates;
        if constexpr (std::floating_point<T>) {
            if (trainer.setup().averaging) mean_ = trainer.mean_state(team);
        }
        return total;
    }

    /// The weights to survey: the round's average, which is steadier,
    /// unless the last pass was free of mistakes.
    template <class Trainer>
    Weights<T> proposal(const Trainer& trainer) const {
        return settled_ || mean_.empty() ? trainer.current() : trainer.read(mean_);
    }

private:
    template <class Trainer>
    PERCEPTRON_RARE void accelerate([[maybe_unused]] Trainer& trainer,
                                    [[maybe_unused]] const Survey& survey) {
        if constexpr (std::floating_point<T>) {
            constexpr int first_drift = 7;
            constexpr int last_round = 500;
            constexpr int most_doublings = 20;
            constexpr T momentum = T{7} / 8;
            if (++rounds_ <= last_round && !mean_.empty() && trainer.setup().margin > 0) {
                const Index size = size_of(mean_);
                if (rounds_ >= first_drift) {
                    trainer.rewrite([&](T* state, Index /*size*/) {
                        kernels::add_scaled(state, momentum, mean_.data(), size);
                        kernels::add_scaled(state, -momentum, mean_before_.data(), size);
                    });
                }
                mean_before_ = mean_;
                // A run that lasts has far to travel, for which its steps must stay long.
                const double jitter = (rounds_ < first_drift ? 4 : 2) * trainer.setup().margin * mean_step_;
                if (survey.depth < jitter * survey.errors && ++doublings_ <= most_doublings) {
                    trainer.double_weights();
                    kernels::add_scaled(mean_before_.data(), T{1}, mean_.data(), size);
                }
            }
            trainer.restart_average();
        }
    }

    int rounds_ = 0;
    int doublings_ = 0;
    double mean_step_ = 1;
    bool settled_ = false;
    Buffer<T> mean_;
    Buffer<T> mean_before_;
};

}  // namespace perceptron::detail

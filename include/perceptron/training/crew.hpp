// Shares the training of one set of weights among threads.
#pragma once

#include "pupil.hpp"

namespace perceptron::detail {

/// How a crew works. It follows from the data alone, so any number of threads gives the same weights.
struct Shifts {
    Index members;
    double samples;  ///< that a member presents between two mixes
};

/// A shift must be long enough to be worth a mix. A correction takes about as many mixes as there are members
/// to have its full effect, so a fit needs several times that many. A larger set therefore gets a larger
/// crew.
template <Number T>
Shifts plan_shifts(const Examples<T>& examples, const Weights<T>& weights, int epochs) {
    constexpr double mixes_per_member = 12;
    constexpr double most_copied = 0x1p26;  // weights, among all the members
    constexpr double fewest_samples = 64;   // of a shift: the loops take that long to get up to speed
    // These times, in nanoseconds, shape the crew and so the model. They are not to be tuned to a machine.
    constexpr double to_wake = 6000;
    constexpr double to_mix_a_weight = 1.5;
    constexpr double to_pick_a_sample = 12;
    const double to_score_a_value =
        static_cast<double>(weights.neurons() + 8) / (examples.samples.sparse() ? 4 : 32);

    const auto size = static_cast<double>(weights.all().size());
    const double each = to_pick_a_sample + to_score_a_value * values_each(examples.samples);
    const double shortest = std::max(fewest_samples, std::max(to_mix_a_weight * size, to_wake) / each);
    const double most_members = std::clamp(most_copied / size, 1.0, 16.0);
    const double members =
        std::sqrt(static_cast<double>(examples.order().count * epochs) / (mixes_per_member * shortest));
    const double hired = std::bit_floor(static_cast<unsigned>(std::clamp(members, 1.0, most_members)));
    return {static_cast<Index>(hired), shortest * members / hired};
}

/// Each of the S members trains a copy of the weights on its own samples, for one shift. The mean of their
/// changes, g, is only 1/S of what one pupil would have done with all those samples. Momentum makes up the
/// rest over the next shifts, and does not overshoot where the members agree, as their sum would (Chen and
/// Huo, 2016):
///
///     v = μ v + g,   w += g + μ v,   μ = 1 - 1/S
template <Number T>
class Crew {
public:
    Crew(const Shifts& shifts, const Weights<T>& weights)
        : shifts_(shifts),
          copies_(extent(shifts.members), weights),
          pupils_(copies_.size()),
          velocity_(Eigen::VectorX<T>::Zero(weights.all().size())) {}

    /// In place of `present(own, drill)`.
    Tally teach(Pupil<T>& own, const typename Pupil<T>::Presenter& present, const Drill& drill) {
        const auto members = static_cast<double>(shifts_.members);
        const auto mixes = std::max<Index>(
            1, static_cast<Index>(static_cast<double>(drill.order.count) / (members * shifts_.samples)));
        Tally total;
        std::vector<Tally> tallies(copies_.size());
        for (Index shift = 0; shift < mixes; ++shift) {
            const Drill shared = drill.slice(shift, mixes);
            in_parallel(shifts_.members, std::numeric_limits<double>::max(), [&](Index begin, Index end) {
                // A thread's members share one pupil's working memory, which then stays in its cache.
                std::optional<Pupil<T>>& pupil = pupils_[extent(begin)];
                if (!pupil) pupil.emplace(own.fellow());
                for (Index member = begin; member < end; ++member) {
                    pupil->weights = own.weights;
                    tallies[extent(member)] = present(*pupil, shared.slice(member, shifts_.members));
                    std::swap(pupil->weights, copies_[extent(member)]);
                }
            });
            Tally all;
            for (const Tally& tally : tallies) all += tally;
            own.clock += static_cast<double>(shared.order.count);
            if (all.updates == 0) continue;  // weights that get every sample right must stay
            // The sum of the steps follows the weights that it is made of.
            steps_velocity_ = momentum() * steps_velocity_ + all.steps / members;
            total += {all.mistakes, all.updates, all.steps / members + momentum() * steps_velocity_};
            mix(own, static_cast<T>(own.clock - static_cast<double>(shared.order.count) / 2));
        }
        return total;
    }

private:
    double momentum() const { return 1 - 1 / static_cast<double>(shifts_.members); }

    void mix(Pupil<T>& own, T time) {
        constexpr Index together = 1024;
        const auto mu = static_cast<T>(momentum());
        // The threads are awake, so even a little is worth sharing.
        const double work = 8 * nanosecond * static_cast<double>(shifts_.members);
        for_each_part({velocity_.size()}, together, work, [&](Index first, Order some) {
            const auto part = [&](auto&& vector) { return vector.segment(first, some.count); };
            auto w = part(own.weights.all());
            Eigen::Matrix<T, Dynamic, 1, 0, together> change;
            change.setZero(some.count);
            for (const Weights<T>& copy : copies_) change += part(copy.all()) - w;
            change /= static_cast<T>(shifts_.members);
            part(velocity_) = mu * part(velocity_) + change;
            change += mu * part(velocity_);
            w += change;
            if (own.lag) part(own.lag->all()) += time * change;
        });
    }

    Shifts shifts_;
    std::vector<Weights<T>> copies_;  ///< as each member left them
    std::vector<std::optional<Pupil<T>>> pupils_;
    Eigen::VectorX<T> velocity_;
    double steps_velocity_ = 0;
};

}  // namespace perceptron::detail

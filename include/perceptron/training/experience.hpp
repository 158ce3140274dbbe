// What a fit leaves with a model besides its weights, so that it can go on learning.
#pragma once

#include "evidence.hpp"
#include "step.hpp"

namespace perceptron {

template <std::floating_point T>
struct Experience {
    /// The samples that weights count for if nobody kept count.
    static constexpr double presumed_samples = 4096;

    Scaler<T> scaler{};
    Calibration calibration{};
    double norm = 1;                ///< the mean of ‖u‖² + 1
    double margin = 0;              ///< the lead that training wants
    double samples = 0;             ///< behind the weights
    Eigen::ArrayXd class_totals{};  ///< how those were spread over the classes; none if that is not known

    /// From weights in training units to a model's.
    void fold(Parameters<T>& p) const {
        scaler.fold(p);
        p *= static_cast<T>(calibration.gain);
        for (Index k = 0; k < p.neurons(); ++k) p.bias()[k] += static_cast<T>(calibration.offset(k));
        if (!p.finite()) detail::fail("the calibrated weights overflow the scalar; scale the inputs up");
    }

    void unfold(Parameters<T>& p) const {
        for (Index k = 0; k < p.neurons(); ++k) p.bias()[k] -= static_cast<T>(calibration.offset(k));
        p *= static_cast<T>(1 / calibration.gain);
        scaler.unfold(p);
    }

    /// Whether it can belong to weights of this size.
    bool suits(Index neurons, Index inputs) const {
        const Index scaled = scaler.empty() ? 0 : inputs;
        return scaler.centre.size() == scaled && scaler.factor.size() == scaled &&
               scaler.reach.size() == scaled && detail::size_of(calibration.offsets) <= neurons &&
               class_totals.size() <= std::max<Index>(neurons, 2) && calibration.gain > 0 &&
               calibration.samples >= 0 && norm >= 1 && margin >= 0 && samples >= 0 &&
               std::all_of(class_totals.begin(), class_totals.end(), [](double total) { return total >= 0; });
    }

    void fields(auto& archive, Index neurons, Index inputs) {
        archive.field("gain", calibration.gain);
        archive.field("margin", margin);
        scaler.fields(archive, inputs);
        if (archive.version() == 1) {
            norm = std::max(1.0, margin / Options{}.margin);
            samples = presumed_samples;
        } else {
            archive.field("experience", norm, samples, calibration.samples);
            archive.list("offsets", calibration.offsets);
            archive.list("class-totals", class_totals);
        }
        archive.require(suits(neurons, inputs), "its experience");
    }
};

namespace detail {

/// The scalar of an experience. Integer models have none.
template <Number T>
using Real = std::conditional_t<std::floating_point<T>, T, float>;

/// All that a model is, with its sizes and scalar made plain.
template <Number T>
struct Learned {
    Parameters<T> parameters;
    T threshold{};
    std::optional<Experience<Real<T>>>
        experience{};  ///< absent for weights that were trained to the textbook

    /// With these weights, which are in training units.
    Learned with(Parameters<T> trained) const {
        if constexpr (std::floating_point<T>) {
            if (experience) experience->fold(trained);
        }
        return {std::move(trained), threshold, experience};
    }
};

inline bool needs_experience(const Options& options) {
    return options.scale || options.margin > 0 || options.calibrate;
}

/// Brings the scaler, the norm and the margin up to date with more samples. The weights, which are in
/// training units, follow.
template <std::floating_point T>
void take_in(Experience<T>& experience, const std::vector<Parameters<T>*>& weights,
             const Examples<T>& examples, const Options& options, Team& team) {
    const Spread spread = measure(examples.samples, examples.order(), team);
    Scaler<T> scaler = options.scale ? choose_scaler<T>(spread) : Scaler<T>{};
    if (scaler.empty() || experience.scaler.empty() || keep_where_close(scaler, experience.scaler, spread)) {
        for (Parameters<T>* p : weights) carry(*p, experience.scaler, scaler);
    }
    const bool same_units = scaler.empty() == experience.scaler.empty();
    const double share = same_units ? spread.samples / (spread.samples + experience.samples) : 1;
    experience.norm =
        std::max(1.0, (1 - share) * experience.norm + share * mean_squared_norm(spread, scaler));
    experience.margin = options.margin * experience.norm;
    experience.scaler = std::move(scaler);
    if (!options.calibrate) experience.calibration = {};
}

/// For weights that no fit with a margin has sized: gives them the size of such a fit's, and counts them as
/// trained if they do far better than guessing.
template <std::floating_point T>
void adopt(Experience<T>& experience, Parameters<T>& p, const Examples<T>& examples, Team& team) {
    if (experience.margin == 0) return;
    const Evidence evidence(p, experience.scaler, examples, team);
    if (evidence.gap() == 0) return;
    p *= static_cast<T>(experience.margin / evidence.gap());
    experience.calibration = {};
    const double guessing = evidence.samples() * (1 - 1 / static_cast<double>(examples.classes));
    if (2 * evidence.mistakes() < guessing) experience.samples = Experience<T>::presumed_samples;
}

/// Adds to the totals of the classes. What has been learned knows nothing of a class that is new, and so from
/// then on counts for no more than `samples`.
template <std::floating_point T>
void count_classes(Experience<T>& experience, const Eigen::ArrayXd& more, double samples) {
    const Eigen::ArrayXd before = std::exchange(experience.class_totals, more);
    for (Index k = 0; k < more.size() && before.size() > 0; ++k) {
        if (k < before.size()) experience.class_totals[k] += before[k];
        if (more[k] == 0 || (k < before.size() && before[k] > 0)) continue;
        experience.samples = std::min(experience.samples, samples);
        experience.calibration.samples = std::min(experience.calibration.samples, samples / 16);
    }
}

}  // namespace detail
}  // namespace perceptron

// Learning from one sample, on a model's own weights. Nothing changes unless it succeeds.
#pragma once

#include "../core/checked.hpp"
#include "experience.hpp"

namespace perceptron::detail {

/// A sample in the units of a fit, for weights on x. A step of s u on the trained weights is one of s u
/// factor on those, and of s (1 - Σ u factor centre) on the bias.
template <Row X>
struct ScaledRow {
    using Scalar = typename X::Scalar;
    using Sum = std::common_type_t<Scalar, double>;
    X row;
    const Scaler<Scalar>& scaler;
    std::span<const int> centred;  ///< the inputs that have a centre
    Scalar wild;

    bool dot(const auto& neurons, std::span<Scalar> z) const { return row.dot(neurons, z); }

    double squared_norm() const {
        Sum total = 0;
        for_each([&](Index, Scalar u) { total += Sum{u} * u; });
        return static_cast<double>(total);
    }

    bool add_to(const auto& neuron, Scalar step) const {
        if (scaler.empty()) return row.add_to(neuron, step);
        bool fits = true;
        Sum bias_input = 1;
        for_each([&](Index j, Scalar u) {
            fits &= neuron.add(j, step, u * scaler.factor[j]);
            bias_input -= Sum{u * scaler.factor[j]} * scaler.centre[j];
        });
        return fits && neuron.add_to_bias(step, static_cast<Scalar>(bias_input));
    }

    /// Calls `visit(input, u)` for the inputs that are stored or have a centre.
    void for_each(auto visit) const {
        auto next = centred.begin();
        const auto catch_up = [&](Index until) {
            for (; next != centred.end() && *next <= until; ++next) {
                if (*next < until) visit(*next, scaler.apply(*next, 0, wild));
            }
        };
        row.for_each([&](Index j, Scalar x) {
            catch_up(j);
            visit(j, scaler.apply(j, x, wild));
        });
        catch_up(max_inputs);
    }
};

/// An experience as a model keeps it.
template <std::floating_point T>
struct Memory {
    Experience<T> experience;
    std::vector<int> centred{};  ///< listed, so that a step on a sparse sample does not look at every input

    explicit Memory(Experience<T> given) : experience(std::move(given)) {
        for (int j = 0; j < experience.scaler.centre.size(); ++j) {
            if (experience.scaler.centre[j] != 0) centred.push_back(j);
        }
    }

    template <Row X>
    Checked<ScaledRow<X>> scaled(const X& x, T wild) const {
        return {{x, experience.scaler, centred, wild}};
    }
};

/// The textbook's step.
template <Row X, Number T, Rule R>
Fault learn_plainly(auto& p, const X& x, int label, T threshold, std::span<T> z, const R& rule,
                    bool& mistake) {
    return learn(p, Checked<X>{x}, label, threshold, z, [&](const Contest& contest) -> std::optional<T> {
        mistake = contest.mistake;
        if (!mistake) return T{};
        return Stepper{.threshold = p.neurons() == 1 ? static_cast<double>(threshold) : 0}.step<T>(
            rule, contest, [&] { return x.squared_norm(); });
    });
}

/// The step that the fit would have taken, but shorter: its weights are an average, far steadier than its own
/// steps left them. Correcting only mistakes would wear them down, since the fit corrected every small lead.
template <Row X, std::floating_point T, Rule R>
Fault learn_on(auto& p, const Memory<T>& memory, const X& x, int label, T threshold, std::span<T> z,
               const R& rule, bool& mistake) {
    const Experience<T>& experience = memory.experience;
    const Calibration& calibration = experience.calibration;
    const auto u = memory.scaled(x, 1);
    return learn(p, u, label, threshold, z, [&](const Contest& as_predicted) -> std::optional<T> {
        mistake = as_predicted.mistake;
        // The offsets are no part of training. The rival is the one that the model sees.
        const auto offset = [&](int of) { return calibration.offset(p.neurons() == 1 ? of - 1 : of); };
        Contest contest = as_predicted;
        contest.lead = (contest.lead - offset(contest.label) + offset(contest.rival)) / calibration.gain;
        const double dead_zone = p.neurons() == 1 ? static_cast<double>(threshold) / calibration.gain : 0;
        const Stepper stepper{std::max(0.0, dead_zone - experience.margin), experience.margin,
                              experience.norm, 1.0 / 16};
        if (!stepper.due(contest)) return T{};
        return stepper.step<T>(rule, contest, [&] { return u.squared_norm(); }, calibration.gain);
    });
}

/// The least change of the weights after which `label` leads every rival by the threshold and `extra`.
/// Against one rival that is the modified delta rule at full rate. Several rivals are all brought down to one
/// level.
template <Row X, Number T>
Fault make_right(auto& p, const Checked<X>& x, int label, T threshold, double extra, std::span<T> z,
                 bool& mistake) {
    const auto step_for = [length = x.squared_norm() + 1](double move) {
        T step{};
        const double s = std::integral<T> ? std::ceil(move / length) : move / length;
        return kernels::is_finite(length) && convert(s, step) && kernels::is_finite(step)
                   ? std::optional(step)
                   : std::nullopt;
    };
    // One round is enough, unless the step is lost in the rounding of large scores.
    for (int round = 0; round < 64; ++round, extra *= 4) {
        if (!x.dot(p.view(), z)) return Fault::overflows_scores;
        const Contest contest = judge(z, label, threshold);
        if (!contest.mistake && (threshold == 0 || contest.lead > static_cast<double>(threshold)))
            return Fault::none;
        mistake = true;
        const double wanted = static_cast<double>(threshold) + extra;
        if (p.neurons() == 1) {
            const std::optional<T> s = step_for(wanted - contest.lead);
            if (!s || !correct(p, x, contest, *s)) return Fault::overflows_weights;
            continue;
        }
        // The level L at which z_k + Σ (z_l - L) = L + wanted, over the rivals above it.
        const auto above = [&](std::size_t l, double level) {
            return l != extent(label) && static_cast<double>(z[l]) > level;
        };
        double level = static_cast<double>(z[extent(label)]) - wanted;
        for (double before = std::numeric_limits<double>::lowest(); level > before;) {
            double total = static_cast<double>(z[extent(label)]) - wanted;
            double count = 1;
            for (std::size_t l = 0; l < z.size(); ++l) {
                total += above(l, level) ? static_cast<double>(z[l]) : 0;
                count += above(l, level) ? 1 : 0;
            }
            before = std::exchange(level, total / count);
        }
        const auto move_all = [&](const auto& row) {
            double raised = 0;
            for (std::size_t l = 0; l < z.size(); ++l) {
                const std::optional<T> s =
                    above(l, level) ? step_for(static_cast<double>(z[l]) - level) : T{};
                if (!s || (*s != 0 && !row.add_to(p.neuron(static_cast<Index>(l)), -*s))) return false;
                raised += static_cast<double>(*s);
            }
            T s{};
            return convert(raised, s) && row.add_to(p.neuron(label), s);
        };
        if (!move_all(Trial<X>{x}) || !move_all(x)) return Fault::overflows_weights;
    }
    return Fault::overflows_weights;
}

}  // namespace perceptron::detail

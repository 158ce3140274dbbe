// The two algorithms. Everything else in the library chooses samples and steps for them, or reaches their
// result sooner. `x.add_to(neuron, s)` is w += s x, b += s.
#pragma once

#include <optional>

#include "../kernels/largest.hpp"
#include "../samples/row.hpp"

namespace perceptron::detail {

/// How one sample fared against the best of the other classes.
struct Contest {
    int label;
    int rival;
    double lead;
    bool mistake;
};

/// The single-output perceptron:
///
///     h = b + w·x
///     if t h <= θ:   w += s t x,   b += s t
///
/// Its targets t = +1 and -1 are the labels 1 and 0. It is thus class 1, against a class 0 that always scores
/// 0.
struct SingleOutput {
    template <Number T>
    static Contest judge(int label, T h, T threshold) {
        const int t = 2 * label - 1;
        const Wide<T> lead = static_cast<Wide<T>>(t) * static_cast<Wide<T>>(h);
        return {label, 1 - label, static_cast<double>(lead), lead <= static_cast<Wide<T>>(threshold)};
    }

    template <Row X>
    static bool correct(auto& w, const X& x, const Contest& contest, typename X::Scalar s) {
        const int t = 2 * contest.label - 1;
        return x.add_to(w.neuron(0), s * static_cast<decltype(s)>(t));
    }
};

/// The m-class perceptron, for a sample of class k whose best rival is l:
///
///     z = W x + b,   δ = z_k - z_l
///     if l wins:   w_k += s x,  b_k += s;     w_l -= s x,  b_l -= s
///
/// The modified delta rule (rules.hpp) makes s = η (1 - δ) / (2 (‖x‖² + 1)). Ties go to the lowest label.
struct Multiclass {
    template <Number T>
    static Contest judge(int k, int l, T z_k, T z_l) {
        const double delta = static_cast<double>(z_k) - static_cast<double>(z_l);
        return {k, l, delta, z_l > z_k || (z_l == z_k && l < k)};
    }

    template <Row X>
    static bool correct(auto& w, const X& x, const Contest& contest, typename X::Scalar s) {
        return x.add_to(w.neuron(contest.label), s) && x.add_to(w.neuron(contest.rival), -s);
    }
};

// The rest of this file picks one of the two by the number of neurons, and joins its halves.

/// From the scores of the label and of its best rival.
template <Number T>
Contest judge(Index neurons, int label, int rival, T own, T other, T threshold) {
    // One of a single output's two scores is 0, and the other is h.
    return neurons == 1 ? SingleOutput::judge<T>(label, own + other, threshold)
                        : Multiclass::judge(label, rival, own, other);
}

/// From the score of every neuron.
template <Number T>
Contest judge(std::span<T> z, int label, T threshold) {
    if (z.size() == 1) return SingleOutput::judge(label, z[0], threshold);
    const int rival =
        z.size() == 2 ? 1 - label : static_cast<int>(kernels::largest(z.data(), size_of(z), label));
    return Multiclass::judge(label, rival, z[extent(label)], z[extent(rival)]);
}

/// Returns false on overflow.
template <Row X>
bool correct(auto& w, const X& x, const Contest& contest, typename X::Scalar s) {
    return w.neurons() == 1 ? SingleOutput::correct(w, x, contest, s) : Multiclass::correct(w, x, contest, s);
}

/// Presents one sample. `step(contest)` gives s, which is 0 to leave the weights alone. `z` is for the
/// scores.
template <Row X, Number T>
Fault learn(auto& w, const X& x, int label, T threshold, std::span<T> z, auto step) {
    if (!x.dot(w.view(), z)) return Fault::overflows_scores;
    const Contest contest = judge(z, label, threshold);
    const std::optional<T> s = step(contest);
    if (!s) return Fault::bad_step;
    return *s == 0 || correct(w, x, contest, *s) ? Fault::none : Fault::overflows_weights;
}

}  // namespace perceptron::detail

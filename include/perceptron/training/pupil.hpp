// Presents samples to the two algorithms, by the fastest loop that suits them.
#pragma once

#include "../kernels/stack.hpp"
#include "experience.hpp"
#include "weights.hpp"

namespace perceptron::detail {

/// Some samples to present, once each.
struct Drill {
    Stepper stepper;
    int rivals;  ///< with `leads`: how many of the best rivals a sample is held against, in turn
    Order order;
    /// Empty, or gets each sample's lead. Then a few samples may be judged by the same weights, which is
    /// faster.
    std::span<float> leads;

    /// Number `which` of so many equal parts.
    Drill slice(Index which, Index slices) const {
        const Order some = order.slice(which, slices);
        return {stepper, rivals, some,
                leads.empty() ? leads : leads.subspan(extent(some.first - order.first), extent(some.count))};
    }
};

/// What a drill came to. Counts are doubles, as a team adds them up.
struct Tally {
    double mistakes = 0;
    double updates = 0;
    double steps = 0;  ///< Σ s

    void operator+=(const Tally& more) {
        *this = {mistakes + more.mistakes, updates + more.updates, steps + more.steps};
    }
};

/// Weights, and the working memory to train them on one thread.
template <Number T>
class Pupil {
public:
    /// The one part of training that knows the rule.
    using Presenter = std::function<Tally(Pupil&, const Drill&)>;

    template <Rule R>
    static Presenter by(const R& rule);

    /// Starts from zero. The examples, and what `scaling` points to, must outlive it.
    Pupil(const Examples<T>& examples, Index neurons, T threshold, const kernels::Scaling<Real<T>>& scaling)
        : weights(neurons, examples.samples.inputs(), examples.samples.sparse()),
          examples_(examples),
          threshold_(threshold),
          scaling_(scaling) {}

    /// Another, with weights of zero and no lag.
    Pupil fellow() const { return {examples_, weights.neurons(), threshold_, scaling_}; }

    T threshold() const { return threshold_; }

    Weights<T> weights;
    std::optional<Weights<T>> lag;  ///< Σ τ Δw, where τ is the clock at each update; kept up if it is there
    double clock = 0;               ///< counts the samples

private:
    template <Rule R>
    class Presentation;

    /// With some more that can be read.
    const int* labels_of(Order part) {
        const Index size = part.count + kernels::DenseLoop<T>::most_rows;
        if (!part.listed() && part.first + size <= examples_.labels.size())
            return &examples_.labels[part.first];
        labels_.resize(size);
        for (Index i = 0; i < size; ++i) labels_[i] = i < part.count ? examples_.labels[part[i]] : 0;
        return labels_.data();
    }

    const Examples<T>& examples_;
    T threshold_;
    kernels::Scaling<Real<T>> scaling_;

    RowReader<T> reader_;
    std::optional<kernels::DenseLoop<T>> dense_;
    std::optional<kernels::SparseScaling<Real<T>>> sparse_;
    Buffer<int> labels_;
    std::vector<T> scores_;
};

/// One drill, by one rule. A sample is known by its place in the drill's order.
template <Number T>
template <Rule R>
class Pupil<T>::Presentation {
public:
    Presentation(Pupil& pupil, const R& rule, const Drill& drill)
        : pupil_(pupil), examples_(pupil.examples_), rule_(rule), drill_(drill) {}

    Tally run() {
        pupil_.scores_.resize(extent(pupil_.weights.neurons()));
        if constexpr (std::floating_point<T>) {
            examples_.samples.sparse() ? kernels::in_line([&] { present_sparse(); }) : present_dense();
        } else {
            for_each_row(examples_.samples, drill_.order,
                         [&](Index place, const auto& x) { present_row(place, x); });
        }
        pupil_.clock += static_cast<double>(drill_.order.count);
        return tally_;
    }

private:
    /// 0 if no correction is due. `round` counts the rivals that this sample has met.
    T step_for(Index place, int round, const Contest& contest, auto squared_norm) {
        if (!drill_.stepper.due(contest)) return 0;
        const double weight = examples_.weights.size() > 0 ? examples_.weights[drill_.order[place]] : 1;
        const std::optional<T> s = drill_.stepper.template step<T>(rule_, contest, squared_norm, weight);
        if (!s) examples_.samples.fail(drill_.order[place], Fault::bad_step);
        tally_ += {round == 0 && contest.mistake ? 1.0 : 0.0, 1, static_cast<double>(*s)};
        return *s;
    }

    /// The plain loop's body, for a row in training units.
    template <Row X>
    void present_row(Index place, const X& x) {
        const std::span<T> z = span_of(pupil_.scores_);
        const int label = examples_.labels[drill_.order[place]];
        int round = 0;
        const auto step = [&](const Contest& contest) {
            if (round == 0 && !drill_.leads.empty())
                drill_.leads[extent(place)] = static_cast<float>(contest.lead);
            const T s = step_for(place, round++, contest, [&] { return x.squared_norm(); });
            if (pupil_.lag && s != 0)
                correct(*pupil_.lag, x, contest,
                        s * static_cast<T>(pupil_.clock + static_cast<double>(place)));
            if (drill_.rivals > 1) z[extent(contest.rival)] = std::numeric_limits<T>::lowest() / 2;
            return s;
        };
        const Fault fault = learn(pupil_.weights, x, label, pupil_.threshold_, z, step);
        if (fault != Fault::none)
            kernels::out_of_line([&] { fail_at(examples_.samples, drill_.order[place], fault); });
        while (round < drill_.rivals && !drill_.leads.empty()) {
            const Contest contest = judge(z, label, pupil_.threshold_);
            if (!drill_.stepper.due(contest)) break;
            correct(pupil_.weights, x, contest, step(contest));
        }
    }

    void present_sparse() {
        auto& scaled = pupil_.sparse_;
        if (!scaled && pupil_.scaling_.centre != nullptr)
            scaled.emplace(pupil_.scaling_, examples_.samples.inputs());
        const Order order = drill_.order;
        const Index bytes_per_input = (pupil_.weights.neurons() + (scaled ? 4 : 0)) * Index{sizeof(T)};
        for_each_sparse_row(examples_.samples, order, bytes_per_input,
                            [&](Index place, const SparseRow<T>& x) {
                                if (place + 8 < order.count)
                                    kernels::prefetch(&examples_.labels[order[place + 8]]);
                                present_row(place, scaled ? SparseRow<T>::of((*scaled)(x.view())) : x);
                            });
    }

    /// The vector loops reach the plain loop's result sooner, and leave to it the rows that they cannot take.
    void present_dense() {
        const kernels::Neurons<T> shape = pupil_.weights.view();
        if (!pupil_.dense_) pupil_.dense_.emplace(shape.count, shape.inputs, pupil_.scaling_);
        const auto limit =
            static_cast<T>(drill_.stepper.wanted() * (1 + 1e-6));  // so that rounding hides no sample
        pupil_.reader_.read(
            examples_.samples, drill_.order, [&](Order part, const kernels::RowList<T>& rows) {
                const Index first = part.first - drill_.order.first;
                const kernels::Learner<T> learner{pupil_.weights.all().data(),
                                                  pupil_.lag ? pupil_.lag->all().data() : nullptr,
                                                  pupil_.clock + static_cast<double>(first),
                                                  shape.count,
                                                  shape.inputs,
                                                  shape.stride};
                const auto step = [this, first, neurons = shape.count, threshold = pupil_.threshold_](
                                      Index i, int round, int label, int rival, T own, T other,
                                      auto squared_norm) {
                    return this->step_for(first + i, round,
                                          judge(neurons, label, rival, own, other, threshold), squared_norm);
                };
                const auto plain = [&](Index i, std::span<const T> values) {
                    present_row(first + i, DenseRow<T>{values});
                };
                pupil_.dense_->present(learner, rows, pupil_.labels_of(part), limit,
                                       drill_.leads.empty() ? nullptr : &drill_.leads[extent(first)],
                                       drill_.rivals, step, plain);
            });
    }

    Pupil& pupil_;
    const Examples<T>& examples_;
    const R& rule_;
    const Drill drill_;
    Tally tally_;
};

template <Number T>
template <Rule R>
typename Pupil<T>::Presenter Pupil<T>::by(const R& rule) {
    return [rule](Pupil& self, const Drill& drill) { return Presentation<R>(self, rule, drill).run(); };
}

}  // namespace perceptron::detail

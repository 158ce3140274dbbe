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
    static constexpr bool real = std::floating_point<T>;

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
    Tally present(const R& rule, const Drill& drill) {
        const Stepper& stepper = drill.stepper;
        const Order order = drill.order;
        const std::span<float> leads = drill.leads;
        Tally tally;
        const Samples<T>& samples = examples_.samples;
        const auto step_for = [&](Index place, int round, const Contest& contest, auto squared_norm) -> T {
            if (!stepper.due(contest)) return 0;
            const std::optional<T> s =
                stepper.step<T>(rule, contest, squared_norm,
                                examples_.weights.size() > 0 ? examples_.weights[order[place]] : 1);
            if (!s) samples.fail(order[place], Fault::bad_step);
            tally += {round == 0 && contest.mistake ? 1.0 : 0.0, 1, static_cast<double>(*s)};
            return *s;
        };
        // The plain loop, on a row in training units.
        const auto learn_row = [&](Index place, const auto& x) {
            scores_.resize(extent(weights.neurons()));
            int round = 0;
            const auto step = [&](const Contest& contest) {
                if (round == 0 && !leads.empty()) leads[extent(place)] = static_cast<float>(contest.lead);
                const T s = step_for(place, round++, contest, [&] { return x.squared_norm(); });
                if (lag && s != 0)
                    correct(*lag, x, contest, s * static_cast<T>(clock + static_cast<double>(place)));
                if (drill.rivals > 1) scores_[extent(contest.rival)] = std::numeric_limits<T>::lowest() / 2;
                return s;
            };
            const int label = examples_.labels[order[place]];
            const Fault fault = learn(weights, x, label, threshold_, span_of(scores_), step);
            while (fault == Fault::none && round < drill.rivals && !leads.empty()) {
                const Contest contest = judge(span_of(scores_), label, threshold_);
                if (!stepper.due(contest)) break;
                correct(weights, x, contest, step(contest));
            }
            if (fault != Fault::none) kernels::out_of_line([&] { fail_at(samples, order[place], fault); });
        };
        if constexpr (!real) {
            for_each_row(samples, order, learn_row);
        } else if (samples.sparse()) {
            if (!sparse_ && scaling_.centre != nullptr) sparse_.emplace(scaling_, samples.inputs());
            kernels::in_line([&] {
                for_each_sparse_row(
                    samples, order, (weights.neurons() + (sparse_ ? 4 : 0)) * Index{sizeof(T)},
                    [&](Index place, const SparseRow<T>& x) {
                        if (place + 8 < order.count) kernels::prefetch(&examples_.labels[order[place + 8]]);
                        learn_row(place, sparse_ ? SparseRow<T>::of((*sparse_)(x.view())) : x);
                    });
            });
        } else {
            present_dense(drill, step_for, learn_row);
        }
        clock += static_cast<double>(order.count);
        return tally;
    }

    /// The vector loops reach the plain loop's result sooner, and leave to it the rows that they cannot take.
    void present_dense(const Drill& drill, const auto& step_for, const auto& learn_row) {
        const Order order = drill.order;
        const kernels::Neurons<T> shape = weights.view();
        if (!dense_) dense_.emplace(shape.count, shape.inputs, scaling_);
        reader_.read(examples_.samples, order, [&](Order part, const kernels::RowList<T>& rows) {
            const Index first = part.first - order.first;
            dense_->present(
                {weights.all().data(), lag ? lag->all().data() : nullptr, clock + static_cast<double>(first),
                 shape.count, shape.inputs, shape.stride},
                // The limit is generous, so that rounding hides no sample.
                rows, labels_of(part), static_cast<T>(drill.stepper.wanted() * (1 + 1e-6)),
                drill.leads.empty() ? nullptr : &drill.leads[extent(first)], drill.rivals,
                [&, first, neurons = shape.count](Index i, int round, int label, int rival, T own, T other,
                                                  auto squared_norm) {
                    return step_for(first + i, round, judge(neurons, label, rival, own, other, threshold_),
                                    squared_norm);
                },
                [&](Index i, std::span<const T> values) { learn_row(first + i, DenseRow<T>{values}); });
        });
    }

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

template <Number T>
template <Rule R>
typename Pupil<T>::Presenter Pupil<T>::by(const R& rule) {
    return [rule](Pupil& self, const Drill& drill) { return self.present(rule, drill); };
}

}  // namespace perceptron::detail

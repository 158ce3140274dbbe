#pragma once

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"
#include "progress.hpp"

namespace perceptron {

template <class Object>
struct Stored;

/// Trains on samples as they come, for ever, in constant memory.
///
/// Samples gather in a window of about a thousand, which then updates the scaling and is presented once.
/// The result depends on the samples and their order, not on how they were split into calls.
template <class Model, Rule R = typename Model::DefaultRule>
    requires std::floating_point<typename Model::Scalar>
class Stream {
    using Scalar = typename Model::Scalar;

public:
    /// Continues from the weights of `start`.
    /// Of the options, `epochs`, `until` and `warm_start` do not apply.
    explicit Stream(Model start, const Options& options = {}, const R& rule = {})
        : start_(std::move(start)),
          options_(detail::checked<Scalar>(options)),
          rule_(rule),
          progress_(detail::Access::get(start_), options_) {
        detail::check_rate<Scalar, detail::OnError::fail>("stream", rule);
        if (options.keep == Keep::best)
            detail::fail("stream: a stream keeps the last weights or the average, not the best");
        if (!grows && !options.class_weights.empty() &&
            detail::size_of(options.class_weights) != std::max<Index>(targets().neurons, 2)) {
            detail::fail("stream: there must be one of the class_weights for each class");
        }
        if (!options.sample_weights.empty())
            detail::fail("stream: give sample weights to learn, not in the options");
    }

    /// From now on a sample's influence halves with every `half_life` samples after it; 0 never forgets.
    void forget(double half_life) {
        if (!kernels::is_finite(half_life) || (half_life != 0 && half_life < 16))
            detail::fail("stream: the half-life must be 0, or finite and >= 16");
        half_life_ = half_life;
    }

    /// A label beyond the model's classes adds classes, unless their number is fixed in its type.
    template <Sample X = detail::List<Scalar>, Arithmetic Target>
    void learn(const X& x, Target target, double weight = 1) {
        const int label = targets().label(target);
        if (label < 0) targets().template refuse<detail::OnError::fail>(target, "stream: the target");
        check_weight(weight);
        detail::with_sample<Scalar, Dynamic, detail::OnError::fail>(
            "stream", x, start_.inputs(), [&](const auto& row) {
                if (!usable(row)) detail::fail("stream: the sample", detail::fault_of(row.values, row.count));
                add(row, label, weight);
                return true;
            });
    }

    /// If any sample is bad, none is taken.
    template <Batch X = detail::List<detail::List<Scalar>>, Targets Y = detail::List<int>>
    void learn(const X& samples, const Y& labels, const std::vector<double>& weights = {}) {
        detail::with_batch<Scalar>("stream", samples, start_.inputs(), [&](const auto& batch) {
            detail::TargetSet set = targets();
            if constexpr (detail::EigenDense<Y>) {
                if (Y::IsVectorAtCompileTime == 0 && labels.cols() > 1 && grows)
                    set.neurons = std::min(set.neurons, labels.cols());
            }
            const std::vector<int> checked = set.labels("stream", labels, batch.samples);
            for (const double weight : weights) check_weight(weight);
            if (!weights.empty() && weights.size() != checked.size())
                detail::fail("stream: there are ", batch.samples, " samples but ", weights.size(),
                             " weights");
            detail::for_each_row(batch, {batch.samples}, [&](Index i, const auto& row) {
                if (!usable(row)) detail::fail_at_row("stream", i, row.values, row.count);
            });
            detail::for_each_row(batch, {batch.samples}, [&](Index i, const auto& row) {
                add(row, checked[detail::extent(i)], weights.empty() ? 1 : weights[detail::extent(i)]);
            });
        });
    }

    /// The model that all the samples so far give. Asking does not affect what follows.
    Model model() const {
        if (samples_ == 0) return start_;
        detail::Progress<Scalar> progress = progress_;
        if (pending_.samples() > 0) train(progress, pending_);
        Model result = start_;
        detail::Access::set(
            result,
            progress.result(pending_.samples() > previous_.samples() ? pending_ : previous_, options_));
        return result;
    }

    /// How many have been taken, not counting those of weight 0.
    Index samples() const { return samples_; }

private:
    template <class>
    friend struct Stored;

    static constexpr bool grows = Model::BatchScores::ColsAtCompileTime == Dynamic;

    detail::TargetSet targets() const {
        detail::TargetSet set = detail::Access::targets(start_);
        if (grows) set.neurons = std::min(max_classes, max_weights / start_.inputs());
        return set;
    }

    /// Whether the parts fit together, as they must after loading.
    bool consistent() const {
        const Index inputs = start_.inputs();
        const Index neurons = progress_.current.neurons();
        const auto& moments = progress_.moments;
        const auto fits = [&](const auto& weights) {
            return weights.inputs() == inputs && weights.neurons() == neurons;
        };
        const auto per_input = [&](const std::vector<double>& values) {
            return detail::size_of(values) == inputs;
        };
        return fits(progress_.current) && fits(progress_.average) &&
               (grows ? neurons >= 2 : neurons == targets().neurons) && per_input(moments.mean) &&
               per_input(moments.squares) && per_input(moments.low) && per_input(moments.high) &&
               samples_ >= 0 && samples_ < std::numeric_limits<Index>::max() / 2 &&
               pending_.consistent(inputs, std::max<Index>(targets().neurons, 2)) &&
               previous_.consistent(inputs, detail::size_of(progress_.class_totals)) &&
               detail::size_of(progress_.class_totals) <= std::max<Index>(neurons, 2);
    }

    static void check_weight(double weight) {
        if (!kernels::is_finite(weight) || weight < 0 || weight > 1e9)
            detail::fail("stream: a weight must satisfy 0 <= weight <= 1e9");
    }

    template <class Row>
    static bool usable(const Row& row) {
        return kernels::is_finite(
            kernels::run<kernels::Dot, Scalar>(row.count, row.values, row.values, row.count));
    }

    /// A window is long enough to pay for the work on the whole model that follows it.
    bool full() const {
        const Index samples = pending_.samples();
        const Index values = detail::size_of(pending_.values);
        if (half_life_ > 0 && static_cast<double>(samples) >= half_life_ / 4) return true;
        if (!pending_.sparse()) return samples >= 1024 || (samples >= 16 && values >= Index{1} << 22);
        return samples >= 1024 && values + samples >= 4 * start_.inputs();
    }

    template <class Row>
    void add(const Row& row, int label, double weight) {
        if (weight == 0) return;
        if (!pending_.template takes<Row>()) flush();
        pending_.add(row, label, weight);
        ++samples_;
        if (full()) flush();
    }

    void train(detail::Progress<Scalar>& progress, const detail::Window<Scalar>& window) const {
        if (grows) progress.widen(*std::max_element(window.labels.begin(), window.labels.end()) + 1);
        const double kept =
            half_life_ > 0 ? std::exp2(-static_cast<double>(window.samples()) / half_life_) : 1;
        window.view(start_.inputs(), [&](const auto& batch) {
            progress.train(batch, window, options_, rule_, start_.threshold(), kept);
        });
    }

    /// A window that overflows the weights is dropped, and the stream goes on from before it.
    void flush() {
        detail::Window<Scalar> window = std::exchange(pending_, {});
        detail::Progress<Scalar> progress = progress_;
        samples_ -= window.samples();
        train(progress, window);
        samples_ += window.samples();
        progress_ = std::move(progress);
        pending_ = std::exchange(previous_, std::move(window));
        pending_.clear();
    }

    Model start_;
    Options options_;
    R rule_;
    double half_life_ = 0;
    Index samples_ = 0;
    detail::Progress<Scalar> progress_;
    detail::Window<Scalar> pending_;
    detail::Window<Scalar> previous_;  ///< kept for calibration
};

}  // namespace perceptron

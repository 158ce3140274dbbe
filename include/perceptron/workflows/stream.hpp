#pragma once

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"
#include "progress.hpp"

namespace perceptron {

/// Trains a perceptron or a `Layered` one on samples as they come, for ever, in bounded memory.
///
/// Samples gather in a window of about a thousand, which then updates the scaling and is presented once.
/// The result depends on the samples and their order, not on how they were split into calls.
template <class Model, Rule R = typename Model::DefaultRule>
    requires std::floating_point<typename Model::Scalar>
class Stream {
    using Scalar = typename Model::Scalar;

public:
    static constexpr bool holds_samples = true;

    /// Continues from the weights of `start`. Of the options, `epochs`, `until` and `warm_start` do not
    /// apply.
    explicit Stream(Model start, const Options& options = {}, const R& rule = {})
        : options_(options), rule_(rule), progress_(std::move(start), options.seed) {
        check_settings();
    }

    explicit Stream(Blank tag) : Stream(Model(tag)) {}

    /// From now on a sample's influence halves with every `half_life` samples after it; 0 never forgets.
    void forget(double half_life) {
        if (!kernels::is_finite(half_life) || (half_life != 0 && half_life < 16))
            detail::fail("stream: the half-life must be 0, or finite and >= 16");
        half_life_ = half_life;
    }

    /// A label beyond the model's classes adds classes, unless their number is fixed in its type.
    template <Sample X = List<Scalar>, Arithmetic Target>
    void learn(const X& x, Target target, double weight = 1) {
        const int label = targets().label(target);
        if (label < 0) targets().refuse(target, "stream: the target");
        check_weight(weight);
        const detail::Fault fault = detail::visit_row<Scalar>(x, inputs(), 0, [&](const auto& row, auto) {
            if (!detail::all_finite(row.values)) return detail::Fault::not_finite;
            add(row, label, weight);
            return detail::Fault::none;
        });
        if (fault != detail::Fault::none)
            detail::fail_on_sample("stream", fault, detail::size_of(x), inputs());
    }

    /// If any sample is bad, none is taken.
    template <Batch X = List<List<Scalar>>, Targets Y = List<int>>
    void learn(const X& batch, const Y& labels, const std::vector<double>& weights = {}) {
        const Samples<Scalar> samples("stream", batch, inputs());
        detail::TargetSet set = targets();
        if constexpr (detail::EigenDense<Y>) {
            if (Y::IsVectorAtCompileTime == 0 && labels.cols() > 1 && grows)
                set.neurons = std::min(set.neurons, labels.cols());
        }
        const Eigen::VectorXi checked = set.labels("stream", labels, samples.size());
        for (const double weight : weights) check_weight(weight);
        if (!weights.empty() && detail::size_of(weights) != samples.size())
            detail::fail("stream: there are ", samples.size(), " samples but ", weights.size(), " weights");
        detail::require_finite(samples, {samples.size()});
        if (samples.sparse() && !samples.compressed().tidy(inputs()))
            detail::fail("stream: a row has repeated or unsorted indices");
        detail::for_each_row(samples, {samples.size()}, [&](Index i, const auto& row) {
            add(row, checked[i], weights.empty() ? 1 : weights[detail::extent(i)]);
        });
    }

    /// The model that all the samples so far give. Asking does not affect what follows.
    Model model() const {
        if (pending_.size() == 0) return progress_.result(options_);
        detail::Progress<Model> progress = progress_;
        detail::Window<Scalar> window = pending_;
        progress.learn(window, options_, rule_, kept());
        return progress.result(options_);
    }

    /// How many have been taken, not counting those of weight 0.
    Index samples() const { return samples_; }

    void fields(auto& archive) {
        detail::Progress<Model>& progress = progress_;
        archive.kind("kind", "stream");
        progress.start.fields(archive);
        archive.field("options", options_.keep, options_.shuffle, options_.scale, options_.margin,
                      options_.calibrate, options_.balanced);
        archive.list("class-weights", options_.class_weights);
        archive.field("rate", rule_.rate);
        archive.fingerprint("rule", {rule_(0.0, 1.0), rule_(3.0, 7.0)});
        if (archive.version() == 1) {
            read_version_1(archive);
        } else {
            archive.field("progress", samples_, half_life_, progress.streamed, progress.counted,
                          progress.random.state, options_.seed);
            weight_fields(archive);
            progress.experience.fields(archive, progress.current.neurons(), progress.current.inputs());
            archive.objects("reserve", progress.reserve.classes, inputs(), progress.classes());
        }
        pending_.fields(archive, inputs(), targets().classes());
        const Index totals = progress.experience.class_totals.size();
        archive.require(samples_ >= 0 && samples_ < std::numeric_limits<Index>::max() / 2 &&
                            progress.streamed >= 0 && progress.counted >= 0 &&
                            detail::size_of(progress.reserve.classes) <= totals &&
                            (progress.streamed == 0 || totals == progress.classes()),
                        "its state");
        check_settings();
        if (archive.reading) forget(half_life_);
    }

private:
    using Output = std::remove_cvref_t<decltype(detail::output_of(std::declval<const Model&>()))>;
    static constexpr bool grows = Output::BatchScores::ColsAtCompileTime == Dynamic;

    Index inputs() const { return progress_.start.inputs(); }

    detail::TargetSet targets() const {
        detail::TargetSet set = detail::targets_of(detail::output_of(progress_.start));
        if (grows) set.neurons = std::min(max_classes, max_weights / progress_.current.inputs());
        return set;
    }

    void check_settings() const {
        detail::checked<Scalar>(options_);
        detail::check_rate<Scalar>("stream", rule_.rate);
        if (options_.keep != Keep::last && options_.keep != Keep::average)
            detail::fail("stream: a stream keeps the last weights or the average, not the best");
        if (!grows && !options_.class_weights.empty() &&
            detail::size_of(options_.class_weights) != targets().classes())
            detail::fail("stream: there must be one of the class_weights for each class");
        if (!options_.sample_weights.empty())
            detail::fail("stream: give sample weights to learn, not in the options");
    }

    static void check_weight(double weight) {
        if (!kernels::is_finite(weight) || weight < 0 || weight > 1e9)
            detail::fail("stream: a weight must satisfy 0 <= weight <= 1e9");
    }

    /// A window is long enough to pay for the work on the whole model that follows it.
    bool full() const {
        const Index samples = pending_.size();
        const Index values = detail::size_of(pending_.values);
        if (half_life_ > 0 && static_cast<double>(samples) >= half_life_ / 4) return true;
        if (!pending_.sparse()) return samples >= 1024 || (samples >= 16 && values >= Index{1} << 22);
        return samples >= 1024 && values + samples >= 4 * inputs();
    }

    double kept() const {
        return half_life_ > 0 ? std::exp2(-static_cast<double>(pending_.size()) / half_life_) : 1;
    }

    template <class Row>
    void add(const Row& row, int label, double weight) {
        if (weight == 0) return;
        pending_.add(row, inputs(), label, weight);
        ++samples_;
        if (full()) kernels::out_of_line([&] { flush(); });
    }

    void flush() {
        // A window that overflows the weights is dropped, and the stream goes on without it.
        const double share = kept();
        const Index count = pending_.size();
        detail::Window<Scalar> window = std::exchange(pending_, {});
        samples_ -= count;
        progress_.learn(window, options_, rule_, share);
        samples_ += count;
        pending_ = std::move(window);
        pending_.clear();
    }

    void weight_fields(auto& archive) {
        const Parameters<Scalar>& current = progress_.current;
        progress_.current.fields(archive);
        progress_.average.fields(archive);
        archive.require(progress_.average.neurons() == current.neurons() &&
                            progress_.average.inputs() == current.inputs() &&
                            current.inputs() == detail::output_of(progress_.start).inputs() &&
                            (grows ? current.neurons() >= 2 : current.neurons() == targets().neurons),
                        "its state");
    }

    /// That version kept the inputs' moments, which nothing needs now, and one earlier window. It centred
    /// every input, and calibrated on that window whenever it was asked for its model.
    void read_version_1(auto& archive) {
        detail::Progress<Model>& progress = progress_;
        double averaged = 0;
        double unused = 0;
        archive.field("progress", samples_, half_life_, averaged, unused, progress.random.state);
        weight_fields(archive);
        std::optional<Experience<Scalar>> units;
        archive.optional("scaled", units, progress.current.neurons(), progress.current.inputs());
        Experience<Scalar>& experience = progress.experience = units.value_or(Experience<Scalar>{});
        archive.list("class-totals", experience.class_totals);
        for (Eigen::ArrayXd moments; const char* key : {"mean", "squares", "low", "high"})
            archive.list(key, moments);
        detail::Window<Scalar> previous;
        previous.fields(archive, inputs(), experience.class_totals.size());
        if (previous.size() == 0) {
            progress = detail::Progress<Model>(progress.start, progress.random.state);
            return;
        }
        archive.require(experience.class_totals.size() == progress.classes() &&
                            (experience.class_totals >= 0).all() && experience.class_totals.sum() > 0,
                        "its state");
        Scaler<Scalar> scaler = options_.scale ? experience.scaler : Scaler<Scalar>{};
        scaler.centre = ((scaler.centre * scaler.factor).abs() * 4 < 1).select(0, scaler.centre);
        for (Parameters<Scalar>* p : {&progress.current, &progress.average})
            detail::carry(*p, experience.scaler, scaler);
        experience.scaler = scaler;
        if (options_.keep == Keep::last) progress.average = progress.current;
        experience.samples = progress.counted = progress.streamed =
            options_.keep == Keep::last ? experience.class_totals.sum() : averaged;
        progress.keep(previous, previous.size());
        if (options_.calibrate) experience.calibration = progress.calibration(options_, false);
        detail::Learned<Scalar> learned{{1, 1},
                                        detail::output_of(progress.start).threshold(),
                                        units ? std::optional(experience) : std::nullopt};
        progress.start = detail::with_output(progress.start, learned.with(progress.average));
        progress.streamed = 0;
    }

    Options options_;
    R rule_;
    double half_life_ = 0;
    Index samples_ = 0;
    detail::Progress<Model> progress_;
    detail::Window<Scalar> pending_;
};

}  // namespace perceptron

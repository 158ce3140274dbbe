// A whole fit of sparse weights.
#pragma once

#include <numeric>

#include "few_passes.hpp"
#include "sparse_trainer.hpp"

namespace perceptron::detail {

/// All that a sparse model is.
struct SparseLearned {
    kernels::SparseWeights weights;
    Experience<float> experience{};  ///< its class totals are by weight
    float grain = 1;                 ///< a fit leaves the weights whole numbers of `grain_of(input)`

    float grain_of(Index input) const {
        return experience.scaler.empty() ? grain : grain * experience.scaler.factor[input];
    }
};

inline float power_of_two_near(double x) {
    return std::ldexp(1.0F, std::clamp(static_cast<int>(std::lround(std::log2(x))), -60, 60));
}

/// Centres nothing, so that an input that no step touched keeps no weight. Inputs of like size share a
/// factor, which keeps a weighting such as tf-idf.
inline Scaler<float> sparse_scaler(const SparseBatch& rows, Order order) {
    Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(rows.inputs);
    Eigen::ArrayXd counts = sizes;
    SparseReader(rows).read(order, [&](Index, const SparseRow<float>& row) {
        row.for_each([&](Index j, double x) {
            sizes[j] += x * x;
            counts[j] += 1;
        });
    });
    sizes = (counts > 0).select((sizes / counts.max(1)).sqrt(), 1);
    const double usual = std::exp((counts * sizes.log()).sum() / std::max(counts.sum(), 1.0));
    using Array = Scaler<float>::Array;
    Scaler<float> scaler{Array::Zero(rows.inputs), Array(rows.inputs), Array::Constant(rows.inputs, 1e9F)};
    for (Index j = 0; j < rows.inputs; ++j)
        scaler.factor[j] = power_of_two_near(
            1 / (counts[j] == 0 || (sizes[j] < 4 * usual && 4 * sizes[j] > usual) ? usual : sizes[j]));
    return scaler;
}

/// The model of these trained weights, times the gain and rounded to an eighth or so of their usual size. If
/// `compact`, it drops the smallest, which make up 1% of the sum of their squares; or up to 8%, while
/// millions are left.
inline void prune(const kernels::SparseWeights& trained, SparseLearned& model, bool compact) {
    const Calibration& calibration = model.experience.calibration;
    // Only differences between the classes matter, so of two the first needs no weights.
    const auto for_each = [&](Index input, auto visit) {
        if (trained.neurons() > 2)
            return trained.for_each(input, [&](int k, double w) { visit(k, calibration.gain * w); });
        double difference = 0;
        trained.for_each(input, [&](int k, double w) { difference += k == 0 ? -w : w; });
        if (difference != 0) visit(1, calibration.gain * difference);
    };
    // Calls `visit(a slice's own result, input, class, weight)` for all of them, and returns the results.
    const auto by_slices = [&]<class Result>(const Result& none, auto visit) {
        std::vector<Result> results(extent(slices_for(trained.inputs(), 1024)));
        each_in_parallel(size_of(results), trained.work(), [&](Index slice) {
            Result own = none;
            const Order inputs = Order{trained.inputs()}.slice(slice, size_of(results));
            for (Index j = inputs.first; j < inputs.first + inputs.count; ++j)
                for_each(j, [&](int k, double w) { visit(own, j, k, w); });
            results[extent(slice)] = std::move(own);
        });
        return results;
    };
    const auto sum_of = [&]<class Sums>(const Sums& zeros, auto visit) {
        const std::vector<Sums> all = by_slices(zeros, visit);
        return std::accumulate(all.begin(), all.end(), zeros);
    };
    const Eigen::Array2d totals = sum_of(
        Eigen::Array2d(0, 0), [](auto& sums, Index, int, double w) { sums += Eigen::Array2d(w * w, 1); });
    const double squares = totals[0];
    double count = totals[1];
    if (!kernels::is_finite(squares)) fail("training overflowed the weights; scale the inputs down");
    model.grain = count > 0 ? power_of_two_near(std::sqrt(squares / count) / (compact ? 8 : 1024)) : 1;
    const auto grains = [per_grain = 1.0 / model.grain](double w) {
        return static_cast<Index>(w * per_grain + (w < 0 ? -0.5 : 0.5));
    };

    // Of each size in grains.
    const auto counts = sum_of(
        Eigen::Array<double, 16, 1>::Zero().eval(),
        [&](auto& sums, Index, int, double w) { sums[std::min<Index>(std::abs(grains(w)), 15)] += 1; });
    Index least = 1;
    for (double lost = 0; compact && least < 15; ++least) {
        count -= counts[least - 1];
        lost += counts[least] * std::pow(static_cast<double>(least) * model.grain, 2);
        if (lost > (count > 1.8e6 ? 0.08 : 0.01) * squares) break;
    }

    using Kept = std::vector<kernels::SparseWeights::Addition>;
    const auto keep = [&](Kept& kept, Index j, int k, double w) {
        if (std::abs(grains(w)) >= least)
            kept.push_back({static_cast<int>(j), k, static_cast<float>(grains(w)) * model.grain_of(j)});
    };
    for (const Kept& kept : by_slices(Kept(), keep)) {
        for (const auto& [j, k, weight] : kept) model.weights.at(j, k) = weight;
    }
    for (Index k = 0; k < trained.neurons(); ++k)
        model.weights.bias()[extent(k)] =
            static_cast<float>(calibration.gain * trained.bias()[extent(k)] + calibration.offset(k));
}

/// `examples` have the labels and weights of the `rows`.
inline Report train(SparseLearned& model, SparseBatch rows, const Examples<float>& examples,
                    const Options& options, const SparseTrainer::Step& step,
                    const std::function<void(const Report&)>& on_epoch) {
    const auto samples = static_cast<double>(examples.order().count);
    if (samples == 0) fail("fit: there are no samples");
    Experience<float>& experience = model.experience;
    if (options.scale) {
        experience.scaler = sparse_scaler(rows, examples.order());
        rows.fill = [&, raw = rows.fill](Order order, CompressedCopy<float>& to) {
            Index entry = to.values.size();
            for (raw(order, to); entry < to.values.size(); ++entry)
                to.values[entry] *= experience.scaler.factor[to.indices[entry]];
        };
    }
    constexpr Index most_kept = Index{3} << 25;  // entries, of 8 bytes
    SparseReader reader(rows, most_kept);
    const std::vector<int> some = examples.some(1024);
    reader.read(Order::of(some), [&](Index, const SparseRow<float>& x) {
        experience.norm += x.squared_norm() / static_cast<double>(some.size());
    });
    // Where each sample has weights almost to itself, a wider margin carries over better.
    experience.margin = 1.5 * options.margin * experience.norm;
    rows.head_start *=
        static_cast<float>(std::max(experience.margin / 3, 1.0));  // the margin is about 3 in log-odds

    Team alone;
    SparseTrainer trainer(reader, examples, step);
    trainer.stepper = {0, experience.margin, experience.norm};
    const auto schedule = whole_epochs<float>(trainer, experience, examples, options, samples, alone);
    Report report;
    while (report.stop == Stop::running) {
        schedule->run_epoch(report);
        if (report.stop == Stop::running && report.epochs == options.epochs) report.stop = Stop::epoch_limit;
        if (on_epoch) on_epoch(report);
    }

    const kernels::SparseWeights& trained = trainer.settle();
    if (options.calibrate) {
        Scored scored;
        trainer.average_scorer()(delegates(examples, 1), scored);
        // So many weights fit their own samples too well for those to show an offset.
        experience.calibration = Evidence(scored, alone).best(false, schedule->optimism());
    }
    experience.samples = samples;
    experience.class_totals = Eigen::ArrayXd::Zero(examples.classes);
    for (Index i = 0; i < rows.size; ++i) experience.class_totals[examples.labels[i]] += examples.weight(i);
    if (rows.head_start.size() > 0) experience.class_totals.setOnes();  // the other model has the base rates
    prune(trained, model, options.until == Until::plateau);
    return report;
}

}  // namespace perceptron::detail

// Training on many machines by iterative parameter mixing (McDonald, Hall and Mann, 2010).
#pragma once

#include "../layers/sapling.hpp"
#include "association.hpp"
#include "mpi_ranks.hpp"

namespace perceptron {

struct DistributedReport : Report {
    Index mixes = 0;  ///< how often the weights were averaged
    Index bytes = 0;  ///< that this rank handed to MPI
};

namespace detail {

/// A rank left alone with unusual samples fits those, and the average of such weights fits nobody's. So the
/// more a shard differs from the whole, in its classes or its means, the more often the ranks mix.
template <std::floating_point T>
Index mixing_interval(const Examples<T>& shard, Team& team) {
    const Eigen::ArrayXd own_counts = class_counts(shard);
    Eigen::ArrayXd counts = own_counts;
    team.sum(span_of(counts));
    const std::vector<int> some = shard.some(4096);
    Team alone;
    const Spread own = measure(shard.samples, Order::of(some), alone);
    const Spread all = measure(shard.samples, Order::of(some), team);
    double shift = 0;
    for (std::size_t j = 0; j < all.inputs.size(); ++j) {
        if (all.inputs[j].deviation > 0)
            shift += std::pow((own.inputs[j].mean - all.inputs[j].mean) / all.inputs[j].deviation, 2);
    }
    // About 0.5 for shards that share no class.
    const double distance = team.largest_of(
        some.empty() ? 0
                     : std::max(std::sqrt(shift / static_cast<double>(all.inputs.size())),
                                (own_counts / own_counts.sum() - counts / counts.sum()).abs().sum() / 2));
    return distance < 0.05 ? 0 : std::max<Index>(8, static_cast<Index>(2 / (distance * distance)));
}

/// An even part of all the shards, the same for every member: enough to shape a layer.
template <std::floating_point T>
Examples<T> pooled(const Examples<T>& shard, Team& team) {
    const double total = team.sum_of(static_cast<double>(shard.order().count));
    if (total == 0) fail("fit: there are no samples");
    const Index inputs = shard.samples.inputs();
    const double share = static_cast<double>(TreePool<T>::size_for(inputs)) / total;
    const std::vector<int> own = some_of_every_class(
        shard, static_cast<Index>(std::ceil(share * static_cast<double>(shard.order().count))));
    Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(team.size());
    counts[team.rank()] = static_cast<double>(own.size());
    team.sum(span_of(counts));
    const Eigen::ArrayX<Index> quotas = counts.cast<Index>();
    if (quotas.sum() * inputs > max_weights)
        fail("fit_distributed: to shape a layer the ranks would pool ", quotas.sum(), " samples of ", inputs,
             " inputs, which is above the limit of ", max_weights, " values");
    require_finite(shard.samples, Order::of(own));
    const auto values = std::make_shared<RowMatrix<T>>(RowMatrix<T>::Zero(quotas.sum(), inputs));
    Eigen::VectorXd labels = Eigen::VectorXd::Zero(quotas.sum());
    const Index first = quotas.head(team.rank()).sum();
    values->middleRows(first, size_of(own)) = shard.samples.matrix(own);
    labels.segment(first, size_of(own)) = shard.labels(own).template cast<double>();
    team.sum(span_of(*values));
    team.sum(span_of(labels));
    return {Samples<T>("fit", *values, inputs).keeping(values), labels.cast<int>(), shard.classes};
}

/// Every rank shapes the layer from the same samples and seed. Rounding could still part them, as could a
/// warm start.
template <class Model, class Front, std::floating_point T, Rule R>
Report fit_on_ranks(Layered<Model, Front>& model, Examples<T> shard, Options options, const R& rule,
                    Ranks& ranks) {
    ranks.require_equal({static_cast<double>(model.units()), model.fitted() ? 1.0 : 0.0}, "their models");
    options.warm_start &= model.fitted();
    shard.samples = shard.samples.by_rows();
    const Examples<T> common = pooled(shard, ranks);
    auto layer = model.layer();
    if (!options.warm_start) layer.fit(common, model.units(), options.seed);
    const char* const what = "their layers; give them one seed, and if their CPUs differ, one use_path";
    ranks.require_equal({static_cast<double>(layer.units()), static_cast<double>(options.seed % 1000000007)},
                        what);
    Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(layer.units());
    const Samples<T> few = common.samples.only(common.some(2048));
    for_each_row(units_of(layer, few), {few.size()}, [&](Index, const auto& row) {
        row.for_each([&](Index j, T value) { sizes[j] += std::abs(static_cast<double>(value)); });
    });
    ranks.require_equal({sizes.begin(), sizes.end()}, what, 1e-3);

    Model output = model.output();
    shard.samples = units_of(layer, shard.samples);
    const Report report = fit_examples(output, std::move(shard), options, rule, {}, ranks);
    model = Layered<Model, Front>::assembled(model.inputs(), std::move(output), std::move(layer));
    return report;
}

template <class Model, std::floating_point T, Rule R>
Report fit_on_ranks(Model& model, Examples<T> shard, const Options& options, const R& rule, Ranks& ranks) {
    return fit_examples(model, std::move(shard), options, rule, {}, ranks);
}

}  // namespace detail

/// `fit` on the union of the ranks' shards. Every rank calls it, with a model of the same size and the same
/// options, and ends with the same model; or with the same error, and its model as it was. A shard may be
/// empty, and the model `Layered`. The weights are averaged after every `interval` samples of a rank. With 0,
/// that is once an epoch, or more often if the shards differ.
template <class Model, TrainingBatch X, Targets Y, Rule R = typename Model::DefaultRule>
    requires std::floating_point<typename Model::Scalar>
DistributedReport fit_distributed(MPI_Comm communicator, Model& model, const X& shard, const Y& targets,
                                  const Options& options = {}, const R& rule = {}, Index interval = 0) {
    using Scalar = typename Model::Scalar;
    detail::Ranks ranks(communicator);
    std::optional<Model> fitted;
    Report report;
    try {
        fitted = model;
        const auto number = [](auto value) { return static_cast<double>(value); };
        const detail::TargetSet set = detail::targets_of(detail::output_of(model));
        if (interval < 0) detail::fail("fit_distributed: the interval must be >= 0");
        detail::checked<Scalar>(options);
        ranks.require_equal({number(model.inputs()), number(set.neurons),
                             number(detail::output_of(model).threshold()), number(sizeof(Scalar))},
                            "their models");
        ranks.require_equal(
            {number(options.epochs), number(options.until), number(options.keep), number(options.scale),
             options.margin, number(options.calibrate), number(options.warm_start), number(options.balanced),
             number(interval), number(rule.rate), number(options.class_weights.size())},
            "their options");
        ranks.require_equal(options.class_weights, "their class weights");
        Examples<Scalar> examples =
            detail::examples_of(Samples<Scalar>("fit", shard, model.inputs()), set, targets, options, ranks);
        ranks.require_equal({number(examples.samples.sparse())}, "whether their samples are sparse");
        ranks.interval = interval > 0 ? interval : detail::mixing_interval(examples, ranks);
        report = detail::fit_on_ranks(*fitted, std::move(examples), options, rule, ranks);
    } catch (const std::exception& error) {
        if (ranks.settled()) throw;
        ranks.agree(error.what());
    } catch (...) {
        ranks.agree("an exception of unknown type");
    }
    ranks.agree();
    model = std::move(*fitted);
    return {report, ranks.mixes, ranks.bytes};
}

}  // namespace perceptron

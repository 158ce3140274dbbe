// Training on many machines by iterative parameter mixing (McDonald, Hall and Mann, 2010).
#pragma once

#include <mpi.h>

#include <string>

#include "association.hpp"

namespace perceptron {

struct DistributedReport : Report {
    Index mixes = 0;  ///< how often the weights were averaged
    Index bytes = 0;  ///< that this rank handed to MPI
};

namespace detail {

/// A team of the ranks of a communicator.
///
/// Every exchange starts by agreeing that no rank has failed. A rank that has failed goes straight to that
/// agreement, so the others hear of it at their next exchange and nobody waits.
class Ranks : public Team {
public:
    explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
        check(MPI_Comm_rank(communicator, &rank_));
        check(MPI_Comm_size(communicator, &size_));
    }

    int size() const override { return size_; }
    int rank() const override { return rank_; }

    void sum(Numbers values) override {
        agree();
        const std::array<MPI_Datatype, 3> types{MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE};
        std::visit([&](auto numbers) { reduce(numbers, types[values.index()], MPI_SUM); }, values);
    }

    void largest(std::span<double> values) override {
        agree();
        reduce(values, MPI_DOUBLE, MPI_MAX);
    }

    /// Throws on every rank if any passes an error.
    void agree(const char* error = nullptr) {
        int first = error != nullptr ? rank_ : size_;
        reduce(std::span(&first, 1), MPI_INT, MPI_MIN);
        if (first == size_) return;
        std::array<char, 1024> message{};
        if (error != nullptr) std::string_view(error).copy(message.data(), message.size() - 1);
        check(MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR, first, communicator_));
        settled_ = true;
        fail("rank ", first, ": ", message.data());
    }

    /// Whether the error in flight has been agreed on, or cannot be because MPI itself failed.
    bool settled() const { return settled_; }

    /// Or within this share of their size.
    void require_equal(std::vector<double> values, const char* what, double tolerance = 0) {
        const std::size_t count = values.size();
        for (std::size_t i = 0; i < count; ++i) values.push_back(-values[i]);
        largest(values);
        for (std::size_t i = 0; i < count; ++i) {
            if (values[i] + values[count + i] > tolerance * (1 + std::abs(values[i])))
                fail("fit_distributed: the ranks differ in ", what);
        }
    }

    Index bytes = 0;

private:
    template <class T>
    void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
        check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation,
                            communicator_));
        bytes += static_cast<Index>(values.size_bytes());
    }

    void check(int code) {
        if (code == MPI_SUCCESS) return;
        std::array<char, MPI_MAX_ERROR_STRING + 1> message{};
        int length = 0;
        MPI_Error_string(code, message.data(), &length);
        settled_ = true;
        fail<std::runtime_error>("fit_distributed: MPI failed: ", message.data());
    }

    MPI_Comm communicator_;
    int rank_ = 0;
    int size_ = 1;
    bool settled_ = false;
};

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
    Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(team.size());
    counts[team.rank()] = static_cast<double>(shard.order().count);
    team.sum(span_of(counts));
    if (counts.sum() == 0) fail("fit: there are no samples");
    const Index inputs = shard.samples.inputs();
    const auto most = static_cast<double>(std::clamp<Index>((Index{1} << 22) / inputs, 16, 32768));
    const Eigen::ArrayXi quotas = (counts * std::min(1.0, most / counts.sum())).ceil().cast<int>();
    const std::vector<int> own = shard.some(quotas[team.rank()]);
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
    ranks.require_equal({static_cast<double>(layer.units())}, what);
    const Samples<T> few = common.samples.only(common.some(64));
    const RowMatrix<T> units = units_of(layer, few).matrix(Order{few.size()}.thinned(few.size()));
    const Eigen::RowVectorXd sizes = units.cwiseAbs().colwise().sum().template cast<double>();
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
        ranks.require_equal({number(detail::EigenSparse<X>)}, "whether their samples are sparse");
        ranks.require_equal(
            {number(options.epochs), number(options.until), number(options.keep), number(options.scale),
             options.margin, number(options.calibrate), number(options.warm_start), number(options.balanced),
             number(interval), number(rule.rate), number(options.class_weights.size())},
            "their options");
        ranks.require_equal(options.class_weights, "their class weights");
        Examples<Scalar> examples =
            detail::examples_of(Samples<Scalar>("fit", shard, model.inputs()), set, targets, options, ranks);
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

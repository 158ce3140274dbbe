// Training on many machines by iterative parameter mixing (McDonald, Hall and Mann, 2010).
#pragma once

#include <mpi.h>

#include <numeric>
#include <string>

#include "../core/metrics.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"

namespace perceptron {

struct DistributedReport : Report {
    Index mixes = 0;  ///< how often the weights were averaged
    Index bytes = 0;  ///< that this rank handed to MPI
};

namespace detail {

/// A team (see `Alone`) of the ranks of a communicator.
///
/// Every exchange starts by agreeing that no rank has failed. A rank that has failed goes straight to that
/// agreement, so the others hear of it at their next exchange and nobody waits.
class Ranks {
public:
    /// `interval`: the samples that a rank presents between two mixes; 0 to choose it from the shards.
    Ranks(MPI_Comm communicator, Index interval)
        : communicator_(communicator), interval_(interval), automatic_(interval == 0) {
        MPI_Comm_rank(communicator, &rank_);
        MPI_Comm_size(communicator, &size_);
    }

    /// Throws on every rank if any passes an error.
    void agree(const char* error = nullptr) {
        int first = error != nullptr ? rank_ : size_;
        reduce(&first, 1, MPI_INT, MPI_MIN);
        if (first == size_) return;
        std::array<char, 1024> message{};
        if (error != nullptr) std::string_view(error).copy(message.data(), message.size() - 1);
        MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR, first, communicator_);
        told_ = true;
        fail("rank ", first, ": ", message.data());
    }

    /// Whether the error in flight came from `agree`.
    bool told() const { return told_; }

    double members() const { return members_; }

    template <std::floating_point T>
    void sum(T* values, Index count) {
        agree();
        reduce(values, count,
               std::same_as<T, float>    ? MPI_FLOAT
               : std::same_as<T, double> ? MPI_DOUBLE
                                         : MPI_LONG_DOUBLE,
               MPI_SUM);
    }

    void largest(double* values, Index count) {
        agree();
        reduce(values, count, MPI_DOUBLE, MPI_MAX);
    }

    void require_equal(std::vector<double> values, const char* what) {
        const std::size_t count = values.size();
        for (std::size_t i = 0; i < count; ++i) values.push_back(-values[i]);
        largest(values.data(), size_of(values));
        for (std::size_t i = 0; i < count; ++i) {
            if (values[i] != -values[count + i]) fail("fit_distributed: the ranks differ in ", what);
        }
    }

    /// Notes how far this shard's mix of classes is from that of all the data.
    void compare_classes(const std::vector<int>& labels, Index classes) {
        std::vector<double> own(extent(classes));
        for (const int label : labels) own[extent(label)] += 1;
        std::vector<double> all = own;
        sum(all.data(), classes);
        const double total = std::accumulate(all.begin(), all.end(), 0.0);
        double distance = 0;
        for (std::size_t k = 0; k < own.size() && !labels.empty(); ++k)
            distance += std::abs(own[k] / static_cast<double>(labels.size()) - all[k] / total) / 2;
        note_difference(distance);
    }

    /// Makes the moments those of all the shards, and notes how far this shard's means were from them.
    void pool(Moments& moments) {
        const Moments own = moments;
        const Index inputs = size_of(own.mean);
        sum(&moments.count, 1);
        for (double& mean : moments.mean) mean *= own.count / moments.count;
        sum(moments.mean.data(), inputs);
        for (std::size_t j = 0; j < own.mean.size(); ++j) {
            if (own.count > 0)
                moments.squares[j] +=
                    own.count * (own.mean[j] - moments.mean[j]) * (own.mean[j] - moments.mean[j]);
            moments.low[j] = -moments.low[j];
        }
        sum(moments.squares.data(), inputs);
        largest(moments.low.data(), inputs);
        largest(moments.high.data(), inputs);
        double shift = 0;
        for (std::size_t j = 0; j < own.mean.size(); ++j) {
            moments.low[j] = -moments.low[j];
            if (own.count > 0 && moments.deviation(j) > 0)
                shift += std::pow((own.mean[j] - moments.mean[j]) / moments.deviation(j), 2);
        }
        note_difference(std::sqrt(shift / static_cast<double>(inputs)));
    }

    /// Each rank presents its samples in as many rounds as the busiest needs, with a mix after each round.
    template <class Trainer, class Batch>
    Tally pass(Trainer& trainer, const Examples<Batch>& examples, Order order) {
        auto most = static_cast<double>(order.count);
        largest(&most, 1);
        members_ = order.count > 0 ? 1 : 0;
        sum(&members_, 1);
        const double share = order.count > 0 ? 1 / members_ : 0;
        const Index rounds = most == 0        ? 0
                             : interval_ == 0 ? 1
                                              : (static_cast<Index>(most) - 1) / interval_ + 1;
        Tally tally;
        for (Index round = 0; round < rounds; ++round) {
            const Index begin = order.count * round / rounds;
            tally += trainer.pass(examples, order.part(begin, order.count * (round + 1) / rounds - begin));
            trainer.rewrite([&]<class T>(T* state, Index size) {
                Eigen::Map<Eigen::VectorX<T>>(state, size) *= static_cast<T>(share);
                sum(state, size);
            });
            ++mixes;
        }
        std::array totals{tally.mistakes, tally.updates, tally.loss, trainer.steps() * share};
        sum(totals.data(), size_of(totals));
        if (rounds > 0) trainer.set_steps(totals[3]);
        return {totals[0], totals[1], totals[2]};
    }

    Index mixes = 0;
    Index bytes = 0;

private:
    template <class T>
    void reduce(T* values, Index count, MPI_Datatype type, MPI_Op operation) {
        MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, communicator_);
        bytes += count * Index{sizeof(T)};
    }

    /// A rank left alone with unusual samples fits those, and the average of such weights fits nobody's.
    /// `distance` is about 0.5 for shards that share no class.
    void note_difference(double distance) {
        largest(&distance, 1);
        if (!automatic_ || distance < 0.05) return;
        const auto interval = std::max<Index>(8, static_cast<Index>(2 / (distance * distance)));
        interval_ = interval_ == 0 ? interval : std::min(interval_, interval);
    }

    MPI_Comm communicator_;
    int rank_ = 0;
    int size_ = 1;
    Index interval_;
    bool automatic_;
    double members_ = 1;
    bool told_ = false;
};

}  // namespace detail

/// `fit` on the union of the ranks' shards. Every rank calls it, with a model of the same size and the same
/// options, and ends with the same model; or with the same error, and its model as it was. A shard may be
/// empty. The weights are averaged after every `interval` samples of a rank. With 0, that is once an epoch,
/// or more often if the shards differ.
template <class Model, TrainingBatch X, Targets Y, Rule R = typename Model::DefaultRule>
    requires std::floating_point<typename Model::Scalar>
DistributedReport fit_distributed(MPI_Comm communicator, Model& model, const X& shard, const Y& targets,
                                  const Options& options = {}, const R& rule = {}, Index interval = 0) {
    detail::Ranks ranks(communicator, interval);
    std::optional<Model> fitted;
    Report report;
    try {
        fitted = model;

        const auto number = [](auto value) { return static_cast<double>(value); };
        const detail::TargetSet set = detail::Access::targets(model);
        if (interval < 0) detail::fail("fit_distributed: the interval must be >= 0");
        detail::checked<typename Model::Scalar>(options);
        ranks.require_equal({number(model.inputs()), number(set.neurons), number(model.threshold()),
                             number(sizeof(model.threshold()))},
                            "their models");
        ranks.require_equal({number(detail::EigenSparse<X>)}, "whether their samples are sparse");
        ranks.require_equal(
            {number(options.epochs), number(options.until), number(options.keep), number(options.scale),
             options.margin, number(options.calibrate), number(options.warm_start), number(options.balanced),
             number(interval), number(rule.rate), number(options.class_weights.size())},
            "their options");
        ranks.require_equal(options.class_weights, "their class weights");
        ranks.compare_classes(set.labels("fit", targets, detail::count_samples(shard)),
                              std::max<Index>(set.neurons, 2));
        report = detail::fit_model(*fitted, shard, targets, options, rule, {}, ranks);
    } catch (const std::exception& error) {
        if (ranks.told()) throw;
        ranks.agree(error.what());
    } catch (...) {
        ranks.agree("an exception of unknown type");
    }
    ranks.agree();
    model = std::move(*fitted);
    return {report, ranks.mixes, ranks.bytes};
}

}  // namespace perceptron

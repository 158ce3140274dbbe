// Chooses and trains the parts of a classifier.
#pragma once

#include "../workflows/aim.hpp"
#include "../workflows/blend.hpp"
#include "network.hpp"

namespace perceptron {

/// What `Classifier::train` is to make.
struct Choices {
    bool linear =
        false;  ///< no layers but the words. Options that are not calibrated, or that separate, imply it
    Index units = 0;       ///< above 0: this many random units, in place of a table's other layers
    double threshold = 0;  ///< reject a row unless the winner leads by more
    std::function<void(const Report&)> on_epoch{};  ///< of each perceptron that is trained on the way
    std::optional<Aim> aim{};                       ///< for an operating point, found by cross-validation
};

/// The rule that each perceptron has by default: the modified delta rule, or for the textbook's single output
/// the fixed increment.
struct UsualRule {
    double rate = 1;
};

template <class R>
concept RuleChoice = Rule<R> || std::same_as<R, UsualRule>;

namespace detail {

template <RuleChoice R>
class NetworkFit {
    using Plain = Network::Plain;

public:
    /// Rows without a label get the weight 0.
    NetworkFit(const Dataset& data, Index classes, Options options, Choices choices, const R& rule)
        : data_(data),
          labels_(data.labels),
          classes_(classes),
          options_(std::move(options)),
          choices_(std::move(choices)),
          rule_(rule) {
        if (options_.warm_start) fail("train: there is no model to start warm from");
        if (choices_.units > 0 && data.inputs() == 0)
            fail("train: random units need columns other than free text");
        if (options_.sample_weights.empty() &&
            std::count(labels_.begin(), labels_.end(), Dataset::unlabelled) > 0)
            options_.sample_weights.assign(labels_.size(), 1);
        for (std::size_t i = 0; i < std::min(labels_.size(), options_.sample_weights.size()); ++i) {
            if (labels_[i] == Dataset::unlabelled) options_.sample_weights[i] = labels_[i] = 0;
        }
        Team alone;
        examples_ = examples_of(data.view("train", data.inputs()), {classes}, labels_,
                                checked<double>(options_), alone);
    }

    /// On all but these rows. The first run chooses and weighs the parts, and later ones make the same kind
    /// of model.
    Network run(const std::vector<int>& left_out = {}) {
        if (!left_out.empty()) choices_.on_epoch = {};  // that is for the model itself
        if (data_.texts.columns() == 0 || data_.inputs() == 0) return parts(without(left_out));
        if (sides_.size() == 0) weigh_sides();
        Network network = parts(without(left_out));
        Plain plain = network.output();
        Parameters<double> p = plain.parameters();
        std::optional<Experience<double>> experience = plain.experience();
        p *= sides_[0];
        if (experience) experience->calibration.multiply(sides_[0]);
        plain.set_parameters(std::move(p), std::move(experience));
        network.set_output(std::move(plain));
        network.sparse->multiply(sides_[1]);
        return network;
    }

private:
    /// The words learn what the other columns leave open. The two are weighed on rows that neither has seen.
    void weigh_sides() {
        sides_ = Eigen::Vector2d(1, 1);
        const HeldBack held = hold_back(*examples_, options_.seed, first_copies(data_));
        if (held.rows.empty() || !options_.calibrate) return;
        Network trial = parts(without(held.rows));
        const Eigen::MatrixXd said = trial.sparse->scores(trial.sparse_rows(data_), Order::of(held.rows));
        trial.sparse.reset();
        sides_ =
            blend_factors({trial.scores(data_, Order::of(held.rows)), said}, held, sides_).cwiseMax(1.0 / 64);
    }

    Options without(const std::vector<int>& rows) const {
        Options options = options_;
        if (!rows.empty()) options.sample_weights.resize(labels_.size(), 1);
        for (const int row : rows) options.sample_weights[extent(row)] = 0;
        return options;
    }

    Network parts(Options options) {
        Network network;
        if (data_.texts.columns() == 0 && too_wide_for_dense_weights()) {
            network.sparse.emplace(data_.inputs(), classes_);
        } else if (data_.inputs() > 0) {
            network.dense = dense_part(options);
        }
        if (data_.texts.columns() > 0) {
            std::vector<int> rows = Order{data_.rows()}.numbers();
            std::erase_if(rows, [&](int row) {
                return !options.sample_weights.empty() && options.sample_weights[extent(row)] == 0;
            });
            network.words.emplace().fit(data_.texts, Order::of(rows));
            network.sparse.emplace(network.words->units(), classes_);
            options.scale = false;  // the layer has done that
        }
        if (!network.sparse) return network;
        SparseBatch rows = network.sparse_rows(data_);
        if (network.dense) rows.head_start = network.head_start(examples_->samples);
        network.sparse->fit(rows, labels_, options, rule_for<Plain>(), choices_.on_epoch);
        return network;
    }

    /// Inputs like words, each of which few samples have, for the default fit.
    bool too_wide_for_dense_weights() const {
        return examples_->samples.sparse() && data_.inputs() * classes_ > 1 << 18 && choices_.units == 0 &&
               options_.until == Until::plateau && options_.calibrate &&
               (data_.inputs() * classes_ > 1 << 24 || too_wide_for_layers(*examples_));
    }

    Network::Model dense_part(const Options& options) {
        const Samples<double>& samples = examples_->samples;
        const auto fitted = [&]<class Any>(Any model) {
            model.fit(samples, labels_, options, rule_for<Any>(), reporting_to<Any>(choices_.on_epoch));
            return model;
        };
        Plain plain(choices_.units > 0 ? choices_.units : samples.inputs(), classes_);
        if (choices_.units > 0) return fitted(Layered(samples.inputs(), plain));
        if (classes_ == 2 && !needs_experience(options)) {
            // The textbook has one output for two classes, with a dead zone. Its class 0 scores 0.
            const auto single = fitted(Perceptron<double, Step>(samples.inputs(), choices_.threshold));
            Parameters<double> p = plain.parameters();
            p.weights().row(1) = single.weights();
            p.bias()[1] = single.bias();
            plain.set_parameters(std::move(p));
            return plain;
        }
        if (choices_.linear || !options.calibrate || options.until == Until::separated) return fitted(plain);
        Team alone;
        const Examples<double> examples = examples_of(samples, {classes_}, labels_, options, alone);
        return std::visit(
            [](auto&& chosen) -> Network::Model { return std::forward<decltype(chosen)>(chosen); },
            fit_parts(plain, examples, options, rule_for<Plain>(), choices_.on_epoch, layers_));
    }

    template <class Any>
    auto rule_for() const {
        if constexpr (std::same_as<R, UsualRule>) {
            return typename Any::DefaultRule{rule_.rate};
        } else {
            return rule_;
        }
    }

    const Dataset& data_;
    std::vector<int> labels_;
    Index classes_;
    Options options_;
    Choices choices_;
    const R& rule_;
    std::optional<Examples<double>> examples_;
    Eigen::VectorXd layers_;  ///< the factors of a table's layers, once they are chosen
    Eigen::VectorXd sides_;   ///< likewise of the dense and the sparse weights
};

}  // namespace detail
}  // namespace perceptron

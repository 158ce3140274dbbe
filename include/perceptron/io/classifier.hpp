// A model together with the encoding of its files: what the `classify` program trains and saves.
#pragma once

#include "../workflows/blend.hpp"
#include "encoding.hpp"
#include "model_file.hpp"

namespace perceptron {

/// A cell of one row: a number, or text as it would stand in the file.
struct Cell {
    std::string text;

    template <Arithmetic T>
    Cell(T number) : text(detail::spell(number)) {}    // NOLINT(*-explicit-*)
    Cell(char letter) : text(1, letter) {}             // NOLINT(*-explicit-*)
    Cell(const char* word) : text(word) {}             // NOLINT(*-explicit-*)
    Cell(std::string word) : text(std::move(word)) {}  // NOLINT(*-explicit-*)
};

/// What `Classifier::train` is to make.
struct Choices {
    bool linear = false;   ///< no layers. Options that are not calibrated, or that separate, imply it
    Index units = 0;       ///< above 0: this many random units, and no other layer
    double threshold = 0;  ///< reject a row unless the winner leads by more
    std::function<void(const Report&)> on_epoch{};  ///< of each perceptron that is trained on the way
};

/// The rule that each perceptron has by default: the modified delta rule, or for the textbook's single output
/// the fixed increment.
struct UsualRule {
    double rate = 1;
};

class Classifier {
public:
    /// `ArgmaxOrReject`, except that a threshold of 0 rejects nothing, not even a tie.
    struct Decide {
        std::optional<int> operator()(const Scores<double>& scores, double threshold) const {
            return threshold > 0 ? ArgmaxOrReject{}(scores, threshold) : Argmax{}(scores, threshold);
        }
    };
    using Plain = MulticlassPerceptron<double, Decide>;
    /// Saved files hold the place in this list.
    using Model = std::variant<Plain, Layered<Plain>, Layered<Plain, TableLayers<>>>;

    Classifier(Encoding encoding, Model model) : encoding_(std::move(encoding)), model_(std::move(model)) {
        check_sizes();
    }
    explicit Classifier(Blank tag) : model_(Plain(tag)) {}

    /// From the labelled rows of a table, with the layers that help.
    template <class R = UsualRule>
        requires Rule<R> || std::same_as<R, UsualRule>
    static Classifier train(const Table& table, const Options& options = {}, const Choices& choices = {},
                            const R& rule = {}) {
        Encoding encoding(table);
        const Dataset data = encoding.encode(table);
        return train(std::move(encoding), data, options, choices, rule);
    }

    /// The same from rows that have been encoded.
    template <class R = UsualRule>
        requires Rule<R> || std::same_as<R, UsualRule>
    static Classifier train(Encoding encoding, const Dataset& data, Options options = {},
                            const Choices& choices = {}, const R& rule = {}) {
        if (options.warm_start) detail::fail("train: there is no model to start warm from");
        std::vector<int> labels = data.labels;
        if (options.sample_weights.empty() &&
            std::count(labels.begin(), labels.end(), Dataset::unlabelled) > 0)
            options.sample_weights.assign(labels.size(), 1);
        for (std::size_t i = 0; i < std::min(labels.size(), options.sample_weights.size()); ++i) {
            if (labels[i] == Dataset::unlabelled) options.sample_weights[i] = labels[i] = 0;
        }
        const Samples<double> samples = samples_of("train", data, encoding.inputs());
        const auto fitted = [&]<class Any>(Any model, const Options& with) {
            model.fit(samples, labels, with, rule_for<Any>(rule),
                      detail::reporting_to<Any>(choices.on_epoch));
            return model;
        };
        Plain plain(choices.units > 0 ? choices.units : encoding.inputs(), encoding.classes().size());
        Model model = Plain(Blank{});
        if (choices.units > 0) {
            model = fitted(Layered(samples.inputs(), plain), options);
        } else if (plain.classes() == 2 && !detail::needs_experience(options)) {
            // The textbook has one output for two classes, with a dead zone. Its class 0 scores 0.
            const auto single =
                fitted(Perceptron<double, Step>(samples.inputs(), choices.threshold), options);
            Parameters<double> p = plain.parameters();
            p.weights().row(1) = single.weights();
            p.bias()[1] = single.bias();
            plain.set_parameters(std::move(p));
            model = std::move(plain);
        } else if (choices.linear || !options.calibrate || options.until == Until::separated) {
            model = fitted(plain, options);
        } else {
            std::visit([&](auto&& chosen) { model = std::forward<decltype(chosen)>(chosen); },
                       fit_table(plain, samples, labels, options, rule_for<Plain>(rule), choices.on_epoch));
        }
        Classifier classifier(std::move(encoding), std::move(model));
        classifier.set_threshold(choices.threshold);
        return classifier;
    }

    const Encoding& encoding() const& { return encoding_; }
    Encoding encoding() const&& { return encoding_; }
    const Model& model() const& { return model_; }
    Model model() const&& { return model_; }

    /// The perceptron, whether or not it stands behind a layer.
    const Plain& output() const& {
        return std::visit([](const auto& model) -> const Plain& { return detail::output_of(model); }, model_);
    }
    Plain output() const&& { return output(); }

    /// What stands in front of the perceptron, in a few words.
    std::string layers() const {
        if (model_.index() < 2)
            return model_.index() == 0 ? "none (linear)"
                                       : std::to_string(output().inputs()) + " random units";
        const TableLayers<>& all = std::get<2>(model_).layer();
        std::string text;
        for (const auto& [units, name] : {std::pair(all.linear ? all.width : 0, " plain inputs"),
                                          {all.steps.units(), " steps"},
                                          {all.random.units(), " random units"},
                                          {all.conjunctions.units(), " conjunctions"}}) {
            if (units > 0) text += (text.empty() ? "" : ", ") + std::to_string(units) + name;
        }
        return text;
    }

    /// The probabilities stay as they are.
    void set_threshold(double threshold) {
        Plain plain = output();
        plain.set_threshold(threshold);
        std::visit(
            [&]<class Any>(Any& model) {
                if constexpr (std::same_as<Any, Plain>) {
                    model = std::move(plain);
                } else {
                    model.set_output(std::move(plain));
                }
            },
            model_);
    }

    /// Rows x classes.
    Eigen::MatrixXd scores(const Dataset& data) const {
        const Samples<double> samples = samples_of("predict", data, encoding_.inputs());
        return std::visit([&](const auto& model) { return model.scores(samples); }, model_);
    }

    /// The class of each row, as a place in `encoding().classes()`; nothing where the threshold rejects it,
    /// or the row is empty.
    std::vector<std::optional<int>> classify(const Dataset& data) const {
        const Samples<double> samples = samples_of("predict", data, encoding_.inputs());
        std::vector<std::optional<int>> labels =
            std::visit([&](const auto& model) { return model.predict(samples); }, model_);
        for (const Index row : data.empty) labels.at(detail::extent(row)).reset();
        return labels;
    }

    /// Rows x classes. They mean what they say only if the fit was calibrated, as it is by default.
    Eigen::MatrixXd probabilities(const Dataset& data) const {
        const Eigen::Matrix<double, Dynamic, Dynamic, Eigen::ColMajor> z = scores(data);
        Eigen::MatrixXd chances(z.rows(), z.cols());
        Softmax{}(ScoreBlock<double>(z.data(), z.rows(), z.cols(), Eigen::OuterStride<>(z.rows())), 0.0,
                  chances);
        return chances;
    }

    /// The label of each row of a file.
    std::vector<std::optional<std::string>> predict_file(Source source,
                                                         const TableOptions& options = {}) const {
        std::vector<std::optional<std::string>> labels;
        for (const std::optional<int> label : classify(encoding_.read(std::move(source), options)))
            labels.push_back(name_of(label));
        return labels;
    }

    /// The label of one row, whose cells are in the order of the training table, with or without its label.
    std::optional<std::string> predict(const std::vector<Cell>& row) const {
        std::vector<std::string> cells(row.size());
        std::transform(row.begin(), row.end(), cells.begin(), std::mem_fn(&Cell::text));
        return name_of(classify(encoding_.encode(cells)).front());
    }

    void fields(auto& archive) {
        archive.kind("kind", "classifier");
        encoding_.fields(archive);
        std::size_t kind = model_.index();
        archive.field("layered", kind);
        archive.require(kind <= (archive.version() == 1 ? 1U : 2U), "its kind of model");
        if (archive.reading && kind == 1) model_.emplace<1>(Blank{});
        if (archive.reading && kind == 2) model_.emplace<2>(Blank{});
        std::visit([&](auto& model) { model.fields(archive); }, model_);
        check_sizes();
    }

private:
    template <class Any>
    static typename Any::DefaultRule rule_for(const UsualRule& rule) {
        return {rule.rate};
    }
    template <class Any, Rule R>
    static const R& rule_for(const R& rule) {
        return rule;
    }

    static Samples<double> samples_of(const char* call, const Dataset& data, Index inputs) {
        return std::visit([&](const auto& samples) { return Samples<double>(call, samples, inputs); },
                          data.samples);
    }

    void check_sizes() const {
        const Index inputs = std::visit([](const auto& any) { return any.inputs(); }, model_);
        if (inputs != encoding_.inputs() || output().classes() != encoding_.classes().size())
            detail::fail("the model and its encoding differ in size");
    }

    std::optional<std::string> name_of(std::optional<int> label) const {
        return label ? std::optional(encoding_.classes().names()[detail::extent(*label)]) : std::nullopt;
    }

    Encoding encoding_;
    Model model_;
};

}  // namespace perceptron

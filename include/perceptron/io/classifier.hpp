// A model together with the encoding of its files: what the `classify` program trains and saves.
#pragma once

#include "encoding.hpp"
#include "model_file.hpp"
#include "network_fit.hpp"

namespace perceptron {

/// A cell of one row: a number, or text as it would stand in the file.
struct Cell {
    std::string text;

    template <Arithmetic T>
    Cell(T number) : text(detail::spell(number)) {}    // NOLINT(*-explicit-*)
    Cell(char letter) : text(1, letter) {}             // NOLINT(*-explicit-*)
    Cell(const char* word) : text(word) {}             // NOLINT(*-explicit-*)
    Cell(std::string_view word) : text(word) {}        // NOLINT(*-explicit-*)
    Cell(std::string word) : text(std::move(word)) {}  // NOLINT(*-explicit-*)
};

class Classifier {
public:
    using Plain = Network::Plain;
    using Model = Network::Model;

    Classifier(Encoding encoding, Model model) : Classifier(std::move(encoding), Network{std::move(model)}) {}
    explicit Classifier(Blank /*tag*/) {}

    /// From the labelled rows of a table, with the layers that help.
    template <RuleChoice R = UsualRule>
    static Classifier train(const Table& table, const Options& options = {}, const Choices& choices = {},
                            const R& rule = {}) {
        Encoding encoding(table);
        const Dataset data = encoding.encode(table);
        return train(std::move(encoding), data, options, choices, rule);
    }

    /// From raw texts and their labels.
    template <Strings X = List<std::string_view>, Strings Y = List<std::string_view>,
              RuleChoice R = UsualRule>
    static Classifier train(const X& texts, const Y& labels, const Options& options = {},
                            const Choices& choices = {}, const R& rule = {}) {
        LabelledTexts all{texts};
        for (const auto& label : labels) {
            if (std::string_view(label).empty())
                detail::fail("train: the label of text ", all.labels.rows.size(), " is empty");
            all.labels.rows.push_back(all.labels.words.add(label, 0));
        }
        if (all.texts.size() != detail::size_of(all.labels.rows))
            detail::fail("train: there are ", all.texts.size(), " texts but ", all.labels.rows.size(),
                         " labels");
        Encoding encoding("train", all);
        const Dataset data = encoding.encode(std::move(all));
        return train(std::move(encoding), data, options, choices, rule);
    }

    /// From rows that have been encoded.
    template <RuleChoice R = UsualRule>
    static Classifier train(Encoding encoding, const Dataset& data, const Options& options = {},
                            const Choices& choices = {}, const R& rule = {}) {
        Network network = detail::NetworkFit(data, encoding.classes().size(), options, choices, rule).run();
        Classifier classifier(std::move(encoding), std::move(network));
        classifier.set_threshold(choices.threshold);
        return classifier;
    }

    const Encoding& encoding() const& { return encoding_; }
    Encoding encoding() const&& { return encoding_; }
    const Network& network() const& { return network_; }
    Network network() const&& { return network_; }

    /// What stands in front of the perceptron, in a few words.
    std::string layers() const { return network_.layers(); }

    double threshold() const { return threshold_; }

    /// The probabilities stay as they are.
    void set_threshold(double threshold) {
        if (!kernels::is_finite(threshold) || threshold < 0)
            detail::fail("the threshold must be finite and >= 0");
        threshold_ = threshold;
    }

    /// Rows x classes.
    Eigen::MatrixXd scores(const Dataset& data) const { return network_.scores(data, {data.rows()}); }

    /// Calls `use(row, its class, its scores)` for each row, in memory that does not grow with them.
    void for_each_row(const Dataset& data,
                      const std::invocable<Index, std::optional<int>, Scores<double>> auto& use) const {
        const Index together = std::max<Index>((Index{1} << 21) / network_.classes(), 1);
        for (Index first = 0; first < data.rows(); first += together) {
            RowMatrix<double> z = network_.scores(data, detail::Order{data.rows()}.part(first, together));
            for (Index i = 0; i < z.rows(); ++i) {
                const Scores<double> own(&z(i, 0), z.cols());
                const bool empty = std::binary_search(data.empty.begin(), data.empty.end(), first + i);
                use(first + i, empty ? std::nullopt : Network::Decide{}(own, threshold_), own);
            }
        }
    }

    /// The class of each row, as a place in `encoding().classes()`; nothing where the threshold rejects it,
    /// or the row is empty.
    std::vector<std::optional<int>> classify(const Dataset& data) const {
        std::vector<std::optional<int>> labels;
        for_each_row(
            data, [&](Index, std::optional<int> label, const Scores<double>&) { labels.push_back(label); });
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
        network_.fields(archive);
        if (archive.version() == 1) threshold_ = network_.output().threshold();
        if (archive.version() > 1) archive.field("threshold", threshold_);
        archive.require(threshold_ >= 0, "its threshold");
        check_sizes();
    }

private:
    Classifier(Encoding encoding, Network network)
        : encoding_(std::move(encoding)),
          network_(std::move(network)),
          threshold_(network_.dense ? network_.output().threshold() : 0) {
        check_sizes();
    }

    void check_sizes() const {
        if (network_.inputs() != encoding_.inputs() || network_.classes() != encoding_.classes().size())
            detail::fail("the model and its encoding differ in size");
        if (network_.words && network_.text_columns() != encoding_.text_columns())
            detail::fail("the model and its encoding differ in their columns of text");
    }

    std::optional<std::string> name_of(std::optional<int> label) const {
        return label ? std::optional(encoding_.classes().names()[detail::extent(*label)]) : std::nullopt;
    }

    Encoding encoding_;
    Network network_;
    double threshold_ = 0;
};

}  // namespace perceptron

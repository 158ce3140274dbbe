// A model together with the encoding of its files: what the `classify` program saves.
#pragma once

#include "encoding.hpp"
#include "model_file.hpp"

namespace perceptron {

/// A cell of one row: a number, or text as it would stand in the file.
struct Cell {
    std::string text;

    template <Arithmetic T>
    Cell(T number) : text(detail::spell(number)) {}    // NOLINT(*-explicit-*)
    Cell(const char* word) : text(word) {}             // NOLINT(*-explicit-*)
    Cell(std::string word) : text(std::move(word)) {}  // NOLINT(*-explicit-*)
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
    using Model = std::variant<Plain, Layered<Plain>>;

    Classifier(Encoding encoding, Model model) : encoding_(std::move(encoding)), model_(std::move(model)) {
        check_sizes();
    }

    explicit Classifier(Blank tag) : model_(Plain(tag)) {}

    const Encoding& encoding() const { return encoding_; }
    const Model& model() const { return model_; }

    /// The perceptron, whether or not it stands behind a layer.
    const Plain& output() const {
        return model_.index() == 0 ? std::get<0>(model_) : std::get<1>(model_).output();
    }

    /// The class of each row, as a place in `encoding().classes()`; nothing where the threshold rejects it.
    std::vector<std::optional<int>> classify(const Dataset& data) const {
        return std::visit([](const auto& model, const auto& samples) { return model.predict(samples); },
                          model_, data.samples);
    }

    /// Rows x classes. They mean what they say only if the fit was calibrated, as it is by default.
    Eigen::MatrixXd probabilities(const Dataset& data) const {
        Eigen::MatrixXd scores =
            std::visit([](const auto& model, const auto& samples) { return model.scores(samples); }, model_,
                       data.samples);
        for (auto row : scores.rowwise()) row = Softmax{}(Eigen::VectorXd(row), 0.0);
        return scores;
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
        bool layered = model_.index() == 1;
        archive.field("layered", layered);
        if (archive.reading && layered) model_ = Layered<Plain>(Blank{});
        std::visit([&](auto& model) { model.fields(archive); }, model_);
        check_sizes();
    }

private:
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

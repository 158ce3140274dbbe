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
        const Index inputs = std::visit([](const auto& any) { return any.inputs(); }, model_);
        if (inputs != encoding_.inputs() || output().classes() != encoding_.classes().size())
            detail::fail("the model and its encoding differ in size");
    }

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

private:
    std::optional<std::string> name_of(std::optional<int> label) const {
        return label ? std::optional(encoding_.classes().names()[detail::extent(*label)]) : std::nullopt;
    }

    Encoding encoding_;
    Model model_;
};

template <>
struct Stored<Encoding> {
    static void write(detail::Writer& writer, const Encoding& encoding) {
        const LibsvmShape shape = encoding.shape_.value_or(LibsvmShape{});
        writer.list("classes", encoding.classes_.names());
        writer.field("libsvm", shape.inputs, shape.base);
        writer.list("missing", encoding.missing_);
        writer.field("columns", encoding.columns_.size());
        for (const Column& column : encoding.columns_) {
            writer.field("column", column.name, column.role, column.fill);
            if (column.role == Role::text) writer.list("categories", column.categories.names());
        }
    }

    static Encoding read(detail::Reader& reader) {
        const auto vocabulary = [&](const char* key) {
            std::vector<std::string> names;
            reader.list(key, names);
            Vocabulary result(std::move(names));
            reader.require(result.distinct(), "a list of names");
            return result;
        };
        Encoding encoding;
        encoding.classes_ = vocabulary("classes");
        LibsvmShape shape;
        reader.field("libsvm", shape.inputs, shape.base);
        if (shape.inputs != 0) encoding.shape_ = shape;
        reader.list("missing", encoding.missing_);
        Index count = 0;
        reader.field("columns", count);
        reader.require((shape.base == 0 || shape.base == 1) && count <= max_columns &&
                           (count == 0) != (shape.inputs == 0),
                       "its encoding");
        while (detail::size_of(encoding.columns_) < count) {
            Column& column = encoding.columns_.emplace_back();
            reader.field("column", column.name, column.role, column.fill);
            reader.require(column.role <= Role::text, "a column's role");
            if (column.role == Role::text) column.categories = vocabulary("categories");
        }
        return encoding;
    }
};

template <>
struct Stored<Classifier> {
    static void write(detail::Writer& writer, const Classifier& classifier) {
        detail::transfer_kind(writer, "kind", "classifier");
        Stored<Encoding>::write(writer, classifier.encoding());
        writer.field("layered", classifier.model().index());
        std::visit([&]<class Model>(const Model& model) { Stored<Model>::write(writer, model); },
                   classifier.model());
    }

    static Classifier read(detail::Reader& reader) {
        detail::transfer_kind(reader, "kind", "classifier");
        Encoding encoding = Stored<Encoding>::read(reader);
        bool layered = false;
        reader.field("layered", layered);
        if (layered) return {std::move(encoding), Stored<Layered<Classifier::Plain>>::read(reader)};
        return {std::move(encoding), Stored<Classifier::Plain>::read(reader)};
    }
};

}  // namespace perceptron

// Learns from a training file how cells become inputs and labels, and applies that to any later file.
#pragma once

#include <variant>

#include "libsvm.hpp"
#include "table/columns.hpp"

namespace perceptron {

/// A file as a model sees it.
struct Dataset {
    using Dense = Eigen::Matrix<double, Dynamic, Dynamic, Eigen::RowMajor>;
    using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
    static constexpr int unlabelled = -1;

    std::variant<Dense, Sparse> samples;
    std::vector<int> labels;  ///< a class, `unlabelled`, or the number of classes plus a place in `unseen`
    std::vector<std::string> unseen;   ///< labels that the training file did not have
    std::vector<std::string> notices;  ///< what a user should know of how it was read

    Index rows() const { return detail::size_of(labels); }
};

class Encoding {
public:
    Encoding() = default;

    explicit Encoding(const Table& table) : missing_(table.options().missing) {
        const Index label = table.label_column();
        const detail::TextColumn labels = table.text(label);
        learn_classes(table.source() + ": " + table.describe(label), labels.words);
        if (table.used_columns() < table.columns())
            notices_.push_back("the rows end in empty cells, which are left out, so the last column is " +
                               table.describe(table.used_columns() - 1));
        columns_ = detail::learn_columns(table, labels.rows, notices_);
        if (inputs() == 0)
            table.fail("no column is usable as an input", notices_.empty() ? "" : ": ",
                       notices_.empty() ? "" : notices_.back());
        detail::check_model_size(inputs(), classes_.size());
    }

    /// For LIBSVM files. `source` is the name for messages.
    Encoding(const std::string& source, const LibsvmLabels& labels, LibsvmShape shape) : shape_(shape) {
        detail::Words words;
        for (const auto& [value, label] : labels) words.add(label.spelling, 0, label.rows);
        learn_classes(source + ": the label", words);
        if (shape.inputs == 0) detail::fail<std::runtime_error>(source, ": no row has an input");
        detail::check_model_size(inputs(), classes_.size());
    }

    const Vocabulary& classes() const { return classes_; }

    /// Of the training table; none for LIBSVM.
    const std::vector<Column>& columns() const { return columns_; }
    const std::optional<LibsvmShape>& libsvm_shape() const { return shape_; }

    /// What was left out or merged when it was learned.
    const std::vector<std::string>& notices() const { return notices_; }

    Index inputs() const {
        Index count = shape_ ? shape_->inputs : 0;
        for (const Column& column : columns_) count += column.inputs();
        return count;
    }

    /// Such as "age", "sex=male" or "column 3".
    std::string input_name(Index input) const {
        if (shape_) return "index " + std::to_string(input + shape_->base);
        std::size_t j = 0;
        for (; input >= columns_.at(j).inputs(); ++j) input -= columns_[j].inputs();
        const std::string name =
            columns_[j].name.empty() ? "column " + std::to_string(j + 1) : columns_[j].name;
        return columns_[j].role == Role::text
                   ? name + "=" + columns_[j].categories.names()[detail::extent(input)]
                   : name;
    }

    /// Reads a file in the format of the training file.
    /// Of the options, those on the layout and missing values apply.
    Dataset read(Source source, TableOptions options = {}) const {
        Lines lines(std::move(source));
        if (shape_) return encode(read_libsvm(lines, shape_));
        if (is_libsvm(lines))
            lines.source().fail("it is a LIBSVM file, but the model was trained on a table");
        options.label.clear();
        options.missing.insert(options.missing.end(), missing_.begin(), missing_.end());
        return encode(Table(lines, std::move(options), [&](const std::vector<std::string>& cells) {
            return detail::judge_header(columns_, classes_, cells);
        }));
    }

    /// One row of a table, given as its cells.
    Dataset encode(const std::vector<std::string>& cells) const {
        return encode(Table(cells, {.missing = missing_}));
    }

    static std::string dropped_notice(Index entries) {
        return std::to_string(entries) +
               " entries have an index that training never reached, and are left out";
    }

    Dataset encode(LibsvmData&& file) const {
        Dataset data;
        if (file.dropped > 0) data.notices.push_back(dropped_notice(file.dropped));
        detail::TextColumn text;
        for (Index i = 0; i < file.labels.size(); ++i)
            text.rows.push_back(file.label(i).empty() ? -1 : text.words.add(file.label(i), 0));
        label(text, data);
        data.samples.emplace<Dataset::Sparse>().swap(file.samples);
        return data;
    }

    /// Matches columns by name if both tables have a header, and otherwise by place. The label may be absent.
    Dataset encode(const Table& table) const {
        if (shape_) table.fail("it is a table, but the model was trained on a LIBSVM file");
        Dataset data;
        if (table.title_lines() > 0)
            data.notices.push_back("skipped " + std::to_string(table.title_lines()) +
                                   " title line(s) above the table");
        if (table.empty_rows() > 0)
            data.notices.push_back("skipped " + std::to_string(table.empty_rows()) +
                                   " row(s) of empty cells");
        data.labels.assign(detail::extent(table.rows()), Dataset::unlabelled);
        std::vector<Feed> feeds;
        const std::vector<Index> places = detail::match_columns(columns_, table);
        Index input = 0;
        for (std::size_t j = 0; j < columns_.size(); input += columns_[j++].inputs()) {
            if (columns_[j].role == Role::label && places[j] >= 0) {
                label(table.text(places[j]), data);
                if (!table.has_header() || !detail::has_names(columns_))
                    check_label_place(table, places[j], data);
            }
            if (columns_[j].inputs() > 0)
                feeds.push_back(feed(columns_[j], input, table, places[j], data.notices));
        }
        const auto fill = [&](auto set) {
            for (Index i = 0; i < table.rows(); ++i) {
                for (const Feed& feed : feeds) {
                    const int category = feed.categories.empty() ? 0 : feed.categories[detail::extent(i)];
                    if (category >= 0)
                        set(i, feed.input + category,
                            feed.categories.empty() ? table.number(i, feed.place).value_or(feed.fill) : 1.0);
                }
            }
        };
        // One-hot inputs can far outnumber the cells.
        if (input > 12 * detail::size_of(feeds)) {
            auto& samples = data.samples.emplace<Dataset::Sparse>(table.rows(), input);
            samples.reserve(Eigen::VectorXi::Constant(table.rows(), static_cast<int>(feeds.size())));
            fill([&](Index i, Index j, double value) { samples.insert(i, j) = value; });
            samples.makeCompressed();
        } else {
            auto& samples = data.samples.emplace<Dataset::Dense>(table.rows(), input);
            detail::prefer_huge_pages(samples.data(), detail::extent(samples.size()) * sizeof(double));
            samples.setZero();
            fill([&](Index i, Index j, double value) { samples(i, j) = value; });
        }
        return data;
    }

    void fields(auto& archive) {
        classes_.fields(archive, "classes");
        LibsvmShape shape = shape_.value_or(LibsvmShape{});
        archive.field("libsvm", shape.inputs, shape.base);
        if (archive.reading && shape.inputs != 0) shape_ = shape;
        archive.list("missing", missing_);
        archive.objects("columns", columns_);
        archive.require((shape.base == 0 || shape.base == 1) && detail::size_of(columns_) <= max_columns &&
                            columns_.empty() != (shape.inputs == 0),
                        "its encoding");
    }

private:
    /// A column of a table, on its way to the inputs from number `input`.
    struct Feed {
        Index place;
        Index input;
        double fill;
        std::vector<int> categories;  ///< per row, -1 for none; empty for numbers
    };

    static Feed feed(const Column& column, Index input, const Table& table, Index place,
                     std::vector<std::string>& notices) {
        if (column.role == Role::number) {
            table.require_numbers(place);
            return {place, input, column.fill, {}};
        }
        detail::TextColumn text = table.text(place);
        std::vector<int> category_of;
        for (const auto& word : text.words.all()) category_of.push_back(column.categories.find(word.text));
        const auto unseen = std::find(category_of.begin(), category_of.end(), -1);
        if (unseen != category_of.end()) {
            notices.push_back(table.describe(place) + " has values that training never saw, such as " +
                              cite(text.words.all()[detail::extent(unseen - category_of.begin())].text) +
                              "; they count as missing");
        }
        for (int& row : text.rows) row = row < 0 ? row : category_of[detail::extent(row)];
        return {place, input, 0, std::move(text.rows)};
    }

    /// When columns are matched by place,
    /// a label column without one known class suggests that they have slipped.
    void check_label_place(const Table& table, Index place, Dataset& data) const {
        const auto known = [&](int label) { return label >= 0 && label < classes_.size(); };
        if (data.unseen.empty() || std::any_of(data.labels.begin(), data.labels.end(), known)) return;
        const std::string doubt = table.describe(place) + " should be the label, but " +
                                  cite(data.unseen[0]) + " is not one of the model's classes";
        const bool placeholder = data.unseen.size() == 1 && table.rows() > 1;
        if (table.numbers(place) > 0 && !placeholder)
            table.fail(doubt, "; is there an extra column, or another separator? (option: separator)");
        data.notices.push_back(doubt);
    }

    void learn_classes(const std::string& where, const detail::Words& labels) {
        const Index spellings = detail::size_of(labels.all());
        Index rows = 0;
        for (const auto& word : labels.all()) rows += word.count;
        const auto fail = [&](const auto&... parts) { detail::fail<std::runtime_error>(where, parts...); };
        if (spellings > max_classes)
            fail(" has more than the limit of ", max_classes, " classes; is it the label? (option: label)");
        if (rows > 20 && 2 * spellings > rows)
            fail(" has ", spellings, " different values in ", rows,
                 " rows, so they are not classes; is it the label? (option: label)");
        classes_ = Vocabulary::of(labels);
        if (classes_.size() < 2)
            fail(" has ", classes_.size() == 0 ? "no value" : "only one value",
                 ", and a classifier needs two classes (option: label)");
        if (classes_.size() < spellings)
            notices_.emplace_back(
                "labels that differ only in letter case, a final full stop or how a number is written count "
                "as one class");
        const auto lone = std::find_if(labels.all().begin(), labels.all().end(),
                                       [](const auto& word) { return word.count == 1; });
        if (classes_.size() == spellings && rows > 2 * spellings && lone != labels.all().end())
            notices_.push_back("only one row has the label " + cite(lone->text) +
                               "; is it a misspelling, a header or a total?");
    }

    void label(const detail::TextColumn& text, Dataset& data) const {
        std::vector<int> class_of;
        for (const auto& word : text.words.all()) {
            const int known = classes_.find(word.text);
            class_of.push_back(known >= 0 ? known
                                          : static_cast<int>(classes_.size() + detail::size_of(data.unseen)));
            if (known < 0) data.unseen.push_back(word.text);
        }
        data.labels = text.rows;
        for (int& row : data.labels) row = row < 0 ? Dataset::unlabelled : class_of[detail::extent(row)];
    }

    Vocabulary classes_;
    std::vector<Column> columns_;
    std::vector<std::string> missing_;
    std::optional<LibsvmShape> shape_;
    std::vector<std::string> notices_;
};

}  // namespace perceptron

// Learns from a training file how cells become inputs and labels, and applies that to any later file.
#pragma once

#include <variant>

#include "libsvm.hpp"
#include "table/matching.hpp"
#include "table/roles.hpp"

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
    std::vector<Index> empty{};        ///< rows of empty cells, which get no answer

    Index rows() const { return detail::size_of(labels); }
};

class Encoding {
public:
    Encoding() = default;

    explicit Encoding(const Table& table) : missing_(table.options().missing) {
        const Index label = table.label_column();
        learn_classes(table.source() + ": " + table.describe(label),
                      table.text(label, detail::spared_word(table, label)).words);
        if (table.used_columns() < table.columns())
            notices_.push_back("the rows end in empty cells, which are left out, so the last column is " +
                               table.describe(table.used_columns() - 1));
        columns_ = detail::assign_roles(table, notices_);
        learn(table, detail::Order{table.rows()}.thinned(table.rows()));
        if (inputs() == 0)
            table.fail("no column is usable as an input", notices_.empty() ? "" : ": ",
                       notices_.empty() ? "" : notices_.back());
        detail::check_model_size(inputs(), classes_.size());
    }

    /// The same classes and kinds of column, with fill values, categories and the rest learned from only
    /// these rows of the training table. A model that is measured on the others then knows nothing of them.
    Encoding learned_from(const Table& table, const std::vector<int>& rows) const {
        const auto inside = [&](int row) { return row >= 0 && row < table.rows(); };
        if (table.used_columns() != detail::size_of(columns_) ||
            !std::all_of(rows.begin(), rows.end(), inside))
            detail::fail("learned_from: these are not rows of the training table");
        Encoding other = *this;
        other.learn(table, rows);
        return other;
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
        return name + columns_[j].input_name(input);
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
        return std::to_string(entries) + " entries have an index that training never saw, and are left out";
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
        data.empty = table.kept_empty_rows();
        std::vector<Feed> feeds;
        const std::vector<Index> places = detail::match_columns(columns_, table);
        Index input = 0;
        for (std::size_t j = 0; j < columns_.size(); input += columns_[j++].inputs()) {
            if (columns_[j].role == Role::label && places[j] >= 0) {
                label(table.text(places[j], detail::spared_word(classes_)), data);
                if (!table.has_header() || !detail::has_names(columns_))
                    check_label_place(table, places[j], data);
            }
            if (columns_[j].inputs() > 0)
                feeds.push_back({columns_[j], input, columns_[j].read(table, places[j], data.notices)});
        }
        const auto fill_row = [&](Index i, auto set) {
            for (const Feed& feed : feeds)
                feed.column.encode(feed.cells, i, [&](Index j, double value) { set(feed.input + j, value); });
        };
        // One-hot inputs can far outnumber the cells. Dense samples are faster, while they are not huge.
        if (input > (table.rows() * input > Index{1} << 26 ? 2 : 12) * detail::size_of(feeds)) {
            auto& samples = data.samples.emplace<Dataset::Sparse>(table.rows(), input);
            samples.reserve(table.rows() * detail::size_of(feeds));
            for (Index i = 0; i < table.rows(); ++i) {
                samples.startVec(i);
                fill_row(i, [&](Index j, double value) { samples.insertBack(i, j) = value; });
            }
            samples.finalize();
        } else {
            auto& samples = data.samples.emplace<Dataset::Dense>(table.rows(), input);
            detail::prefer_huge_pages(samples.data(), detail::extent(samples.size()) * sizeof(double));
            samples.setZero();
            for (Index i = 0; i < table.rows(); ++i)
                fill_row(i, [&](Index j, double value) { samples(i, j) = value; });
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
        const Column& column;
        Index input;
        detail::Cells cells;
    };

    /// Rows without a label play no part.
    void learn(const Table& table, std::vector<int> rows) {
        const std::vector<int> labels = table.text(table.label_column(), detail::spared_word(classes_)).rows;
        std::erase_if(rows, [&](int row) { return labels[detail::extent(row)] < 0; });
        for (Index j = 0; Column& column : columns_) {
            if (column.role > Role::label) column.learn(table, j, rows);
            ++j;
        }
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
        const auto fractions = std::count_if(labels.all().begin(), labels.all().end(), [](const auto& word) {
            const double value = detail::parse(word.text).value_or(0);
            return value != std::floor(value);
        });
        const auto lone = std::find_if(labels.all().begin(), labels.all().end(),
                                       [](const auto& word) { return word.count == 1; });
        if (fractions > 20 && 2 * fractions > spellings && lone != labels.all().end())
            fail(" is a quantity, with ", spellings,
                 " different numbers, and not a class; sort it into bands first, or name another column "
                 "(option: label)");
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
                "labels that differ only in letter case, a final full stop or how a whole number is written "
                "count "
                "as one class");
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

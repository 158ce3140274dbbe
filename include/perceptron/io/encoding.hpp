// Learns from a training file how cells become inputs and labels, and applies that to any later file.
#pragma once

#include "cell.hpp"
#include "classes.hpp"
#include "dataset.hpp"
#include "feeds.hpp"
#include "libsvm_inputs.hpp"
#include "table/lines_or_table.hpp"
#include "table/matching.hpp"
#include "table/roles.hpp"

namespace perceptron {

/// The inputs of one column, or one input of a LIBSVM file.
struct InputGroup {
    Index first;
    Index count;
    Index column;  ///< its place in `Encoding::columns()`; -1 for LIBSVM
};

class Encoding {
public:
    Encoding() = default;

    explicit Encoding(const Table& table) : missing_(table.options().missing) {
        const Index label = table.label_column();
        classes_ = detail::classes_of(table.source() + ": " + table.describe(label),
                                      table.text(label, detail::spared_word(table, label)).words, notices_);
        if (table.options().label.empty() && table.named_label().value_or(label) != label)
            notices_.push_back("the label is " + table.describe(label) +
                               ", the last, though another is named so (option: label)");
        if (table.used_columns() < table.columns())
            notices_.push_back("the rows end in empty cells, which are left out, so the last column is " +
                               table.describe(table.used_columns() - 1));
        columns_ = detail::assign_roles(table, notices_);
        learn(table, detail::Order{table.rows()}.numbers());
        if (inputs() == 0 && text_columns() == 0)
            table.fail("no column is usable as an input", notices_.empty() ? "" : ": ",
                       notices_.empty() ? "" : notices_.back());
        detail::check_model_size(std::max<Index>(inputs(), 1), classes_.size());
    }

    /// For texts without a table. They count as the columns "label" and "text". `source` is the name for
    /// messages.
    Encoding(const std::string& source, const LabelledTexts& texts)
        : columns_{{"label", Role::label}, {"text", Role::words}} {
        classes_ = detail::classes_of(source + ": the label", texts.labels.words, notices_);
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

    /// For LIBSVM files. Given the inputs that occur, in rising order, it leaves out the rest if they are
    /// very many.
    Encoding(const std::string& source, const LibsvmLabels& labels, LibsvmShape shape,
             std::vector<int> used = {})
        : libsvm_(std::in_place, shape, std::move(used)) {
        detail::WordCounts words;
        for (const auto& [value, label] : labels) words.add(label.spelling, 0, label.rows);
        classes_ = detail::classes_of(source + ": the label", words, notices_);
        if (shape.inputs == 0) detail::fail<std::runtime_error>(source, ": no row has an input");
    }

    const Vocabulary& classes() const { return classes_; }

    /// Of the training table; none for LIBSVM.
    const std::vector<Column>& columns() const { return columns_; }
    std::optional<LibsvmShape> libsvm_shape() const {
        return libsvm_ ? std::optional(libsvm_->shape()) : std::nullopt;
    }

    /// What was left out or merged when it was learned.
    const std::vector<std::string>& notices() const { return notices_; }

    Index text_columns() const {
        return std::count_if(columns_.begin(), columns_.end(),
                             [](const Column& column) { return column.role == Role::words; });
    }

    /// Whether a row is one text and nothing else.
    bool reads_lines() const { return inputs() == 0 && text_columns() == 1; }

    /// Not counting the words of free text.
    Index inputs() const {
        Index count = libsvm_ ? libsvm_->inputs() : 0;
        for (const Column& column : columns_) count += column.inputs();
        return count;
    }

    /// Such as "age", "sex=male" or "column 3".
    std::string input_name(Index input) const {
        if (libsvm_) return name_of({input, 1, -1});
        Index j = 0;
        for (; input >= columns_.at(detail::extent(j)).inputs(); ++j)
            input -= columns_[detail::extent(j)].inputs();
        return name_of({0, 0, j}) + columns_[detail::extent(j)].input_name(input);
    }

    /// Of the columns that have inputs.
    std::vector<InputGroup> input_groups() const {
        std::vector<InputGroup> groups;
        Index first = 0;
        for (Index j = 0; const Column& column : columns_) {
            if (column.inputs() > 0)
                groups.push_back({std::exchange(first, first + column.inputs()), column.inputs(), j});
            ++j;
        }
        for (const Index all = inputs(); first < all; ++first) groups.push_back({first, 1, -1});
        return groups;
    }

    std::string name_of(const InputGroup& group) const {
        if (group.column < 0) return "index " + std::to_string(libsvm_.value().index_of(group.first));
        const std::string& name = columns_.at(detail::extent(group.column)).name;
        return name.empty() ? "column " + std::to_string(group.column + 1) : name;
    }

    /// The inputs that are quantities. A date is not one of them: later rows will have later dates.
    std::vector<int> quantities() const {
        std::vector<int> found;
        for (const InputGroup& group : input_groups()) {
            if (group.column < 0 ? inputs() <= 1024
                                 : columns_[detail::extent(group.column)].role == Role::number)
                found.push_back(static_cast<int>(group.first));
        }
        return found;
    }

    /// The same, with one more class.
    Encoding with_class(std::string name) const {
        Encoding more = *this;
        more.classes_ = classes_.with(std::move(name));
        return more;
    }

    /// The words that stand for a missing value, besides the usual ones.
    const std::vector<std::string>& missing() const { return missing_; }

    /// Reads a file in the format of the training file; or if it `reads_lines()`, a text from each line.
    /// Of the options, those on the layout and missing values apply.
    Dataset read(Source source, const TableOptions& options = {}) const {
        Dataset all{Dataset::Dense(0, inputs()), {}, {}, {}, {}, Texts::in_columns(text_columns())};
        read(
            std::move(source), options, [&](Dataset& data) { all = std::move(data); },
            std::numeric_limits<Index>::max());
        return all;
    }

    /// The same, with `use(piece)` for about `bytes` of LIBSVM rows or lines of text at a time, and for those
    /// of a pipe as they arrive. A table is one piece.
    void read(Source source, TableOptions options, const std::function<void(Dataset&)>& use,
              Index bytes = 1 << 22) const {
        Lines lines(std::move(source), reads_lines());
        std::vector<std::string> notices;
        if (reads_lines() && options.separator == 0 && !options.lines)
            options.separator = detail::separator_of_texts(columns_, classes_, lines.arrived(),
                                                           options.header == true, notices)
                                    .value_or(0);
        const bool bare = reads_lines() && (options.lines || options.separator == 0);
        if (options.lines && !bare)
            lines.source().fail(
                "lines need a model whose only input is free text, and this one has columns (option: words)");
        const auto give = [&](Dataset& data) {
            data.notices.insert(data.notices.end(), notices.begin(), notices.end());
            use(data);
        };
        if (libsvm_ || bare) {
            if (bytes == std::numeric_limits<Index>::max()) lines.be_patient();
            const auto next = [&] {
                return bare ? encode(read_text_lines(lines, bytes))
                            : encode(read_libsvm(lines, libsvm_->shape(), bytes));
            };
            for (Dataset piece = next(); piece.rows() > 0; piece = next()) give(piece);
            return;
        }
        if (is_libsvm(lines))
            lines.source().fail("it is a LIBSVM file, but the model was trained on a table");
        options.label.clear();
        options.missing.insert(options.missing.end(), missing_.begin(), missing_.end());
        Dataset data = encode(Table(lines, std::move(options), [&](const std::vector<std::string>& cells) {
            return detail::judge_header(columns_, classes_, cells);
        }));
        give(data);
    }

    /// One row of a table, given as its cells.
    Dataset encode(const std::vector<std::string>& cells) const {
        if (cells.size() != 1 || !reads_lines()) return encode(Table(cells, {.missing = missing_}));
        return {Dataset::Dense(1, 0), {Dataset::unlabelled}, {}, {}, {}, cells};
    }

    /// The same by place, or by name if each cell has one.
    Dataset encode_row(const std::vector<Cell>& row) const {
        std::vector<std::string> cells;
        std::vector<std::string> names;
        for (const Cell& cell : row) {
            cells.push_back(cell.text);
            if (!cell.name.empty()) names.push_back(cell.name);
        }
        if (names.empty()) return encode(cells);
        if (names.size() < cells.size()) detail::fail("the row: give the column of every cell, or of none");
        if (!detail::has_names(columns_))
            detail::fail("the row: the training file had no header, so give the cells by place");
        if (std::set(names.begin(), names.end()).size() < names.size())
            detail::fail("the row: it names a column twice");
        return encode(Table(cells, {.missing = missing_}, names));
    }

    Dataset encode(LabelledTexts&& file) const {
        if (!reads_lines()) detail::fail("encode: the model needs more than a text");
        Dataset data{Dataset::Dense(file.texts.size(), 0), {}, {}, {}, {}, std::move(file.texts)};
        label(file.labels, data);
        return data;
    }

    Dataset encode(LibsvmData&& file) const {
        if (!libsvm_) detail::fail("encode: it is a LIBSVM file, but the model was trained on a table");
        Dataset data;
        libsvm_->narrow(file);
        if (file.dropped > 0)
            data.notices.emplace_back("entries with an index that training never saw are left out");
        detail::TextColumn text;
        for (Index i = 0; i < file.labels.size(); ++i)
            text.rows.push_back(file.label(i).empty() ? -1 : text.words.add(file.label(i), 0));
        label(text, data);
        data.samples.emplace<Dataset::Sparse>().swap(file.samples);
        return data;
    }

    /// Matches columns by name if both tables have a header, and otherwise by place. The label may be absent.
    Dataset encode(const Table& table) const {
        if (libsvm_) table.fail("it is a table, but the model was trained on a LIBSVM file");
        Dataset data;
        if (table.title_lines() > 0)
            data.notices.push_back("skipped " + std::to_string(table.title_lines()) +
                                   " title line(s) above the table");
        if (table.empty_rows() > 0)
            data.notices.push_back("skipped " + std::to_string(table.empty_rows()) +
                                   " row(s) of empty cells");
        data.labels.assign(detail::extent(table.rows()), Dataset::unlabelled);
        data.empty = table.kept_empty_rows();
        const std::vector<Index> places = detail::match_columns(columns_, table);
        const bool lone_text = reads_lines();
        std::vector<detail::Feed> feeds(columns_.size());
        detail::for_each_column(table, detail::size_of(columns_), [&](Index place) {
            const std::size_t j = detail::extent(place);
            if (columns_[j].inputs() > 0)
                feeds[j].cells.emplace(columns_[j].read(table, places[j], feeds[j].notices));
            if (!lone_text && columns_[j].needed() && columns_[j].has_new_gaps(table, places[j]))
                feeds[j].new_gaps = table.describe(places[j]);
            if (columns_[j].role != Role::label || places[j] < 0) return;
            label(table.text(places[j], detail::spared_word(classes_)), data);
            if (!table.has_header() || !detail::has_names(columns_))
                check_label_place(table, places[j], data);
        });
        detail::add_notices(feeds, data.notices);
        detail::encode_rows(columns_, feeds, table.rows(), data);
        data.rare_hashes = detail::rare_hashes_of(columns_, feeds);
        std::vector<Index> wordy;
        for (std::size_t j = 0; j < columns_.size(); ++j) {
            if (columns_[j].role == Role::words) wordy.push_back(places[j]);
        }
        data.texts = detail::texts_of(table, wordy);
        // An empty text on a line of its own has an answer.
        if (lone_text && table.columns() == 1) data.empty.clear();
        return data;
    }

    void fields(auto& archive) {
        classes_.fields(archive, "classes");
        LibsvmShape shape = libsvm_shape().value_or(LibsvmShape{});
        archive.field("libsvm", shape.inputs, shape.base);
        if (archive.reading && shape.inputs != 0) libsvm_.emplace(shape);
        if (libsvm_) libsvm_->fields(archive);
        archive.list("missing", missing_);
        archive.objects("columns", columns_);
        archive.require((shape.base == 0 || shape.base == 1) && detail::size_of(columns_) <= max_columns &&
                            columns_.empty() != (shape.inputs == 0) &&
                            (libsvm_ || std::count_if(columns_.begin(), columns_.end(),
                                                      [](const Column& column) {
                                                          return column.role == Role::label;
                                                      }) == 1),
                        "its encoding");
    }

private:
    /// Rows without a label play no part.
    void learn(const Table& table, std::vector<int> rows) {
        const std::vector<int> labels = table.text(table.label_column(), detail::spared_word(classes_)).rows;
        std::erase_if(rows, [&](int row) { return labels[detail::extent(row)] < 0; });
        detail::for_each_column(table, detail::size_of(columns_), [&](Index j) {
            if (Column& column = columns_[detail::extent(j)]; column.role > Role::label)
                column.learn(table, j, rows);
        });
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
    std::optional<detail::LibsvmInputs> libsvm_;
    std::vector<std::string> notices_;
};

}  // namespace perceptron

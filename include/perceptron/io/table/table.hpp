// Reads delimited text into numbers and words.
#pragma once

#include <Eigen/Core>

#include "decimals.hpp"
#include "layout.hpp"
#include "vocabulary.hpp"

namespace perceptron {

/// The cells of a table, each a number, a word or missing. Rows and columns count from 0.
class Table {
public:
    /// Skips a title and blank rows, and finds whatever the options leave open.
    explicit Table(Source source, TableOptions options = {}) : options_(std::move(options)) {
        Lines lines(std::move(source));
        read(lines, {});
    }

    /// The same for a text that has been looked into. With a judge, the table is for an existing model.
    Table(Lines& lines, TableOptions options, const detail::HeaderJudge& judge = {})
        : options_(std::move(options)) {
        read(lines, judge);
    }

    /// One row, without a header.
    Table(const std::vector<std::string>& cells, TableOptions options)
        : options_(std::move(options)), source_("the row"), columns_(cells.size()) {
        if (cells.empty()) fail("it has no cells");
        layout_.width = layout_.least_width = detail::size_of(cells);
        take_row({cells.begin(), cells.end()}, 1, -1);
    }

    Index rows() const { return detail::size_of(cells_) / columns(); }
    Index columns() const { return layout_.width; }

    /// Without the empty ones that a separator at the end of each row makes.
    Index used_columns() const { return layout_.least_width; }
    char separator() const { return layout_.separator; }
    bool has_header() const { return layout_.header; }
    Index title_lines() const { return layout_.title_lines; }

    /// Rows of empty cells that were skipped between rows of data.
    Index empty_rows() const { return empty_rows_; }
    const TableOptions& options() const { return options_; }
    const std::string& source() const { return source_; }

    /// Empty without a header.
    const std::string& name(Index column) const { return at(column).name; }

    /// Such as "column 3 ('age')".
    std::string describe(Index column) const {
        return "column " + std::to_string(column + 1) +
               (name(column).empty() ? "" : " (" + cite(name(column)) + ")");
    }

    /// The column with this name, in any letter case, or else with this number from 1.
    Index column(const std::string& which) const {
        for (const bool exact : {true, false}) {
            const auto matches = [&](const Column& column) {
                return exact ? column.name == which
                             : detail::name_key(column.name) == detail::name_key(which);
            };
            const auto count = which.empty() ? 0 : std::count_if(columns_.begin(), columns_.end(), matches);
            if (count > 1) fail("several columns are named ", cite(which), "; give a number");
            if (count == 1) return std::find_if(columns_.begin(), columns_.end(), matches) - columns_.begin();
        }
        const Index number = detail::parse<Index>(which).value_or(0);
        if (number >= 1 && number <= columns()) return number - 1;
        std::string names;
        for (Index j = 0; has_header() && j < std::min<Index>(columns(), 30); ++j)
            names += (j > 0 ? ", " : ", or one of ") + cite(name(j));
        fail("there is no column ", cite(which), "; give a number from 1 to ", columns(), names);
    }

    /// The column that the options name, or else the last that is in use.
    Index label_column() const {
        return options_.label.empty() ? used_columns() - 1 : column(options_.label);
    }

    std::optional<double> number(Index row, Index column) const {
        const Cell value = cell(row, column);
        return value < first_word ? std::optional(std::bit_cast<double>(std::rotr(value, 1))) : std::nullopt;
    }

    /// How many cells of a column hold numbers. The rest hold `words` or are missing.
    Index numbers(Index column) const { return at(column).numbers; }
    const detail::Words& words(Index column) const { return at(column).words; }
    bool is_missing(const std::string& word) const {
        return detail::is_missing(word) || options_.declares_missing(word);
    }

    /// Fails unless every cell of the column is missing or a number that can be read in only one way.
    void require_numbers(Index column) const {
        for (const detail::Words::Word& word : words(column).all()) {
            if (is_missing(word.text)) continue;
            const char* advice = detail::is_number(word.text)
                                     ? "; say which decimal mark the file uses (option: decimal)"
                                     : "; correct it (no units or symbols), or declare it missing (option: "
                                       "missing), or the column "
                                       "text (option: text)";
            fail("line ", word.first_line, ", ", describe(column), ": ", cite(word.text), " is not a number",
                 advice);
        }
        if (const auto* doubt = at(column).marks.doubt(sure_points_, sure_commas_, separator())) {
            fail("line ", doubt->line, ", ", describe(column), ": ", cite(doubt->text),
                 " can be read in two ways; say which decimal mark the file uses (option: decimal)");
        }
    }

    /// A table of numbers as a matrix, with NaN where a value is missing.
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> matrix() const {
        Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> values(rows(), columns());
        for (Index j = 0; j < columns(); ++j) require_numbers(j);
        for (Index i = 0; i < values.rows(); ++i) {
            for (Index j = 0; j < values.cols(); ++j)
                values(i, j) = number(i, j).value_or(std::numeric_limits<double>::quiet_NaN());
        }
        return values;
    }

    /// A column as text, numbers included.
    detail::TextColumn text(Index column) const {
        detail::TextColumn result;
        std::unordered_map<Cell, int> spelled;
        const Column& source = at(column);
        std::vector<int> of_word;
        for (const detail::Words::Word& word : source.words.all())
            of_word.push_back(
                is_missing(word.text) ? -1 : result.words.add(word.text, word.first_line, word.count));
        result.rows.resize(detail::extent(rows()));
        for (std::size_t i = 0; i < result.rows.size(); ++i) {
            const Cell value = cell(static_cast<Index>(i), column);
            if (value >= first_word) {
                result.rows[i] = of_word[value - first_word];
                continue;
            }
            const auto [place, is_new] = spelled.try_emplace(value);
            if (is_new) {
                const auto spelling = source.spellings.find(value);
                place->second =
                    result.words.add(spelling != source.spellings.end()
                                         ? spelling->second
                                         : detail::spell(std::bit_cast<double>(std::rotr(value, 1))),
                                     0, 0);
            }
            result.words.count_again(place->second);
            result.rows[i] = place->second;
        }
        return result;
    }

    /// Throws with the file's name in front.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        detail::fail<std::runtime_error>(source_, ": ", parts...);
    }

private:
    /// A double's bits with the sign moved to the end, so that all finite ones lie below `first_word`.
    using Cell = std::uint64_t;
    static constexpr Cell first_word = Cell{0x7ff} << 53U;

    struct Column {
        std::string name;
        Index numbers = 0;
        detail::Words words;
        detail::DecimalMarks marks;
        std::unordered_map<Cell, std::string> spellings;  ///< of the label's numbers, as in +1 or 007
    };

    const Column& at(Index column) const { return columns_[detail::extent(column)]; }
    Cell cell(Index row, Index column) const { return cells_[row * columns() + column]; }

    void read(Lines& lines, const detail::HeaderJudge& judge) {
        source_ = lines.source().name();
        if (options_.decimal != 0 && options_.decimal != '.' && options_.decimal != ',')
            fail("the decimal mark must be '.' or ','");
        layout_ = detail::find_layout(lines, options_, judge);
        columns_.resize(detail::extent(columns()));
        for (std::string_view title; lines.number() + 1 < layout_.first_line;) lines.next(title);

        Records records(lines, separator());
        bool header_due = has_header();
        Index label = -1;
        Index waiting = 0;
        while (records.next()) {
            const std::vector<std::string_view>& cells = records.cells();
            if (std::all_of(cells.begin(), cells.end(),
                            [](std::string_view cell) { return detail::trimmed(cell).empty(); })) {
                waiting += detail::trimmed(records.text()).empty() || cells_.empty() ? 0 : 1;
                continue;
            }
            empty_rows_ += std::exchange(waiting, 0);
            if (std::exchange(header_due, false)) {
                take_names(records);
                continue;
            }
            if (cells_.empty() && !judge) label = label_column();
            if (cells.size() != columns_.size()) check_width(records);
            take_row(cells, records.line(), label);
            if (cells_.size() + columns() > cells_.capacity())
                cells_.reserve(lines.expected_total(cells_.size()));
        }
        if (cells_.empty()) fail("there are no rows of data");
        for (const Column& column : columns_) {
            sure_points_ |= static_cast<bool>(column.marks.sure_point);
            sure_commas_ |= static_cast<bool>(column.marks.sure_comma);
        }
    }

    void take_names(const Records& records) {
        const std::size_t first = layout_.unnamed_first ? 1 : 0;
        if (first == 0) check_width(records);
        for (std::size_t j = first; j < columns_.size() && j - first < records.cells().size(); ++j)
            columns_[j].name = detail::trimmed(records.cells()[j - first]);
    }

    void check_width(const Records& records) const {
        const std::vector<std::string_view>& cells = records.cells();
        const Index count = detail::size_of(cells);
        if (count < layout_.least_width || !std::all_of(cells.begin() + std::min(count, columns()),
                                                        cells.end(), std::mem_fn(&std::string_view::empty))) {
            records.fail("it has ", count, " cells but the other rows have ", layout_.least_width, ", with ",
                         separator() == '\t' ? "a tab" : cite(std::string(1, separator())),
                         " as the separator");
        }
    }

    void take_row(const std::vector<std::string_view>& cells, Index line, Index label) {
        cells_.resize(cells_.size() + columns());
        Cell* row = cells_.data() + cells_.size() - columns();
        for (std::size_t j = 0; j < columns_.size(); ++j) {
            const std::string_view text = j < cells.size() ? detail::trimmed(cells[j]) : "";
            Column& column = columns_[j];
            double number = 0;
            if (!read_number(column, text, line, number)) {
                row[j] = first_word + static_cast<Cell>(column.words.add(text, line));
                continue;
            }
            row[j] = std::rotl(std::bit_cast<Cell>(number), 1);
            ++column.numbers;
            if (static_cast<Index>(j) == label) note_spelling(column, row[j], text);
        }
    }

    /// Of a number's spellings, the shortest stands for all.
    static void note_spelling(Column& column, Cell number, std::string_view text) {
        if (column.spellings.size() > 65536 || text.find(',') != std::string_view::npos) return;
        const auto [known, is_new] = column.spellings.try_emplace(number, text);
        if (!is_new &&
            std::pair(text.size(), text) < std::pair(known->second.size(), std::string_view(known->second)))
            known->second = text;
    }

    bool read_number(Column& column, std::string_view text, Index line, double& number) const {
        // Text from 'A' on cannot start a finite number.
        if (text.empty() || text[0] >= 'A' || options_.declares_missing(text)) return false;
        const char* end = text.data() + text.size();
        if (options_.decimal == 0 && detail::parse_prefix(text.data(), end, number) == end) {
            column.marks.note_point(text, line);
            return true;
        }
        const std::optional<double> marked = options_.decimal != 0
                                                 ? detail::parse_marked(text, options_.decimal)
                                                 : column.marks.read_comma(text, line);
        number = marked.value_or(0);
        return marked.has_value();
    }

    TableOptions options_;
    std::string source_;
    detail::Layout layout_;
    std::vector<Column> columns_;
    detail::Buffer<Cell> cells_;
    Index empty_rows_ = 0;
    bool sure_points_ = false;
    bool sure_commas_ = false;
};

}  // namespace perceptron

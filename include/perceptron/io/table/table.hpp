// Reads delimited text into numbers and words.
#pragma once

#include <Eigen/Core>

#include "decimals.hpp"
#include "layout.hpp"
#include "phrases.hpp"
#include "spelling.hpp"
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

    /// One row, with a name for each cell or for none.
    Table(const std::vector<std::string>& cells, TableOptions options,
          const std::vector<std::string>& names = {})
        : options_(std::move(options)), source_("the row"), columns_(cells.size()) {
        if (cells.empty()) fail("it has no cells");
        layout_.width = layout_.least_width = detail::size_of(cells);
        layout_.header = !names.empty();
        for (std::size_t j = 0; layout_.header && j < cells.size(); ++j) columns_[j].name = names.at(j);
        take_row({cells.begin(), cells.end()}, 1);
        if (std::all_of(cells.begin(), cells.end(),
                        [](const std::string& cell) { return detail::trimmed(cell).empty(); }))
            kept_empty_rows_ = {0};
    }

    Index rows() const { return detail::size_of(cells_) / columns(); }
    Index columns() const { return layout_.width; }

    /// Without the empty ones that a separator at the end of each row makes.
    Index used_columns() const { return layout_.least_width; }
    char separator() const { return layout_.separator; }
    bool has_header() const { return layout_.header; }
    /// Whether it was given as cells, and not read.
    bool is_one_row() const { return first_data_line_ == 0; }
    Index title_lines() const { return layout_.title_lines; }

    /// Rows of empty cells that were skipped between rows of data. A table for an existing model keeps them,
    /// so that its answers stay in step with the rows.
    Index empty_rows() const { return empty_rows_; }
    const std::vector<Index>& kept_empty_rows() const { return kept_empty_rows_; }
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
        if (!which.empty() && detail::lower_case(title_).find(detail::lower_case(which)) != std::string::npos)
            fail(cite(which), " stands above the header; if the table has two header rows, keep only one");
        std::string names;
        for (Index j = 0; has_header() && j < std::min<Index>(columns(), 30); ++j)
            names += (j > 0 ? ", " : ", or one of ") + cite(name(j));
        fail("there is no column ", cite(which), "; give a number from 1 to ", columns(), names);
    }

    /// The column that the options name, or else the last that is in use. If that holds free text, it is the
    /// one named "label", or the first of two.
    Index label_column() const {
        if (!options_.label.empty()) return column(options_.label);
        const Index last = used_columns() - 1;
        const Index kinds = detail::size_of(words(last).all());
        const bool declared = std::any_of(options_.words.begin(), options_.words.end(),
                                          [&](const std::string& which) { return column(which) == last; });
        const bool distinct =
            rows() > 20 ? 2 * kinds > rows() : kinds == rows() && detail::has_phrases(words(last));
        if (const std::optional<Index> named = named_label();
            named && (declared || distinct || detail::has_phrases(words(last))))
            return *named;
        return last == 1 && (declared || distinct) ? 0 : last;
    }

    std::optional<Index> named_label() const {
        const auto found = std::find_if(columns_.begin(), columns_.end(), [](const Column& column) {
            return detail::name_key(column.name) == "label";
        });
        return found != columns_.end() ? std::optional(found - columns_.begin()) : std::nullopt;
    }

    std::optional<double> number(Index row, Index column) const {
        const Cell value = cell(row, column);
        return value < first_word ? std::optional(std::bit_cast<double>(std::rotr(value, 1))) : std::nullopt;
    }

    /// Its place among the column's `words`; -1 for a number.
    int word(Index row, Index column) const {
        return cell(row, column) < first_word ? -1 : static_cast<int>(cell(row, column) - first_word);
    }

    /// How many cells of a column hold numbers. The rest hold `words` or are missing.
    Index numbers(Index column) const { return at(column).numbers; }
    const detail::WordCounts& words(Index column) const { return at(column).words; }
    bool is_missing(const std::string& word) const {
        return detail::is_missing(word) || options_.declares_missing(word);
    }

    /// The decimal mark that the options give or the file shows; else 0.
    char decimal_mark() const {
        return options_.decimal != 0          ? options_.decimal
               : sure_points_ == sure_commas_ ? '\0'
               : sure_points_                 ? '.'
                                              : ',';
    }

    /// Fails unless every cell of the column is missing or a number that can be read in only one way.
    void require_numbers(Index column) const {
        for (const detail::WordCounts::Word& word : words(column).all()) {
            if (!is_missing(word.text)) refuse(column, word);
        }
        require_clear_marks(column);
    }

    void require_clear_marks(Index column) const {
        if (const auto* doubt = at(column).marks.doubt(sure_points_, sure_commas_, separator()))
            fail_at(doubt->line, column, doubt->text, two_ways);
    }

    static constexpr const char* two_ways =
        " can be read in two ways; say which decimal mark the file uses (option: decimal)";

    /// Says why a word that stands among numbers is not one.
    [[noreturn]] void refuse(Index column, const detail::WordCounts::Word& word) const {
        if (has_header() && word.first_line == first_data_line_ && !first_row_has_numbers_)
            fail_at(word.first_line, column, word.text,
                    " is not a number, nor is any cell of its row; if the table has two header rows, keep "
                    "only one");
        fail_at(word.first_line, column, word.text,
                detail::is_number(word.text)
                    ? " is not a number; say which decimal mark the file uses (option: decimal)"
                    : " is not a number; correct it, or declare it missing (option: missing), or the column "
                      "text (option: text)");
    }

    template <class... Parts>
    [[noreturn]] void fail_at(Index line, Index column, std::string_view cell, const Parts&... parts) const {
        fail("line ", line, ", ", describe(column), ": ", cite(cell), parts...);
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

    /// A column as text, numbers included, as they were written. `spared` is a word that is not taken as
    /// missing.
    detail::TextColumn text(Index column, std::string_view spared = {}) const {
        detail::TextColumn result;
        const Column& source = at(column);
        std::vector<int> of_word;
        for (const detail::WordCounts::Word& word : source.words.all()) {
            const bool missing = is_missing(word.text) && (spared.empty() || word.text != spared);
            of_word.push_back(missing ? -1 : result.words.add(word.text, word.first_line, word.count));
        }
        std::map<std::pair<Cell, std::uint8_t>, int> seen;
        result.rows.reserve(detail::extent(rows()));
        for (Index i = 0; i < rows(); ++i) {
            const detail::Spelling spelling = spellings_[i * columns() + column];
            if (word(i, column) >= 0) {
                result.rows.push_back(of_word[detail::extent(word(i, column))]);
            } else if (spelling.is_long()) {
                result.rows.push_back(result.words.add(spelled(i, column), 0));
            } else {
                const auto [known, is_new] = seen.try_emplace({cell(i, column), spelling.bits});
                if (is_new) known->second = result.words.add(spelled(i, column), 0, 0);
                result.words.count_again(known->second);
                result.rows.push_back(known->second);
            }
        }
        return result;
    }

    /// A cell as it was written, but for a number's decimal mark and exponent.
    std::string spelled(Index row, Index column) const {
        if (word(row, column) >= 0) return words(column).all()[detail::extent(word(row, column))].text;
        const detail::Spelling spelling = spellings_[row * columns() + column];
        return spelling.is_long() ? at(column).long_numbers.at(row)
                                  : spelling.of(number(row, column).value_or(0));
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
        detail::WordCounts words;
        detail::DecimalMarks marks;
        std::unordered_map<Index, std::string> long_numbers;  ///< by row: those that a double cannot spell
    };

    const Column& at(Index column) const { return columns_[detail::extent(column)]; }
    Cell cell(Index row, Index column) const { return cells_[row * columns() + column]; }

    void read(Lines& lines, const detail::HeaderJudge& judge) {
        source_ = lines.source().name();
        if (options_.decimal != 0 && options_.decimal != '.' && options_.decimal != ',')
            fail("the decimal mark must be '.' or ','");
        layout_ = detail::find_layout(lines, options_, judge);
        columns_.resize(detail::extent(columns()));
        for (std::string_view title; lines.number() + 1 < layout_.first_line && lines.next(title);)
            title_ = title;

        Records records(lines, separator());
        bool header_due = has_header();
        Index waiting = 0;
        while (records.next()) {
            const std::vector<std::string_view>& cells = records.cells();
            if (std::all_of(cells.begin(), cells.end(),
                            [](std::string_view cell) { return detail::trimmed(cell).empty(); })) {
                // Of one column of text, a blank line is an empty cell.
                const bool only_a_gap =
                    detail::trimmed(records.text()).empty() && !(columns() == 1 && separator() == '\t');
                waiting += only_a_gap || header_due || (cells_.empty() && !judge) ? 0 : 1;
                continue;
            }
            for (; judge && waiting > 0; --waiting) {
                kept_empty_rows_.push_back(rows());
                take_row({}, records.line());
            }
            empty_rows_ += std::exchange(waiting, 0);
            if (std::exchange(header_due, false)) {
                take_names(records);
                continue;
            }
            if (cells.size() != columns_.size()) check_width(records);
            if (has_header() && columns() > 1 && repeats_header(cells))
                records.fail("it repeats the header; if files were joined, take the later headers out");
            take_row(cells, records.line());
            if (first_data_line_ == 0) {
                first_data_line_ = records.line();
                first_row_has_numbers_ = std::any_of(columns_.begin(), columns_.end(),
                                                     [](const Column& column) { return column.numbers > 0; });
            }
            if (cells_.size() + columns() > cells_.capacity()) {
                cells_.reserve(lines.expected_total(cells_.size()));
                spellings_.reserve(cells_.capacity());
            }
        }
        if (cells_.empty()) fail("there are no rows of data");
        for (const Column& column : columns_) {
            sure_points_ |= static_cast<bool>(column.marks.sure_point);
            sure_commas_ |= static_cast<bool>(column.marks.sure_comma);
        }
    }

    void take_names(const Records& records) {
        const std::size_t first = layout_.unnamed_first ? 1 : 0;
        const std::span<const std::string_view> names =
            std::span(records.cells()).subspan(layout_.hash_first ? 1 : 0);
        if (first == 0 && !layout_.hash_first) check_width(records);
        for (std::size_t j = first; j < columns_.size() && j - first < names.size(); ++j)
            columns_[j].name = detail::trimmed(names[j - first]);
    }

    /// Columns that are named by numbers may hold those same numbers.
    bool repeats_header(const std::vector<std::string_view>& cells) const {
        const auto same = [](std::string_view cell, const Column& column) { return cell == column.name; };
        return std::equal(cells.begin(), cells.end(), columns_.begin(), columns_.end(), same) &&
               !detail::is_number(cells[0]);
    }

    void check_width(const Records& records) const {
        const std::vector<std::string_view>& cells = records.cells();
        const Index count = detail::size_of(cells);
        if (count < layout_.least_width || !std::all_of(cells.begin() + std::min(count, columns()),
                                                        cells.end(), std::mem_fn(&std::string_view::empty))) {
            records.fail(
                "it has ", count, " cells but the other rows have ", layout_.least_width, ", with ",
                separator() == '\t' ? "a tab" : cite(std::string(1, separator())), " as the separator",
                separator() == ' '  ? "; if it holds sentences, put a tab between the label and the text"
                : count > columns() ? "; a cell that holds the separator needs quotes"
                                    : "");
        }
    }

    void take_row(const std::vector<std::string_view>& cells, Index line) {
        cells_.resize(cells_.size() + columns());
        spellings_.resize(cells_.size());
        const std::span<Cell> row = detail::span_of(cells_).last(columns_.size());
        const std::span<detail::Spelling> spellings = detail::span_of(spellings_).last(columns_.size());
        for (std::size_t j = 0; j < columns_.size(); ++j) {
            const std::string_view text = j < cells.size() ? detail::trimmed(cells[j]) : "";
            Column& column = columns_[j];
            double number = 0;
            if (!read_number(column, text, line, number)) {
                spellings[j] = {};
                row[j] = first_word + static_cast<Cell>(column.words.add(text, line));
                continue;
            }
            row[j] = std::rotl(std::bit_cast<Cell>(number), 1);
            ++column.numbers;
            spellings[j] = detail::Spelling::in(text);
            if (spellings[j].is_long()) column.long_numbers[rows() - 1] = text;
        }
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
    detail::Buffer<detail::Spelling> spellings_;  ///< of each cell that is a number
    std::string title_;                           ///< the line above the table
    Index first_data_line_ = 0;
    bool first_row_has_numbers_ = false;
    std::vector<Index> kept_empty_rows_;
    Index empty_rows_ = 0;
    bool sure_points_ = false;
    bool sure_commas_ = false;
};

namespace detail {

/// In a later reading of a column: "NA" if training took it as a value.
inline std::string_view spared_word(const Vocabulary& learned) {
    return learned.find("NA") >= 0 ? "NA" : "";
}

/// "NA" where it is a value, as among the codes EU and SA, and not a gap; otherwise nothing.
inline std::string_view spared_word(const Table& table, Index column) {
    const auto like_it = [&](const WordCounts::Word& word) {
        return table.is_missing(word.text) ||
               (word.text.size() >= 2 && word.text.size() <= 4 && word.text != "YES" && word.text != "TRUE" &&
                std::all_of(word.text.begin(), word.text.end(), [](char c) { return c >= 'A' && c <= 'Z'; }));
    };
    const auto& words = table.words(column).all();
    return table.numbers(column) == 0 && !table.options().declares_missing("NA") &&
                   std::all_of(words.begin(), words.end(), like_it)
               ? "NA"
               : "";
}

}  // namespace detail
}  // namespace perceptron

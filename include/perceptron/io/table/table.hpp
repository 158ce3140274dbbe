// Reads delimited text into numbers and words.
#pragma once

#include <Eigen/Core>

#include "grid.hpp"
#include "layout.hpp"
#include "phrases.hpp"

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
        : options_(std::move(options)), source_("the row"), names_(cells.size()) {
        if (cells.empty()) fail("it has no cells");
        layout_.width = layout_.least_width = detail::size_of(cells);
        layout_.header = !names.empty();
        for (std::size_t j = 0; layout_.header && j < cells.size(); ++j) names_[j] = names.at(j);
        detail::RawRows row(columns());
        row.add(std::vector<std::string_view>(cells.begin(), cells.end()), 1);
        grid_ = {columns(), 1};
        grid_.add(row, options_, std::identity(), [] {});
        if (std::all_of(cells.begin(), cells.end(),
                        [](const std::string& cell) { return detail::trimmed(cell).empty(); }))
            kept_empty_rows_ = {0};
    }

    Index rows() const { return grid_.rows(); }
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
    const std::string& name(Index column) const { return names_[detail::extent(column)]; }

    /// Such as "column 3 ('age')".
    std::string describe(Index column) const {
        return "column " + std::to_string(column + 1) +
               (name(column).empty() ? "" : " (" + cite(name(column)) + ")");
    }

    /// The column with this name, in any letter case, or else with this number from 1.
    Index column(const std::string& which) const {
        for (const bool exact : {true, false}) {
            const auto matches = [&](const std::string& own) {
                return exact ? own == which : detail::name_key(own) == detail::name_key(which);
            };
            const auto count = which.empty() ? 0 : std::count_if(names_.begin(), names_.end(), matches);
            if (count > 1) fail("several columns are named ", cite(which), "; give a number");
            if (count == 1) return std::find_if(names_.begin(), names_.end(), matches) - names_.begin();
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
        const auto found = std::find_if(names_.begin(), names_.end(), [](const std::string& own) {
            return detail::name_key(own) == "label";
        });
        return found != names_.end() ? std::optional(found - names_.begin()) : std::nullopt;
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

    /// How many cells of a column are missing. `spared` is as for `text`.
    Index gaps(Index column, std::string_view spared = {}) const {
        Index count = 0;
        for (const detail::WordCounts::Word& word : words(column).all())
            count += is_gap(word.text, spared) ? word.count : 0;
        return count;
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
        if (has_header() && word.first_line == first_data_line_ && !first_row_has_numbers())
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
        const detail::CellGrid::Column& source = at(column);
        std::vector<int> of_word;
        for (const detail::WordCounts::Word& word : source.words.all())
            of_word.push_back(
                is_gap(word.text, spared) ? -1 : result.words.add(word.text, word.first_line, word.count));
        std::map<std::pair<Cell, std::uint8_t>, int> seen;
        result.rows.reserve(detail::extent(rows()));
        for (Index i = 0; i < rows(); ++i) {
            const detail::Spelling spelling = grid_.spelling(i, column);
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
        const detail::Spelling spelling = grid_.spelling(row, column);
        return spelling.is_long() ? at(column).long_numbers.at(row)
                                  : spelling.of(number(row, column).value_or(0));
    }

    /// Throws with the file's name in front.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        detail::fail<std::runtime_error>(source_, ": ", parts...);
    }

private:
    using Cell = detail::CellGrid::Cell;
    static constexpr Cell first_word = detail::CellGrid::first_word;

    const detail::CellGrid::Column& at(Index column) const { return grid_.column(column); }
    Cell cell(Index row, Index column) const { return grid_.cell(row, column); }

    bool is_gap(const std::string& word, std::string_view spared) const {
        return is_missing(word) && (spared.empty() || word != spared);
    }

    bool first_row_has_numbers() const {
        for (Index j = 0; j < columns(); ++j) {
            if (word(0, j) < 0) return true;
        }
        return false;
    }

    /// How far the reading of the records has come.
    struct Progress {
        Records records;
        bool keeps_empty;  ///< rows
        bool header_due;
        Index rows = 0;
        Index empty = 0;    ///< rows since the last with data
        bool held = false;  ///< the record has data, and is still to be taken
    };

    void read(Lines& lines, const detail::HeaderJudge& judge) {
        source_ = lines.source().name();
        if (options_.decimal != 0 && options_.decimal != '.' && options_.decimal != ',')
            fail("the decimal mark must be '.' or ','");
        layout_ = detail::find_layout(lines, options_, judge);
        names_.resize(detail::extent(columns()));
        grid_ = {columns(), 4096};
        for (std::string_view title; lines.number() + 1 < layout_.first_line && lines.next(title);)
            title_ = title;

        Progress progress{{lines, separator()}, static_cast<bool>(judge), has_header()};
        detail::RawRows block(columns());
        detail::RawRows next(columns());
        for (gather(progress, block); block.size() > 0; std::swap(block, next)) {
            grid_.add(
                block, options_, [&](Index count) { return lines.expected_total(count); },
                [&] { gather(progress, next); });
        }
        if (rows() == 0) fail("there are no rows of data");
        for (Index j = 0; j < columns(); ++j) {
            sure_points_ |= static_cast<bool>(at(j).marks.sure_point);
            sure_commas_ |= static_cast<bool>(at(j).marks.sure_comma);
        }
    }

    /// The rows of the next block.
    void gather(Progress& progress, detail::RawRows& block) {
        const Records& records = progress.records;
        for (block.clear(); block.size() < grid_.block_rows() && (progress.held || find_data(progress));
             ++progress.rows) {
            progress.held = progress.keeps_empty && progress.empty > 0;
            if (progress.held) {
                --progress.empty;
                kept_empty_rows_.push_back(progress.rows);
                block.add({}, records.line());
            } else {
                empty_rows_ += std::exchange(progress.empty, 0);
                block.add(records.cells(), records.line(), records.text());
            }
        }
    }

    /// Moves to the next record with data. Returns false at the end.
    bool find_data(Progress& progress) {
        Records& records = progress.records;
        while (records.next()) {
            const std::vector<std::string_view>& cells = records.cells();
            if (std::all_of(cells.begin(), cells.end(),
                            [](std::string_view cell) { return detail::trimmed(cell).empty(); })) {
                // In a table of one column, a blank line is an empty cell.
                const bool only_a_gap =
                    columns() > 1 && cells.size() == 1 && detail::trimmed(records.text()).empty();
                progress.empty +=
                    only_a_gap || progress.header_due || (progress.rows == 0 && !progress.keeps_empty) ? 0
                                                                                                       : 1;
            } else if (std::exchange(progress.header_due, false)) {
                take_names(records);
            } else {
                if (cells.size() != names_.size()) check_width(records);
                if (has_header() && columns() > 1 && repeats_header(cells))
                    records.fail("it repeats the header; if files were joined, take the later headers out");
                if (first_data_line_ == 0) first_data_line_ = records.line();
                return true;
            }
        }
        return false;
    }

    void take_names(const Records& records) {
        const std::size_t first = layout_.unnamed_first ? 1 : 0;
        const std::span<const std::string_view> names =
            std::span(records.cells()).subspan(layout_.hash_first ? 1 : 0);
        if (first == 0 && !layout_.hash_first) check_width(records);
        for (std::size_t j = first; j < names_.size() && j - first < names.size(); ++j)
            names_[j] = detail::trimmed(names[j - first]);
    }

    /// Columns that are named by numbers may hold those same numbers.
    bool repeats_header(const std::vector<std::string_view>& cells) const {
        return std::equal(cells.begin(), cells.end(), names_.begin(), names_.end()) &&
               !detail::is_number(cells[0]);
    }

    void check_width(const Records& records) const {
        const std::vector<std::string_view>& cells = records.cells();
        const Index count = detail::size_of(cells);
        if (count < layout_.least_width || !std::all_of(cells.begin() + std::min(count, columns()),
                                                        cells.end(), std::mem_fn(&std::string_view::empty))) {
            records.fail(
                "it has ", count, count == 1 ? " cell" : " cells", " but the other rows have ",
                layout_.least_width, ", with ",
                separator() == '\t' ? "a tab" : cite(std::string(1, separator())), " as the separator",
                separator() == ' '  ? "; if it holds sentences, put a tab between the label and the text"
                : count > columns() ? "; a cell that holds the separator needs quotes"
                                    : "");
        }
    }

    TableOptions options_;
    std::string source_;
    detail::Layout layout_;
    std::vector<std::string> names_;
    detail::CellGrid grid_;
    std::string title_;  ///< the line above the table
    Index first_data_line_ = 0;
    std::vector<Index> kept_empty_rows_;
    Index empty_rows_ = 0;
    bool sure_points_ = false;
    bool sure_commas_ = false;
};

namespace detail {

/// Calls `use(j)` for each j below `count`, where that goes through a column. Several threads may do so.
inline void for_each_column(const Table& table, Index count, const std::function<void(Index)>& use) {
    each_in_parallel(count, Order{count * table.rows()}.work(5 * nanosecond), use);
}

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

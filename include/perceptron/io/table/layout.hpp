// Works out from the start of a table its separator, its width, and where its header and data begin.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "options.hpp"
#include "records.hpp"

namespace perceptron {

namespace detail {

/// Tells from what a model knows whether a row is a header; empty if it cannot.
using HeaderJudge = std::function<std::optional<bool>(const std::vector<std::string>&)>;

/// A number, or what starts as a number, an amount or a date does and is mostly digits.
inline bool is_value(std::string_view cell) {
    const std::size_t first = cell.find_first_of("0123456789");
    return is_number(cell) || (first <= 3 && (first == 0 || (cell[0] | ' ') < 'a' || (cell[0] | ' ') > 'z') &&
                               2 * std::count_if(cell.begin(), cell.end(), is_digit) >= size_of(cell) - 2);
}

struct PreviewRow {
    Index line;
    std::vector<std::string> cells;
    bool gap_follows = false;  ///< a blank line

    template <class Test>
    Index count(Test test) const {
        return std::count_if(cells.begin(), cells.end(), test);
    }
    Index filled() const {
        return count([](const std::string& cell) { return !cell.empty(); });
    }
};

/// The first rows of a text, as one separator splits them.
struct Preview {
    char separator;
    std::vector<PreviewRow> rows{};
    Index width = 0;     ///< the commonest
    double regular = 0;  ///< the share of the rows that have it

    Preview(std::string_view text, char cell_separator) : separator(cell_separator) {
        constexpr std::size_t enough = 200;
        std::vector<std::string_view> cells;
        std::string scratch;
        std::map<Index, int> widths;
        Index line = 1;
        for (std::size_t start = 0, end = 0; start < text.size() && rows.size() < enough; start = ++end) {
            const Index first_line = line;
            Split result = Split::open_quote;
            for (; result == Split::open_quote && end < text.size() && line < first_line + 100; ++line) {
                end = std::min(text.find_first_of("\r\n", line == first_line ? start : end + 1), text.size());
                result = split(text.substr(start, end - start), separator, cells, scratch, separator != '\t');
                if (text.substr(end).starts_with("\r\n")) ++end;
            }
            PreviewRow row{first_line, {}};
            for (const std::string_view cell : cells) row.cells.emplace_back(trimmed(cell));
            // A row with a bad quote is left for the reader to report.
            if (result != Split::done) row.cells.assign(1, "0");
            if (row.filled() > 0) {
                ++widths[size_of(row.cells)];
                rows.push_back(std::move(row));
            } else if (!rows.empty()) {
                rows.back().gap_follows = true;
            }
        }
        int most = 0;
        for (const auto& [count, times] : widths) {
            if (times >= most) std::tie(width, most) = std::pair(count, times);
        }
        if (!rows.empty() && width > 1) regular = most / static_cast<double>(rows.size());
    }

    /// Whether its first whole row has no cell that is empty or ends in another separator, as where it only
    /// pads.
    bool parts_cleanly() const {
        const auto whole = std::find_if(rows.begin(), rows.end(),
                                        [&](const PreviewRow& row) { return size_of(row.cells) == width; });
        return whole != rows.end() && whole->count([](const std::string& cell) {
            return cell.empty() || cell.find_last_of(",;|") == cell.size() - 1;
        }) == 0;
    }

    /// Whether there are commas outside quotes, and all of them lie within numbers.
    bool commas_are_decimal() const {
        return std::all_of(rows.begin(), rows.end(), [&](const PreviewRow& row) {
            return size_of(row.cells) != width || row.count([&](const std::string& cell) {
                const std::size_t comma = cell.find(',');
                if (comma == std::string::npos || is_number(cell)) return false;
                // A number may have a unit, unless blanks would part them.
                return separator == ' ' || comma == 0 || comma != cell.rfind(',') ||
                       !is_digit(cell[comma - 1]) || !is_digit(cell[comma + 1]);
            }) == 0;
        });
    }
};

/// Of the separators that split the rows about equally regularly, the one that gives the most columns. Blanks
/// come last, and commas give way to any separator that leaves them all inside numbers.
inline Preview choose_separator(std::string_view text, char decimal) {
    std::vector<Preview> previews;
    for (const char separator : {',', '\t', ';', '|', ' '}) previews.emplace_back(text, separator);
    double most_regular = 0;
    for (const Preview& preview : previews) most_regular = std::max(most_regular, preview.regular);
    const auto fits = [&](const Preview& preview) {
        return preview.regular > 0 && preview.regular >= 0.6 * most_regular;
    };
    const bool unquoted = text.find('"') == std::string_view::npos;
    const bool decimal_commas =
        (decimal == ',' && unquoted) ||
        std::any_of(previews.begin() + 1, previews.end(), [&](const Preview& other) {
            return fits(other) && other.regular >= previews[0].regular && other.commas_are_decimal();
        });
    const Preview* best = nullptr;
    for (const Preview& preview : previews) {
        if (!fits(preview) || (preview.separator == ',' && decimal_commas)) continue;
        // Columns that are lined up with tabs have some tabs to spare.
        const bool evener = best != nullptr && best->separator == '\t' && preview.width <= best->width &&
                            preview.regular > best->regular;
        if (best == nullptr || (preview.separator == ' ' ? evener : preview.width > best->width))
            best = &preview;
    }
    // Free text has commas, and may well have as many in most rows, but it has no tabs.
    if (const Preview& tabs = previews[1];
        best != nullptr && best->separator != ' ' && tabs.regular >= best->regular && tabs.parts_cleanly())
        return tabs;
    return best != nullptr ? *best : previews[decimal_commas ? 2 : 0];
}

struct Layout {
    char separator = ',';
    Index width = 0;
    Index least_width = 0;  ///< rows may leave out the columns after these, which a trailing separator made
    Index first_line = 1;   ///< of the header, or without one of the data
    bool header = false;
    bool unnamed_first = false;  ///< the header has no cell for the first column, as R writes it
    bool hash_first = false;     ///< the header starts with a # of its own, as NumPy writes it
    Index title_lines = 0;
};

class LayoutFinder {
public:
    LayoutFinder(Preview preview, const TableOptions& options, HeaderJudge judge)
        : preview_(std::move(preview)), options_(options), judge_(std::move(judge)), width_(preview_.width) {}

    Layout find() {
        const std::vector<PreviewRow>& rows = preview_.rows;
        Layout layout{preview_.separator, width_, width_};
        while (layout.least_width > 1 && unused(layout.least_width - 1)) --layout.least_width;
        least_width_ = layout.least_width;
        std::size_t first = 0;
        while (first + 1 < rows.size() && is_title(first)) ++first;
        if (first + 1 < rows.size()) layout.header = options_.header.value_or(is_header(first));
        if (first + 1 == rows.size())
            layout.header = options_.header.value_or(judge_ ? judge_(rows[first].cells).value_or(false)
                                                            : all_words(rows[first]));
        if (first > 0 && !layout.header && options_.header != false && names_all_but_first(rows[first - 1]) &&
            rows[first - 1].cells[0] != "#") {
            layout.header = layout.unnamed_first = true;
            --first;
        }
        if (first > 0 && !layout.header && options_.header != false && names_after_hash(rows[first - 1])) {
            layout.header = layout.hash_first = true;
            --first;
        }
        if (first > 0) layout.first_line = rows[first].line;
        layout.title_lines = static_cast<Index>(first);
        return layout;
    }

private:
    bool is_word(const std::string& cell) const {
        return !is_missing(cell) && !is_value(cell) && !options_.declares_missing(cell);
    }

    bool unused(Index column) const {
        return std::all_of(preview_.rows.begin(), preview_.rows.end(), [&](const PreviewRow& row) {
            return size_of(row.cells) != width_ || row.cells[extent(column)].empty();
        });
    }

    bool fits(const PreviewRow& row) const {
        return size_of(row.cells) >= least_width_ &&
               std::all_of(row.cells.begin() + std::min(width_, size_of(row.cells)), row.cells.end(),
                           std::mem_fn(&std::string::empty));
    }

    bool all_words(const PreviewRow& row) const {
        return row.count([&](const std::string& cell) { return is_word(cell); }) == size_of(row.cells);
    }

    bool names_all_but_first(const PreviewRow& row) const {
        return width_ > 2 && size_of(row.cells) == width_ - 1 && !row.gap_follows && all_words(row);
    }

    bool names_after_hash(const PreviewRow& row) const {
        return row.cells[0] == "#" && size_of(row.cells) == width_ + 1 && all_words(row);
    }

    /// A row of another width, unless it is mostly numbers and so a damaged row of data; a lone remark padded
    /// with separators; or any sparse or set-off row with a header still to come.
    bool is_title(std::size_t index) const {
        const PreviewRow& row = preview_.rows[index];
        const Index numbers = row.count([](const std::string& cell) { return is_number(cell); });
        if (judge_ && judge_(row.cells) == false && !header_follows(index)) return false;
        if (names_after_hash(row) || (row.cells[0] == "#" && names_after_hash(preview_.rows[index + 1])))
            return true;
        if (!fits(row))
            return size_of(row.cells) > width_ ? numbers == 0 && (row.gap_follows || header_follows(index))
                                               : 2 * numbers < row.filled() || header_follows(index);
        if (least_width_ > 2 && row.filled() == 1 && is_word(row.cells[0]) && !judge_) return true;
        return (2 * row.filled() <= least_width_ || row.cells[extent(least_width_ - 1)].empty() ||
                row.gap_follows || row.cells[0].starts_with('#')) &&
               header_follows(index);
    }

    bool header_follows(std::size_t index) const {
        constexpr std::size_t reach = 20;
        for (std::size_t later = index + 1; later < std::min(index + reach, preview_.rows.size() - 1);
             ++later) {
            const PreviewRow& row = preview_.rows[later];
            if (fits(row) && 2 * row.filled() > least_width_)
                return words_over_numbers(later).value_or(!judge_ && is_header(later)) ||
                       (judge_ && judge_(row.cells).value_or(false));
        }
        return false;
    }

    /// The cells of a column below a row.
    std::vector<std::string_view> below(std::size_t index, std::size_t column) const {
        std::vector<std::string_view> cells;
        for (std::size_t i = index + 1; i < preview_.rows.size(); ++i) {
            const PreviewRow& row = preview_.rows[i];
            if (fits(row) && column < row.cells.size() && !is_missing(row.cells[column]))
                cells.emplace_back(row.cells[column]);
        }
        return cells;
    }

    /// Whether the row has words over most of the numeric columns; empty if there are none.
    std::optional<bool> words_over_numbers(std::size_t index) const {
        const std::vector<std::string>& cells = preview_.rows[index].cells;
        Index numeric = 0;
        Index words = 0;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const std::vector<std::string_view> values = below(index, column);
            if (is_missing(cells[column]) ||
                10 * std::count_if(values.begin(), values.end(), is_value) <= 8 * size_of(values))
                continue;
            ++numeric;
            words += is_word(cells[column]) ? 1 : 0;
        }
        return numeric > 0 ? std::optional(2 * words >= numeric) : std::nullopt;
    }

    bool is_header(std::size_t index) const {
        const std::vector<std::string>& cells = preview_.rows[index].cells;
        if (const std::optional<bool> known = judge_ ? judge_(cells) : std::nullopt) return *known;
        const std::optional<bool> over_numbers = words_over_numbers(index);
        if (over_numbers == true) return true;
        // A header that comes twice is still one. A sentence over sentences, beside its label, is none.
        if (index + 2 < preview_.rows.size() && preview_.rows[index + 1].cells == cells &&
            preview_.rows[index + 2].cells != cells)
            return is_header(index + 1);
        const auto is_sentence = [](std::string_view cell) {
            return std::count(cell.begin(), cell.end(), ' ') >= 3;
        };
        for (std::size_t column = 0; width_ == 2 && column < cells.size(); ++column) {
            const std::vector<std::string_view> values = below(index, column);
            if (is_sentence(cells[column]) &&
                2 * std::count_if(values.begin(), values.end(), is_sentence) > size_of(values))
                return false;
        }
        // Otherwise a header shows by words that never come again,
        // and by numbers that count up, such as years.
        std::vector<double> numbers;
        Index recurring = 0;
        Index odd_ones = 0;  // new words in columns whose values repeat
        Index very_odd = 0;  // the same in columns of few values
        bool last_recurs = false;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (const std::optional<double> number = parse(cells[column])) numbers.push_back(*number);
            const std::vector<std::string_view> values = below(index, column);
            const std::set<std::string_view> different(values.begin(), values.end());
            last_recurs = different.contains(cells[column]);
            if (!is_word(cells[column])) continue;
            recurring += last_recurs ? 1 : 0;
            odd_ones += !last_recurs && different.size() < values.size() ? 1 : 0;
            very_odd +=
                !last_recurs && 2 * different.size() <= values.size() && different.size() <= 10 ? 1 : 0;
        }
        if (numbers.empty()) return recurring == 0 ? odd_ones > 0 : very_odd > recurring;
        const bool counting = std::adjacent_find(numbers.begin(), numbers.end(), [](double a, double b) {
                                  return b != a + 1;
                              }) == numbers.end();
        if (!counting || recurring > 0) return false;
        if (very_odd > 0) return numbers.size() >= 2;
        return (numbers[0] == 0 || numbers[0] == 1) &&
               numbers.size() >= (last_recurs || preview_.rows.size() < 6 ? 4 : 3);
    }

    Preview preview_;
    const TableOptions& options_;
    HeaderJudge judge_;
    Index width_;
    Index least_width_ = 0;
};

inline Layout find_layout(Lines& lines, const TableOptions& options, HeaderJudge judge) {
    const std::string_view text = lines.preview(8);
    const std::string start = lower_case(text.substr(0, 1U << 16U));
    if (start.find("@relation") != std::string::npos && start.find("@attribute") != std::string::npos) {
        lines.source().fail("it is an ARFF file; keep the rows after @data, or export it as CSV");
    }
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (const std::size_t bar = line.find(" |");
        options.separator == 0 && bar != std::string::npos && is_number(take_word(line)) &&
        std::count(line.begin(), line.end(), '|') < std::count(line.begin(), line.end(), ':') &&
        line.find(',') == std::string::npos) {
        lines.source().fail("it is in Vowpal Wabbit's format; convert it to LIBSVM or CSV");
    }
    Preview preview =
        options.separator != 0 ? Preview(text, options.separator) : choose_separator(text, options.decimal);
    // Under a header of one name, a comma can only be a decimal mark.
    const bool one_name = judge && !preview.rows.empty() && preview.rows[0].cells.size() == 1 &&
                          judge(preview.rows[0].cells) == true;
    if (one_name && options.separator == 0) preview = Preview(text, ';');
    return LayoutFinder(std::move(preview), options, std::move(judge)).find();
}

}  // namespace detail
}  // namespace perceptron

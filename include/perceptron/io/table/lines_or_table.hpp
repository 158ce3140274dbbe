// Tells a table from plain lines, for a model that reads one text.
#pragma once

#include "../text_lines.hpp"
#include "column.hpp"

namespace perceptron::detail {

/// What some lines show when one separator splits them.
struct TableSigns {
    bool header = false;       ///< a line has the model's column names
    std::size_t split = 0;     ///< the lines that it parts as a table's separator would
    std::size_t labelled = 0;  ///< of those, the ones with a class where the model's label is

    TableSigns(const std::vector<std::string_view>& lines, char separator, const std::vector<Column>& columns,
               const Vocabulary& classes) {
        const std::size_t label = extent(label_place(columns));
        std::vector<std::string_view> cells;
        std::string scratch;
        for (const std::string_view line : lines) {
            if (detail::split(line, separator, cells, scratch, false) != Split::done || cells.size() < 2)
                continue;
            const auto names = std::count_if(cells.begin(), cells.end(),
                                             [&](std::string_view cell) { return is_name(columns, cell); });
            header |=
                names > 1 || (names == 1 && line == lines[0] && line.find(' ') == std::string_view::npos);
            // In a sentence, a space follows the comma.
            if (separator != '\t' && line.substr(line.rfind(separator) + 1).starts_with(' ') &&
                line.substr(line.find(separator) + 1).starts_with(' '))
                continue;
            ++split;
            labelled += cells.size() == columns.size() && classes.find(cells.at(label)) >= 0 ? 1U : 0U;
        }
    }

    static bool is_name(const std::vector<Column>& columns, std::string_view cell) {
        return !cell.empty() && std::any_of(columns.begin(), columns.end(), [&](const Column& column) {
            return name_key(column.name) == name_key(cell);
        });
    }
};

/// Whether the first line is a usual name for a column of texts, or a quote runs from the start of one line
/// to the end of another.
inline bool looks_like_a_column(const std::vector<std::string_view>& lines) {
    constexpr std::array<std::string_view, 12> names{"text",     "message", "sentence",    "review",
                                                     "comment",  "content", "body",        "tweet",
                                                     "question", "query",   "description", "title"};
    const auto unpaired = [](std::string_view line) {
        return std::count(line.begin(), line.end(), '"') % 2 == 1;
    };
    const auto opens = std::find_if(lines.begin(), lines.end(), unpaired);
    const auto closes = opens == lines.end() ? opens : std::find_if(opens + 1, lines.end(), unpaired);
    return (lines.size() > 1 &&
            std::find(names.begin(), names.end(), lower_case(trimmed(lines[0]))) != names.end()) ||
           (closes != lines.end() && opens->starts_with('"') && closes->ends_with('"'));
}

/// The separator if a table starts so, and nothing if each line is a text. A table shows by the model's
/// column names, or by its classes in their place. What is in doubt gets a notice.
inline std::optional<char> separator_of_texts(const std::vector<Column>& columns, const Vocabulary& classes,
                                              std::string_view start, bool has_header,
                                              std::vector<std::string>& notices) {
    const std::vector<std::string_view> lines = first_lines(start, 20);
    std::optional<char> likely;
    for (const char separator : {'\t', ',', ';', '|'}) {
        const TableSigns signs(lines, separator, columns, classes);
        if (signs.header || (2 * signs.labelled > lines.size() && (signs.labelled > 1 || separator == '\t')))
            return separator;
        if (!likely && signs.split > 1 && 2 * signs.split >= lines.size() &&
            lines[0].find(separator) != std::string_view::npos)
            likely = separator;
    }
    if (has_header) return likely.value_or('\t');
    std::vector<std::string_view> cells;
    std::string scratch;
    if (!lines.empty() && split(lines[0], ',', cells, scratch) == Split::done && cells.size() == 1 &&
        TableSigns::is_name(columns, cells[0])) {
        notices.push_back("the first line, " + cite(lines[0]) +
                          ", is taken as a header; if it is a text, say so (option: lines)");
        return '\t';
    }
    if (likely && find_label(lines[0]) == std::string_view::npos)
        notices.emplace_back(
            "each line is read as one text, though they look like a table without the model's column names; "
            "say which they are (option: lines, or option: separator)");
    if (!likely && looks_like_a_column(lines))
        notices.emplace_back(
            "each line is read as one text, though they look like a column of a table, with a header or "
            "with cells of several lines; say which they are (option: lines, option: header, or option: "
            "separator)");
    return std::nullopt;
}

}  // namespace perceptron::detail

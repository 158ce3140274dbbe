// Finds the columns of a training table again in a later table.
#pragma once

#include "../text_lines.hpp"
#include "column.hpp"

namespace perceptron::detail {

inline bool has_names(const std::vector<Column>& columns) {
    return std::any_of(columns.begin(), columns.end(),
                       [](const Column& column) { return !column.name.empty(); });
}

/// A row is a header if it has the model's column names, and is not if it has one of its values.
inline std::optional<bool> judge_header(const std::vector<Column>& columns, const Vocabulary& classes,
                                        const std::vector<std::string>& cells) {
    std::set<std::string> names;
    Index needed = 0;
    for (const Column& column : columns) {
        if (!column.name.empty()) names.insert(name_key(column.name));
        needed += column.needed() ? 1 : 0;
    }
    Index named = 0;
    Index named_words = 0;
    std::set<std::string_view> words;
    for (const std::string& cell : cells) {
        const auto found = static_cast<Index>(names.erase(name_key(cell)));
        named += found;
        if (is_missing(cell) || is_number(cell)) continue;
        named_words += found;
        words.insert(cell);
    }
    if (named_words > 0 ? 2 * named >= needed : named >= needed && named == size_of(cells)) return true;
    const auto knows_a_word = [&](const Vocabulary& vocabulary) {
        return std::any_of(vocabulary.names().begin(), vocabulary.names().end(),
                           [&](const std::string& name) { return words.contains(name); });
    };
    // Amounts and dates are data too.
    const auto is_value = [](std::string_view word) {
        return Quantity::in(word) || std::count_if(word.begin(), word.end(), is_digit) >= 4;
    };
    if (std::all_of(words.begin(), words.end(), is_value) || knows_a_word(classes) ||
        std::any_of(columns.begin(), columns.end(),
                    [&](const Column& column) { return knows_a_word(column.categories); }))
        return false;
    return std::nullopt;
}

/// For a model that reads one text: the separator if these lines start a table, and nothing if each is a
/// text. A table shows by a header with the model's column names, or by its classes in their place.
inline std::optional<char> separator_of_texts(const std::vector<Column>& columns, const Vocabulary& classes,
                                              std::string_view start) {
    const std::vector<std::string_view> lines = first_lines(start, 20);
    const auto place_of = [&](Role role) {
        return extent(std::find_if(columns.begin(), columns.end(),
                                   [&](const Column& column) { return column.role == role; }) -
                      columns.begin());
    };
    const auto is_name = [&](std::string_view cell) {
        return !cell.empty() && std::any_of(columns.begin(), columns.end(), [&](const Column& column) {
            return name_key(column.name) == name_key(cell);
        });
    };
    std::vector<std::string_view> cells;
    std::string scratch;
    for (const char separator : {'\t', ',', ';', '|'}) {
        std::size_t labelled = 0;
        for (const std::string_view line : lines) {
            if (split(line, separator, cells, scratch, false) != Split::done || cells.size() < 2) continue;
            const auto names = std::count_if(cells.begin(), cells.end(), is_name);
            if (names > 1 || (names == 1 && line == lines[0] && line.find(' ') == std::string_view::npos))
                return separator;
            // In a sentence, a space follows the comma.
            const bool sentence = separator != '\t' && line.substr(line.find(separator) + 1).starts_with(' ');
            labelled += cells.size() == columns.size() && !sentence &&
                                classes.find(cells.at(place_of(Role::label))) >= 0
                            ? 1U
                            : 0U;
        }
        if (2 * labelled > lines.size() && (labelled > 1 || separator == '\t')) return separator;
    }
    const bool lone_name = !lines.empty() && split(lines[0], ',', cells, scratch) == Split::done &&
                           cells.size() == 1 && is_name(cells[0]);
    return lone_name ? std::optional('\t') : std::nullopt;
}

/// For each of the model's columns, its place in the table, or -1.
inline std::vector<Index> match_columns(const std::vector<Column>& columns, const Table& table) {
    std::vector<Index> places(columns.size(), -1);
    if (table.has_header() && has_names(columns)) {
        std::multimap<std::string, Index> free;
        for (Index j = 0; j < table.columns(); ++j) free.emplace(name_key(table.name(j)), j);
        for (std::size_t j = 0; j < columns.size(); ++j) {
            const auto [first, last] = free.equal_range(name_key(columns[j].name));
            const auto exact = std::find_if(
                first, last, [&](const auto& entry) { return table.name(entry.second) == columns[j].name; });
            if (first != last) {
                places[j] = (exact != last ? exact : first)->second;
                free.erase(exact != last ? exact : first);
            } else if (columns[j].needed()) {
                table.fail("it has no column named ", cite(columns[j].name), ", which the model needs",
                           table.is_one_row() ? "; give \"\" for a missing value"
                                              : "; if its first row is data, say so (option: header no)");
            }
        }
        return places;
    }
    // By place: all the columns, all but the label, or the inputs alone.
    std::string widths;
    for (const auto& [with_label, with_unused] :
         {std::pair(true, true), std::pair(false, true), std::pair(false, false)}) {
        Index next = 0;
        for (std::size_t j = 0; j < columns.size(); ++j) {
            places[j] =
                (columns[j].role == Role::label ? with_label : columns[j].role != Role::unused || with_unused)
                    ? next++
                    : -1;
        }
        if (table.used_columns() <= next && next <= table.columns()) return places;
        if (with_unused)
            widths +=
                with_label ? std::to_string(next) : ", or " + std::to_string(next) + " without the label";
    }
    table.fail("it has ", table.used_columns(), " columns, but the model needs ", widths);
}

}  // namespace perceptron::detail

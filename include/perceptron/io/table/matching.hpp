// Finds the columns of a training table again in a later table.
#pragma once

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

/// Fails if a spare column has the very name of the one that was chosen, and other cells.
inline void refuse_rival(const Table& table, Index chosen, Index spare) {
    if (spare >= table.used_columns() || table.name(spare) != table.name(chosen)) return;
    for (Index i = 0; i < table.rows(); ++i) {
        if (table.spelled(i, spare) != table.spelled(i, chosen))
            table.fail(table.describe(chosen), " and column ", spare + 1,
                       " have one name but differ; rename the one that the model is not to read");
    }
}

/// For each of the model's columns, its place in the table, or -1.
inline std::vector<Index> match_columns(const std::vector<Column>& columns, const Table& table) {
    std::vector<Index> places(columns.size(), -1);
    // One column, under a header that the user has declared, needs no name to be found.
    if (table.has_header() && has_names(columns) &&
        !(table.columns() == 1 && table.options().header == true)) {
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
        for (std::size_t j = 0; j < columns.size(); ++j) {
            const auto [first, last] = free.equal_range(name_key(columns[j].name));
            for (auto spare = first; spare != last && columns[j].needed(); ++spare)
                refuse_rival(table, places[j], spare->second);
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
    table.fail("it has ", table.used_columns(), table.used_columns() == 1 ? " column" : " columns",
               ", but the model needs ", widths);
}

}  // namespace perceptron::detail

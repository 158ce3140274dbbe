// Decides what each column of a training table is for, and finds those columns again in a later table.
#pragma once

#include <set>

#include "table.hpp"

namespace perceptron {

/// Saved files hold these numbers.
enum class Role { unused = 0, label = 1, number = 2, text = 3 };

struct Column {
    std::string name;
    Role role = Role::unused;
    double fill = 0;          ///< for a missing number: the mean in training
    Vocabulary categories{};  ///< of a text column, each with an input of its own

    Index inputs() const { return role == Role::number ? 1 : role == Role::text ? categories.size() : 0; }

    void fields(auto& archive) {
        archive.field("column", name, role, fill);
        archive.require(role <= Role::text, "a column's role");
        if (role == Role::text) categories.fields(archive, "categories");
    }
};

namespace detail {

/// Whether a column of numbers goes up or down by one with every row, or is named as an id and never repeats.
inline bool only_identifies_rows(const Table& table, Index column) {
    const std::string& name = table.name(column);
    const std::string lower = lower_case(name);
    const bool named_id = lower == "id" || lower == "index" || lower.ends_with("_id") ||
                          lower.ends_with(" id") || name.ends_with("Id") || name.ends_with("ID") ||
                          (table.has_header() && name.empty());
    std::vector<double> values;
    bool counting = true;
    for (Index i = 0; i < table.rows() && (counting || named_id); ++i) {
        const std::optional<double> value = table.number(i, column);
        if (!value) continue;
        if (*value != std::floor(*value)) return false;
        if (!values.empty())
            counting &= std::abs(*value - values.back()) == 1 &&
                        std::abs(*value - values.front()) == static_cast<double>(values.size());
        values.push_back(*value);
    }
    if (values.size() < 5 || counting) return values.size() >= 5;
    std::sort(values.begin(), values.end());
    return named_id && std::adjacent_find(values.begin(), values.end()) == values.end();
}

/// Such as $1,200 or 15 %.
inline bool is_dressed_number(std::string text) {
    for (const std::string_view symbol :
         {"$", "%", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x82\xac", "\xc2\xa3", "\xe2\x88\x92"}) {
        for (std::size_t at = text.find(symbol); at != std::string::npos; at = text.find(symbol, at))
            text.erase(at, symbol.size());
    }
    return is_number(text);
}

/// Whether a column is meant to hold numbers, so that any words in it are mistakes.
inline bool meant_as_numbers(const Table& table, Index column) {
    Index words = 0;
    Index kinds = 0;
    Index dressed = 0;
    for (const Words::Word& word : table.words(column).all()) {
        if (table.is_missing(word.text)) continue;
        words += word.count;
        ++kinds;
        if (word.text.size() < 40 && is_dressed_number(word.text)) dressed += word.count;
    }
    const Index numbers = table.numbers(column);
    if (dressed == words || (words == 1 && numbers > 1) || 20 * words <= numbers) return true;
    // A few words among many different numbers stand for missing ones;
    // among few, all are categories: 2, 4, more.
    std::set<double> different;
    for (Index i = 0; kinds <= 3 && i < table.rows() && different.size() <= 10; ++i)
        different.insert(table.number(i, column).value_or(0));
    return different.size() > 10;
}

/// Sets the role, and returns why the column is left out, if it is.
inline std::string assign_role(Column& column, const Table& table, Index place, Role declared) {
    const auto& words = table.words(place).all();
    if (table.numbers(place) == 0 && std::all_of(words.begin(), words.end(), [&](const Words::Word& word) {
            return table.is_missing(word.text);
        }))
        return "it is empty";
    if (declared == Role::number || (declared != Role::text && meant_as_numbers(table, place))) {
        table.require_numbers(place);
        if (declared != Role::number && only_identifies_rows(table, place))
            return "it only numbers the rows, or is an id (to keep it, option: numeric " +
                   std::to_string(place + 1) + ")";
        column.role = Role::number;
        return "";
    }
    const TextColumn text = table.text(place);
    const Index kinds = size_of(text.words.all());
    const auto filled = std::count_if(text.rows.begin(), text.rows.end(), [](int word) { return word >= 0; });
    if (declared != Role::text && (kinds >= 10 ? 2 * kinds > filled : kinds >= 5 && kinds == filled)) {
        return "it holds names or ids, " + std::to_string(kinds) + " different ones in " +
               std::to_string(filled) + " rows (to keep it, option: text " + std::to_string(place + 1) + ")";
    }
    column.role = Role::text;
    column.categories = Vocabulary::of(text.words);
    return "";
}

/// `labels` is negative for the rows that have none.
inline std::vector<Column> learn_columns(const Table& table, const std::vector<int>& labels,
                                         std::vector<std::string>& notices) {
    std::map<Index, Role> declared;
    const TableOptions& options = table.options();
    for (const auto& [names, role] :
         {std::pair(&options.numeric, Role::number), std::pair(&options.text, Role::text),
          std::pair(&options.ignore, Role::unused)}) {
        for (const std::string& name : *names) declared[table.column(name)] = role;
    }
    const Index label = table.label_column();
    if (declared.contains(label) && declared[label] == Role::unused)
        table.fail(table.describe(label), " is both the label and ignored (option: label)");
    declared[label] = Role::label;

    std::vector<Column> columns;
    for (Index j = 0; j < table.used_columns(); ++j) {
        Column& column = columns.emplace_back(Column{table.name(j)});
        const auto given = declared.find(j);
        if (given != declared.end() && (given->second == Role::label || given->second == Role::unused)) {
            column.role = given->second;
        } else if (const std::string reason =
                       assign_role(column, table, j, given != declared.end() ? given->second : Role::unused);
                   !reason.empty()) {
            notices.push_back(table.describe(j) + " is left out: " + reason);
        }
    }
    std::vector<double> counts(columns.size());
    for (Index i = 0; i < table.rows(); ++i) {
        for (std::size_t j = 0; labels[extent(i)] >= 0 && j < columns.size(); ++j) {
            const std::optional<double> value = table.number(i, static_cast<Index>(j));
            if (!value || columns[j].role != Role::number) continue;
            // Each term is divided first, so that the sum cannot overflow.
            columns[j].fill += *value * 0x1p-32;
            counts[j] += 1;
        }
    }
    for (std::size_t j = 0; j < columns.size(); ++j)
        columns[j].fill = counts[j] > 0 ? columns[j].fill / counts[j] * 0x1p32 : 0;
    return columns;
}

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
        needed += column.inputs() > 0 ? 1 : 0;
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
    if (words.empty() || knows_a_word(classes) ||
        std::any_of(columns.begin(), columns.end(),
                    [&](const Column& column) { return knows_a_word(column.categories); }))
        return false;
    return std::nullopt;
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
            } else if (columns[j].inputs() > 0) {
                table.fail("it has no column named ", cite(columns[j].name),
                           ", which the model needs; if its first row is data, say so (option: header no)");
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

}  // namespace detail
}  // namespace perceptron

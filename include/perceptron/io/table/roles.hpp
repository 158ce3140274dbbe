// Decides what each column of a training table is for.
#pragma once

#include "column.hpp"

namespace perceptron::detail {

/// The last word of a name such as user_id, customerID or "Zip Code", in lower case.
inline std::string last_word(const std::string& name) {
    const auto lower = [](char c) { return c >= 'a' && c <= 'z'; };
    const auto capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    std::size_t end = name.size();
    while (end > 0 && !lower(name[end - 1]) && !capital(name[end - 1])) --end;
    std::size_t start = end;
    while (start > 0 && lower(name[start - 1])) --start;
    if (start > 0 && start < end && capital(name[start - 1]))
        return lower_case(name.substr(start - 1, end - start + 1));
    while (start > 0 && capital(name[start - 1])) --start;
    return lower_case(name.substr(start, end - start));
}

inline bool named_as_id(const Table& table, Index column) {
    const std::set<std::string> words{"id", "index", "idx", "row", "no", "nr", "key", "unnamed"};
    return table.has_header() &&
           (table.name(column).empty() || words.contains(last_word(table.name(column))));
}

/// Whether a column of whole numbers only tells the rows apart. On a table that is sorted by its label, such
/// a counter would give the label away, even with gaps or repeats, and after the rows have been shuffled.
inline bool only_identifies_rows(const Table& table, Index column) {
    std::vector<double> values;
    for (Index i = 0; i < table.rows(); ++i) {
        const std::optional<double> value = table.number(i, column);
        if (value && *value != std::floor(*value)) return false;
        if (value) values.push_back(*value);
    }
    if (values.size() < 5) return false;
    const auto count = static_cast<double>(values.size());
    std::array<double, 2> turns{};  // down, up
    for (std::size_t i = 1; i < values.size(); ++i)
        turns = {turns[0] + (values[i] < values[i - 1] ? 1 : 0),
                 turns[1] + (values[i] > values[i - 1] ? 1 : 0)};
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    const double range = *high - *low + 1;
    const bool in_order = std::min(turns[0], turns[1]) <= count / 50;
    const bool named = named_as_id(table, column);
    if (range < count / 4 || (!named && range > (in_order ? 10 : 2) * count)) return false;
    std::sort(values.begin(), values.end());
    const auto different = static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
    if (count < 30)
        return different == count && (named || (in_order && range == count && table.used_columns() > 2));
    if (named) return different >= count / (in_order ? 4 : 2);
    // Measurements in so narrow a range would often be equal, and sorted ones would skip some values in their
    // tails.
    return different >= 0.95 * count || (in_order && different >= count / 4 && different >= 0.99 * range);
}

/// Whether a column is meant to hold numbers, so that any words in it are mistakes.
inline bool meant_as_numbers(const Table& table, Index column) {
    Index words = 0;
    Index kinds = 0;
    Index with_digits = 0;
    Index dressed = 0;
    for (const WordCounts::Word& word : table.words(column).all()) {
        if (table.is_missing(word.text)) continue;
        words += word.count;
        ++kinds;
        with_digits += std::any_of(word.text.begin(), word.text.end(), is_digit) ? word.count : 0;
        dressed += kinds < 1000 && Quantity::in(word.text) ? word.count : 0;
    }
    const std::string kind = last_word(table.name(column));
    if (kind.ends_with("code") || kind == "zip") return false;
    if (words == 0 || (dressed > 0 && shared_unit(table, column))) return true;
    std::set<double> different;
    std::set<std::size_t> lengths;
    for (Index i = 0; i < std::min<Index>(table.rows(), 10000); ++i) {
        const std::optional<double> value = table.number(i, column);
        if (value) different.insert(*value);
        if (value)
            lengths.insert(*value == std::floor(*value) && *value >= 100
                               ? static_cast<std::size_t>(std::log10(*value))
                               : 0);
    }
    // Other codes: all of one length, or named as ids, of which some are not numbers.
    if ((with_digits == words && dressed == 0 && lengths.size() == 1 && !lengths.contains(0)) ||
        named_as_id(table, column))
        return false;
    const Index numbers = table.numbers(column);
    if ((words == 1 && numbers > 1) || 20 * words <= numbers) return true;
    // Many different quantities with a few words among them, or in mixed units, are numbers too. Among few,
    // all are categories: 2, 4, more.
    if (kinds > 50 && kinds < 1000 && 10 * dressed >= 9 * words &&
        table.words(column).all()[0].text.find_first_of(". $") != std::string::npos)
        return true;
    return kinds <= 3 && different.size() > 10;
}

/// The unit of most of its rows.
inline std::string usual_unit(const Table& table, Index column) {
    std::map<std::string, Index> rows{{"", table.numbers(column)}};
    for (const WordCounts::Word& word : table.words(column).all()) {
        if (const std::optional<Quantity> quantity = Quantity::in(word.text))
            rows[quantity->unit] += word.count;
    }
    return std::max_element(rows.begin(), rows.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
}

/// Whether a tenth of a column's rows hold words that no other has, as new rows then will: categories could
/// say nothing of those.
inline bool keeps_changing(const Table& table, Index column) {
    const auto& words = table.words(column).all();
    const auto lone = std::count_if(words.begin(), words.end(),
                                    [](const WordCounts::Word& word) { return word.count == 1; });
    const Index filled = table.rows() - table.gaps(column);
    return 10 * lone >= filled && (lone >= 20 || 2 * lone > filled);
}

/// Sets the role and the format, and returns why the column is left out, if it is.
inline std::string assign_role(Column& column, const Table& table, Index place, Role declared) {
    const Index filled = table.rows() - table.gaps(place);
    if (filled == 0) return "it is empty";
    if (declared == Role::words || (declared == Role::unused && keeps_changing(table, place) &&
                                    has_phrases(table.words(place)) && 2 * table.numbers(place) < filled)) {
        column.role = Role::words;
        return "";
    }
    if (declared == Role::unused && table.numbers(place) == 0) {
        if (const std::optional<Reading> dates = read_dates(table, place, DateOrder::unknown, filled / 20)) {
            column.role = Role::date;
            column.order = dates->order;
            column.mark = date_mark(table, place);
            for (const Moment& moment : dates->moments)
                std::tie(column.days, column.hours) =
                    std::pair(column.days || moment.day, column.hours || moment.hour);
            return "";
        }
    }
    if (declared == Role::number || (declared != Role::text && meant_as_numbers(table, place))) {
        const std::optional<std::string> unit = shared_unit(table, place);
        column.dress.unit = unit ? *unit : usual_unit(table, place);
        read_quantities(table, place, column.dress);
        if (!unit)
            table.fail(table.describe(place), " has numbers with the unit ", cite(column.dress.unit),
                       " and others without; give them all one unit");
        if (declared != Role::number && only_identifies_rows(table, place))
            return "it only numbers the rows, or is an id (to keep it, option: numeric " +
                   std::to_string(place + 1) + ")";
        column.role = Role::number;
        return "";
    }
    const Index kinds = size_of(table.text(place).words.all());
    if (declared != Role::text && (kinds >= 10 ? 2 * kinds > filled : kinds >= 5 && kinds == filled)) {
        return "it holds names or ids, " + std::to_string(kinds) + " different ones in " +
               std::to_string(filled) + " rows (to keep it, option: words " + std::to_string(place + 1) +
               " or option: text " + std::to_string(place + 1) + ")";
    }
    column.role = Role::text;
    return "";
}

/// Each column's role and format, which depend on how its cells are written and not on the labels.
inline std::vector<Column> assign_roles(const Table& table, std::vector<std::string>& notices) {
    std::map<Index, Role> declared;
    const TableOptions& options = table.options();
    for (const auto& [names, role] :
         {std::pair(&options.numeric, Role::number), std::pair(&options.text, Role::text),
          std::pair(&options.words, Role::words), std::pair(&options.ignore, Role::unused)}) {
        for (const std::string& name : *names) declared[table.column(name)] = role;
    }
    const Index label = table.label_column();
    if (declared.contains(label) && declared[label] == Role::unused)
        table.fail(table.describe(label), " is both the label and ignored (option: label)");
    declared[label] = Role::label;

    std::vector<Column> columns(extent(table.used_columns()));
    std::vector<std::string> reasons(columns.size());
    const auto given = [&](Index j) { return declared.contains(j) ? declared.at(j) : Role::unused; };
    const auto is_input = [&](Index j) { return !declared.contains(j) || given(j) > Role::label; };
    for_each_column(table, table.used_columns(), [&](Index j) {
        Column& column = columns[extent(j)] = {table.name(j), j == label ? Role::label : Role::unused};
        if (is_input(j)) reasons[extent(j)] = assign_role(column, table, j, given(j));
    });
    std::vector<Index> open;  // the columns that could be the only input
    for (Index j = 0; j < table.used_columns(); ++j) {
        if (is_input(j) &&
            (reasons[extent(j)].empty() || (2 * table.numbers(j) < table.rows() && keeps_changing(table, j))))
            open.push_back(j);
    }
    // Names and ids are of no use beside other columns. By themselves they are text, as domain names are.
    if (open.size() > 1)
        std::erase_if(open, [&](Index j) { return !reasons[extent(j)].empty() && named_as_id(table, j); });
    if (open.size() == 1 && !declared.contains(open[0]) &&
        (keeps_changing(table, open[0]) || has_phrases(table.words(open[0]))) &&
        size_of(table.words(open[0]).all()) >= 5) {
        Role& role = columns[extent(open[0])].role;
        if (role == Role::unused || role == Role::text)
            std::tie(role, reasons[extent(open[0])]) = std::pair(Role::words, "");
    }
    for (Index j = 0; j < table.used_columns(); ++j) {
        if (!reasons[extent(j)].empty())
            notices.push_back(table.describe(j) + " is left out: " + reasons[extent(j)]);
    }
    return columns;
}

}  // namespace perceptron::detail

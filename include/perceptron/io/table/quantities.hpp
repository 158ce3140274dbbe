// Numbers as people write them: $1,200.50, (13.20), 4.5 %, 51 kg, <2, Infinity.
#pragma once

#include "table.hpp"

namespace perceptron::detail {

/// A number taken out of its dress.
struct Quantity {
    std::string digits;  ///< with any marks; empty for infinity
    std::string unit;    ///< a currency, % or a word, from before or behind the digits
    double sign = 1;
    int bound = 0;  ///< -1 for "less than", +1 for "more than"

    static std::optional<Quantity> in(std::string_view text) {
        Quantity result;
        const auto take = [&](std::initializer_list<std::string_view> starts) {
            text = trimmed(text);
            const auto* found = std::find_if(starts.begin(), starts.end(),
                                             [&](std::string_view start) { return text.starts_with(start); });
            if (found != starts.end()) text.remove_prefix(found->size());
            return found != starts.end() ? *found : std::string_view();
        };
        const auto take_sign = [&] {
            result.sign *= take({"+"}).empty() && !take({"-", "\xe2\x88\x92"}).empty() ? -1 : 1;
        };
        const auto take_brackets = [&] {
            if (!text.ends_with(')') || take({"("}).empty()) return;
            text.remove_suffix(1);
            result.sign = -1;
        };
        if (text.size() > 40) return std::nullopt;
        take_brackets();
        take({"<=", ">=", "\xe2\x89\xa4", "\xe2\x89\xa5", "~"});
        result.bound = !take({"<"}).empty() ? -1 : !take({">"}).empty() ? 1 : 0;
        take_sign();
        if (const std::string word = lower_case(text);
            word == "inf" || word == "infinity" || word == "\xe2\x88\x9e")
            return result;
        // $, then €, £, ¥, ₹, ₩ and ₽.
        result.unit =
            take({"$", "US$", "R$", "A$", "C$", "\xe2\x82\xac", "\xc2\xa3", "\xc2\xa5", "\xe2\x82\xb9",
                  "\xe2\x82\xa9", "\xe2\x82\xbd", "USD", "EUR", "GBP", "CHF", "JPY", "INR", "Rs.", "Rs"});
        take({"\xc2\xa0"});
        take_brackets();
        take_sign();
        while (!text.empty() && (is_digit(text[0]) || text[0] == '.' || text[0] == ',')) {
            result.digits += text[0];
            text.remove_prefix(1);
            // A blank or an apostrophe may set off three digits.
            const std::string_view before = text;
            take({"'", "\xe2\x80\x99", "\xc2\xa0", "\xe2\x80\xaf"});
            if (std::find_if_not(text.begin(), text.end(), is_digit) - text.begin() != 3) text = before;
        }
        if (text.size() > 1 && (text[0] | ' ') == 'e' && parse<int>(text.substr(1)))
            result.digits += std::exchange(text, {});
        take({"\xc2\xa0", "\xe2\x80\xaf"});
        text = trimmed(text);
        const bool plain_unit = text.empty() || (!is_digit(text[0]) &&
                                                 text.find_first_of("0145678-+:(") == std::string_view::npos);
        if (!plain_unit || !is_number(result.digits)) return std::nullopt;
        result.unit += lower_case(text);
        if (result.unit.size() > 3 && result.unit.ends_with('s')) result.unit.pop_back();  // 1 year, 2 years
        return result;
    }

    /// A bound counts as a thousandth beyond its number.
    std::optional<double> value(char decimal) const {
        if (digits.empty()) return sign * std::numeric_limits<double>::max();
        const std::optional<double> size = parse_marked(digits, decimal);
        return size ? std::optional(sign * *size + bound * (*size > 0 ? *size : 1) / 1000) : std::nullopt;
    }
};

/// How a column writes its numbers.
struct Dress {
    std::string unit;
    char decimal = 0;  ///< 0 if no cell has shown it
};

inline bool is_money(const std::string& unit) {
    return unit.ends_with('$') || unit.starts_with("\xe2\x82") || unit == "\xc2\xa3" || unit == "\xc2\xa5";
}

/// The unit that all the words of a column share; nothing if one is not a quantity, or they differ. A bare
/// number may stand among amounts of money, but 0.5 among per cents, or 500 beside 5k, would be anyone's
/// guess.
inline std::optional<std::string> shared_unit(const Table& table, Index column) {
    std::set<std::string> units;
    for (const WordCounts::Word& word : table.words(column).all()) {
        if (table.is_missing(word.text)) continue;
        const std::optional<Quantity> quantity = Quantity::in(word.text);
        if (!quantity) return std::nullopt;
        if (!quantity->digits.empty()) units.insert(quantity->unit);
    }
    for (Index i = 0; i < table.rows() && !units.empty() && table.numbers(column) > 0 && !units.contains("");
         ++i) {
        if (table.number(i, column).value_or(0) != 0) units.insert("");
    }
    if (units.size() == 2 && is_money(*units.rbegin())) units.erase("");
    return units.size() > 1 ? std::nullopt : std::optional(units.empty() ? "" : *units.begin());
}

/// Spreadsheets write 0.95 for 95% when a cell loses its format.
inline void refuse_fractions(const Table& table, Index column) {
    double largest = 0;
    for (Index i = 0; i < table.rows(); ++i)
        largest = std::max(largest, std::abs(table.number(i, column).value_or(0)));
    if (largest > 0 && largest <= 1)
        table.fail(table.describe(column),
                   " held per cents in training, and now numbers up to 1, which could be fractions; write "
                   "them with %");
}

/// The number that each word of a column stands for: nothing if it is missing, and the largest double for
/// infinity. `dress` is what training saw, and gets the decimal mark if this column shows it.
inline std::vector<std::optional<double>> read_quantities(const Table& table, Index column, Dress& dress) {
    const std::vector<WordCounts::Word>& words = table.words(column).all();
    std::array<std::vector<std::optional<double>>, 2> values;  // by a point, and by a comma
    std::array<const WordCounts::Word*, 2> unreadable{};
    const WordCounts::Word* doubtful = nullptr;
    for (const WordCounts::Word& word : words) {
        const std::optional<Quantity> quantity =
            table.is_missing(word.text) ? std::nullopt : Quantity::in(word.text);
        if (!quantity && !table.is_missing(word.text)) table.refuse(column, word);
        if (quantity && !quantity->unit.empty() && quantity->unit != dress.unit) {
            table.fail_at(word.first_line, column, word.text,
                          " is not a number in the column's unit, which is ",
                          dress.unit.empty() ? "none" : cite(dress.unit),
                          "; give them all one unit, or declare the column text (option: text)");
        }
        for (std::size_t mark = 0; mark < 2; ++mark) {
            values[mark].push_back(quantity ? quantity->value(".,"[mark]) : std::nullopt);
            if (quantity && !values[mark].back() && unreadable[mark] == nullptr) unreadable[mark] = &word;
        }
        if (values[0].back() != values[1].back()) doubtful = &word;
    }
    table.require_clear_marks(column);
    if (doubtful == nullptr) return values[0];
    // Dollars and pounds have a point, and so has a file of commas that shows nothing else.
    const bool pointed = dress.unit == "$" || dress.unit == "\xc2\xa3" ||
                         (table.separator() != ';' && doubtful->text.find(',') == std::string::npos);
    const char shown =
        unreadable[0] != unreadable[1] && (unreadable[0] == nullptr || unreadable[1] == nullptr)
            ? ".,"[unreadable[0] != nullptr]
            : '\0';
    for (const char mark :
         {table.options().decimal, shown, table.decimal_mark(), dress.decimal, pointed ? '.' : '\0'}) {
        if (mark == 0) continue;
        if (const WordCounts::Word* word = unreadable[mark == ',']) table.refuse(column, *word);
        dress.decimal = mark;
        return values[mark == ','];
    }
    table.fail_at(doubtful->first_line, column, doubtful->text, Table::two_ways);
}

}  // namespace perceptron::detail

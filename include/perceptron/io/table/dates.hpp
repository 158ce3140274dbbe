// Dates and times, read by the standard library.
#pragma once

#include <chrono>
#include <locale>
#include <sstream>

#include "table.hpp"

namespace perceptron::detail {

struct Moment {
    std::optional<std::chrono::sys_days> day{};
    std::optional<double> hour{};  ///< on the local clock, with its fraction
    double zone = 0;               ///< hours ahead of UTC

    double days_since_1970() const {
        return static_cast<double>(day.value_or(std::chrono::sys_days()).time_since_epoch().count()) +
               (hour.value_or(0) - zone) / 24;
    }
};

struct DateFormat {
    std::string_view pattern;  ///< for `std::time_get`; a slash stands for any of / - . and a blank
    DateOrder order;
};

/// Those that leave no doubt come first. The last is for a time alone.
inline constexpr std::array<DateFormat, 15> date_formats{{
    {"%Y/%m/%d", DateOrder::unknown},
    {"%d/%b/%Y", DateOrder::unknown},
    {"%b/%d/%Y", DateOrder::unknown},
    {"%d/%b/%y", DateOrder::unknown},
    {"%a/%d/%b/%Y", DateOrder::unknown},
    {"%a/%b/%d/%Y", DateOrder::unknown},
    {"%d/%m/%Y", DateOrder::day_first},
    {"%m/%d/%Y", DateOrder::month_first},
    {"%d/%m/%y", DateOrder::day_first},
    {"%m/%d/%y", DateOrder::month_first},
    {"%y/%m/%d", DateOrder::year_first},
    {"%Y-%m", DateOrder::unknown},
    {"%b/%Y", DateOrder::unknown},
    {"%b/%y", DateOrder::unknown},
    {"", DateOrder::unknown},
}};

class DateReader {
public:
    DateReader() { stream_.imbue(std::locale::classic()); }

    std::optional<Moment> read(std::string_view text, std::string_view pattern) {
        if (text.size() > 48) return std::nullopt;
        Moment moment;
        std::tm parts{};
        parts.tm_mday = 1;
        for (; !pattern.empty(); pattern.remove_prefix(pattern[0] == '%' ? 2 : 1)) {
            const std::size_t before = text.size();
            if (pattern[0] == '%' && !take(text, pattern[1], parts)) return std::nullopt;
            if (pattern[0] != '%')
                text.remove_prefix(
                    std::min(text.find_first_not_of(pattern[0] == '/' ? "/-., " : "-"), text.size()));
            const std::size_t length = before - text.size();
            if (pattern.starts_with("%Y")   ? length != 4
                : pattern.starts_with("%y") ? length != 2
                                            : length == 0)
                return std::nullopt;
            const std::chrono::year_month_day date(
                std::chrono::year(parts.tm_year + 1900),
                std::chrono::month(static_cast<unsigned>(parts.tm_mon + 1)),
                std::chrono::day(static_cast<unsigned>(parts.tm_mday)));
            moment.day = date.ok() ? std::optional(std::chrono::sys_days(date)) : std::nullopt;
            if (pattern.size() == 2 && !date.ok()) return std::nullopt;
        }
        if (moment.day && text.empty()) return moment;
        if (moment.day && text.find_first_of("T, ") != 0) return std::nullopt;
        text.remove_prefix(moment.day ? std::min(text.find_first_not_of("T, "), text.size()) : 0);
        return read_time(text, moment) ? std::optional(moment) : std::nullopt;
    }

private:
    struct Facet : std::time_get<char, const char*> {};

    bool take(std::string_view& text, char field, std::tm& parts) {
        std::ios_base::iostate state{};
        const char* end = facet_.get(text.data(), text.data() + text.size(), stream_, state, &parts, field);
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        return (state & std::ios_base::failbit) == 0;
    }

    static bool skip(std::string_view& text, std::string_view word) {
        const bool found = lower_case(text.substr(0, word.size())) == word;
        if (found) text.remove_prefix(word.size());
        return found;
    }

    /// h:mm, then perhaps seconds, am or pm, and a zone.
    bool read_time(std::string_view text, Moment& moment) {
        std::tm parts{};
        if (!take(text, 'H', parts) || !skip(text, ":") || text.size() < 2 || !is_digit(text[1]) ||
            !take(text, 'M', parts))
            return false;
        double seconds = 0;
        if (skip(text, ":")) {
            const std::size_t length = std::min(text.find_first_not_of("0123456789."), text.size());
            seconds = parse(text.substr(0, length)).value_or(61);
            text.remove_prefix(length);
        }
        text = trimmed(text);
        if (const bool late = skip(text, "pm"); late || skip(text, "am"))
            parts.tm_hour = parts.tm_hour % 12 + (late ? 12 : 0);
        moment.hour = parts.tm_hour + (parts.tm_min + seconds / 60) / 60;
        text = trimmed(text);
        for (const std::string_view zero : {"z", "utc", "gmt"}) skip(text, zero);
        if (const bool behind = skip(text, "-"); behind || skip(text, "+")) {
            parts = {};
            if (!take(text, 'H', parts) || ((skip(text, ":") || !text.empty()) && !take(text, 'M', parts)))
                return false;
            moment.zone = (parts.tm_hour + parts.tm_min / 60.0) * (behind ? -1 : 1);
        }
        return text.empty() && seconds < 61;
    }

    Facet facet_;
    std::istringstream stream_;
};

/// One way to read a column's words.
struct Reading {
    DateOrder order;
    std::vector<Moment> moments{};             ///< one per word; with neither day nor hour if it is missing
    const WordCounts::Word* unread = nullptr;  ///< the first that is no date
    Index wrong = 0;                           ///< rows with such a word

    double span_in_days() const {
        double low = std::numeric_limits<double>::max();
        double high = -low;
        for (const Moment& moment : moments) {
            if (moment.day)
                std::tie(low, high) = std::pair(std::min(low, moment.days_since_1970()),
                                                std::max(high, moment.days_since_1970()));
        }
        return high - low;
    }
};

/// Reads each word by a format that leaves no doubt, or one of this order. It gives up after `patience` wrong
/// rows.
inline Reading read_in_order(const Table& table, Index column, DateOrder order, Index patience,
                             bool& order_matters) {
    DateReader reader;
    Reading reading{order};
    std::array formats = date_formats;
    for (const WordCounts::Word& word : table.words(column).all()) {
        std::optional<Moment> moment;
        for (auto format = formats.begin();
             format != formats.end() && !moment && !table.is_missing(word.text); ++format) {
            if (format->order != DateOrder::unknown && format->order != order) continue;
            moment = reader.read(word.text, format->pattern);
            order_matters |= moment && format->order == order;
            if (moment) std::rotate(formats.begin(), format, format + 1);  // the next word is probably alike
        }
        reading.moments.push_back(moment.value_or(Moment{}));
        if (moment || table.is_missing(word.text)) continue;
        if (reading.unread == nullptr) reading.unread = &word;
        if ((reading.wrong += word.count) > patience) break;
    }
    return reading;
}

/// What follows the first number in a column's first date that starts with its day or month; 0 if none does.
inline char date_mark(const Table& table, Index column) {
    for (const WordCounts::Word& word : table.words(column).all()) {
        const std::size_t end = word.text.find_first_not_of("0123456789");
        if ((end == 1 || end == 2) && std::string_view("/-.").find(word.text[end]) != std::string_view::npos)
            return word.text[end];
    }
    return 0;
}

/// The reading of a column that the fewest rows speak against, or nothing if more than `patience` do. `usual`
/// is the order that training saw. It is an error if two orders read it differently, and equally well.
inline std::optional<Reading> read_dates(const Table& table, Index column, DateOrder usual, Index patience) {
    if (table.options().dates != DateOrder::unknown) usual = table.options().dates;
    std::vector<Reading> best;
    for (const DateOrder order :
         {usual, DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
        if (order == DateOrder::unknown || (order != usual && table.options().dates != DateOrder::unknown))
            continue;
        bool order_matters = false;
        Reading reading = read_in_order(table, column, order, patience, order_matters);
        if (reading.wrong == 0 && (order == usual || !order_matters))
            return reading.order = order_matters ? order : usual, reading;
        if (reading.wrong > patience || (!best.empty() && reading.wrong > best[0].wrong)) continue;
        if (!best.empty() && reading.wrong < best[0].wrong) best.clear();
        best.push_back(std::move(reading));
    }
    // Days that are taken for years scatter the dates over decades.
    std::stable_sort(best.begin(), best.end(),
                     [](const Reading& a, const Reading& b) { return a.span_in_days() < b.span_in_days(); });
    while (best.size() > 1 && best.back().span_in_days() > 2 * best[0].span_in_days() + 3650) best.pop_back();
    if (best.empty()) return std::nullopt;
    for (std::size_t i = 0; i < best[0].moments.size() && best[0].wrong == 0; ++i) {
        if (best[0].moments[i].day == best.back().moments[i].day &&
            best[0].moments[i].day == best[best.size() / 2].moments[i].day)
            continue;
        const WordCounts::Word& word = table.words(column).all()[i];
        table.fail_at(word.first_line, column, word.text,
                      " is a date, but the file does not show whether its day or its month comes first "
                      "(option: dates day-first, month-first or year-first)");
    }
    return std::move(best[0]);
}

}  // namespace perceptron::detail

// The kinds of column, and how each turns its cells into inputs.
#pragma once

#include "../../training/spread.hpp"
#include "dates.hpp"
#include "fence.hpp"
#include "quantities.hpp"

namespace perceptron {

/// Saved files hold these numbers.
enum class Role { unused = 0, label = 1, number = 2, text = 3, date = 4, words = 5 };

namespace detail {

struct Taming : Fence {
    /// Wild values that recur, such as -999. They count as missing, each in its own way.
    std::vector<double> codes{};

    /// With `literal` no finite value is wild.
    static Taming of(std::vector<double> values, bool literal) {
        constexpr double most = std::numeric_limits<double>::max();
        const bool infinite = std::erase_if(values, [](double x) { return std::abs(x) == most; }) > 0;
        if (values.empty()) return {{0, 0}};
        Team alone;
        const std::vector<int> some = Order{size_of(values)}.thinned(4096);
        const InputSpread spread =
            measure(Samples<double>("the table", rows(values.data(), size_of(values), 1), 1), Order::of(some),
                    alone)
                .inputs[0];
        Taming taming{{spread.origin, spread.origin,
                       spread.deviation > 0 ? spread.deviation : std::max(std::abs(spread.origin), 1.0)}};
        // A part of a long column may have missed all of its rare values.
        taming.holds =
            !literal && spread.reach() < most && (spread.varied >= 16 || some.size() == values.size());
        const double reach = spread.reach();
        std::map<double, Index> wild;
        for (const double x : values) {
            if (taming.holds && std::abs(x - spread.origin) > reach) {
                ++wild[x];
            } else {
                std::tie(taming.low, taming.high) =
                    std::pair(std::min(taming.low, x), std::max(taming.high, x));
            }
        }
        // A few values are codes if they are most of what is wild. Otherwise it is a tail, with some ties.
        Index lead = 0;
        for (const auto& [value, times] : wild) {
            if (times > 1) taming.codes.push_back(value);
            lead += times > 1 ? times : -1;
        }
        if (taming.codes.size() > 3 || lead < 0) taming.codes.clear();
        // Where training saw nothing wild, later values may go on in a straight line as far as they are not.
        if (taming.holds && wild.empty() && !infinite) {
            taming.low = std::max(spread.origin - std::max(reach, taming.width), -most);
            taming.high = std::min(spread.origin + std::max(reach, taming.width), most);
        }
        return taming;
    }

    void fields(auto& archive) {
        archive.field("taming", holds, low, high, width);
        archive.list("codes", codes);
        archive.require(low <= high && width > 0, "a column's range");
    }
};

/// The cells of a column, read as its kind. Each row has a number, a place among `moments`, or one among
/// `words`.
struct Cells {
    const Table& table;
    Index place;
    std::vector<std::optional<double>> of_word{};  ///< numbers
    std::vector<Moment> moments{};                 ///< dates
    TextColumn text{};                             ///< categories
    std::vector<int> input_of_word{};              ///< likewise; -1 for none

    std::optional<double> number(Index row) const {
        const int word = table.word(row, place);
        return word < 0 ? table.number(row, place) : of_word[extent(word)];
    }
    const Moment& moment(Index row) const { return moments[extent(table.word(row, place))]; }
};

}  // namespace detail

/// A number gives its value. A date gives its days since 1970, weekday and month, and a time its hour. Text
/// gives a 1 for its category. One more input is 1 where the value is missing, if any was in training.
/// Free text (`Role::words`) gives no input: it goes to the words layer as it is.
struct Column {
    std::string name;
    Role role = Role::unused;
    double fill = 0;                     ///< for a missing number or date: the mean in training
    Vocabulary categories{};             ///< of a text column
    std::vector<int> category_inputs{};  ///< of each; the rare ones share the last
    Index category_count = 0;            ///< the inputs that they have in all
    bool gaps = false;                   ///< whether training had a missing value
    bool plain = false;                  ///< as in format version 1: numbers must be bare
    detail::Dress dress{};
    detail::Taming taming{};
    DateOrder order = DateOrder::unknown;
    char mark = 0;      ///< between the parts of a date; the order holds only for dates that have it
    bool days = false;  ///< whether a date column has these
    bool hours = false;

    Index inputs() const { return own_inputs() + (gaps && role != Role::words ? 1 : 0); }

    /// Whether its rare categories share an input, which is then the last of theirs.
    bool pooled() const { return category_count < categories.size(); }

    /// That of rare and unseen categories, or -1.
    int shared_input() const { return pooled() ? static_cast<int>(category_count) - 1 : -1; }

    /// Whether a later file must have it.
    bool needed() const { return inputs() > 0 || role == Role::words; }

    /// What follows the column's name, such as "=male" or " (weekday)".
    std::string input_name(Index input) const {
        if (input >= own_inputs()) return " (missing)";
        if (role == Role::number)
            return input == 0 ? "" : "=" + detail::spell(taming.codes[detail::extent(input - 1)]);
        if (role == Role::date)
            return std::array{"", " (weekday)", " (month)", " (hour)"}[detail::extent(days ? input : 3)];
        if (std::count(category_inputs.begin(), category_inputs.end(), input) > 1) return " (rare)";
        return "=" +
               categories
                   .names()[detail::extent(std::find(category_inputs.begin(), category_inputs.end(), input) -
                                           category_inputs.begin())];
    }

    /// Reads the column at `place`, and adds to `notices` what a user should know.
    detail::Cells read(const Table& table, Index place, std::vector<std::string>& notices) const {
        detail::Cells cells{table, place};
        if (role == Role::number) {
            if (plain) table.require_numbers(place);
            detail::Dress seen = dress;
            cells.of_word = detail::read_quantities(table, place, seen);
            if (dress.unit == "%") detail::refuse_fractions(table, place);
            const auto infinite = [](std::optional<double> x) {
                return std::abs(x.value_or(0)) == std::numeric_limits<double>::max();
            };
            if (std::any_of(cells.of_word.begin(), cells.of_word.end(), infinite))
                notices.push_back(table.describe(place) +
                                  " holds infinity, which counts as lying beyond its other values");
        } else if (role == Role::date) {
            cells.moments = read_moments(table, place);
        } else {
            cells.text = table.text(place, detail::spared_word(categories));
            bool told = false;
            for (const auto& word : cells.text.words.all()) {
                const int category = categories.find(word.text);
                cells.input_of_word.push_back(category >= 0 ? category_inputs[detail::extent(category)]
                                                            : shared_input());
                if (category >= 0 || std::exchange(told, true)) continue;
                notices.push_back(
                    table.describe(place) + " has values that training never saw, such as " +
                    cite(word.text) +
                    (pooled() ? "; they count as rare ones" : "; they count as none of its values"));
            }
        }
        return cells;
    }

    /// Whether it has missing values at `place`, outside empty rows, where training had none. Format version
    /// 1 did not record that.
    bool has_new_gaps(const Table& table, Index place) const {
        return !gaps && !plain &&
               table.gaps(place, detail::spared_word(categories)) > detail::size_of(table.kept_empty_rows());
    }

    /// Calls `set(input, value)` for a row's inputs, in order. Those that it leaves out are 0.
    void encode(const detail::Cells& cells, Index row, auto set) const {
        bool missing = false;
        if (role == Role::number) {
            const std::optional<double> x = cells.number(row);
            const auto code = std::find(taming.codes.begin(), taming.codes.end(), x);
            missing = !x;
            set(0, x && code == taming.codes.end() ? taming(*x) : fill);
            if (code != taming.codes.end()) set(1 + (code - taming.codes.begin()), 1.0);
        } else if (role == Role::date) {
            const detail::Moment& moment = cells.moment(row);
            missing = days ? !moment.day : !moment.hour;
            if (days) {
                set(0, moment.day ? taming(moment.days_since_1970()) : fill);
                set(1, moment.day ? std::chrono::weekday(*moment.day).iso_encoding() : 4.0);
                set(2, moment.day ? static_cast<unsigned>(std::chrono::year_month_day(*moment.day).month())
                                  : 6.5);
            }
            if (hours) set(days ? 3 : 0, moment.hour.value_or(days && moment.day ? 0 : 12));
        } else {
            const int word = cells.text.rows[detail::extent(row)];
            missing = word < 0;
            if (word >= 0 && cells.input_of_word[detail::extent(word)] >= 0)
                set(cells.input_of_word[detail::extent(word)], 1.0);
        }
        if (missing && gaps) set(own_inputs(), 1.0);
    }

    /// Learns all but its kind from these rows of its training table.
    void learn(const Table& table, Index place, const std::vector<int>& rows) {
        if (role == Role::words) {
            gaps = std::any_of(rows.begin(), rows.end(), [&](int row) {
                const int word = table.word(row, place);
                return word >= 0 && table.is_missing(table.words(place).all()[detail::extent(word)].text);
            });
            return;
        }
        if (role == Role::text) return learn_categories(table, place, rows);
        std::vector<double> values;
        if (role == Role::number) {
            const detail::Cells cells{table, place, detail::read_quantities(table, place, dress)};
            for (const int row : rows) {
                if (const std::optional<double> x = cells.number(row)) values.push_back(*x);
            }
            gaps = values.size() < rows.size();
            taming = detail::Taming::of(values, table.options().literal);
            std::erase_if(values, [&](double x) {
                return std::find(taming.codes.begin(), taming.codes.end(), x) != taming.codes.end();
            });
        } else {
            const detail::Cells cells{table, place, {}, read_moments(table, place)};
            for (const int row : rows) {
                if (const detail::Moment& moment = cells.moment(row); moment.day || moment.hour)
                    values.push_back(moment.days_since_1970());
            }
            gaps = values.size() < rows.size();
            taming = detail::Taming::of(values, table.options().literal);
            taming.codes.clear();
        }
        // Each term is divided first, so that the sum cannot overflow.
        fill = 0;
        for (const double x : values) fill += taming(x) * 0x1p-32;
        fill = values.empty() ? 0 : fill / static_cast<double>(values.size()) * 0x1p32;
    }

    void fields(auto& archive) {
        archive.field("column", name, role, fill);
        archive.require(role <= (archive.version() == 1 ? Role::text : Role::words), "a column's role");
        if (role == Role::text) categories.fields(archive, "categories");
        if (archive.version() == 1) {
            plain = true;
            category_inputs = detail::Order{categories.size()}.numbers();
        } else if (role == Role::number) {
            archive.field("number", gaps, plain, dress.unit, dress.decimal);
            archive.require(dress.decimal == 0 || dress.decimal == '.' || dress.decimal == ',',
                            "a column of numbers");
            taming.fields(archive);
        } else if (role == Role::date) {
            archive.field("date", gaps, order, mark, days, hours);
            archive.require(order <= DateOrder::year_first && (days || hours), "a column of dates");
            taming.fields(archive);
        } else if (role == Role::text) {
            archive.field("text", gaps, category_count);
            archive.list("category-inputs", category_inputs);
        } else if (role == Role::words) {
            archive.field("free-text", gaps);
        }
        if (archive.version() == 1) category_count = categories.size();
        std::set<int> used(category_inputs.begin(), category_inputs.end());
        archive.require(detail::size_of(category_inputs) == categories.size() &&
                            detail::size_of(used) == category_count &&
                            (used.empty() || (*used.begin() == 0 && *used.rbegin() == category_count - 1)),
                        "a column of text");
    }

private:
    Index own_inputs() const {
        return role == Role::number ? 1 + detail::size_of(taming.codes)
               : role == Role::date ? 3 * int{days} + int{hours}
               : role == Role::text ? category_count
                                    : 0;
    }

    std::vector<detail::Moment> read_moments(const Table& table, Index place) const {
        if (table.numbers(place) > 0)
            table.fail(table.describe(place), " holds numbers where the model needs dates");
        detail::Reading reading =
            detail::read_dates(table, place,
                               detail::date_mark(table, place) == mark ? order : DateOrder::unknown,
                               table.rows())
                .value_or(detail::Reading{});
        if (reading.unread != nullptr)
            table.fail_at(
                reading.unread->first_line, place, reading.unread->text,
                " is not a date like the rest; correct it, or declare it missing (option: missing)");
        const auto any = [&](auto part) {
            return std::any_of(reading.moments.begin(), reading.moments.end(),
                               [&](const detail::Moment& moment) { return (moment.*part).has_value(); });
        };
        const bool has_days = any(&detail::Moment::day);
        const bool has_hours = any(&detail::Moment::hour);
        if (days ? has_hours && !has_days : has_days && !has_hours)
            table.fail(table.describe(place), days ? " holds times of day where the model needs dates"
                                                   : " holds dates where the model needs times of day");
        return std::move(reading.moments);
    }

    /// A category of one or two rows could only be learned by heart, so in all but a tiny table those share
    /// an input.
    void learn_categories(const Table& table, Index place, const std::vector<int>& rows) {
        const detail::TextColumn text = table.text(place, detail::spared_word(table, place));
        std::vector<Index> counts(text.words.all().size());
        gaps = false;
        for (const int row : rows) {
            const int word = text.rows[detail::extent(row)];
            if (word >= 0) ++counts[detail::extent(word)];
            gaps |= word < 0;
        }
        detail::WordCounts seen;
        for (std::size_t i = 0; i < counts.size(); ++i) {
            if (counts[i] > 0) seen.add(text.words.all()[i].text, 0, counts[i]);
        }
        categories = Vocabulary::of(seen);
        counts.assign(detail::extent(categories.size()), 0);
        for (const auto& word : seen.all()) counts[detail::extent(categories.find(word.text))] += word.count;
        const Index least = rows.size() >= 50 && !table.options().literal ? 3 : 0;
        const auto common = static_cast<int>(
            std::count_if(counts.begin(), counts.end(), [&](Index count) { return count >= least; }));
        category_inputs.clear();
        for (int next = 0; const Index count : counts)
            category_inputs.push_back(count >= least ? next++ : common);
        category_count = std::min<Index>(common + 1, categories.size());
    }
};

namespace detail {

inline Index label_place(const std::vector<Column>& columns) {
    return std::find_if(columns.begin(), columns.end(),
                        [](const Column& column) { return column.role == Role::label; }) -
           columns.begin();
}

}  // namespace detail
}  // namespace perceptron

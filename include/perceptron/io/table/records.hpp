// Splits delimited text into cells.
#pragma once

#include <deque>
#include <vector>

#include "../../samples/inputs.hpp"
#include "../files/lines.hpp"
#include "../files/text.hpp"

namespace perceptron {

inline constexpr Index max_columns = Index{1} << 17;

namespace detail {

enum class Split { done, open_quote, text_after_quote, too_many };

/// Moves `at` from an opening quote to just past the closing one, and appends what lies between. Returns
/// false if there is none. A quote within is doubled, or has a backslash before it where that could mean
/// nothing else.
bool unquote(const char*& at, const char* end, auto separates, std::string& to) {
    bool backslashes = false;
    for (const char* start = ++at; (at = std::find(at, end, '"')) != end; start = ++at) {
        const bool doubled = at + 1 != end && at[1] == '"';
        const bool could_close = at + 1 == end || separates(at[1]) || is_blank(at[1]);
        const bool escaped = at != start && at[-1] == '\\' && (backslashes || (!doubled && !could_close));
        backslashes |= escaped;
        to.append(start, at - (escaped ? 1 : 0));
        if (!escaped && !doubled) return ++at, true;
        to += '"';
        at += escaped ? 0 : 1;
    }
    return false;
}

/// Cuts a record into cells, without the blanks around them. A space as the separator stands for any run of
/// blanks. A quote is special only at the start of a cell. Between tabs, where many programs quote nothing,
/// it is special only if it also ends the cell; `open` says whether a later line may do that.
/// Cells point into `text` or into `scratch`.
inline Split split(std::string_view text, char separator, std::vector<std::string_view>& cells,
                   std::string& scratch, bool open = true) {
    cells.clear();
    scratch.clear();
    if (separator == ' ') text = trimmed(text);
    const char* at = text.data();
    const char* const end = at + text.size();
    const auto skip_blanks = [&] {
        while (at != end && is_blank(*at) && (*at != separator || separator == ' ')) ++at;
    };
    const char other_separator = separator == ' ' ? '\t' : separator;
    const auto separates = [&](char c) { return c == separator || c == other_separator; };
    for (;; ++at) {
        if (size_of(cells) == max_columns) return Split::too_many;
        skip_blanks();
        const char* start = at;
        bool quoted = at != end && *at == '"';
        if (quoted) {
            if (scratch.capacity() < text.size())
                scratch.reserve(text.size());  // once, so that cells stay put
            const std::size_t first = scratch.size();
            const bool closed = unquote(at, end, separates, scratch);
            if (separator != ' ') skip_blanks();
            const bool whole = closed && (at == end || separates(*at));
            quoted = whole || separator != '\t' || (!closed && open);
            if (quoted && !closed) return Split::open_quote;
            if (quoted) cells.push_back(std::string_view(scratch).substr(first));
            if (quoted && !whole) return Split::text_after_quote;
            if (!quoted) scratch.resize(first);
        }
        if (!quoted) {
            at = std::find_if(start, end, separates);
            cells.push_back(trimmed({start, at}));
        }
        if (at == end) return Split::done;
    }
}

}  // namespace detail

/// The records of delimited text. A quoted cell may hold separators, line ends and doubled quotes.
class Records {
public:
    Records(Lines& lines, char separator) : lines_(lines), separator_(separator) {}

    /// Moves to the next record. Returns false at the end.
    bool next() {
        if (!next_line()) return false;
        line_ = lines_.number() - detail::size_of(put_back_);
        const bool plain = separator_ != ' ' && detail::size_of(text_) < max_columns &&
                           text_.find('"') == std::string_view::npos;
        detail::Split result = plain ? split_plain() : detail::split(text_, separator_, cells_, scratch_);
        if (result == detail::Split::open_quote) result = join_lines();
        if (result == detail::Split::too_many)
            fail("it has more than the limit of ", max_columns, " columns");
        if (result == detail::Split::text_after_quote)
            fail("column ", cells_.size(),
                 " has a stray quote; a quote within a quoted cell must be doubled");
        return true;
    }

    /// Valid until the next record.
    const std::vector<std::string_view>& cells() const { return cells_; }
    std::string_view text() const { return text_; }

    /// Where the record starts, from 1.
    Index line() const { return line_; }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        lines_.source().fail("line ", line_, ": ", parts...);
    }

private:
    /// As `split`, for the usual record without quotes.
    /// It has no branch on where a cell ends, which cannot be foreseen.
    detail::Split split_plain() {
        ends_.resize(detail::size_of(text_) + 1);
        const char** last = ends_.data();
        const char separator = separator_;
        for (const char& c : text_) {
            *last = &c;
            last += c == separator ? 1 : 0;
        }
        *last = text_.data() + text_.size();
        cells_.resize(static_cast<std::size_t>(last - ends_.data() + 1));
        const char* start = text_.data();
        last = ends_.data();
        for (std::string_view& cell : cells_) {
            cell = detail::trimmed({start, *last});
            start = *last++ + 1;
        }
        return detail::Split::done;
    }

    /// Whether a blank follows each separator within a cell, unlike those of its record.
    bool is_prose(std::string_view cell) const {
        const auto has_tight_separator = [&](std::string_view text) {
            return std::adjacent_find(text.begin(), text.end(), [&](char c, char next) {
                       return c == separator_ && static_cast<unsigned char>(next) > ' ';
                   }) != text.end();
        };
        return !has_tight_separator(cell) && has_tight_separator(text_);
    }

    bool next_line() {
        if (put_back_.empty()) return lines_.next(text_);
        text_ = taken_back_ = std::move(put_back_.front());
        put_back_.pop_front();
        return true;
    }

    detail::Split join_lines() {
        const std::size_t column = cells_.size() + 1;
        const auto separators = [&](std::string_view line) {
            return std::count(line.begin(), line.end(), separator_);
        };
        std::vector<std::string> parts{std::string(text_)};
        const auto like_the_first = [&](const std::string& line) {
            return line.empty() || separators(line) == separators(parts[0]);
        };
        bool open = true;
        for (joined_ = text_; open; joined_ += text_) {
            joined_ += put_back_.empty() ? lines_.ending() : "\n";
            const bool more = detail::size_of(joined_) <= max_line_bytes && next_line();
            if (more) parts.emplace_back(text_);
            // Between tabs, a quote that runs into the next row or off the end was just a character.
            if (separator_ == '\t' &&
                (!more ||
                 (!text_.empty() && separators(text_) == separators(parts[0]) && separators(text_) > 0))) {
                put_back_.insert(put_back_.begin(), parts.begin() + 1, parts.end());
                text_ = joined_ = parts[0];
                return detail::split(text_, separator_, cells_, scratch_, false);
            }
            if (!more) fail("column ", column, " opens a quote that is never closed");
            // With the quote put back in front, the line splits as the rest of the record does.
            open = detail::split('"' + std::string(text_), separator_, cells_, scratch_) ==
                   detail::Split::open_quote;
        }
        text_ = joined_;
        const detail::Split result = detail::split(text_, separator_, cells_, scratch_);
        // Two columns, and a comma on each of a few lines, is what an address looks like.
        if (result == detail::Split::done && !is_prose(cells_[column - 1]) &&
            separators(parts[0]) + 1 == detail::size_of(cells_) && (cells_.size() > 2 || parts.size() > 3) &&
            std::all_of(parts.begin(), parts.end(), like_the_first)) {
            fail("column ", column, " has a stray quote: it runs to line ", lines_.number(),
                 ", over lines that look like rows of their own");
        }
        return result;
    }

    Lines& lines_;
    char separator_;
    std::string_view text_;
    Index line_ = 0;
    std::vector<std::string_view> cells_;
    std::string scratch_;
    std::string joined_;
    std::deque<std::string> put_back_;  ///< lines that were read too soon
    std::string taken_back_;
    detail::Buffer<const char*> ends_;
};

}  // namespace perceptron

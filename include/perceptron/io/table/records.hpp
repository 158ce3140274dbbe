// Splits delimited text into cells.
#pragma once

#include <vector>

#include "../../samples/inputs.hpp"
#include "../files/lines.hpp"
#include "../files/text.hpp"

namespace perceptron {

inline constexpr Index max_columns = Index{1} << 17;

namespace detail {

enum class Split { done, open_quote, text_after_quote, too_many };

/// Cuts a record into cells, without the blanks around them. A space as the separator stands for any run of
/// blanks. A quote is special only at the start of a cell. Cells point into `text` or into `scratch`.
inline Split split(std::string_view text, char separator, std::vector<std::string_view>& cells,
                   std::string& scratch) {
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
        if (at == end || *at != '"') {
            while (at != end && !separates(*at)) ++at;
            const char* stop = at;
            while (stop != start && is_blank(stop[-1])) --stop;
            cells.emplace_back(start, static_cast<std::size_t>(stop - start));
        } else {
            if (scratch.capacity() < text.size())
                scratch.reserve(text.size());  // once, so that cells stay put
            const std::size_t first = scratch.size();
            do {
                start = ++at;
                at = std::find(at, end, '"');
                if (at == end) return Split::open_quote;
                ++at;
                scratch.append(start, at - (at != end && *at == '"' ? 0 : 1));
            } while (at != end && *at == '"');
            cells.push_back(std::string_view(scratch).substr(first));
            if (separator != ' ') skip_blanks();
            if (at != end && !separates(*at)) return Split::text_after_quote;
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
        if (!lines_.next(text_)) return false;
        line_ = lines_.number();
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

    detail::Split join_lines() {
        const std::size_t column = cells_.size() + 1;
        const auto separators = [&](std::string_view line) {
            return std::count(line.begin(), line.end(), separator_);
        };
        Index fewest_separators = separators(text_);
        bool open = true;
        for (joined_ = text_; open; joined_ += text_) {
            joined_ += lines_.ending();
            if (!lines_.next(text_) || detail::size_of(joined_) > max_line_bytes)
                fail("column ", column, " opens a quote that is never closed");
            if (!text_.empty()) fewest_separators = std::min<Index>(fewest_separators, separators(text_));
            // With the quote put back in front, the line splits as the rest of the record does.
            open = detail::split('"' + std::string(text_), separator_, cells_, scratch_) ==
                   detail::Split::open_quote;
        }
        text_ = joined_;
        const detail::Split result = detail::split(text_, separator_, cells_, scratch_);
        if (result == detail::Split::done && fewest_separators + 1 >= detail::size_of(cells_)) {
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
    detail::Buffer<const char*> ends_;
};

}  // namespace perceptron

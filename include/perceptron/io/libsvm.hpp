// Reads the LIBSVM (SVMlight) format: a label, then index:value pairs, a sample to a line.
#pragma once

#include "libsvm_rows.hpp"
#include "table/raw_rows.hpp"

namespace perceptron {

namespace detail {

/// Whether a text has index:value pairs where its first rows should.
inline bool looks_like_libsvm(std::string_view text) {
    for (int line = 0; line < 100 && !text.empty(); ++line) {
        std::string_view rest = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(rest.size() + 1, text.size()));
        rest = rest.substr(0, rest.find('#'));
        const auto is_pair = [](std::string_view word) {
            const std::size_t colon = word.find(':');
            if (colon == std::string_view::npos) return false;
            // A value such as nan is the reader's to refuse; 12:30:00 and 12:30pm are times.
            const std::string_view value = word.substr(colon + 1);
            const bool is_word =
                !value.empty() && !is_digit(value[0]) && value.find_first_of(":,;") == std::string_view::npos;
            return word.starts_with("qid:") ||
                   (parse<Index>(word.substr(0, colon)) && (is_number(value) || is_word));
        };
        const std::string_view first = take_word(rest);
        const std::string_view second = take_word(rest);
        const std::string_view third = take_word(rest);
        if (!second.empty())
            return is_pair(second) && (third.empty() || third.find(':') != std::string_view::npos);
        if (!first.empty() && !is_number(first)) return is_pair(first);
    }
    return false;
}

}  // namespace detail

/// Whether the lines to come are in this format, and not a table.
inline bool is_libsvm(Lines& lines) {
    return detail::looks_like_libsvm(lines.preview(1));
}

/// The rows in the next `bytes` or so of a text; none at its end. Without a shape, the base is 0 if any index
/// is, and the width just holds the largest index.
inline LibsvmData read_libsvm(Lines& lines, std::optional<LibsvmShape> shape = {},
                              Index bytes = std::numeric_limits<Index>::max()) {
    detail::LibsvmRows rows(lines, shape, bytes >= lines.source().size());
    const Index start = lines.offset();
    bool any = false;
    // Calls `take(line, its number)` for the lines of about so many bytes. Returns false if those were the
    // last.
    const auto read = [&](Index some_bytes, auto take) {
        std::string_view line;
        for (const Index from = lines.offset(); lines.offset() - from < some_bytes;) {
            if ((any && lines.offset() - start >= bytes) || !lines.next(line)) return false;
            line = detail::trimmed(line.substr(0, line.find('#')));
            if (!line.empty()) take(line, lines.number());
            any |= !line.empty();
        }
        return true;
    };
    constexpr Index for_a_thread = 1 << 19;  // bytes
    constexpr double work = 4 * detail::nanosecond * for_a_thread;
    const Index threads = detail::threads_for(64, 64 * work);
    // The first lines, which may be all, need no threads.
    bool more = read(threads > 1 ? for_a_thread : std::numeric_limits<Index>::max(),
                     [&](std::string_view line, Index number) { rows.take(line, number); });
    std::vector<detail::LibsvmRows> parts(detail::extent(more ? threads : 0), {lines, shape, false});
    for (detail::RawRows raw(1); more; raw.clear()) {
        more = read(threads * for_a_thread,
                    [&](std::string_view line, Index number) { raw.add({&line, 1}, number, line); });
        detail::each_in_parallel(threads, work * static_cast<double>(threads), [&](Index i) {
            const detail::Order some = detail::Order{raw.size()}.slice(i, threads);
            for (Index row = 0; row < some.count; ++row)
                parts[detail::extent(i)].take(raw.cell(some[row], 0), raw.line(some[row]));
        });
        rows.take_all(parts);
    }
    return std::move(rows).finish();
}

/// A whole file. Give a later file the shape of the training file.
inline LibsvmData read_libsvm(Source source, std::optional<LibsvmShape> shape = {}) {
    Lines lines(std::move(source));
    return read_libsvm(lines, shape);
}

}  // namespace perceptron

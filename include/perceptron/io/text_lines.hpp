// Texts, one to a line: bare, or with labels as fastText takes them.
#pragma once

#include "../samples/texts.hpp"
#include "files/lines.hpp"
#include "table/vocabulary.hpp"

namespace perceptron {

/// Texts that come without a table.
struct LabelledTexts {
    Texts texts{};
    detail::TextColumn labels{};

    /// An empty label is none.
    void add(std::string_view text, std::string_view label) {
        texts.add(text);
        labels.rows.push_back(label.empty() ? -1 : labels.words.add(label, 0));
    }
};

namespace detail {

inline constexpr std::string_view label_mark = "__label__";

/// Where the next word that starts with the mark, in any letter case, begins.
inline std::size_t find_label(std::string_view line) {
    for (std::size_t at = line.find("__"); at != std::string_view::npos; at = line.find("__", at + 1)) {
        if ((at == 0 || is_blank(line[at - 1])) &&
            lower_case(line.substr(at, label_mark.size())) == label_mark)
            return at;
    }
    return std::string_view::npos;
}

/// The first `most` lines that are not blank.
inline std::vector<std::string_view> first_lines(std::string_view text, std::size_t most) {
    std::vector<std::string_view> lines;
    while (!text.empty() && lines.size() < most) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (!trimmed(line).empty()) lines.push_back(line);
    }
    return lines;
}

}  // namespace detail

/// Whether half of the lines to come have a word such as `__label__spam`, and not as the cell of a table.
inline bool is_fasttext(Lines& lines) {
    const std::vector<std::string_view> first = detail::first_lines(lines.preview(1), 20);
    const auto labelled = std::count_if(first.begin(), first.end(), [](std::string_view line) {
        line.remove_prefix(std::min(detail::find_label(line), line.size()));
        const std::string_view label = detail::take_word(line);
        return !label.empty() && (label.find_first_of(",;|") == std::string_view::npos ||
                                  detail::lower_case(label).rfind(detail::label_mark) > 0);
    });
    return labelled > 0 && 2 * labelled >= detail::size_of(first);
}

/// The lines in the next `bytes` or so, but of a pipe no more than have arrived; none at the end. A
/// `__label__` word is the line's label, and no part of its text.
inline LabelledTexts read_text_lines(Lines& lines, Index bytes = std::numeric_limits<Index>::max()) {
    LabelledTexts all;
    const Index start = lines.offset();
    for (std::string_view line;
         (all.texts.size() == 0 || (lines.offset() - start < bytes && !lines.would_wait())) &&
         lines.next(line);) {
        const std::size_t at = detail::find_label(line);
        if (at == std::string_view::npos) {
            all.add(line, {});
            continue;
        }
        std::string_view rest = line.substr(at + detail::label_mark.size());
        const std::string_view label =
            rest.empty() || detail::is_blank(rest[0]) ? "" : detail::take_word(rest);
        if (label.empty()) lines.fail("__label__ needs the label right behind it, as in __label__spam");
        if (detail::lower_case(label).find(detail::label_mark) != std::string_view::npos ||
            detail::find_label(rest) != std::string_view::npos)
            lines.fail(
                "it has several labels, and a text can have only one; keep one, or train a model for each");
        all.add(std::string(line.substr(0, at)).append(rest), label);
    }
    return all;
}

}  // namespace perceptron

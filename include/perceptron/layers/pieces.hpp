// Cuts raw UTF-8 into words, pairs of words and pieces of words, with no tables and no locale.
#pragma once

#include <array>
#include <optional>

#include "dictionary.hpp"

namespace perceptron::detail {

/// The ASCII that a word processor turns into this character, or 0: its spaces, quotes and dashes.
constexpr char plain_form(unsigned code) {
    return code == 0xa0 || code == 0x202f || code == 0x3000 || (code >= 0x2000 && code <= 0x200a) ? ' '
           : code == 0x2018 || code == 0x2019                                                     ? '\''
           : code == 0x201c || code == 0x201d                                                     ? '"'
           : code >= 0x2010 && code <= 0x2014                                                     ? '-'
                                                                                                  : '\0';
}

/// Where the small letters lie at a fixed distance from the capitals: in Latin-1, Greek and Cyrillic.
constexpr unsigned small_letter(unsigned code) {
    const auto within = [&](unsigned first, unsigned last) { return code >= first && code <= last; };
    const bool adjoining =
        (within(0xc0, 0xde) && code != 0xd7) || within(0x391, 0x3a9) || within(0x410, 0x42f);
    return code + (adjoining ? 0x20 : within(0x400, 0x40f) ? 0x50 : 0);
}

/// In small letters and plain marks, with one space in place of any run of blanks and controls, and at each
/// end.
inline void tidy_text(std::string_view text, std::string& tidy) {
    tidy.resize(text.size() + 2);
    char* end = tidy.data();
    const auto put = [&](unsigned byte) {
        *end = static_cast<char>(std::max<unsigned>(byte, ' '));
        end += byte > ' ' || end == tidy.data() || end[-1] != ' ' ? 1 : 0;
    };
    // The bits of a byte that goes on with a character; otherwise too many for any character.
    const auto tail = [&](std::size_t at) {
        const unsigned byte = at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
        return (byte & 0xc0U) == 0x80 ? byte & 0x3fU : 1U << 20U;
    };
    put(' ');
    for (std::size_t at = 0; at < text.size(); ++at) {
        const unsigned byte = static_cast<unsigned char>(text[at]);
        if (byte < 0xc2 || byte > 0xe3) {
            put(byte >= 'A' && byte <= 'Z' ? byte | ' ' : byte);
            continue;
        }
        const unsigned code = byte < 0xe0 ? (byte & 0x1fU) << 6U | tail(at + 1)
                                          : (byte & 0xfU) << 12U | tail(at + 1) << 6U | tail(at + 2);
        if (plain_form(code) != 0) {
            put(static_cast<unsigned>(plain_form(code)));
            at += byte < 0xe0 ? 1 : 2;
        } else if (byte < 0xe0 && code < 0x800) {
            put(0xc0U | small_letter(code) >> 6U);
            put(0x80U | (small_letter(code) & 0x3fU));
            ++at;
        } else {
            put(byte);
        }
    }
    put(' ');
    tidy.resize(extent(end - tidy.data()));
}

/// Where the character at `at` of a tidy text ends. A byte that starts no longer one is a character too.
inline std::size_t character_end(std::string_view tidy, std::size_t at) {
    const std::size_t most = at + extent(std::min(std::countl_one(static_cast<unsigned char>(tidy[at])), 4));
    for (++at; at < most && (static_cast<unsigned char>(tidy[at]) & 0xc0U) == 0x80;) ++at;
    return at;
}

/// Whether a character that starts so is a word by itself: a mark of ASCII, or anything from U+2000 on, which
/// is where the other marks, the scripts without spaces and the emoji lie.
constexpr bool stands_alone(char first) {
    const auto byte = static_cast<unsigned char>(first);
    return byte >= 0xe2 || (byte < 0x80 && !(byte >= 'a' && byte <= 'z') && !(byte >= '0' && byte <= '9'));
}

/// Whether a byte belongs to a character that does not stand alone.
inline bool in_word(std::string_view tidy, std::size_t at) {
    for (int back = 0; back < 3 && (static_cast<unsigned char>(tidy[at]) & 0xc0U) == 0x80; ++back) --at;
    return !stands_alone(tidy[at]);
}

inline constexpr std::size_t longest_word = 64;  ///< bytes; what is longer is left to its pieces

/// Calls `visit(key)` for each word of a tidy text, and for each pair of neighbours.
void for_each_word(std::string_view tidy, std::string_view prefix, auto visit) {
    const std::uint64_t seed = fnv1a(prefix);
    std::optional<Dictionary::Key> last;
    for (std::size_t start = 1, end = 0; start < tidy.size(); start = end + (tidy[end] == ' ' ? 1 : 0)) {
        end = character_end(tidy, start);
        while (!stands_alone(tidy[start]) && !stands_alone(tidy[end])) ++end;
        if (end - start > longest_word) {
            last.reset();
            continue;
        }
        const std::string_view word = tidy.substr(start, end - start);
        if (last) {
            const std::string_view pair(last->rest.begin(), word.end());
            visit(Dictionary::Key{fnv1a(pair.substr(last->rest.size()), last->hash), prefix, pair});
        }
        visit(last.emplace(Dictionary::Key{fnv1a(word, seed), prefix, word}));
    }
}

/// Calls `visit(key)` for each run of two to five characters that has a space only at its ends.
void for_each_piece(std::string_view tidy, std::string_view prefix, auto visit) {
    const std::uint64_t seed = fnv1a(prefix);
    for (std::size_t start = 0, second = 0; start + 1 < tidy.size(); start = second) {
        std::size_t end = second = character_end(tidy, start);
        std::uint64_t hash = fnv1a({&tidy[start], end - start}, seed);
        for (int length = 2; length <= 5; ++length) {
            const std::size_t next = std::exchange(end, character_end(tidy, end));
            hash = fnv1a({&tidy[next], end - next}, hash);
            visit(Dictionary::Key{hash, prefix, {&tidy[start], end - start}});
            if (tidy[next] == ' ') break;
        }
    }
}

/// The words of a tidy text that a part of it touches. Of a long word, only what lies near.
inline std::vector<std::string_view> words_under(std::string_view tidy, std::string_view part) {
    if (part.empty()) return {part};
    std::vector<std::string_view> words;
    const auto first = extent(part.data() - tidy.data());
    for (std::size_t at = first, end = 0; at < first + part.size(); at = end) {
        std::size_t start = at;
        end = character_end(tidy, at);
        if (tidy[at] == ' ') continue;
        while (!stands_alone(tidy[at]) && start > 0 && at - start < longest_word && in_word(tidy, start - 1))
            --start;
        while (!stands_alone(tidy[at]) && end - at < longest_word && !stands_alone(tidy[end])) ++end;
        words.push_back(tidy.substr(start, end - start));
    }
    return words;
}

/// Hands out a text's units a few at a time, as a dictionary takes them fastest.
class Cutter {
public:
    /// Calls `visit(keys, room for their numbers)` for the words and pairs, then `end()`, and the same for
    /// the pieces. The keys point into `tidy()`. A blank text is one empty word, so that it too can be
    /// learned.
    void cut(std::string_view text, Index column, auto visit, auto end) {
        std::size_t waiting = 0;
        const auto flush = [&] {
            visit(std::span<const Dictionary::Key>(keys_).first(waiting), std::span(numbers_).first(waiting));
            waiting = 0;
        };
        const auto queue = [&](const Dictionary::Key& key) {
            keys_[waiting++] = key;
            if (waiting == keys_.size()) flush();
        };
        std::string prefix = column == 0 ? "w:" : "w" + std::to_string(column + 1) + ":";
        tidy_text(text, tidy_);
        if (blank()) queue({fnv1a(prefix), prefix, tidy().substr(1)});
        for_each_word(tidy_, prefix, queue);
        flush();
        end();
        prefix[0] = 'p';
        for_each_piece(tidy_, prefix, queue);
        flush();
        end();
    }

    std::string_view tidy() const { return tidy_; }
    bool blank() const { return tidy_.size() == 1; }

private:
    std::string tidy_;
    std::array<Dictionary::Key, 128> keys_;
    std::array<int, 128> numbers_{};
};

}  // namespace perceptron::detail

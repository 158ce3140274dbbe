// Tells free text from other words.
#pragma once

#include "../../samples/order.hpp"
#include "vocabulary.hpp"

namespace perceptron::detail {

/// Whether a column reads like sentences, and not like names, addresses or codes: a cell has on average
/// two words that start in lower case, or eight of any kind. A character of a script without spaces
/// counts as a word.
inline bool has_phrases(const WordCounts& column) {
    double phrases = 0;
    const std::vector<int> some = Order{size_of(column.all())}.thinned(256);
    for (const int word : some) {
        const std::string_view text = std::string_view(column.all()[extent(word)].text).substr(0, 200);
        if (text.find(' ') == std::string_view::npos &&
            std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x80; }))
            continue;
        for (char before = ' '; const char c : text) {
            const auto byte = static_cast<unsigned char>(c);
            if (std::exchange(before, c) == ' ' && c != ' ')
                phrases += (c >= 'a' && c <= 'z') || byte >= 0xc3 ? 0.5 : 0.125;
            if (byte >= 0xe0) phrases += 0.125;
        }
    }
    return phrases >= static_cast<double>(some.size()) && !some.empty();
}

}  // namespace perceptron::detail

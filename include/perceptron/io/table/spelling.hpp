#pragma once

#include "../files/text.hpp"

namespace perceptron::detail {

/// What a number's text has beyond its value, in one byte. It matters if the column turns out to hold labels
/// or categories: section 3.10 is not section 3.1, nor is the code 007 the code 7.
struct Spelling {
    static constexpr unsigned plus = 0x80;
    static constexpr std::uint8_t too_long = 0xff;
    std::uint8_t
        bits;  ///< the plus sign, then 3 bits for the zeros in front, then 4 for those behind the mark

    static Spelling in(std::string_view text) {
        const unsigned sign = text[0] == '+' ? plus : 0;
        if (text[0] == '+' || text[0] == '-') text.remove_prefix(1);
        std::size_t leading = 0;
        while (leading + 1 < text.size() && text[leading] == '0' && is_digit(text[leading + 1])) ++leading;
        if (text.size() > 15 && std::all_of(text.begin(), text.end(), is_digit)) return {too_long};
        std::size_t trailing = 0;
        if (text.back() == '0' && text.find_first_of(".,") != std::string_view::npos &&
            text.find_first_of("eE") == std::string_view::npos)
            trailing = text.size() - 1 - text.find_last_not_of('0');
        return {leading > 6
                    ? too_long
                    : static_cast<std::uint8_t>(sign | leading << 4U | std::min<std::size_t>(trailing, 15))};
    }

    /// The text must be kept as it is.
    bool is_long() const { return bits == too_long; }

    std::string of(double value) const {
        std::array<char, 400> digits{};
        std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(),
                                                      std::abs(value), std::chars_format::fixed)
                                            .ptr);
        if ((bits & 15U) > 0 && text.find('.') == std::string::npos) text += '.';
        return (value < 0            ? "-"
                : (bits & plus) != 0 ? "+"
                                     : "") +
               std::string(bits >> 4U & 7U, '0') + text + std::string(bits & 15U, '0');
    }
};

}  // namespace perceptron::detail

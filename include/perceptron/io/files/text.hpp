// Cells and the numbers in them. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "../../samples/hash.hpp"
#include "../../samples/scalar.hpp"
#include "blanks.hpp"

// A missing header stops the compiler at once, where #error would let many errors follow.
#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 200000
#include "reading files needs std::from_chars for floating point: use libc++ 20 or later, or libstdc++"
#endif

namespace perceptron::detail {

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/// Removes the first run of non-blanks from `text`, and returns it.
constexpr std::string_view take_word(std::string_view& text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    const std::string_view word = text.substr(
        0, static_cast<std::size_t>(
               std::find_if(text.begin(), text.end(), [](char c) { return is_blank(c); }) - text.begin()));
    text.remove_prefix(word.size());
    return word;
}

inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

/// What matters of a column's name: "Bill Length" is bill_length.
inline std::string name_key(std::string_view name) {
    std::string key = lower_case(name);
    std::replace(key.begin(), key.end(), ' ', '_');
    return key;
}

/// Reads a finite number from the start of [first, last). Returns where it ends, or null.
template <Arithmetic T>
const char* parse_prefix(const char* first, const char* last, T& value) {
    if (last - first > 1 && first[0] == '+' && first[1] != '-') ++first;
    const auto [end, error] = std::from_chars(first, last, value);
    return error == std::errc{} && kernels::is_finite(value) ? end : nullptr;
}

/// The finite number that is the whole of `text`.
template <Arithmetic T = double>
std::optional<T> parse(std::string_view text) {
    T value{};
    const char* last = text.data() + text.size();
    return !text.empty() && parse_prefix(text.data(), last, value) == last ? std::optional(value)
                                                                           : std::nullopt;
}

/// The shortest text that reads back as the same number.
template <Arithmetic T>
std::string spell(T value) {
    std::array<char, 64> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), +value).ptr};
}

/// Whether `text` is a whole number with `mark` between groups of three digits, such as 1,234.
inline bool is_grouped(std::string_view text, char mark) {
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if ((text.size() - i) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
    }
    return true;
}

/// A number whose decimal mark is known, and whose thousands may be set off by the other mark.
inline std::optional<double> parse_marked(std::string_view text, char decimal) {
    const char other = decimal == '.' ? ',' : '.';
    if (text.find(other) != std::string_view::npos &&
        (!is_grouped(text.substr(0, text.find(decimal)), other) || text.rfind(other) > text.find(decimal))) {
        return std::nullopt;
    }
    std::string plain(text);
    std::erase(plain, other);
    std::replace(plain.begin(), plain.end(), ',', '.');
    return parse(plain);
}

/// With either decimal mark.
inline bool is_number(std::string_view text) {
    if (text.empty() || text[0] >= 'A') return false;
    return parse_marked(text, '.') || parse_marked(text, ',');
}

inline constexpr std::array<std::string_view, 13> missing_words{
    "", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "-nan", "NAN", "NULL", "null"};

inline bool is_missing(std::string_view text) {
    return std::find(missing_words.begin(), missing_words.end(), text) != missing_words.end();
}

}  // namespace perceptron::detail

namespace perceptron {

/// The finite number that is the whole of `text`, in any locale.
template <Arithmetic T = double>
std::optional<T> parse_number(std::string_view text) {
    return detail::parse<T>(detail::trimmed(text));
}

}  // namespace perceptron

// Hashes that are the same everywhere, which the standard's are not.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "random.hpp"

namespace perceptron::detail {

/// 64-bit FNV-1a. Given the hash of what comes before the text, it is that of both.
constexpr std::uint64_t fnv1a(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325U) {
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
    return hash;
}

/// Of one input's value. A row's hash is the sum of these, so zeros and the order play no part.
inline std::uint64_t entry_hash(Index input, double value) {
    return value == 0 ? 0
                      : Random{std::bit_cast<std::uint64_t>(value) +
                               0x632be59bd9b4e019U * static_cast<std::uint64_t>(input)}
                            .next();
}

/// The same for the value as a `float` holds it, as on a device.
inline std::uint64_t rounded_hash(Index input, double value) {
    return entry_hash(input, std::abs(value) < 1e38 ? static_cast<float>(value) : value);
}

/// Of a column's category: a word in any letter case, or if that is empty, a number. These add up likewise.
inline std::uint64_t category_hash(Index column, std::string_view word, double number) {
    std::uint64_t hash = entry_hash(column, number) + Random{static_cast<std::uint64_t>(column)}.next();
    for (const char c : word) hash = Random{hash + static_cast<unsigned char>(c | ' ')}.next();
    return Random{hash}.next();
}

}  // namespace perceptron::detail

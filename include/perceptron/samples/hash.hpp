// A hash of text that is the same everywhere, which the standard's is not.
#pragma once

#include <cstdint>
#include <string_view>

#include "../kernels/config.hpp"

namespace perceptron::detail {

/// 64-bit FNV-1a. Given the hash of what comes before the text, it is that of both.
constexpr std::uint64_t fnv1a(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325U) {
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
    return hash;
}

}  // namespace perceptron::detail

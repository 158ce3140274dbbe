#pragma once

#include <filesystem>
#include <string>

#include "../../kernels/config.hpp"

namespace perceptron::detail {

/// A path for a message, in UTF-8.
inline std::string name_of(const std::filesystem::path& path) {
    const std::u8string name = path.u8string();
    return {name.begin(), name.end()};
}

}  // namespace perceptron::detail

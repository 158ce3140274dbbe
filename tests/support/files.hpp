// Text as a source, scratch folders, and the public data, which lives outside the project.
#pragma once

#include <perceptron/io/classifier.hpp>
#include <sstream>

#include "checks.hpp"

namespace support {

/// Stands for a file that holds `text`.
class Text {
public:
    explicit Text(const std::string& text) : stream_(text) {}
    operator Source() { return {stream_, "file"}; }  // NOLINT(*-explicit-*)

private:
    std::istringstream stream_;
};

inline std::string contents(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

inline Eigen::MatrixXd dense(const Dataset& data) {
    return std::visit([](const auto& samples) { return Eigen::MatrixXd(samples); }, data.samples);
}

inline std::filesystem::path shared(const std::string& name) {
    return std::filesystem::path(PERCEPTRON_SHARED) / name;
}

}  // namespace support

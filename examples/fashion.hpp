// Loads Fashion-MNIST (Xiao, Rasul and Vollgraf), as Debian's dataset-fashion-mnist installs it.
#pragma once

#include <array>
#include <cstdio>
#include <perceptron/io/idx.hpp>
#include <sstream>

namespace fashion {

inline constexpr const char* default_folder = "/usr/share/datasets/fashion-mnist";

/// Reads NAME if it is there, and otherwise NAME.gz through gzip.
template <class T>
auto read(const std::string& name) {
    if (std::filesystem::exists(name)) return perceptron::read_idx<T>(name);
    if (!std::filesystem::exists(name + ".gz"))
        throw std::runtime_error("there is no " + name +
                                 ".gz; install dataset-fashion-mnist, or give its folder");
    std::string command = "gzip -dc < '";
    for (const char c : name + ".gz") command += c == '\'' ? std::string("'\\''") : std::string{c};
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen((command + "'").c_str(), "r"), &pclose);
    std::stringstream bytes;
    std::array<char, 65536> chunk{};
    while (const std::size_t count = pipe ? std::fread(chunk.data(), 1, chunk.size(), pipe.get()) : 0)
        bytes.write(chunk.data(), static_cast<std::streamsize>(count));
    return perceptron::read_idx<T>({bytes, name + ".gz"});
}

struct Images {
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> pixels;  ///< 0 to 255
    Eigen::VectorXi labels;
};

/// `part` is "train" or "t10k".
inline Images load(const std::string& folder, const std::string& part) {
    return {read<float>(folder + "/" + part + "-images-idx3-ubyte"),
            read<int>(folder + "/" + part + "-labels-idx1-ubyte").col(0)};
}

}  // namespace fashion

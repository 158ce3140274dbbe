// Replaces a file whole or not at all.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>
#include <string_view>

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

#include "../../kernels/fail.hpp"

namespace perceptron {
namespace detail {

/// Opens, writes, forces to the disk and closes. `opened` runs before the first byte.
/// Returns false, with `errno` set.
template <class Opened>
bool write_through(const std::filesystem::path& path, const char* mode, std::string_view text,
                   Opened opened) {
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.string().c_str(), mode),
                                                         &std::fclose);
    if (!file) return false;
    opened();
    if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() || std::fflush(file.get()) != 0)
        return false;
#if defined(_WIN32)
    const bool forced = _commit(_fileno(file.get())) == 0 || errno == EBADF;
#else
    const bool forced = fsync(fileno(file.get())) == 0 || errno == EINVAL;  // a pipe has no disk
#endif
    return forced && std::fclose(file.release()) == 0;
}

}  // namespace detail

/// Writes beside the file and renames, so a failure or a crash leaves the old file whole. A link is followed,
/// permissions are kept, and a device or a pipe is written to as it is.
inline void replace_file(const std::filesystem::path& path, std::string_view text) {
    namespace fs = std::filesystem;
    const auto fail = [&](const std::string& reason) {
        detail::fail<std::runtime_error>(path.string(), ": cannot write it: ", reason);
    };
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        if (!detail::write_through(path, "wb", text, [] {})) fail(std::strerror(errno));
        return;
    }
    if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none)
        fail("it is read-only");
    const fs::path target = fs::exists(old) ? fs::canonical(path) : path;
    fs::path temporary = target;
    temporary += "." + std::to_string(std::random_device{}()) + ".tmp";
    bool created = false;
    const bool written = detail::write_through(temporary, "wbx", text, [&] {
        created = true;
        if (fs::exists(old)) fs::permissions(temporary, old.permissions(), error);
    });
    if (written) {
        fs::rename(temporary, target, error);
    } else {
        error.assign(errno, std::generic_category());
    }
    if (written && !error) return;
    const std::string reason = error.message();
    if (created) fs::remove(temporary, error);
    fail(reason);
}

}  // namespace perceptron

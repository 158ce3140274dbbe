// Replaces a file whole or not at all.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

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
#include "path_name.hpp"

namespace perceptron {

/// Who may read a file that is new. One that is replaced keeps its permissions.
enum class Readers { usual, owner };

namespace detail {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

#if defined(_WIN32)
inline File open_to_write(const std::filesystem::path& path, bool fresh, Readers /*readers*/) {
    const int number =
        _wopen(path.c_str(), _O_WRONLY | _O_BINARY | (fresh ? _O_CREAT | _O_EXCL : 0), _S_IREAD | _S_IWRITE);
    return {number < 0 ? nullptr : _fdopen(number, "wb"), &std::fclose};
}
inline bool force_to_disk(std::FILE* file) {
    return _commit(_fileno(file)) == 0 || errno == EBADF;
}
inline void force_to_disk(const std::filesystem::path& /*folder*/) {}
inline void take_after(std::FILE* /*file*/, const std::filesystem::path& /*old*/) {}
#else
inline File open_to_write(const std::filesystem::path& path, bool fresh, Readers readers) {
    const int number = open(path.c_str(), O_WRONLY | O_CLOEXEC | (fresh ? O_CREAT | O_EXCL : 0),
                            readers == Readers::owner ? 0600 : 0666);
    return {number < 0 ? nullptr : fdopen(number, "wb"), &std::fclose};
}

inline bool force_to_disk(std::FILE* file) {
    return fsync(fileno(file)) == 0 || errno == EINVAL;  // a pipe has no disk
}

/// So that a new name in it survives a crash. Not every folder allows it.
inline void force_to_disk(const std::filesystem::path& folder) {
    if (const File file(std::fopen(folder.c_str(), "r"), &std::fclose); file) force_to_disk(file.get());
}

/// Gives it the old file's permissions, and as far as that is allowed its owner and group. Another group gets
/// no rights.
inline void take_after(std::FILE* file, const std::filesystem::path& old) {
    struct stat status{};
    if (stat(old.c_str(), &status) != 0) return;
    const bool same_group = fchown(fileno(file), status.st_uid, status.st_gid) == 0 ||
                            fchown(fileno(file), static_cast<uid_t>(-1), status.st_gid) == 0;
    fchmod(fileno(file), status.st_mode & (same_group ? 0777U : 0707U));
}
#endif

/// Writes, forces to the disk and closes. Returns false, with `errno` set.
inline bool write_through(File file, std::string_view text) {
    return file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
           std::fflush(file.get()) == 0 && force_to_disk(file.get()) && std::fclose(file.release()) == 0;
}

}  // namespace detail

/// The file that writing to `path` would make or replace: its links are followed, even if they lead to
/// nothing yet.
inline std::filesystem::path final_target(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    fs::path target = fs::absolute(path);
    std::error_code unknown;
    for (int links = 0; fs::is_symlink(target, unknown); ++links) {
        if (links == 40)
            detail::fail<std::runtime_error>(detail::name_of(path), ": its links go round in a circle");
        target = target.parent_path() / fs::read_symlink(target);
    }
    const fs::path plain = fs::weakly_canonical(target, unknown);
    return unknown ? target : plain;
}

/// Writes beside the file and renames, so a failure or a crash leaves the old file whole. A link is followed,
/// the permissions and the owner are kept, and a device or a pipe is written to as it is.
inline void replace_file(const std::filesystem::path& path, std::string_view text,
                         Readers readers = Readers::usual) {
    namespace fs = std::filesystem;
    const auto fail = [&](const std::string& reason) {
        detail::fail<std::runtime_error>(detail::name_of(path), ": cannot write it: ", reason);
    };
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        if (!detail::write_through(detail::open_to_write(path, false, readers), text))
            fail(std::strerror(errno));
        return;
    }
    if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none)
        fail("it is read-only");
    const fs::path target = final_target(path);
    fs::path temporary = target;
    temporary += "." + std::to_string(std::random_device{}()) + ".tmp";
    detail::File file = detail::open_to_write(temporary, true, fs::exists(old) ? Readers::owner : readers);
    if (!file) fail(std::strerror(errno));
    detail::take_after(file.get(), target);
    if (detail::write_through(std::move(file), text)) {
        fs::rename(temporary, target, error);
    } else {
        error.assign(errno, std::generic_category());
    }
    if (!error) return detail::force_to_disk(target.parent_path());
    const std::string reason = error.message();
    fs::remove(temporary, error);
    fail(reason);
}

}  // namespace perceptron

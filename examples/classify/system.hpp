// What differs between systems. Within the program, names of files are UTF-8 everywhere.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#include <windows.h>
// It needs the one before.
#include <shellapi.h>
#else
#include <unistd.h>
#endif

namespace classify {

inline std::filesystem::path path_of(const std::string& name) {
    return std::u8string(name.begin(), name.end());
}

#if defined(_WIN32)
/// Those of `main` have lost whatever the system's code page lacks.
inline std::vector<std::string> command_line(int count, char** /*values*/) {
    wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> words;
    for (int i = 1; wide != nullptr && i < count; ++i) {
        const std::u8string word = std::filesystem::path(wide[i]).u8string();
        words.emplace_back(word.begin(), word.end());
    }
    LocalFree(wide);
    return words;
}

/// As text, it would end at the byte 0x1A.
inline void read_input_as_bytes() {
    _setmode(0, _O_BINARY);
}
#else
inline std::vector<std::string> command_line(int count, char** values) {
    return {values + 1, values + count};
}

inline void read_input_as_bytes() {}
#endif

}  // namespace classify

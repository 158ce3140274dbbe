// Files named on the command line, and text on the terminal.
#pragma once

#include <iomanip>
#include <iostream>
#include <set>
#include <sstream>

#include "arguments.hpp"
#include "system.hpp"

namespace classify {

inline Source open(const std::string& name) {
    return name == "-" ? Source(std::cin, "standard input") : Source(path_of(name));
}

/// A user's text without the control characters that a terminal would obey: those of ASCII, and U+0080 to
/// U+009F.
inline std::string printable(std::string text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
        if (byte(i) == 0xc2 && byte(i + 1) >= 0x80 && byte(i + 1) < 0xa0) text.replace(i, 2, " ");
        if (byte(i) < ' ' || byte(i) == 0x7f) text[i] = ' ';
    }
    return text;
}

inline std::string fixed(double value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value;
    return text.str();
}

inline std::string percent(double share, int decimals = 2) {
    return fixed(100 * share, decimals) + "%";
}

/// The library names an option as "option: label"; here that is --label.
inline std::string with_flags(std::string message) {
    constexpr std::string_view mark = "option: ";
    for (std::size_t at = message.find(mark); at != std::string::npos; at = message.find(mark, at))
        message.replace(at, mark.size(), "--");
    return printable(message);
}

inline void notify(const std::vector<std::string>& notices) {
    for (const std::string& notice : notices) std::cerr << "notice: " << with_flags(notice) << '\n';
}

/// The first few, and how many more there are.
inline std::string some_of(const std::vector<std::string>& items, std::size_t shown = 8) {
    std::string text;
    for (std::size_t i = 0; i < std::min(shown, items.size()); ++i)
        text += (i > 0 ? ", " : "") + printable(items[i]);
    return items.size() > shown ? text + " and " + std::to_string(items.size() - shown) + " more" : text;
}

/// Lines up rows of cells: the first to the left, the rest to the right.
inline void print_table(const std::vector<std::vector<std::string>>& rows) {
    const auto length = [](const std::string& text) {
        return static_cast<std::size_t>(
            std::count_if(text.begin(), text.end(), [](unsigned char c) { return (c & 0xc0U) != 0x80; }));
    };
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t j = 0; j < row.size(); ++j)
            widths[j] = std::max(widths[j], std::min<std::size_t>(length(row[j]), 40));
    }
    for (const auto& row : rows) {
        for (std::size_t j = 0; j < row.size(); ++j) {
            const std::string padding(widths[j] - std::min(widths[j], length(row[j])), ' ');
            std::cout << "  " << (j == 0 ? printable(row[j]) + padding : padding + printable(row[j]));
        }
        std::cout << '\n';
    }
}

/// Shown on stderr, and only on a terminal.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() {
        if (drawn_) std::cerr << "\r\033[K";
    }

    static bool visible() { return isatty(2) != 0; }

    void show(double share, const std::string& text) {
        if (!visible()) return;
        std::string bar(static_cast<std::size_t>(30 * std::clamp(share, 0.0, 1.0)), '#');
        bar.resize(30, '.');
        std::cout.flush();
        std::cerr << "\r[" + bar + "] " + text + "\033[K";
        drawn_ = true;
    }

private:
    bool drawn_ = false;
};

/// Calls `use(dataset)` for a table, or for each piece of another file, which may be larger than memory.
inline void for_each_piece(const Classifier& classifier, const std::string& file, const TableOptions& options,
                           const std::function<void(const Dataset&)>& use) {
    const Encoding& encoding = classifier.encoding();
    Source source = open(file);
    const std::string name = source.name();
    std::set<std::string> told;
    Index rows = 0;
    Index strangers = 0;
    encoding.read(std::move(source), options, [&](Dataset& data) {
        std::erase_if(data.notices, [&](const std::string& notice) { return !told.insert(notice).second; });
        notify(data.notices);
        for (const bool strange : classifier.strangers(data)) {
            ++rows;
            if (strange && strangers++ == 0)
                notify({"row " + std::to_string(rows) + " is far from every row of training, so " +
                        (classifier.decision().wary() ? "it is rejected" : "its answer is a guess")});
        }
        use(data);
    });
    if (strangers > 1)
        notify({std::to_string(strangers) + " of the " + std::to_string(rows) + " rows are such strangers"});
    if (rows == 0 && !encoding.reads_lines()) throw std::runtime_error(name + ": there are no rows of data");
}

}  // namespace classify

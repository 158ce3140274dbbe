// The words of a model file. `Writer` and `Reader` take the same calls,
// so one function describes both directions.
#pragma once

#include <vector>

#include "../../core/inputs.hpp"
#include "lines.hpp"
#include "text.hpp"

namespace perceptron::detail {

inline constexpr std::string_view model_magic = "perceptron-model";
inline constexpr int model_version = 1;

/// 64-bit FNV-1a over the words, each followed by a space. Line ends may therefore change in transit.
struct Checksum {
    std::uint64_t value = fnv1a("");

    void add(std::string_view word) { value = fnv1a(" ", fnv1a(word, value)); }
};

class Writer {
public:
    static constexpr bool reading = false;

    Writer() { field(model_magic, model_version); }

    /// A line: the key, then the values.
    template <class... Values>
    void field(std::string_view key, const Values&... values) {
        put(key, '\n');
        (write(values, ' '), ...);
    }

    /// The key and the count on a line, then the values, ten to a line.
    template <class T>
    void list(std::string_view key, const T* values, Index count) {
        field(key, count);
        for (Index i = 0; i < count; ++i) write(values[i], i % 10 == 0 ? '\n' : ' ');
    }

    template <class T>
    void list(std::string_view key, const std::vector<T>& values) {
        list(key, values.data(), size_of(values));
    }

    std::string finish() {
        field("checksum", std::uint64_t{checksum_.value});
        return std::move(text_ += '\n');
    }

private:
    void put(std::string_view word, char before) {
        if (!text_.empty()) text_ += before;
        text_ += word;
        checksum_.add(word);
    }

    template <class T>
    void write(const T& value, char before) {
        if constexpr (std::is_enum_v<T>) {
            write(static_cast<int>(value), before);
        } else if constexpr (Arithmetic<T>) {
            std::array<char, 64> digits{};
            put({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), +value).ptr},
                before);
        } else {
            // Text is one word: a quote, then its bytes,
            // with % and two hex digits for blanks, controls and % itself.
            if (std::string_view(value).size() > extent(max_line_bytes / 64))
                fail<std::runtime_error>("a name is too long to save: ", cite(value));
            std::string word = "'";
            for (const char c : std::string_view(value)) {
                const auto byte = static_cast<unsigned char>(c);
                constexpr std::string_view hex = "0123456789abcdef";
                word += byte <= ' ' || c == '%' || byte == 0x7f
                            ? std::string{'%', hex[byte >> 4U], hex[byte & 15U]}
                            : std::string{c};
            }
            put(word, before);
        }
    }

    std::string text_;
    Checksum checksum_;
};

class Reader {
public:
    static constexpr bool reading = true;

    explicit Reader(Source source) : lines_(std::move(source)) {
        if (!advance() || word() != model_magic) fail("it is not a perceptron model");
        int version = 0;
        read(version);
        if (version > model_version)
            fail("it has format version ", version, ", and this release reads up to ", model_version,
                 "; use a newer release");
        require(version >= 1, "its version");
    }

    template <class... Values>
    void field(std::string_view key, Values&... values) {
        if (const std::string_view found = word(); found != key)
            damaged("it has ", cite(found), " where ", key, " belongs");
        (read(values), ...);
    }

    /// Memory grows with the values that are really there, whatever the count claims.
    template <class T>
    void list(std::string_view key, std::vector<T>& values) {
        Index count = 0;
        field(key, count);
        require(count >= 0, "a count");
        for (values.clear(); size_of(values) < count;) read(values.emplace_back());
    }

    void finish() {
        const std::uint64_t expected = checksum_.value;
        std::uint64_t found = 0;
        field("checksum", found);
        if (found != expected) fail("it is damaged or cut short: its checksum does not match");
        require(!advance(), "what follows its checksum");
    }

    void require(bool holds, const char* what) const {
        if (!holds) damaged(what, " cannot be right");
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        lines_.source().fail(parts...);
    }

private:
    template <class... Parts>
    [[noreturn]] void damaged(const Parts&... parts) const {
        fail("it is damaged or cut short at line ", lines_.number(), ": ", parts...);
    }

    /// Moves to the next word, if there is one.
    bool advance() {
        while ((rest_ = trimmed(rest_)).empty()) {
            if (!lines_.next(rest_)) return false;
        }
        return true;
    }

    std::string_view word() {
        if (!advance()) fail("it is cut short");
        const std::string_view next = take_word(rest_);
        checksum_.add(next);
        return next;
    }

    template <class T>
    void read(T& value) {
        if constexpr (std::is_enum_v<T> || std::same_as<T, bool>) {
            std::uint8_t number = 0;
            read(number);
            value = static_cast<T>(number);
        } else if constexpr (Arithmetic<T>) {
            const std::string_view text = word();
            const std::optional<T> number = parse<T>(text);
            if (!number) damaged(cite(text), " is not a number that fits here");
            value = *number;
        } else {
            std::string_view text = word();
            require(text.starts_with('\''), "a name");
            for (value.clear(), text.remove_prefix(1); !text.empty();) {
                auto byte = static_cast<unsigned char>(text[0]);
                const bool escaped = byte == '%';
                require(!escaped || (text.size() >= 3 &&
                                     std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr ==
                                         text.data() + 3),
                        "a name");
                value += static_cast<char>(byte);
                text.remove_prefix(escaped ? 3 : 1);
            }
        }
    }

    Lines lines_;
    std::string_view rest_;
    Checksum checksum_;
};

}  // namespace perceptron::detail

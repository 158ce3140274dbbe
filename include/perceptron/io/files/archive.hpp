// The words of a model file. `Writer` and `Reader` take the same calls,
// so one function describes both directions.
#pragma once

#include <vector>

#include "../../samples/inputs.hpp"
#include "lines.hpp"
#include "text.hpp"

namespace perceptron::detail {

inline constexpr std::string_view model_magic = "perceptron-model";
inline constexpr int model_version = 2;

/// In a list of floating-point numbers: the one before, again. A layer's units share much of their scaling.
inline constexpr std::string_view ditto = "=";

/// 64-bit FNV-1a over the words, each followed by a space. Line ends may therefore change in transit.
struct Checksum {
    std::uint64_t value = fnv1a("");

    /// Adds the word that the text starts with, and returns it.
    std::string_view add_first(std::string_view text) {
        std::uint64_t sum = value;
        std::size_t size = 0;
        for (; size < text.size() && !is_blank(text[size]); ++size) sum = fnv1a({&text[size], 1}, sum);
        value = fnv1a(" ", sum);
        return text.substr(0, size);
    }
};

/// The calls that come down to `field`, `list` and `require`.
template <class Archive>
class Fields {
public:
    /// A word that must be the same when it is read.
    void kind(std::string_view key, const std::string& wanted) {
        std::string found = wanted;
        self().field(key, found);
        if (found != wanted)
            self().fail("its ", key, " is ", cite(found), ", so it cannot be loaded as ", cite(wanted));
    }

    template <Number T>
    void scalar() {
        kind("scalar", std::integral<T>          ? "int" + std::to_string(8 * sizeof(T))
                       : std::same_as<T, float>  ? "float"
                       : std::same_as<T, double> ? "double"
                                                 : "long-double");
    }

    /// Policies are code, so a file holds a few of their values, and loading checks that they agree.
    void fingerprint(std::string_view key, const std::vector<double>& wanted) {
        std::vector<double> found = wanted;
        self().list(key, found);
        const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-5 * std::abs(a); };
        if (!std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), close))
            self().fail("it was saved with another ", key);
    }

    /// Whether there is one, then its fields.
    template <class Object>
    void optional(std::string_view key, std::optional<Object>& object, const auto&... context) {
        bool present = object.has_value();
        self().field(key, present);
        if (Archive::reading) object = present ? std::optional<Object>(std::in_place) : std::nullopt;
        if (object) object->fields(self(), context...);
    }

    /// Their number, then the fields of each.
    template <class Object>
    void objects(std::string_view key, std::vector<Object>& all, const auto&... context) {
        std::size_t count = all.size();
        self().field(key, count);
        if (Archive::reading) all.clear();
        for (std::size_t i = 0; i < count; ++i)
            (Archive::reading ? all.emplace_back() : all[i]).fields(self(), context...);
    }

private:
    Archive& self() { return static_cast<Archive&>(*this); }
};

class Writer : public Fields<Writer> {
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
    void list(std::string_view key, const auto& values) {
        field(key, size_of(values));
        const std::span all = span_of(values);
        for (std::size_t i = 0; i < all.size(); ++i) {
            bool again = false;
            if constexpr (std::floating_point<typename decltype(all)::value_type>)
                again = i > 0 && all[i] == all[i - 1] && all[i] != 0;
            again ? put(ditto, gap(i)) : write(all[i], gap(i));
        }
    }

    /// One value of a list whose count has been given.
    void item(Index place, const auto& value) { write(value, gap(extent(place))); }

    /// A list of the rows' values.
    void matrix(std::string_view key, const auto& values, Index /*rows*/, Index /*columns*/) {
        list(key, values);
    }

    static int version() { return model_version; }

    /// What would not load is not saved.
    void require(bool holds, const char* what) const {
        if (!holds) fail(what, " cannot be right");
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        detail::fail<std::runtime_error>("the model cannot be saved: ", parts...);
    }

    std::string finish() {
        field("checksum", std::uint64_t{checksum_.value});
        return std::move(text_ += '\n');
    }

private:
    static char gap(std::size_t place) { return place % 10 == 0 ? '\n' : ' '; }

    void put(std::string_view word, char before) {
        if (!text_.empty()) text_ += before;
        text_ += word;
        checksum_.add_first(word);
    }

    template <class T>
    void write(const T& value, char before) {
        if constexpr (std::is_enum_v<T>) {
            write(static_cast<int>(value), before);
        } else if constexpr (Arithmetic<T>) {
            require(kernels::is_finite(value), "a number");
            std::array<char, 64> digits{};
            put({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), +value).ptr},
                before);
        } else {
            // Text is one word: a quote, then its bytes,
            // with % and two hex digits for blanks, controls and % itself.
            if (std::string_view(value).size() > extent(max_line_bytes / 64))
                fail("a name is too long: ", cite(value));
            std::string word = "'";
            for (const char c : std::string_view(value)) {
                const auto byte = static_cast<unsigned char>(c);
                constexpr std::string_view hex = "0123456789abcdef";
                if (byte <= ' ' || c == '%' || byte == 0x7f) {
                    word += {'%', hex[byte >> 4U], hex[byte & 15U]};
                } else {
                    word += c;
                }
            }
            put(word, before);
        }
    }

    std::string text_;
    Checksum checksum_;
};

class Reader : public Fields<Reader> {
public:
    static constexpr bool reading = true;

    explicit Reader(Source source) : lines_(std::move(source)) {
        if (!advance() || word() != model_magic) fail("it is not a perceptron model");
        read(version_);
        if (version_ > model_version)
            fail("it has format version ", version_, ", and this release reads up to ", model_version,
                 "; use a newer release");
        require(version_ >= 1, "its version");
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
        for (values.clear(); size_of(values) < count;) {
            if constexpr (std::floating_point<T>) {
                const std::string_view text = word();
                values.push_back(text == ditto && !values.empty() ? values.back() : number<T>(text));
            } else {
                read(values.emplace_back());
            }
        }
    }

    void item(Index /*place*/, auto& value) { read(value); }

    template <EigenDense Vector>
    void list(std::string_view key, Vector& values) {
        Vector::RowsAtCompileTime == 1 ? matrix(key, values, 1, Dynamic) : matrix(key, values, Dynamic, 1);
    }

    /// Into a row-major Eigen matrix or an array. One of the sizes may be `Dynamic`, to follow from the
    /// other.
    template <class Matrix>
    void matrix(std::string_view key, Matrix& values, Index rows, Index columns) {
        std::vector<std::remove_cvref_t<decltype(*values.data())>> found;
        list(key, found);
        if (rows == Dynamic) rows = size_of(found) / std::max<Index>(columns, 1);
        if (columns == Dynamic) columns = size_of(found) / std::max<Index>(rows, 1);
        require(size_of(found) == rows * columns, "the number of values");
        if constexpr (EigenDense<Matrix>) values.resize(rows, columns);
        std::copy(found.begin(), found.end(), values.data());
    }

    int version() const { return version_; }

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
        do {
            while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
        } while (rest_.empty() && lines_.next(rest_));
        return !rest_.empty();
    }

    std::string_view word() {
        if (!advance()) fail("it is cut short");
        const std::string_view next = checksum_.add_first(rest_);
        rest_.remove_prefix(next.size());
        return next;
    }

    template <Arithmetic T>
    T number(std::string_view text) const {
        const std::optional<T> value = parse<T>(text);
        if (!value) damaged(cite(text), " is not a number that fits here");
        return *value;
    }

    template <class T>
    void read(T& value) {
        if constexpr (std::is_enum_v<T> || std::same_as<T, bool> || std::same_as<T, char>) {
            value = static_cast<T>(number<std::uint8_t>(word()));
        } else if constexpr (Arithmetic<T>) {
            value = number<T>(word());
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
    int version_ = 0;
    std::string_view rest_;
    Checksum checksum_;
};

}  // namespace perceptron::detail

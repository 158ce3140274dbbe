// The one place where errors are thrown. It uses no heap, and keeps its code out of the callers' loops.
#pragma once

#include <array>
#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "config.hpp"

/// Outside the library's namespace, so that files built with and without exceptions share it.
inline void (*perceptron_error_handler)(const char* message) = nullptr;

namespace perceptron::detail {

/// Text built without the heap. What does not fit is cut off.
class Message {
public:
    PERCEPTRON_NOINLINE void add(std::string_view part) {
        for (const char c : part.substr(0, capacity - size_)) text_[size_++] = c;
    }

    template <class Number>
        requires std::is_arithmetic_v<Number>
    PERCEPTRON_NOINLINE void add(Number number) {
        std::array<char, 48> digits{};
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), +number).ptr;
        add(std::string_view(digits.data(), static_cast<std::size_t>(end - digits.data())));
    }

    template <class Error>
    [[noreturn]] PERCEPTRON_NOINLINE void report() const {
#if defined(__cpp_exceptions)
        throw Error(text_.data());
#else
        if (perceptron_error_handler != nullptr) perceptron_error_handler(text_.data());
        std::abort();
#endif
    }

private:
#if defined(__cpp_exceptions)
    static constexpr std::size_t capacity = 2047;
#else
    static constexpr std::size_t capacity = 191;
#endif
    std::array<char, capacity + 1> text_{};
    std::size_t size_ = 0;
};

/// Throws an `Error` whose message is the parts, text or numbers, run together.
template <class Error = std::invalid_argument, class... Parts>
[[noreturn]] PERCEPTRON_RARE PERCEPTRON_NOINLINE void fail(Parts... parts) {
    Message message;
    (message.add(parts), ...);
    message.report<Error>();
}

}  // namespace perceptron::detail

// The one place where errors are reported.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "../kernels/dispatch.hpp"

namespace perceptron {

/// Called with the message when exceptions are off. The program aborts if it returns.
using ErrorHandler = void (*)(const char* message);

namespace detail {

inline ErrorHandler error_handler = nullptr;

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
        if (error_handler != nullptr) error_handler(text_.data());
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

/// What a bad sample does to a call: `predict` and `learn` fail, `try_predict` and `try_learn` refuse.
enum class OnError { fail, refuse };

template <OnError Mode, class... Parts>
PERCEPTRON_INLINE bool reject([[maybe_unused]] Parts... parts) {
    if constexpr (Mode == OnError::fail) fail(parts...);
    return false;
}

}  // namespace detail

/// Replaces the handler, and returns the one before.
inline ErrorHandler set_error_handler(ErrorHandler handler) {
    return std::exchange(detail::error_handler, handler);
}

}  // namespace perceptron

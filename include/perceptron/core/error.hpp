// Errors are exceptions. This is for programs that are built without them.
#pragma once

#include <utility>

#include "../kernels/fail.hpp"

namespace perceptron {

/// Called with the message when exceptions are off. The program aborts if it returns.
using ErrorHandler = void (*)(const char* message);

/// Replaces the handler, and returns the one before.
inline ErrorHandler set_error_handler(ErrorHandler handler) {
    return std::exchange(perceptron_error_handler, handler);
}

}  // namespace perceptron

// What differs between compilers and builds. Every other header comes after this one.
#pragma once

// A missing header stops the compiler at once, where #error would let thousands of errors follow.
#if __cplusplus < 202002L && (!defined(_MSVC_LANG) || _MSVC_LANG < 202002L)
#include "perceptron needs C++20: compile with -std=c++20"
#endif

#include <cstddef>

// <windows.h> makes macros of these two, which would break every std::min and std::max.
#if defined(_WIN32)
#undef min
#undef max
#if !defined(NOMINMAX)
#define NOMINMAX
#endif
#endif

#if defined(__GNUC__)
#define PERCEPTRON_INLINE [[gnu::always_inline]] inline
#define PERCEPTRON_INLINE_LAMBDA __attribute__((always_inline))
#define PERCEPTRON_NOINLINE [[gnu::noinline]]
#define PERCEPTRON_FLATTEN [[gnu::flatten]]
#define PERCEPTRON_FLATTEN_LAMBDA __attribute__((flatten))
#define PERCEPTRON_RARE [[gnu::cold]]
#define PERCEPTRON_UNROLL _Pragma("GCC unroll 16")
#else
#define PERCEPTRON_INLINE inline
#define PERCEPTRON_INLINE_LAMBDA
#define PERCEPTRON_NOINLINE
#define PERCEPTRON_FLATTEN
#define PERCEPTRON_FLATTEN_LAMBDA
#define PERCEPTRON_RARE
#define PERCEPTRON_UNROLL
#endif

#if defined(__GNUC__) && (defined(__SSE2__) || defined(__aarch64__))
#define PERCEPTRON_VECTORS
// GCC for Windows cannot align the stack for wider vectors.
#if defined(__x86_64__) && !defined(_WIN32)
#define PERCEPTRON_WIDE_VECTORS
#endif
#endif

// Without exceptions the library is different code, and so must have different symbols: the linker would keep
// one of the two. Every later `namespace perceptron` reopens this one.
#if !defined(__cpp_exceptions)
inline namespace perceptron_without_exceptions {
namespace perceptron {}
}  // namespace perceptron_without_exceptions
#endif

namespace perceptron {

using Index = std::ptrdiff_t;

namespace detail {

/// A count as the standard containers want it.
constexpr std::size_t extent(Index count) {
    return static_cast<std::size_t>(count);
}

}  // namespace detail
}  // namespace perceptron

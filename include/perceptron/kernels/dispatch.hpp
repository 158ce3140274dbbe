// Chooses the vector width at run time, so that a plain -O2 build uses all that the CPU has.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>

#if defined(__GNUC__)
#define PERCEPTRON_INLINE [[gnu::always_inline]] inline
#define PERCEPTRON_INLINE_LAMBDA __attribute__((always_inline))
#define PERCEPTRON_NOINLINE [[gnu::noinline]]
// For code that runs once a fit or once an epoch: it is compiled for size, which takes less time.
#define PERCEPTRON_RARE [[gnu::cold]]
#define PERCEPTRON_UNROLL _Pragma("GCC unroll 16")
#else
#define PERCEPTRON_INLINE inline
#define PERCEPTRON_INLINE_LAMBDA
#define PERCEPTRON_NOINLINE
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

namespace perceptron {

using Index = std::ptrdiff_t;

/// The builds of the kernels. `baseline` is SSE2 or NEON; `scalar` runs anywhere.
enum class Path { scalar, baseline, avx2, avx512 };

/// The widest path that this CPU runs.
inline Path best_path() {
#if defined(PERCEPTRON_WIDE_VECTORS)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Path::baseline;
    const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw");
    return avx512 ? Path::avx512 : Path::avx2;
#elif defined(PERCEPTRON_VECTORS)
    return Path::baseline;
#else
    return Path::scalar;
#endif
}

namespace kernels {

/// Code that runs before this is initialised sees `Path::scalar`, which is safe.
inline std::atomic<Path> active_path{best_path()};

/// The size of the widest vector on any path.
inline constexpr Index widest_bytes = 64;

template <class T>
concept Vectorised = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, int>;

template <class Kernel, int Lanes, class... Args>
PERCEPTRON_NOINLINE auto on_baseline(Args... args) {
    return Kernel::template run<Lanes>(args...);
}

#if defined(PERCEPTRON_WIDE_VECTORS)
template <class Kernel, int Lanes, class... Args>
[[gnu::target("avx2,fma")]] PERCEPTRON_NOINLINE auto on_avx2(Args... args) {
    return Kernel::template run<Lanes>(args...);
}

template <class Kernel, int Lanes, class... Args>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,avx2,fma")]] PERCEPTRON_NOINLINE auto on_avx512(
    Args... args) {
    return Kernel::template run<Lanes>(args...);
}
#endif

/// Calls `Kernel::run<Lanes>(args...)` with the most lanes of T that the CPU has and `length` fills.
/// A kernel may therefore end on a whole vector that overlaps the one before it, and needs no scalar tail.
template <class Kernel, class T, class... Args>
PERCEPTRON_INLINE auto run([[maybe_unused]] Index length, Args... args) {
#if defined(PERCEPTRON_VECTORS)
    if constexpr (Vectorised<T>) {
        constexpr int lanes = 16 / sizeof(T);
        const Path path = active_path.load(std::memory_order_relaxed);
#if defined(PERCEPTRON_WIDE_VECTORS)
        if (path == Path::avx512 && length >= Index{4} * lanes) return on_avx512<Kernel, 4 * lanes>(args...);
        if (path >= Path::avx2 && length >= Index{2} * lanes) return on_avx2<Kernel, 2 * lanes>(args...);
#endif
        if (path >= Path::baseline && length >= lanes) return on_baseline<Kernel, lanes>(args...);
    }
#endif
    return on_baseline<Kernel, 1>(args...);
}

/// As `run`, but a short job is done in place with the build's own vectors: the call would take longer.
template <class Kernel, class T, class... Args>
PERCEPTRON_INLINE auto run_nearby(Index length, Args... args) {
#if defined(PERCEPTRON_VECTORS)
    if constexpr (Vectorised<T>) {
        constexpr int lanes = 16 / sizeof(T);
        if (length >= lanes && length <= Index{12} * lanes) return Kernel::template run<lanes>(args...);
    }
#endif
    return run<Kernel, T>(length, args...);
}

}  // namespace kernels

/// Makes the whole program use `path`. Returns false, and changes nothing, if the CPU lacks it.
inline bool use_path(Path path) {
    if (path > best_path()) return false;
    kernels::active_path = path;
    return true;
}

}  // namespace perceptron

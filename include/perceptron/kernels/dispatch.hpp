// Chooses the vector width at run time, so that a plain -O2 build uses all that the CPU has.
#pragma once

#include <atomic>
#include <concepts>

#include "config.hpp"

namespace perceptron {

/// The builds of the kernels. `baseline` is SSE2, NEON, or plain C++ where there is neither.
enum class Path { baseline, avx2, avx512 };

/// The widest path that this CPU runs.
inline Path best_path() {
#if defined(PERCEPTRON_WIDE_VECTORS)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Path::baseline;
    const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw");
    return avx512 ? Path::avx512 : Path::avx2;
#else
    return Path::baseline;
#endif
}

namespace kernels {

/// Code that runs before this is initialised sees `Path::baseline`, which is safe.
inline std::atomic<Path> active_path{best_path()};

/// The size of the widest vector on any path.
inline constexpr Index widest_bytes = 64;

/// That of the path in use.
inline Index active_bytes() {
    return Index{16} << static_cast<int>(active_path.load(std::memory_order_relaxed));
}

template <class T>
concept Vectorised = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, int>;

template <class Kernel, int Lanes, class... Args>
PERCEPTRON_NOINLINE PERCEPTRON_FLATTEN auto on_baseline(Args... args) {
    return Kernel::template run<Lanes>(args...);
}

#if defined(PERCEPTRON_WIDE_VECTORS)
template <class Kernel, int Lanes, class... Args>
[[gnu::target("avx2,fma")]] PERCEPTRON_NOINLINE PERCEPTRON_FLATTEN auto on_avx2(Args... args) {
    return Kernel::template run<Lanes>(args...);
}

template <class Kernel, int Lanes, class... Args>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,avx2,fma")]] PERCEPTRON_NOINLINE PERCEPTRON_FLATTEN auto
on_avx512(Args... args) {
    return Kernel::template run<Lanes>(args...);
}
#endif

/// The lanes of T in the build's own vectors.
template <class T>
inline constexpr int own_lanes =
#if defined(PERCEPTRON_VECTORS)
    Vectorised<T> ? 16 / sizeof(T) :
#endif
                  1;

/// The narrowest path that all but very old CPUs have.
inline constexpr Path common_path =
#if defined(PERCEPTRON_WIDE_VECTORS)
    Path::avx2;
#else
    Path::baseline;
#endif

/// Calls `Kernel::run<Lanes>(args...)` with the most lanes of T that the CPU has and `length` fills, but with
/// no fewer than those of `Least`, which the caller has made sure of.
template <class Kernel, class T, Path Least = Path::baseline, class... Args>
PERCEPTRON_INLINE auto run_wide([[maybe_unused]] Index length, Args... args) {
    constexpr int lanes = own_lanes<T>;
#if defined(PERCEPTRON_WIDE_VECTORS)
    if constexpr (lanes > 1) {
        const Path path = active_path.load(std::memory_order_relaxed);
        if (path == Path::avx512 && length >= Index{4} * lanes) return on_avx512<Kernel, 4 * lanes>(args...);
        if (Least == Path::avx2 || (path >= Path::avx2 && length >= Index{2} * lanes))
            return on_avx2<Kernel, 2 * lanes>(args...);
    }
#endif
    if constexpr (Least == Path::baseline || lanes == 1) return on_baseline<Kernel, lanes>(args...);
}

/// The same for any length: what fills no vector takes one lane. A kernel may therefore end on a whole vector
/// that overlaps the one before it, and needs no scalar tail.
template <class Kernel, class T, class... Args>
PERCEPTRON_INLINE auto run(Index length, Args... args) {
    return length < own_lanes<T> ? on_baseline<Kernel, 1>(args...) : run_wide<Kernel, T>(length, args...);
}

/// As `run`, but a short job is done in place with the build's own vectors: the call would take longer.
template <class Kernel, class T, class... Args>
PERCEPTRON_INLINE auto run_nearby(Index length, Args... args) {
    if (length >= own_lanes<T> && length <= Index{12} * own_lanes<T>)
        return Kernel::template run<own_lanes<T>>(args...);
    return run<Kernel, T>(length, args...);
}

/// Calls `use(the value as a constant)`, for a value from `Least` to `Most`.
template <int Most, int Least = 1>
PERCEPTRON_INLINE auto with_constant(Index value, auto use) {
    if constexpr (Least == Most) {
        return use(std::integral_constant<int, Most>{});
    } else {
        constexpr int middle = (Least + Most) / 2;
        return value <= middle ? with_constant<middle, Least>(value, use)
                               : with_constant<Most, middle + 1>(value, use);
    }
}

}  // namespace kernels

/// Makes the whole program use `path`. Returns false, and changes nothing, if the CPU lacks it.
inline bool use_path(Path path) {
    if (path > best_path()) return false;
    kernels::active_path = path;
    return true;
}

}  // namespace perceptron

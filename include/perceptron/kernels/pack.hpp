// The vector type of the kernels and the few operations that C++ has no operator for.
// Packs go by reference: by value they would change the calling convention between paths.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "dispatch.hpp"

namespace perceptron::kernels {

template <class T, int Lanes>
struct PackOf {
#if defined(__GNUC__)
    using type [[gnu::vector_size(Lanes * sizeof(T))]] = T;
    using unaligned [[gnu::vector_size(Lanes * sizeof(T)), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
#endif
};

template <class T>
struct PackOf<T, 1> {
    using type = T;
    using unaligned = T;
};

/// `Lanes` values of T side by side; T itself for one lane.
template <class T, int Lanes>
using Pack = typename PackOf<T, Lanes>::type;

/// The signed integer as wide as T, for lane numbers and masks.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <class V, class T>
PERCEPTRON_INLINE void load(V& pack, const T* from) {
    pack = *reinterpret_cast<const typename PackOf<T, sizeof(V) / sizeof(T)>::unaligned*>(from);
}

template <class V, class T>
PERCEPTRON_INLINE void store(T* to, const V& pack) {
    *reinterpret_cast<typename PackOf<T, sizeof(V) / sizeof(T)>::unaligned*>(to) = pack;
}

/// For so many uses. GCC would load it again for each, and loads set the pace.
template <int Uses, class V, class T>
PERCEPTRON_INLINE void load_for(V& pack, const T* from) {
    load(pack, from);
#if defined(PERCEPTRON_WIDE_VECTORS) && !defined(__clang__)
    if constexpr (Uses > 1 && sizeof(V) >= 32) asm("" : "+v"(pack));
#endif
}

template <class T, class V>
PERCEPTRON_INLINE T lane_of(const V& pack, [[maybe_unused]] int lane) {
    T values[sizeof(V) / sizeof(T)];
    store(values, pack);
    return values[sizeof(V) == sizeof(T) ? 0 : lane];
}

/// Fills a pack of up to four lanes with `Count` values, over and over.
template <int Count, class V, class T>
PERCEPTRON_INLINE void load_repeated(V& pack, const T* from) {
    if constexpr (sizeof(V) == Count * sizeof(T)) {
        load(pack, from);
    } else {
        pack = V{from[0], from[1 % Count], from[2 % Count], from[3 % Count]};
    }
}

/// to = from, lane by lane.
template <class To, class From>
PERCEPTRON_INLINE void convert_lanes(To& to, const From& from) {
    if constexpr (std::is_arithmetic_v<From>) {
        to = static_cast<To>(from);
    } else {
#if defined(__GNUC__)
        to = __builtin_convertvector(from, To);
#endif
    }
}

/// Loads `Lanes` values of another type.
template <class To, int Lanes, class From>
PERCEPTRON_INLINE void load_as(Pack<To, Lanes>& pack, const From* from) {
    if constexpr (Lanes == 1) {
        pack = static_cast<To>(*from);
    } else if constexpr (std::same_as<From, int> && std::same_as<To, double>) {
        // From the loop below, GCC would store two halves and load the whole, which stalls.
        Pack<From, Lanes> whole;
        load(whole, from);
        convert_lanes(pack, whole);
    } else {
        To values[Lanes];
        for (int lane = 0; lane < Lanes; ++lane) values[lane] = static_cast<To>(from[lane]);
        load(pack, values);
    }
}

PERCEPTRON_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#endif
}

/// An address so many bytes on, which need not lie within any object.
template <class T>
PERCEPTRON_INLINE const T* past(const T* address, std::uintptr_t bytes) {
    return reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(address) +
                                      bytes);  // NOLINT(*-int-to-ptr)
}

/// Fetches the start of a run of values; the hardware follows on from there.
template <class T>
PERCEPTRON_INLINE void prefetch(const T* values, Index count) {
    constexpr Index line = 64 / sizeof(T);
    for (Index j = 0; j < count && j < 16 * line; j += line) prefetch(values + j);
}

template <class T>
inline constexpr T lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/// Zeroes the first `overlap` lanes, which the vector before this one has covered.
template <class T, class V>
PERCEPTRON_INLINE void drop_overlap(V& pack, Index overlap) {
    V numbers;
    load(numbers, lane_numbers<T>);
    pack = numbers >= static_cast<T>(overlap) ? pack : V{};
}

/// to[i] = lane `Pick{}(i)` of `a` followed by `b`.
template <class Pick, class V, int... I>
PERCEPTRON_INLINE void shuffle(V& to, const V& a, const V& b, std::integer_sequence<int, I...> /*lanes*/) {
#if defined(__clang__)
    to = __builtin_shufflevector(a, b, Pick{}(I)...);
#elif defined(__GNUC__)
    to = __builtin_shuffle(a, b, Pack<Lane<decltype(+a[0])>, sizeof...(I)>{Pick{}(I)...});
#endif
}

/// Within each `Span` lanes: every other run of `Run` lanes, first of one pack and then of the next.
template <int Run, int Span, int Lanes, int Odd>
struct EveryOther {
    constexpr int operator()(int lane) const {
        const int place = lane % (Span / 2);
        return lane % Span / (Span / 2) * Lanes + lane / Span * Span + (place / Run * 2 + Odd) * Run +
               place % Run;
    }
};

/// One round of a sum or a transpose, for `Round` = 1, 2, 4 ...: `a` gets the even lanes of both packs, and
/// `b` the odd. The first rounds stay within 16 bytes and the rest move those whole, as one instruction can.
template <int Round, int Lanes, class V>
PERCEPTRON_INLINE void unzip(V& a, V& b) {
    constexpr int within = std::min<int>(Lanes, 16 * Lanes / sizeof(V));
    constexpr int run = Round < within ? 1 : within;
    constexpr int span = Round < within ? within : Lanes;
    V even;
    shuffle<EveryOther<run, span, Lanes, 0>>(even, a, b, std::make_integer_sequence<int, Lanes>{});
    shuffle<EveryOther<run, span, Lanes, 1>>(b, a, b, std::make_integer_sequence<int, Lanes>{});
    a = even;
}

/// Sums the lanes of `Count` packs at once (a power of two, at most `Lanes`), into the first lanes of the
/// first. Its other lanes repeat them.
template <int Lanes, int Count, int Round = 1, class V>
PERCEPTRON_INLINE void fold_sums(V* packs) {
    if constexpr (Round < Lanes) {
        PERCEPTRON_UNROLL
        for (int i = 0; i < Count; i += 2 * Round) {
            V other = packs[(i + Round) % Count];
            unzip<Round, Lanes>(packs[i], other);
            packs[i] += other;
        }
        fold_sums<Lanes, Count, 2 * Round>(packs);
    }
}

/// Transposes `Lanes` packs.
template <int Lanes, int Round = 1, class V>
PERCEPTRON_INLINE void flip(V* square) {
    if constexpr (Round < Lanes) {
        PERCEPTRON_UNROLL
        for (int pair = 0; pair < Lanes / 2; ++pair) {
            const int r = pair / Round * 2 * Round + pair % Round;
            unzip<Round, Lanes>(square[r], square[r + Round]);
        }
        flip<Lanes, 2 * Round>(square);
    }
}

enum class Fold { sum, largest };

/// The sum or the largest of one pack's lanes.
template <Fold How, class T, int Lanes>
PERCEPTRON_INLINE T folded(const Pack<T, Lanes>& pack) {
    if constexpr (Lanes == 1) {
        return pack;
    } else {
        Pack<T, Lanes / 2> halves[2];
        std::memcpy(halves, &pack, sizeof pack);
        if constexpr (How == Fold::sum) {
            halves[0] += halves[1];
        } else {
            halves[0] = halves[1] > halves[0] ? halves[1] : halves[0];
        }
        return folded<How, T, Lanes / 2>(halves[0]);
    }
}

/// The value itself, hidden from a compiler that has been told that all numbers are finite.
template <class T>
PERCEPTRON_INLINE constexpr T opaque(T value) {
#if __FINITE_MATH_ONLY__
    if (!std::is_constant_evaluated()) asm("" : "+m"(value));
#endif
    return value;
}

/// Neither NaN nor infinite. It reads the bits, because -ffast-math removes `std::isfinite`.
template <class T>
PERCEPTRON_INLINE constexpr bool is_finite(T value) {
    if constexpr (std::is_integral_v<T>) {
        return true;
    } else if constexpr (sizeof(T) > sizeof(double)) {
        // Scaled into double's range, so that only NaN and infinity narrow to NaN or infinity.
        return is_finite(static_cast<double>(value * opaque(std::numeric_limits<T>::min())));
    } else {
        using Bits = std::make_unsigned_t<Lane<T>>;
        constexpr Bits exponent = (~Bits{} >> 1) & (~Bits{} << (std::numeric_limits<T>::digits - 1));
        return (opaque(std::bit_cast<Bits>(value)) & exponent) != exponent;
    }
}

/// Leaves `probe` at zero while every pack that it watches is finite.
template <class T, class V>
PERCEPTRON_INLINE void watch(V& probe, const V& pack) {
    probe += pack * opaque(T{});
}

template <class T, int Lanes>
PERCEPTRON_INLINE bool all_watched_finite(const Pack<T, Lanes>& probe) {
    return is_finite(folded<Fold::sum, T, Lanes>(probe));
}

}  // namespace perceptron::kernels

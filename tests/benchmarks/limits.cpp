#include <array>
#include <cstring>

#include "native.hpp"
#include "timing.hpp"

namespace bench {
namespace {

#if defined(__AVX512F__)
using Vector [[gnu::vector_size(64)]] = float;
#elif defined(__AVX__)
using Vector [[gnu::vector_size(32)]] = float;
#else
using Vector [[gnu::vector_size(16)]] = float;
#endif

}  // namespace

void read_once(const void* memory, std::size_t bytes) {
    // Four streams, because one does not use all of a core's bandwidth.
    std::array<Vector, 4> sums{};
    const std::size_t quarter = bytes / 4 / sizeof(Vector) * sizeof(Vector);
    for (std::size_t at = 0; at < quarter; at += sizeof(Vector)) {
        for (std::size_t stream = 0; stream < 4; ++stream) {
            Vector values;
            std::memcpy(&values, static_cast<const char*>(memory) + stream * quarter + at, sizeof values);
            sums[stream] += values;
        }
    }
    keep(Vector{sums[0] + sums[1] + sums[2] + sums[3]});
}

double peak_rate(std::size_t scalar_bytes) {
    constexpr int rounds = 1000000;
    constexpr std::size_t chains = 12;
    const double time = typical_times({[] {
        const volatile float seed = 0.5F;
        const Vector factor = seed - Vector{};
        std::array<Vector, chains> sums{};
        for (Vector& sum : sums) sum += seed;
        for (int round = 0; round < rounds; ++round) {
            for (Vector& sum : sums) sum = sum * factor + factor;
        }
        Vector total{};
        for (const Vector& sum : sums) total += sum;
        keep(total);
    }})[0];
    const std::size_t lanes = sizeof(Vector) / scalar_bytes;
    return rounds * static_cast<double>(chains * lanes) / time;
}

}  // namespace bench

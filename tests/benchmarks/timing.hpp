// Times rivals in turn, in one run, so that a noisy machine affects them alike.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bench {

using Job = std::function<void()>;

/// Stops the compiler from dropping the work that made `value`.
template <class T>
void keep(const T& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

inline double seconds(const Job& job, int repeats = 1) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

/// Each job's best time in seconds, over five rounds (two, for jobs that take seconds).
/// A short job is repeated until a round of it lasts 5 ms.
inline std::vector<double> best_times(const std::vector<Job>& jobs) {
    std::vector<double> best(jobs.size());
    std::transform(jobs.begin(), jobs.end(), best.begin(), [](const Job& job) { return seconds(job); });
    const int rounds = *std::max_element(best.begin(), best.end()) > 1 ? 1 : 4;
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            best[i] =
                std::min(best[i], seconds(jobs[i], static_cast<int>(std::clamp(0.005 / best[i], 1.0, 1e5))));
        }
    }
    return best;
}

}  // namespace bench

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

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// Each job's median time in seconds, over five rounds after a first that warms up. Jobs that take seconds
/// get one round. A short job is repeated until a round of it lasts 5 ms.
inline std::vector<double> typical_times(const std::vector<Job>& jobs) {
    std::vector<double> times(jobs.size());
    std::transform(jobs.begin(), jobs.end(), times.begin(), [](const Job& job) { return seconds(job); });
    const int rounds = *std::max_element(times.begin(), times.end()) > 1 ? 1 : 5;
    std::vector<std::vector<double>> all(jobs.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < jobs.size(); ++i)
            all[i].push_back(seconds(jobs[i], static_cast<int>(std::clamp(0.005 / times[i], 1.0, 1e5))));
    }
    std::transform(all.begin(), all.end(), times.begin(), median);
    return times;
}

}  // namespace bench

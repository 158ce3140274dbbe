// Threads, by Eigen's convention: OpenMP if the program is built with it, `Eigen::nbThreads()` of them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <exception>
#include <vector>

#include "config.hpp"

namespace perceptron::detail {

/// Calls `run(begin, end)` on ranges that cover 0 .. count. `work` is the total, in multiply-adds.
/// Results must not depend on where the ranges are cut. If several throw, the earliest range's error wins.
template <class Run>
void in_parallel(Index count, [[maybe_unused]] double work, Run run) {
#if defined(EIGEN_HAS_OPENMP) && defined(__cpp_exceptions)
    constexpr double worth_a_thread = 2e6;
    const auto threads = static_cast<int>(std::min(
        {static_cast<double>(Eigen::nbThreads()), static_cast<double>(count), work / worth_a_thread}));
    if (threads > 1 && omp_in_parallel() == 0) {
        std::vector<std::exception_ptr> errors(extent(threads));
#pragma omp parallel for num_threads(threads) schedule(static)
        for (int thread = 0; thread < threads; ++thread) {
            try {
                run(count * thread / threads, count * (thread + 1) / threads);
            } catch (...) {
                errors[extent(thread)] = std::current_exception();
            }
        }
        for (const std::exception_ptr& error : errors) {
            if (error) std::rethrow_exception(error);
        }
        return;
    }
#endif
    run(Index{0}, count);
}

}  // namespace perceptron::detail

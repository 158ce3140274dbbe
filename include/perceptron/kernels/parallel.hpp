// Threads, by Eigen's convention: OpenMP if the program is built with it, `Eigen::nbThreads()` of them.
// No result may depend on their number. A job's `work` is about its time, in multiply-adds.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <exception>
#include <functional>
#include <vector>

#include "config.hpp"

#if defined(EIGEN_HAS_OPENMP) && defined(__cpp_exceptions)
#define PERCEPTRON_THREADS
#endif

namespace perceptron::detail {

/// The work of a nanosecond or so, for jobs that are not arithmetic.
inline constexpr double nanosecond = 32;

/// The threads that a job of so many pieces is worth. Within another job it gets no more.
inline int threads_for([[maybe_unused]] Index pieces, [[maybe_unused]] double work) {
#if defined(PERCEPTRON_THREADS)
    constexpr double worth_a_thread = 1e6;
    const double most = std::min(static_cast<double>(pieces), work / worth_a_thread);
    if (most >= 2 && omp_in_parallel() == 0)
        return static_cast<int>(std::min<double>(most, Eigen::nbThreads()));
#endif
    return 1;
}

/// Calls `task(i)` for each i below `count`, on whichever thread is free. If several throw, the lowest i
/// wins.
inline void each_in_parallel(Index count, [[maybe_unused]] double work,
                             const std::function<void(Index)>& task) {
#if defined(PERCEPTRON_THREADS)
    if (const int threads = threads_for(count, work); threads > 1) {
        std::vector<std::exception_ptr> errors(extent(count));
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (Index i = 0; i < count; ++i) {
            try {
                task(i);
            } catch (...) {
                errors[extent(i)] = std::current_exception();
            }
        }
        for (const std::exception_ptr& error : errors) {
            if (error) std::rethrow_exception(error);
        }
        return;
    }
#endif
    for (Index i = 0; i < count; ++i) task(i);
}

/// Calls `run(begin, end)` on ranges that cover 0 .. count, one for each thread.
template <class Run>
void in_parallel(Index count, double work, const Run& run) {
    const Index ranges = threads_for(count, work);
    const auto one = [&](Index i) { run(count * i / ranges, count * (i + 1) / ranges); };
    each_in_parallel(ranges, work, std::cref(one));
}

/// Into how many slices of at least `least` to cut a job whose result depends on the cuts, as a sum does.
inline Index slices_for(Index count, Index least) {
    return static_cast<Index>(std::bit_floor(extent(std::clamp<Index>(count / least, 1, 64))));
}

}  // namespace perceptron::detail

// What is compiled with -O3 -march=native: mlpack, and the machine's limits. No Eigen type crosses this line.
#pragma once

#include <cstddef>
#include <functional>

namespace bench {

/// One sample after another, which is the layout that mlpack prefers.
template <class T>
struct Problem {
    T* values;
    const int* labels;
    std::size_t samples;
    std::size_t inputs;
    std::size_t classes;
};

struct MlpackJobs {
    std::function<void()> train;    ///< from zero
    std::function<void()> predict;  ///< the whole batch
    std::function<void()> predict_each;
    std::function<void()>
        multiply;  ///< the batch by BLAS matrix products on parts that fit a cache, and the winners
};

template <class T>
MlpackJobs mlpack_jobs(const Problem<T>& problem, std::size_t epochs);

void read_once(const void* memory, std::size_t bytes);

/// Multiply-adds per second, on numbers of this size.
double peak_rate(std::size_t scalar_bytes);

}  // namespace bench

// Helpers that most tests use.
#pragma once

#include <doctest/doctest.h>

#include <numeric>
#include <string>

#include "synthetic.hpp"

using namespace perceptron;  // NOLINT(*-using-namespace)
using namespace support;     // NOLINT(*-using-namespace)

namespace support {

/// The message of the error that `call` throws, or "no error".
inline std::string error_of(const std::function<void()>& call) {
    try {
        call();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "no error";
}

/// Calls `test` with each path that this CPU runs in force.
inline void on_every_path(const std::function<void()>& test) {
    for (const Path path : {Path::baseline, Path::avx2, Path::avx512}) {
        if (!use_path(path)) continue;
        CAPTURE(static_cast<int>(path));
        test();
    }
}

template <class A, class B>
bool same(const A& a, const B& b) {
    return a.rows() == b.rows() && a.cols() == b.cols() &&
           (a.template cast<double>().array() == b.template cast<double>().array()).all();
}

template <class A, class B>
bool same_model(const A& a, const B& b) {
    if constexpr (std::is_arithmetic_v<decltype(a.bias())>) {
        return same(a.weights(), b.weights()) && a.bias() == b.bias();
    } else {
        return same(a.weights(), b.weights()) && same(a.bias(), b.bias());
    }
}

/// The largest difference, relative to the largest value.
template <class A, class B>
double difference(const A& a, const B& b) {
    return static_cast<double>((a - b).cwiseAbs().maxCoeff() / a.cwiseAbs().maxCoeff());
}

/// The mean of -log(the true label's probability).
template <class Model, class Data>
double log_loss_of(const Model& model, const Data& data) {
    const Eigen::MatrixXd z = model.scores(data.x).template cast<double>();
    double total = 0;
    for (Index i = 0; i < z.rows(); ++i)
        total += std::log((z.row(i).array() - z.row(i).maxCoeff()).exp().sum()) + z.row(i).maxCoeff() -
                 z(i, data.y[i]);
    return total / static_cast<double>(z.rows());
}

template <class Model, class Data>
double accuracy_of(const Model& model, const Data& data) {
    return accuracy(data.y, model.predict(data.x));
}

inline Options changed(Options options, const std::function<void(Options&)>& change) {
    change(options);
    return options;
}

inline const double nan = std::numeric_limits<double>::quiet_NaN();
inline const double infinity = std::numeric_limits<double>::infinity();

}  // namespace support

/// The statement throws, and the message holds the words.
#define CHECK_FAILS(statement, words)                                \
    do {                                                             \
        const std::string message = error_of([&] { statement; });    \
        CHECK_MESSAGE(message.find(words) != message.npos, message); \
    } while (false)

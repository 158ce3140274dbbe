// The loops that a user would write with Eigen alone, and the data that the benchmarks share.
#pragma once

#include "../support/synthetic.hpp"
#include "native.hpp"
#include "timing.hpp"

namespace bench {

using namespace perceptron;
using namespace support;

struct Shape {
    Index samples;
    int inputs;
    int classes;
};

/// Clouds far enough apart that a perceptron gets roughly one sample in five wrong.
template <class T>
Labelled<Rows<T>> typical(Index samples, Index inputs, int classes) {
    return clouds<T>(samples, inputs, classes, 1 + 0.8 * std::log(classes), 1);
}

template <class T>
Problem<T> problem_of(Labelled<Rows<T>>& data) {
    const auto size = [](Index count) { return static_cast<std::size_t>(count); };
    return {data.x.data(), data.y.data(), size(data.x.rows()), size(data.x.cols()), size(data.classes)};
}

template <class T>
struct PlainModel {
    Rows<T> weights;
    Eigen::VectorX<T> bias;
    Eigen::VectorX<T> scores;

    PlainModel(Index inputs, int classes)
        : weights(Rows<T>::Zero(classes, inputs)), bias(Eigen::VectorX<T>::Zero(classes)), scores(classes) {}

    template <class Row>
    int predict(const Row& x) {
        int winner = 0;
        scores.noalias() = weights * x.transpose();
        (scores + bias).maxCoeff(&winner);
        return winner;
    }

    template <class Row>
    void learn(const Row& x, int label) {
        const int winner = predict(x);
        if (winner == label) return;
        weights.row(label) += x;
        weights.row(winner) -= x;
        ++bias[label];
        --bias[winner];
    }

    template <class Data>
    void epoch(const Data& data) {
        for (Index i = 0; i < data.x.rows(); ++i) learn(data.x.row(i), data.y[i]);
    }

    template <class Matrix>
    Rows<T> all_scores(const Matrix& x) const {
        Rows<T> z = x * weights.transpose();
        z.rowwise() += bias.transpose();
        return z;
    }

    template <class Matrix>
    Eigen::VectorXi predict_all(const Matrix& x) const {
        const Rows<T> z = all_scores(x);
        Eigen::VectorXi winners(x.rows());
        for (Index i = 0; i < x.rows(); ++i) z.row(i).maxCoeff(&winners[i]);
        return winners;
    }
};

}  // namespace bench

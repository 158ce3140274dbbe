// Seeded data for tests and benchmarks, the same on every standard library.
#pragma once

#include <cmath>
#include <numbers>
#include <perceptron/perceptron.hpp>

namespace support {

using perceptron::Index;

template <class T>
using Rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
using SparseRows = Eigen::SparseMatrix<T, Eigen::RowMajor>;

template <class Matrix>
struct Labelled {
    Matrix x;
    Eigen::VectorXi y;
    int classes = 2;

    Labelled part(Index first, Index count) const {
        return {x.middleRows(first, count), y.segment(first, count), classes};
    }

    /// +1 for class 0, -1 for the rest.
    Eigen::VectorXi bipolar() const { return (y.array() == 0).template cast<int>() * 2 - 1; }
};

class Draw {
public:
    explicit Draw(std::uint64_t seed) : random_{seed} {}

    double uniform() { return random_.uniform(); }
    int between(int low, int high) {
        return low + static_cast<int>(random_.below(static_cast<std::size_t>(high - low) + 1));
    }

    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

    template <class T = double>
    Rows<T> normals(Index rows, Index columns) {
        Rows<T> values(rows, columns);
        for (Index i = 0; i < values.size(); ++i) values.data()[i] = static_cast<T>(normal());
        return values;
    }

private:
    perceptron::Random random_;
};

/// Small whole numbers with random labels: all arithmetic on them is exact.
template <class T>
Labelled<Rows<T>> whole_numbers(Index samples, Index inputs, int classes, std::uint64_t seed) {
    Draw draw(seed);
    Labelled<Rows<T>> data{Rows<T>(samples, inputs), Eigen::VectorXi(samples), classes};
    for (Index i = 0; i < data.x.size(); ++i)
        data.x.data()[i] = static_cast<T>(draw.between(0, 2) == 0 ? 0 : draw.between(-5, 5));
    for (int& label : data.y) label = draw.between(0, classes - 1);
    return data;
}

/// Gaussian clouds of unit deviation, whose centres lie about `distance` from the origin.
template <class T = double>
Labelled<Rows<T>> clouds(Index samples, Index inputs, int classes, double distance, std::uint64_t seed) {
    Draw draw(seed);
    const Rows<T> centres = draw.normals<T>(classes, inputs) * static_cast<T>(distance / std::sqrt(inputs));
    Labelled<Rows<T>> data{draw.normals<T>(samples, inputs), Eigen::VectorXi(samples), classes};
    for (Index i = 0; i < samples; ++i) {
        data.y[i] = draw.between(0, classes - 1);
        data.x.row(i) += centres.row(data.y[i]);
    }
    return data;
}

/// Gaussian samples labelled by random weights of about unit norm, keeping those won by more than `gap`.
template <class T = double>
Labelled<Rows<T>> separable(Index samples, Index inputs, int classes, double gap, std::uint64_t seed) {
    Draw draw(seed);
    const Rows<T> weights = draw.normals<T>(classes, inputs) / static_cast<T>(std::sqrt(inputs));
    Labelled<Rows<T>> data{Rows<T>(samples, inputs), Eigen::VectorXi(samples), classes};
    for (Index i = 0; i < samples;) {
        data.x.row(i) = draw.normals<T>(1, inputs);
        Eigen::VectorX<T> scores = weights * data.x.row(i).transpose();
        const T best = scores.maxCoeff(&data.y[i]);
        scores[data.y[i]] = std::numeric_limits<T>::lowest();
        if (static_cast<double>(best - scores.maxCoeff()) > gap) ++i;
    }
    return data;
}

/// Bags of `words` words, of which one in eight hints at the class.
template <class T>
Labelled<SparseRows<T>> documents(Index samples, int inputs, int words, int classes, std::uint64_t seed) {
    Draw draw(seed);
    Labelled<SparseRows<T>> data{SparseRows<T>(samples, inputs), Eigen::VectorXi(samples), classes};
    const int band = inputs / words;
    data.x.reserve(samples * words);
    for (Index i = 0; i < samples; ++i) {
        data.y[i] = draw.between(0, classes - 1);
        data.x.startVec(i);
        for (int word = 0; word < words; ++word) {
            const int place = draw.between(0, 7) == 0 ? (data.y[i] * 8 + draw.between(0, 15)) % band
                                                      : draw.between(0, band - 1);
            data.x.insertBack(i, word * band + place) = static_cast<T>(draw.between(1, 3));
        }
    }
    data.x.finalize();
    return data;
}

}  // namespace support

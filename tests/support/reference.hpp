// The two algorithms as plain loops in double, sharing no code with the library.
#pragma once

#include "synthetic.hpp"

namespace support {

struct Reference {
    Rows<double> weights;  ///< the last column is the bias
    Rows<double> sum;      ///< of the weights after every sample
    Index updates = 0;

    Reference(Index neurons, Index inputs) : weights(Rows<double>::Zero(neurons, inputs + 1)), sum(weights) {}

    template <class Row>
    double score(Index neuron, const Row& x) const {
        double z = weights(neuron, x.size());
        for (Index j = 0; j < x.size(); ++j) z += weights(neuron, j) * static_cast<double>(x(j));
        return z;
    }

    template <class Row>
    int winner(const Row& x) const {
        int best = 0;
        for (int k = 1; k < weights.rows(); ++k) best = score(k, x) > score(best, x) ? k : best;
        return best;
    }

    template <class Row>
    void add(Index neuron, double step, const Row& x) {
        for (Index j = 0; j < x.size(); ++j) weights(neuron, j) += step * static_cast<double>(x(j));
        weights(neuron, x.size()) += step;
    }

    template <class Matrix>
    void single_epoch(const Matrix& x, const Eigen::VectorXi& targets, double threshold) {
        for (Index i = 0; i < x.rows(); ++i) {
            if (targets[i] * score(0, x.row(i)) <= threshold) {
                add(0, targets[i], x.row(i));
                ++updates;
            }
            sum += weights;
        }
    }

    template <class Matrix>
    void multiclass_epoch(const Matrix& x, const Eigen::VectorXi& labels, bool modified_delta = false) {
        for (Index i = 0; i < x.rows(); ++i) {
            const int won = winner(x.row(i));
            if (won != labels[i]) {
                const double delta = score(labels[i], x.row(i)) - score(won, x.row(i));
                const double step =
                    modified_delta ? (1 - delta) / (2 * (static_cast<double>(x.row(i).squaredNorm()) + 1))
                                   : 1;
                add(labels[i], step, x.row(i));
                add(won, -step, x.row(i));
                ++updates;
            }
            sum += weights;
        }
    }
};

/// A model's weights in the same form.
template <class Model>
Rows<double> with_bias(const Model& model) {
    if constexpr (std::is_arithmetic_v<decltype(model.bias())>) {
        Rows<double> all(1, model.inputs() + 1);
        all << model.weights().transpose().template cast<double>(), static_cast<double>(model.bias());
        return all;
    } else {
        Rows<double> all(model.classes(), model.inputs() + 1);
        all << model.weights().template cast<double>(), model.bias().template cast<double>();
        return all;
    }
}

}  // namespace support

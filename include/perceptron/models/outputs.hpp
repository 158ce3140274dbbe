// The types that predictions come back in, which follow from what the activation returns.
#pragma once

#include <vector>

#include "../core/activations.hpp"
#include "../core/scoring.hpp"

namespace perceptron::detail {

template <class T>
struct Evaluated {
    using Type = T;
};

template <EigenDense T>
struct Evaluated<T> {
    using Type = Eigen::Matrix<typename T::Scalar, T::SizeAtCompileTime, 1>;
};

/// What `predict` returns for one sample.
template <class Activation, class Score, int Neurons>
using OutputOf = typename Evaluated<std::remove_cvref_t<std::invoke_result_t<
    const Activation, std::conditional_t<Neurons == 1, Score, Scores<Score, Neurons>>, Score>>>::Type;

/// output = value. An Eigen vector is resized if it can be, and otherwise must have the right size.
template <class Out, class Value>
PERCEPTRON_INLINE void write(Out& output, const Value& value) {
    if constexpr (EigenDense<Value>) {
        constexpr bool resizable =
            std::derived_from<Out, Eigen::PlainObjectBase<Out>> && Out::SizeAtCompileTime == Dynamic;
        if (!resizable && output.size() != value.size())
            fail("the output has room for ", output.size(), " values, not ", value.size());
    }
    output = value;
}

template <class Output>
struct Collection {
    using Type = std::vector<Output>;
};

template <Arithmetic Output>
struct Collection<Output> {
    using Type = Eigen::VectorX<Output>;
};

template <EigenDense Output>
struct Collection<Output> {
    using Type = Eigen::Matrix<typename Output::Scalar, Dynamic, Output::SizeAtCompileTime>;
};

/// The outputs of a batch: numbers in an Eigen vector, vectors in the rows of a matrix, else a std::vector.
template <class Output>
struct Outputs {
    using Type = typename Collection<Output>::Type;
    Type values;

    /// `example()` gives an output, whose size all share.
    template <class Example>
    Outputs(Index samples, [[maybe_unused]] Example example) {
        if constexpr (EigenDense<Output>) {
            values.resize(samples, example().size());
        } else {
            values.resize(static_cast<decltype(values.size())>(samples));
        }
    }

    template <class Activation, int Neurons, Number Score>
    void fill(const ScoreTile<Score>& tile, Score threshold) {
        if constexpr (std::same_as<Activation, Argmax>) {
            tile.largest(values.data() + tile.first);
        } else if constexpr (std::same_as<Activation, Softmax>) {
            // Across the samples, so that the exponentials fill whole vectors.
            using Column = Eigen::ArrayX<Score>;
            const auto scores = [&](Index k) {
                return Eigen::Map<const Column>(tile.scores + k * tile.stride, tile.count);
            };
            const auto chances = [&](Index k) {
                return values.col(k).segment(tile.first, tile.count).array();
            };
            Column largest = scores(0);
            Column sum = Column::Zero(tile.count);
            for (Index k = 1; k < tile.neurons; ++k) largest = largest.max(scores(k));
            for (Index k = 0; k < tile.neurons; ++k) sum += (chances(k) = (scores(k) - largest).exp());
            for (Index k = 0; k < tile.neurons; ++k) chances(k) /= sum;
        } else if constexpr (Neurons == 1) {
            Output* outputs = values.data() + tile.first;
            for (Index i = 0; i < tile.count; ++i) outputs[i] = Activation{}(tile.scores[i], threshold);
        } else {
            Buffer<Score> by_sample(tile.count * tile.neurons);
            kernels::transpose(tile.scores, tile.stride, tile.neurons, tile.count, by_sample.data(),
                               tile.neurons);
            for (Index i = 0; i < tile.count; ++i) {
                const Scores<Score, Neurons> scores(by_sample.data() + i * tile.neurons, tile.neurons);
                if constexpr (EigenDense<Output>) {
                    auto row = values.row(tile.first + i);
                    write(row, Activation{}(scores, threshold));
                } else {
                    values.data()[tile.first + i] = Activation{}(scores, threshold);
                }
            }
        }
    }
};

}  // namespace perceptron::detail

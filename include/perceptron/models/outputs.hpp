// The types that predictions come back in, which follow from what the activation returns.
#pragma once

#include <vector>

#include "../core/activations.hpp"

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
void write(Out& output, const Value& value) {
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

    /// Those of the samples from number `first`.
    template <class Activation, int Neurons, Number Score>
    void fill(Index first, const ScoreBlock<Score>& scores, Score threshold) {
        auto outputs = part(first, scores.rows());
        if constexpr (requires { Activation{}(scores, threshold, outputs); }) {
            Activation{}(scores, threshold, outputs);
        } else if constexpr (Neurons == 1) {
            std::transform(scores.col(0).begin(), scores.col(0).end(), outputs.begin(),
                           [&](Score h) { return Activation{}(h, threshold); });
        } else {
            RowMatrix<Score> by_sample(scores.rows(), scores.cols());
            kernels::transpose(scores.data(), scores.outerStride(), scores.cols(), scores.rows(),
                               by_sample.data(), scores.cols());
            for (Index i = 0; i < scores.rows(); ++i) {
                const Scores<Score, Neurons> z(&by_sample(i, 0), scores.cols());
                if constexpr (EigenDense<Output>) {
                    auto row = outputs.row(i);
                    write(row, Activation{}(z, threshold));
                } else {
                    outputs.begin()[i] = Activation{}(z, threshold);
                }
            }
        }
    }

private:
    auto part(Index first, Index count) {
        if constexpr (EigenDense<Type>) {
            return values.middleRows(first, count);
        } else {
            return std::span(values).subspan(extent(first), extent(count));
        }
    }
};

}  // namespace perceptron::detail

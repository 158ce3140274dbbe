// Activations shape a model's output. They play no part in training, except to name the targets.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "../kernels/largest.hpp"
#include "../samples/scoring.hpp"

namespace perceptron {

/// What an m-class activation is given: one finite score per class, in a scratch copy that it may overwrite.
template <class Score, int Classes = Eigen::Dynamic>
using Scores = Eigen::Map<Eigen::Matrix<Score, Classes, 1>>;

/// Turns one score and the threshold into an output, and names the two targets.
template <class A, class Scalar>
concept SingleActivation =
    std::default_initializable<A> && requires(const A activation, ScoreOf<Scalar> score) {
        requires A::on != A::off;
        { activation(score, score) } -> std::semiregular;
    };

/// Turns the scores and the threshold into an output: any value, or an Eigen vector. It may also have a
/// batch form, `(ScoreBlock, threshold, outputs)`, which writes the outputs of many samples at once.
template <class A, class Scalar>
concept MulticlassActivation = std::default_initializable<A> && !requires { A::on; } &&
                               std::invocable<const A, Scores<ScoreOf<Scalar>>, ScoreOf<Scalar>>;

/// +1 above the threshold, -1 below its negative, and 0 (undecided) between.
struct Bipolar {
    static constexpr int on = +1;
    static constexpr int off = -1;

    template <Number Score>
    constexpr int operator()(Score score, Score threshold) const {
        return int{score > threshold} - int{score < -threshold};
    }
};

/// +1 above the threshold, otherwise -1.
struct Sign {
    static constexpr int on = +1;
    static constexpr int off = -1;

    template <Number Score>
    constexpr int operator()(Score score, Score threshold) const {
        return score > threshold ? on : off;
    }
};

/// 1 above the threshold, otherwise 0.
struct Step {
    static constexpr int on = 1;
    static constexpr int off = 0;

    template <Number Score>
    constexpr int operator()(Score score, Score threshold) const {
        return score > threshold ? on : off;
    }
};

/// The label with the largest score; the lowest such label in a tie.
struct Argmax {
    template <class Vector, Number Score>
    int operator()(const Vector& scores, Score /*threshold*/) const {
        return static_cast<int>(kernels::largest(scores.data(), scores.size()));
    }

    template <Number Score>
    void operator()(const ScoreBlock<Score>& scores, Score /*threshold*/,
                    Eigen::Ref<Eigen::VectorXi> winners) const {
        kernels::largest_of_each(scores.data(), scores.outerStride(), scores.cols(), scores.rows(),
                                 winners.data());
    }
};

/// 1 in the winner's place and 0 elsewhere.
struct OneHot {
    template <class Vector, Number Score>
    auto operator()(const Vector& scores, Score threshold) const {
        return Eigen::Matrix<int, Vector::SizeAtCompileTime, 1>::Unit(scores.size(),
                                                                      Argmax{}(scores, threshold));
    }
};

/// The winner if it leads every other class by more than the threshold, otherwise nothing.
struct ArgmaxOrReject {
    template <class Vector, Number Score>
    std::optional<int> operator()(const Vector& scores, Score threshold) const {
        const int winner = Argmax{}(scores, threshold);
        const Score second = scores[kernels::largest(scores.data(), scores.size(), winner)];
        const bool reachable = second <= std::numeric_limits<Score>::max() - threshold;
        return reachable && scores[winner] > second + threshold ? std::optional(winner) : std::nullopt;
    }
};

/// `ArgmaxOrReject`, except that a threshold of 0 rejects nothing, not even a tie.
struct ArgmaxUnlessClose {
    template <class Vector, Number Score>
    std::optional<int> operator()(const Vector& scores, Score threshold) const {
        return threshold > 0 ? ArgmaxOrReject{}(scores, threshold) : Argmax{}(scores, threshold);
    }
};

/// The probabilities exp(z_k) / Σ exp(z).
struct Softmax {
    template <class Vector, std::floating_point Score>
    Vector operator()(Vector scores, Score threshold) const {
        scores = (scores.array() - Score{scores[Argmax{}(scores, threshold)]}).exp();
        scores /= scores.sum();
        return scores;
    }

    /// Across the samples, so that the exponentials fill whole vectors.
    template <std::floating_point Score>
    void operator()(const ScoreBlock<Score>& scores, Score /*threshold*/, auto&& chances) const {
        Eigen::ArrayX<Score> largest = scores.col(0);
        for (const auto& column : scores.colwise()) largest = largest.max(column.array());
        Eigen::ArrayX<Score> sum = Eigen::ArrayX<Score>::Zero(scores.rows());
        for (Index k = 0; k < scores.cols(); ++k)
            sum += chances.col(k).array() = (scores.col(k).array() - largest).exp();
        chances.array().colwise() /= sum;
    }
};

}  // namespace perceptron

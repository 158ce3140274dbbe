#include "../support/checks.hpp"

namespace outputs_test {

/// Its scores are its inputs.
template <class Activation, class T = double>
MulticlassPerceptron<T, Activation> identity(int threshold = 0) {
    MulticlassPerceptron<T, Activation> model(3, 3, threshold);
    model.set_weights(Eigen::Matrix3i::Identity());
    return model;
}

template <class Activation>
Eigen::VectorXi outputs_around_threshold() {
    Perceptron<double, Activation> model(1, 2);
    model.set_weights({1});
    return model.predict(Eigen::MatrixXd{{-3}, {-2}, {0}, {2}, {3}});
}

struct Verdict {
    static constexpr int on = 7;
    static constexpr int off = 4;
    std::string operator()(double score, double threshold) const { return score > threshold ? "yes" : "no"; }
};

struct Loser {
    template <class Vector>
    int operator()(const Vector& scores, double /*threshold*/) const {
        int loser = 0;
        scores.minCoeff(&loser);
        return loser;
    }
};

TEST_CASE("the threshold itself lies in the dead zone") {
    CHECK(outputs_around_threshold<Bipolar>() == Eigen::VectorXi{{-1, 0, 0, 0, 1}});
    CHECK(outputs_around_threshold<Sign>() == Eigen::VectorXi{{-1, -1, -1, -1, 1}});
    CHECK(outputs_around_threshold<Step>() == Eigen::VectorXi{{0, 0, 0, 0, 1}});
}

TEST_CASE("one-hot outputs mark the winner, the lowest in a tie") {
    const auto model = identity<OneHot>();
    CHECK(model.predict({1, 5, 5}) == Eigen::Vector3i(0, 1, 0));
    CHECK(model.predict({{1, 2, 3}, {3, 2, 1}}) == Eigen::MatrixXi{{0, 0, 1}, {1, 0, 0}});
    Eigen::MatrixXi table = Eigen::MatrixXi::Constant(2, 3, 9);
    model.predict({0, 0, 1}, table.row(1));
    CHECK(table == Eigen::MatrixXi{{9, 9, 9}, {0, 0, 1}});
    CHECK_FAILS(model.predict({0, 0, 1}, table.col(0)), "room for 2 values, not 3");
}

TEST_CASE("a winner that leads by no more than the threshold is rejected") {
    const auto model = identity<ArgmaxOrReject>(2);
    CHECK(model.predict({0, 3, 0.5}) == 1);
    CHECK(model.predict({{0, 3, 1}, {9, 3, 1}}) == std::vector<std::optional<int>>{std::nullopt, 0});
    const auto extreme = identity<ArgmaxOrReject, int>(2);
    CHECK(extreme.predict({INT_MAX, INT_MIN, INT_MIN}) == 0);
    CHECK(extreme.predict({INT_MAX, INT_MAX - 1, 0}) == std::nullopt);
}

TEST_CASE("softmax and the single output's probability follow their formulas, even for huge scores") {
    const auto model = identity<Softmax>();
    CHECK(model.predict({0, std::log(2), std::log(5)}).isApprox(Eigen::Vector3d(0.125, 0.25, 0.625)));
    CHECK(model.predict({{1e300, 1e300, -1e300}, {0, 0, 0}})
              .isApprox(Eigen::MatrixXd{{0.5, 0.5, 0}, {1.0 / 3, 1.0 / 3, 1.0 / 3}}));
    Perceptron<> single(1);
    single.set_weights({1});
    CHECK(single.probability({std::log(3)}) == doctest::Approx(0.75));
    CHECK(single.probability(Eigen::MatrixXd{{-std::log(3)}, {1e300}, {-1e300}})
              .isApprox(Eigen::Vector3d(0.25, 1, 0)));
}

TEST_CASE("a user's activation names its own targets and shapes any output") {
    Perceptron<double, Verdict> model(1);
    model.fit({{1}, {-1}}, {7, 4}, Options::textbook());
    CHECK(model.predict(Eigen::MatrixXd{{2}, {-2}}) == std::vector<std::string>{"yes", "no"});
    CHECK_FAILS(model.learn({1}, 1), "this model takes 7 and 4");
    CHECK(identity<Loser>().predict({{3, 1, 2}, {0, 1, 2}}) == Eigen::Vector2i(1, 0));
}

TEST_CASE("the confusion matrix counts undecided samples on their own") {
    const ConfusionMatrix single(std::vector{1, 1, 1, -1, -1}, Eigen::VectorXi{{1, 0, -1, -1, -1}});
    CHECK(single.labels() == std::vector{-1, 1});
    CHECK(single.undecided() == 1);
    CHECK(single.undecided(1) == 1);
    CHECK(single.count(1, -1) == 1);
    CHECK(single.accuracy() == doctest::Approx(0.6));
    CHECK(single.precision(-1) == doctest::Approx(2.0 / 3));
    CHECK(single.recall(1) == doctest::Approx(1.0 / 3));

    const std::vector<std::optional<int>> guesses{0, std::nullopt, 2, 0};
    const ConfusionMatrix several(std::vector{1, 1, 2, 2}, guesses);
    CHECK(several.labels() == std::vector{0, 1, 2});
    CHECK(several.undecided() == 1);
    CHECK(several.precision(1) == 0);
    CHECK(several.recall(2) == 0.5);
    CHECK(accuracy(std::vector{1, 1, 2, 2}, guesses) == 0.25);
    CHECK_FAILS(accuracy(std::vector{1}, guesses), "1 true labels but 4 predictions");
}

TEST_CASE("an activation's batch form is used for batches, and is not inherited by one that differs") {
    struct Marked {
        int operator()(const Scores<double>& scores, double threshold) const {
            return Argmax{}(scores, threshold);
        }
        void operator()(const ScoreBlock<double>& scores, double threshold,
                        Eigen::Ref<Eigen::VectorXi> out) const {
            Argmax{}(scores, threshold, out);
            out.array() += 10;
        }
    };
    struct Shifted : Argmax {
        int operator()(const Scores<double>& scores, double threshold) const {
            return Argmax{}(scores, threshold) + 1;
        }
    };
    CHECK(identity<Marked>().predict({{3, 1, 2}, {0, 1, 2}}) == Eigen::Vector2i(10, 12));
    CHECK(identity<Shifted>().predict({{3, 1, 2}, {0, 1, 2}}) == Eigen::Vector2i(1, 3));
}

}  // namespace outputs_test

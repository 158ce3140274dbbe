// Learning after a fit.

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace learning_on_test {

using Model = MulticlassPerceptron<>;

struct Fitted {
    Labelled<Rows<double>> train;
    Labelled<Rows<double>> test;
    Model model{12, 8};

    Fitted() {
        auto all = clouds(9000, 12, 8, 2.2, 1);
        all.x = all.x.array() * 1000 + 50000;
        train = all.part(0, 4000);
        test = all.part(4000, 5000);
        model.fit(train.x, train.y);
    }

    void check_no_worse_than(const Model& before) const {
        CHECK(accuracy_of(model, test) > accuracy_of(before, test) - 0.01);
        CHECK(log_loss_of(model, test) < 1.05 * log_loss_of(before, test));
    }
};

TEST_CASE_FIXTURE(Fitted, "learn keeps the accuracy and the calibration, however long it goes on") {
    const Model before = model;
    for (Index i = 0; i < 20 * 4000; ++i) model.learn(train.x.row(i % 4000), train.y[i % 4000]);
    CHECK_FALSE(same_model(model, before));
    check_no_worse_than(before);
}

TEST_CASE_FIXTURE(Fitted, "correct makes each wrong answer right") {
    for (Index i = 0, corrected = 0; corrected < 41; ++i) {
        const bool wrong = model.predict(train.x.row(i)) != train.y[i];
        CHECK(model.correct(train.x.row(i), train.y[i]) == wrong);
        CHECK(model.predict(train.x.row(i)) == train.y[i]);
        corrected += wrong ? 1 : 0;
    }
}

TEST_CASE("correct takes the modified delta rule's step, and lowers several rivals to one level") {
    Model model(1, 4);
    model.set_bias({0, 5, -9, -9});
    Model learned = model;
    model.correct({2}, 0);
    learned.learn({2}, 0);
    CHECK(difference(with_bias(learned), with_bias(model)) < 1e-15);

    Model crowded(1, 4);
    crowded.set_bias({0, 6, 5, 1});
    crowded.correct({2}, 0);
    CHECK(crowded.scores({2}).isApprox(Eigen::Vector4d(13, 10, 10, 3) / 3));
}

TEST_CASE("correct clears the threshold, in any scalar, or changes nothing") {
    Perceptron<> single(2, 3);
    CHECK(single.correct({1, 2}, -1));
    CHECK(single.scores({1, 2}) == doctest::Approx(-4));
    CHECK_FALSE(single.correct({1, 2}, -1));
    MulticlassPerceptron<std::int8_t, ArgmaxOrReject> integer(2, 3, 20);
    CHECK(integer.correct({1, 2}, 2));
    CHECK(integer.predict({1, 2}) == 2);
    const auto before = integer;
    CHECK_FAILS(integer.correct(Eigen::Vector2i(1000, 0), 0), "overflows the weights");
    CHECK(same_model(integer, before));
    Perceptron<float> huge(1);
    huge.set_weights({1e12F});
    CHECK(huge.correct({3}, -1));
    CHECK(huge.predict({3}) == -1);
}

TEST_CASE_FIXTURE(Fitted, "new weights end the fit's units") {
    model.set_weights(Rows<double>::Zero(8, 12));
    model.set_bias(Eigen::VectorXd::Zero(8));
    model.learn(train.x.row(0), 3, FixedIncrement{});
    CHECK(model.weights().row(3) == train.x.row(0));
}

TEST_CASE_FIXTURE(Fitted, "warm starts on a few rows do no harm") {
    const Model before = model;
    for (Index i = 0; i < 100; ++i) {
        const Index count = i == 0 ? 10 : 20;
        model.fit(train.x.middleRows(20 * i, count), train.y.segment(20 * i, count), {.warm_start = true});
        if (i == 0 || i == 99) check_no_worse_than(before);
    }
}

TEST_CASE_FIXTURE(Fitted, "a warm start on many rows learns from them") {
    const Model from_all = model;
    model.fit(train.x.topRows(40), train.y.head(40));
    model.fit(train.x, train.y, {.warm_start = true});
    check_no_worse_than(from_all);
}

}  // namespace learning_on_test

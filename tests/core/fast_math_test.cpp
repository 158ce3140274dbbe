// A program of its own, built with -ffast-math, under which the compiler assumes that no number is NaN. It
// also turns Eigen's default layout round.
#define EIGEN_DEFAULT_TO_ROW_MAJOR

#include "../support/checks.hpp"

TEST_CASE_TEMPLATE("NaN and infinity are refused under -ffast-math", T, float, long double) {
    for (const char* spelling : {"nan", "inf"}) {
        const auto bad = static_cast<T>(std::strtod(spelling, nullptr));
        for (const Index inputs : {3, 40, 500}) {
            auto data = whole_numbers<T>(70, inputs, 5, 1);
            data.x(33, 2) = bad;
            MulticlassPerceptron<T> model(inputs, 5);
            on_every_path([&] {
                CHECK_FAILS(model.fit(data.x, data.y), "row 33 holds NaN");
                CHECK_FAILS(model.fit(data.x, data.y, Options::textbook(1)), "row 33 holds NaN");
                CHECK_FAILS(model.predict(data.x), "row 33 holds NaN");
                CHECK_FAILS(model.learn(data.x.row(33), 0), "holds NaN");
                CHECK_FAILS(Perceptron<T>(inputs).predict(data.x.row(33)), "holds NaN");
            });
            SparseRows<T> sparse(1, inputs);
            sparse.insert(0, 1) = bad;
            CHECK_FAILS(model.predict(sparse), "row 0 holds NaN");
            CHECK_FAILS(model.set_threshold(bad), "threshold");
            CHECK_FAILS(model.learn(data.x.row(0), 0, FixedIncrement{static_cast<double>(bad)}), "rate");
            CHECK_FAILS(Perceptron<int>(inputs).predict(data.x.row(33)), "not a whole number");
        }
    }
}

TEST_CASE("Eigen's default layout changes no result") {
    const auto data = clouds<float>(300, 5, 3, 3, 1);
    MulticlassPerceptron<float, Softmax> model(5, 3);
    CHECK(model.fit(data.x, data.y).errors.value_or(300) < 30);
    CHECK(model.scores(data.x).row(200).isApprox(model.scores(data.x.row(200)).transpose(), 1e-4F));
    CHECK(model.predict(data.x).row(200).isApprox(model.predict(data.x.row(200)).transpose(), 1e-4F));
}

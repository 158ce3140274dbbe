// Parts of training whose faults a whole fit would absorb.

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace parts_test {

TEST_CASE("some of the samples are a fair part, also where the classes come in turns") {
    const Rows<double> x = Rows<double>::Zero(2000, 1);
    const Examples<double> examples{{"fit", x, 1}, Eigen::Vector2i(0, 1).replicate(1000, 1), 2};
    CHECK(std::abs(examples.labels(examples.some(1000)).sum() - 500) < 60);
}

TEST_CASE("the shuffle is Fisher and Yates's, on SplitMix64") {
    std::vector order{0, 1, 2, 3, 4, 5, 6, 7};
    Random{1}.shuffle(order);
    CHECK(order == std::vector{4, 6, 7, 5, 3, 2, 0, 1});  // from the same steps in Python
}

TEST_CASE("a spread that is measured chunk by chunk is that of the whole") {
    const Rows<double> x = Eigen::VectorXd::LinSpaced(5001, 0, 5000);
    detail::Team alone;
    const detail::InputSpread spread =
        detail::measure(Samples<double>("test", x, 1), {5001}, alone).inputs[0];
    CHECK(spread.mean == doctest::Approx(2500));
    CHECK(spread.deviation == doctest::Approx(std::sqrt((5001.0 * 5001 - 1) / 12)));
}

TEST_CASE("the average stays true when the weights are rewritten") {
    const Rows<double> x = Rows<double>::Ones(4, 1);
    const Examples<double> examples{{"test", x, 1}, Eigen::VectorXi::Ones(4), 2};
    detail::Team alone;
    detail::Trainer<double> trainer({{1, 1}}, examples, Options::textbook(),
                                    detail::Pupil<double>::by(FixedIncrement{}), alone);
    trainer.start_average();
    trainer.pass({4});  // the weight is 1 after each sample
    trainer.double_weights();
    trainer.pass({4});  // and now 2
    CHECK(trainer.average().parameters().weights()(0, 0) == 1.5);
}

TEST_CASE("the last weights are returned if they get every sample right and the average does not") {
    Perceptron<> gate(2, 1);
    const Options averaged = changed(Options::textbook(), [](Options& o) { o.keep = Keep::average; });
    CHECK(gate.fit({{1, 1}, {1, 0}, {0, 1}, {0, 0}}, {1, -1, -1, -1}, averaged).converged);
    CHECK(with_bias(gate) == Eigen::RowVector3d(4, 5, -7));
}

TEST_CASE("two separated samples do not make a model sure") {
    Perceptron<> model(1);
    model.fit({{-1}, {1}}, {-1, 1});
    // The smoothed target is 3/4, and the factor is then rounded to a power of two.
    CHECK(std::abs(std::log2(model.scores({1}) / std::log(3))) <= 0.52);
}

TEST_CASE("separation needs only a few looks at a large set") {
    const auto data = separable(40000, 20, 2, 0.001, 1);
    CHECK(Perceptron<>(20).fit(data.x, data.bipolar(), Options::until_separated(12)).converged);
}

TEST_CASE("the drift of the average crosses a long, narrow valley") {
    auto data = separable(3000, 10, 2, 0.01, 2);
    const Eigen::VectorXd common = 30 * Draw(3).normals(3000, 1);
    data.x.rightCols(9).colwise() += common;
    data.x.col(0) += common;
    Rows<double> x(3000, 11);
    x << data.x, common;
    const Report report = Perceptron<>(11).fit(x, data.bipolar(), Options::until_separated());
    CHECK(report.converged);
    CHECK(report.epochs < 100);
    CHECK(*std::max_element(report.mistakes.begin(), report.mistakes.end()) <= 3000);
}

}  // namespace parts_test

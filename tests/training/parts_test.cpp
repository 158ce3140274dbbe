// Parts of training whose faults a whole fit would absorb.

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace {

detail::DenseBatch<double> batch_of(const Rows<double>& x) {
    return detail::batch_of_grid<double>("test", x.data(), x.rows(), x.cols(), x.cols(), 1);
}

}  // namespace

TEST_CASE("the shuffle is Fisher and Yates's, on SplitMix64") {
    std::vector order{0, 1, 2, 3, 4, 5, 6, 7};
    detail::Random{1}.shuffle(order);
    CHECK(order == std::vector{4, 6, 7, 5, 3, 2, 0, 1});  // from the same steps in Python
}

TEST_CASE("moments gathered chunk by chunk are those of the whole") {
    const Rows<double> x = Eigen::VectorXd::LinSpaced(5001, 0, 5000);
    detail::Moments moments(1);
    moments.add(batch_of(x), {5001});
    CHECK(moments.mean[0] == doctest::Approx(2500));
    CHECK(moments.deviation(0) == doctest::Approx(std::sqrt((5001.0 * 5001 - 1) / 12)));
}

TEST_CASE("the average stays true when the weights are rewritten") {
    const Rows<double> x = Rows<double>::Ones(4, 1);
    const std::vector labels{1, 1, 1, 1};
    const auto batch = batch_of(x);
    detail::Trainer<detail::DenseBatch<double>, FixedIncrement> trainer({1, 1, nullptr, 0, 0, 0, true}, {});
    trainer.pass({batch, labels.data()}, {4});  // the weight is 1 after each sample
    trainer.double_weights();
    trainer.pass({batch, labels.data()}, {4});  // and now 2
    detail::Alone alone;
    CHECK(*trainer.read(trainer.mean_state(alone)).row(0) == 1.5);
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

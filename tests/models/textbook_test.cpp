#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace textbook_test {

const std::vector<std::array<int, 2>> binary{{1, 1}, {1, 0}, {0, 1}, {0, 0}};
const std::vector<std::array<int, 2>> bipolar{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
const std::array and_targets{1, -1, -1, -1};

template <class T, class Threshold>
void check_and(const std::vector<std::array<int, 2>>& samples, Threshold threshold,
               const Eigen::RowVector3d& weights, Index updates, int epochs) {
    Perceptron<T> gate(2, threshold);
    const Report report = gate.fit(samples, and_targets, Options::textbook());
    CHECK(with_bias(gate) == weights);
    CHECK(report.converged);
    CHECK(report.stop == Stop::converged);
    CHECK(report.updates == updates);
    CHECK(report.epochs == epochs);
    CHECK(report.mistakes.back() == 0);
    CHECK(accuracy(and_targets, gate.predict(samples)) == 1);
}

struct Halving {
    double rate = 1;
    double operator()(double /*shortfall*/, double /*squared_norm*/) const { return rate / 2; }
};

TEST_CASE_TEMPLATE("the AND gate takes the textbook's steps", T, double, long double, std::int16_t,
                   std::int64_t) {
    if constexpr (std::floating_point<T>) check_and<T>(binary, 0.2, {2, 3, -4}, 22, 10);
    check_and<T>(binary, 1, {4, 5, -7}, 37, 16);
    check_and<T>(binary, 2, {6, 7, -10}, 54, 23);
    check_and<T>(bipolar, 0, {1, 1, -1}, 3, 2);
    check_and<T>(bipolar, 1, {2, 2, -2}, 6, 3);
}

TEST_CASE("XOR does not converge, and the report says why") {
    Perceptron<> gate(2);
    const Report report = gate.fit(bipolar, {-1, 1, 1, -1}, Options::textbook(50));
    CHECK_FALSE(report.converged);
    CHECK(report.stop == Stop::epoch_limit);
    CHECK(report.mistakes == std::vector<Index>(50, 4));
    CHECK(report.margin_bound == 0);
    CHECK(report.summary().find("no linear boundary separates") != std::string::npos);
}

TEST_CASE("the reported margin is the least lead over the norm, and lies within the bound") {
    Perceptron<> gate(2);
    const Report report = gate.fit(bipolar, and_targets, Options::textbook());
    CHECK(report.margin.value_or(0) == doctest::Approx(1 / std::sqrt(3)));
    CHECK(report.margin_bound.value_or(0) == doctest::Approx(std::sqrt(3) / 3));
}

TEST_CASE("separable data converges within the bound from zero, and from any weights at any rate") {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        Draw draw(seed);
        const int inputs = draw.between(1, 20);
        const Eigen::VectorXd truth = draw.normals(inputs + 1, 1).col(0).normalized();
        constexpr double margin = 0.1;
        Rows<double> x(60, inputs);
        Eigen::VectorXi targets(60);
        for (Index i = 0; i < x.rows();) {
            x.row(i) = draw.normals(1, inputs);
            const double score = x.row(i).dot(truth.head(inputs)) + truth[inputs];
            targets[i] = score > 0 ? 1 : -1;
            if (std::abs(score) > margin) ++i;
        }
        const double threshold = draw.uniform();
        const FixedIncrement rule{0.05 + 0.95 * draw.uniform()};
        Perceptron<> model(inputs, threshold);
        const Report report = model.fit(x, targets, Options::textbook(100000), rule);
        CHECK(report.converged);
        CHECK(static_cast<double>(report.updates) <=
              (x.rowwise().squaredNorm().maxCoeff() + 1 + 2 * threshold / rule.rate) / (margin * margin));
        CHECK(report.margin_bound.value_or(0) >= margin);

        model.set_weights(10 * draw.normals(inputs, 1).col(0));
        model.set_bias(10 * draw.normal());
        CHECK(model
                  .fit(x, targets,
                       changed(Options::textbook(100000), [](Options& o) { o.warm_start = true; }), rule)
                  .converged);
        CHECK(model.predict(x) == targets);
    }
}

TEST_CASE("an m-class update moves two rows by opposite amounts, and at rate 1 leaves a lead of 1") {
    const auto data = clouds(200, 9, 6, 1, 1);
    MulticlassPerceptron<> model(9, 6);
    int corrections = 0;
    for (Index i = 0; i < data.x.rows(); ++i) {
        const Rows<double> before = with_bias(model);
        const int winner = model.predict(data.x.row(i));
        CHECK(model.learn(data.x.row(i), data.y[i]) == (winner != data.y[i]));
        const Rows<double> change = with_bias(model) - before;
        CHECK((change.rowwise().norm().array() > 0).count() == (winner == data.y[i] ? 0 : 2));
        if (winner == data.y[i]) continue;
        ++corrections;
        CHECK(change.row(data.y[i]).isApprox(-change.row(winner)));
        const Eigen::VectorXd scores = model.scores(data.x.row(i));
        CHECK(scores[data.y[i]] - scores[winner] == doctest::Approx(1));
    }
    CHECK(corrections > 50);
}

TEST_CASE("both m-class rules separate separable data from random weights, at any rate") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        Draw draw(seed);
        const auto data = separable(80, 6, 4, 0.2, seed);
        const Options resumed = changed(Options::textbook(100000), [](Options& o) { o.warm_start = true; });
        MulticlassPerceptron<> model(6, 4);
        model.set_weights(draw.normals(4, 6));
        CHECK(model.fit(data.x, data.y, resumed, ModifiedDelta{0.05 + 0.95 * draw.uniform()}).converged);
        model.set_weights(draw.normals(4, 6));
        CHECK(model.fit(data.x, data.y, resumed, FixedIncrement{0.05 + 0.95 * draw.uniform()}).converged);
        CHECK(model.predict(data.x) == data.y);
    }
}

TEST_CASE("fit starts from zero, and a warm start goes on as an unbroken run would") {
    const auto data = whole_numbers<double>(100, 6, 3, 1);
    MulticlassPerceptron<> unbroken(6, 3);
    MulticlassPerceptron<> resumed(6, 3);
    unbroken.fit(data.x, data.y, Options::textbook(5), FixedIncrement{});
    resumed.fit(data.x, data.y, Options::textbook(9), FixedIncrement{});
    resumed.fit(data.x, data.y, Options::textbook(3), FixedIncrement{});
    resumed.fit(data.x, data.y, changed(Options::textbook(2), [](Options& o) { o.warm_start = true; }),
                FixedIncrement{});
    CHECK(same_model(unbroken, resumed));
}

TEST_CASE("a user's rule works in learn and in fit, and the rate scales the step") {
    Perceptron<> learned(2);
    learned.learn({2, 4}, 1, Halving{0.5});
    CHECK(with_bias(learned) == Eigen::RowVector3d(0.5, 1, 0.25));
    learned.learn({1, 0}, -1, FixedIncrement{0.25});
    CHECK(with_bias(learned) == Eigen::RowVector3d(0.25, 1, 0));
    Perceptron<> fitted(2);
    fitted.fit(binary, and_targets, Options::textbook(), Halving{});
    CHECK(with_bias(fitted) == Eigen::RowVector3d(1, 1.5, -2));
}

TEST_CASE("the modified delta rule of a single output measures the shortfall from the threshold") {
    Perceptron<> model(1, 3);
    model.learn({1}, -1, ModifiedDelta{0.5});  // s = 0.5 (1 + 3) / (2 · 2)
    CHECK(with_bias(model) == Eigen::RowVector2d(-0.5, -0.5));
}

}  // namespace textbook_test

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace fit_test {

using Model = MulticlassPerceptron<>;

template <class Matrix>
double fitted_accuracy(const Matrix& x, const Eigen::VectorXi& y, int classes, const Options& options = {}) {
    Model model(x.cols(), classes);
    model.fit(x, y, options);
    return accuracy(y, model.predict(x));
}

/// One sample in 101 is of class 1.
Labelled<Rows<double>> rare_class() {
    Labelled<Rows<double>> data{Draw(1).normals(10100, 3), Eigen::VectorXi::Zero(10100)};
    data.y.head(100).setOnes();
    data.x.topRows(100).array() += 1.5;
    return data;
}

TEST_CASE("the default fit ends with no errors on the logic gates, beyond any threshold") {
    const Eigen::MatrixXd x{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    for (unsigned gate = 0; gate < 16; ++gate) {
        Eigen::Vector4i targets;
        for (unsigned i = 0; i < 4; ++i) targets[i] = (gate >> i & 1U) != 0 ? 1 : -1;
        const bool separable = gate != 6 && gate != 9;
        Perceptron<> model(2, gate % 2 == 0 ? 0 : 50);
        CHECK(model.fit(x, targets).converged == separable);
        CHECK((model.predict(x) == targets) == separable);
        Perceptron<int> integer(2, 1);
        CHECK(integer.fit(x, targets).converged == separable);
        CHECK((integer.predict(x) == targets) == separable);
    }
}

TEST_CASE("shuffling is the same everywhere, and depends on the seed alone") {
    CHECK(Random{0}.next() == 0xe220a8397b1dcdafU);  // SplitMix64's first output
    const auto data = clouds(300, 5, 3, 1.5, 1);
    const auto fitted = [&](std::uint64_t seed) {
        Model model(5, 3);
        model.fit(data.x, data.y, {.seed = seed});
        return with_bias(model);
    };
    CHECK(fitted(1) == fitted(1));
    CHECK(fitted(1) != fitted(2));
}

TEST_CASE("the units of a column and the order of the rows do not matter") {
    auto data = clouds(3000, 6, 4, 2, 2);
    const double plain = fitted_accuracy(data.x, data.y, 4);
    Rows<double> x = data.x;
    x.col(0) *= 1e6;
    x.col(1).array() += 1e6;
    x.col(2) *= 1e-200;
    x.col(3) *= 1e200;
    CHECK(std::abs(fitted_accuracy(x, data.y, 4) - plain) < 0.01);
    CHECK(std::abs(fitted_accuracy(SparseRows<double>(x.sparseView(0, 0)), data.y, 4) - plain) < 0.01);

    std::vector<int> order(3000);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return data.y[a] < data.y[b]; });
    for (int i = 0; i < 3000; ++i) x.row(i) = data.x.row(order[static_cast<std::size_t>(i)]);
    std::sort(data.y.begin(), data.y.end());
    CHECK(std::abs(fitted_accuracy(x, data.y, 4) - plain) < 0.01);
}

TEST_CASE("timestamps in float can decide the class, and do not drown the other inputs") {
    Draw draw(3);
    Rows<float> x = draw.normals<float>(2000, 3);
    const Eigen::VectorXi y = (x.col(0).array() + x.col(1).array() > 0).cast<int>();
    x.col(0) = x.col(0).array() * 86400 + 1.7e9F;
    x.col(2) = x.col(2).array() * 100 + 1.7e9F;
    Perceptron<float, Step> model(3);
    model.fit(x, y);
    CHECK(accuracy(y, model.predict(x)) > 0.985);
}

TEST_CASE("constant columns, duplicate rows, and classes with one sample or none all work") {
    const Eigen::MatrixXd x{{7, 0, 0}, {7, 0, 0}, {7, 0, 1}, {7, 0, 1}, {7, 0, 9}};
    const Eigen::VectorXi y{{0, 0, 1, 1, 3}};
    Model model(3, 4);
    CHECK(model.fit(x, y).converged);
    CHECK(model.weights().leftCols(2).isZero());
    CHECK(model.fit(x.topRows(1), {2}).converged);
    CHECK(model.predict(x.row(0)) == 2);
}

TEST_CASE("dense and sparse samples train the same model") {
    auto data = whole_numbers<double>(400, 30, 4, 4);
    data.x.col(3).array() += 1000;  // centred on the spot
    data.x(17, 3) = 0;              // but absent from one sample
    data.x.col(9).setZero();
    const SparseRows<double> sparse = data.x.sparseView();
    Model from_dense(30, 4);
    Model from_sparse(30, 4);
    for (const bool warm : {false, true}) {
        const Options options{.epochs = 3, .warm_start = warm};
        CHECK(from_dense.fit(data.x, data.y, options).updates ==
              from_sparse.fit(sparse, data.y, options).updates);
        CHECK(difference(with_bias(from_dense), with_bias(from_sparse)) < 1e-8);
    }
    const Model before = from_dense;
    for (Index i = 0; i < 40; ++i)
        CHECK(from_dense.learn(data.x.row(i), data.y[i]) == from_sparse.learn(sparse.row(i), data.y[i]));
    CHECK(difference(with_bias(from_dense), with_bias(from_sparse)) < 1e-8);
    CHECK_FALSE(same_model(from_dense, before));
}

TEST_CASE("a sample of weight 0 is as good as absent, and a textbook step is multiplied by the weight") {
    const auto data = clouds(200, 4, 3, 1.5, 5);
    Options options{.epochs = 5, .sample_weights = std::vector<double>(100, 3)};
    options.sample_weights.resize(200, 0);
    Model weighted(4, 3);
    Model shortened(4, 3);
    CHECK(weighted.fit(data.x, data.y, options).errors ==
          shortened.fit(data.x.topRows(100), data.y.head(100), {.epochs = 5}).errors);
    CHECK(difference(with_bias(weighted), with_bias(shortened)) < 1e-12);

    Perceptron<> single(1);
    single.fit({{2}}, {-1}, changed(Options::textbook(1), [](Options& o) {
                   o.sample_weights = {3};
                   o.class_weights = {5, 1};
               }));
    CHECK(with_bias(single) == Eigen::RowVector2d(-30, -15));
}

TEST_CASE("balancing finds a class of one in a hundred") {
    const auto data = rare_class();
    Model model(3, 2);
    model.fit(data.x, data.y);
    CHECK(ConfusionMatrix(data.y, model.predict(data.x)).recall(1) < 0.5);
    model.fit(data.x, data.y, {.balanced = true});
    const ConfusionMatrix balanced(data.y, model.predict(data.x));
    CHECK(balanced.recall(0) > 0.85);  // the best possible is 0.90 for both
    CHECK(balanced.recall(1) > 0.85);
}

TEST_CASE("calibrated scores are the log-odds that made the labels") {
    Draw draw(6);
    const Rows<double> x = draw.normals(20000, 2);
    Eigen::VectorXi targets(x.rows());
    for (Index i = 0; i < x.rows(); ++i)
        targets[i] = draw.uniform() < 1 / (1 + std::exp(-(2 * x(i, 0) - x(i, 1) + 0.5))) ? 1 : -1;
    Perceptron<> model(2);
    model.fit(x, targets);
    CHECK(difference(Eigen::RowVector3d(2, -1, 0.5), with_bias(model)) < 0.06);
}

TEST_CASE("learn after a default fit keeps the accuracy, and can still overturn a prediction") {
    auto data = clouds(3000, 8, 3, 2, 7);
    data.x = data.x.array() * 1000 + 50000;
    Model model(8, 3);
    model.fit(data.x, data.y);
    const double before = accuracy(data.y, model.predict(data.x));
    for (Index i = 0; i < 100; ++i) model.learn(data.x.row(i), data.y[i]);
    CHECK(accuracy(data.y, model.predict(data.x)) > before - 0.01);

    const int other = (model.predict(data.x.row(0)) + 1) % 3;
    for (int i = 0; i < 200; ++i) model.learn(data.x.row(0), other);
    CHECK(model.predict(data.x.row(0)) == other);
}

TEST_CASE("a warm start goes on in the units of the fit before") {
    auto data = clouds(2000, 8, 3, 2, 8);
    data.x = data.x.array() * 1000 + 50000;
    Model model(8, 3);
    model.fit(data.x, data.y);
    const double before = accuracy(data.y, model.predict(data.x));
    model.fit(data.x.topRows(30), data.y.head(30), {.epochs = 1, .warm_start = true});
    CHECK(accuracy(data.y, model.predict(data.x)) > before - 0.02);
}

TEST_CASE("the pocket holds the best weights of any epoch") {
    const auto data = clouds(300, 4, 3, 1, 9);
    Model model(4, 3);
    double best = 0;
    model.fit(data.x, data.y, Options::textbook(30), {}, [&](const Model& now, const Report&) {
        best = std::max(best, accuracy(data.y, now.predict(data.x)));
        return true;
    });
    CHECK(accuracy(data.y, model.predict(data.x)) < best);
    const Report report =
        model.fit(data.x, data.y, changed(Options::textbook(30), [](Options& o) { o.keep = Keep::best; }));
    CHECK(accuracy(data.y, model.predict(data.x)) == best);
    CHECK(report.errors == std::lround(300 * (1 - best)));
}

TEST_CASE("the callback sees the model that stopping gives, and does not disturb the run") {
    const auto data = clouds(500, 4, 3, 1, 10);
    Model model(4, 3);
    Model seen = model;
    const Report report = model.fit(data.x, data.y, {}, {}, [&](const Model& now, const Report& so_far) {
        seen = now;
        return so_far.epochs < 3;
    });
    CHECK(report.stop == Stop::callback);
    CHECK(report.mistakes.size() == 3);
    CHECK(same_model(model, seen));
    model.fit(data.x, data.y, {}, {}, [&](const Model& now, const Report&) {
        seen = now;
        return true;
    });
    CHECK(same_model(model, seen));
    CHECK(seen.fit(data.x, data.y).stop == Stop::plateau);
    CHECK(same_model(model, seen));
}

TEST_CASE("until_separated ends with no errors on separable data, however thin the margin") {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        const int classes = 2 + static_cast<int>(seed % 3) * 2;
        const auto data = separable(3000, 12, classes, 0, seed);
        Model model(12, classes);
        const Report report = model.fit(data.x, data.y, Options::until_separated());
        CHECK(report.converged);
        CHECK(report.epochs < 60);
        CHECK(model.predict(data.x) == data.y);
        CHECK(report.margin.value_or(1) <= report.margin_bound.value_or(0));
    }
    const auto data = separable(500, 5, 2, 0.05, 1);
    Perceptron<> wary(5, 40);
    CHECK(wary.fit(SparseRows<double>(data.x.sparseView()), data.bipolar(), Options::until_separated())
              .converged);
    CHECK(wary.predict(data.x) == data.bipolar());
    Perceptron<int> integer(5, 40);
    const Eigen::MatrixXi whole = (data.x * 1000).cast<int>();
    CHECK(integer.fit(whole, data.bipolar(), Options::until_separated()).converged);
    CHECK(integer.predict(whole) == data.bipolar());
}

TEST_CASE("until_separated says when its budget runs out, and still returns good weights") {
    const auto data = clouds(2000, 5, 3, 2, 11);
    Model model(5, 3);
    const Report report = model.fit(data.x, data.y, Options::until_separated(600));
    CHECK_FALSE(report.converged);
    CHECK(report.stop == Stop::epoch_limit);
    CHECK(report.margin_bound.value_or(1) < 0.01);
    CHECK(accuracy(data.y, model.predict(data.x)) > fitted_accuracy(data.x, data.y, 3) - 0.005);
}

TEST_CASE("an input that is constant in one fit keeps its weight, and can be learned later") {
    auto data = separable(600, 3, 2, 0.1, 1);
    Model model(3, 2);
    model.fit(data.x, data.y, Options::textbook());
    model.fit(data.x.topRows(1), data.y.head(1), {.warm_start = true});
    CHECK(accuracy(data.y, model.predict(data.x)) > 0.95);

    data.y = (data.x.col(0).array() > 0).cast<int>();
    Rows<double> blind = data.x;
    blind.col(0).setZero();
    model.fit(blind, data.y);
    for (Index i = 0; i < 1800; ++i) model.learn(data.x.row(i % 600), data.y[i % 600]);
    CHECK(accuracy(data.y, model.predict(data.x)) > 0.9);
}

TEST_CASE("a few wild values do not disable their input") {
    auto data = clouds(2000, 3, 3, 3, 12);
    const double clean = fitted_accuracy(data.x, data.y, 3);
    for (Index i = 0; i < 20; ++i) data.x(i * 97, i % 3) = i % 3 == 0 ? -999 : 1e6 * static_cast<double>(i);
    CHECK(fitted_accuracy(data.x, data.y, 3) > clean - 0.02);
    CHECK(fitted_accuracy(SparseRows<double>(data.x.sparseView()), data.y, 3) > clean - 0.02);
    Perceptron<> single(3);
    single.fit(data.x.bottomRows(100), data.bipolar().tail(100));
    const double few_but_clean = accuracy(data.bipolar(), single.predict(data.x));
    single.fit(data.x, data.bipolar());
    CHECK(accuracy(data.bipolar(), single.predict(data.x)) > few_but_clean - 0.01);
}

TEST_CASE("the threshold counts in a single output's errors, and plays no part in m-class training") {
    const auto data = clouds(500, 4, 3, 1, 13);
    Perceptron<> wary(4, 1);
    const Report report = wary.fit(data.x, data.bipolar());
    CHECK(report.errors == (wary.predict(data.x).array() != data.bipolar().array()).count());
    Model plain(4, 3);
    Model rejecting(4, 3, 5);
    CHECK(plain.fit(data.x, data.y, Options::textbook(3)).updates ==
          rejecting.fit(data.x, data.y, Options::textbook(3)).updates);
    CHECK_FAILS(Perceptron<>(1, 1.79e308).fit({{1}, {2}, {9}}, {1, -1, -1}), "overflow");
}

}  // namespace fit_test

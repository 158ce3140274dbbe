// Wild values, and probabilities that can be believed.

#include "../support/checks.hpp"

namespace dirty_test {

using Model = MulticlassPerceptron<>;
using Data = Labelled<Rows<double>>;

template <class Matrix>
Model fitted(const Matrix& x, const Eigen::VectorXi& y, int classes, const Options& options = {}) {
    Model model(x.cols(), classes);
    model.fit(x, y, options);
    return model;
}

/// `plant` spoils the training samples. The model must be as good on clean samples as without that.
void check_like_clean(const std::function<void(Rows<double>&, Draw&)>& plant) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        Draw draw(seed);
        const Index samples = seed % 3 == 0 ? 400 : seed % 3 == 1 ? 2000 : 9000;
        Data all = clouds(samples + 3000, draw.between(2, 12), draw.between(2, 4), 1.8, seed);
        all.x = all.x.array() * 10 + 50;
        Data train = all.part(0, samples);
        const Data test = all.part(samples, 3000);
        const Model clean = fitted(train.x, train.y, all.classes);
        plant(train.x, draw);
        const Model dirty = seed % 2 == 0
                                ? fitted(train.x, train.y, all.classes)
                                : fitted(SparseRows<double>(train.x.sparseView()), train.y, all.classes);
        CHECK(accuracy_of(dirty, test) > accuracy_of(clean, test) - 0.015);
        CHECK(log_loss_of(dirty, test) < 1.15 * log_loss_of(clean, test));
    }
}

int any_below(Index count, Draw& draw) {
    return draw.between(0, static_cast<int>(count) - 1);
}

/// Labels that are 1 with the chance logistic(w·x + bias), for `inputs` weights of this norm.
Data logistic(Index samples, Index inputs, double norm, double bias, std::uint64_t seed) {
    Draw draw(seed);
    Data data{draw.normals(samples, inputs), Eigen::VectorXi(samples)};
    for (Index i = 0; i < samples; ++i)
        data.y[i] =
            draw.uniform() < 1 / (1 + std::exp(-data.x.row(i).sum() * norm / std::sqrt(inputs) - bias)) ? 1
                                                                                                        : 0;
    return data;
}

Eigen::ArrayXd chances_of_one(const Model& model, const Rows<double>& x) {
    const Eigen::MatrixXd z = model.scores(x);
    return 1 / (1 + (z.col(0) - z.col(1)).array().exp());
}

TEST_CASE("wild cells cost nothing") {
    check_like_clean([](Rows<double>& x, Draw& draw) {
        for (Index i = 0; i <= x.rows() / 100; ++i)
            x(any_below(x.rows(), draw), any_below(x.cols(), draw)) =
                std::pow(10, draw.between(4, 12)) * (i % 2 == 0 ? 1 : -1);
    });
}

TEST_CASE("wild rows cost nothing") {
    check_like_clean([](Rows<double>& x, Draw& draw) {
        x.row(0).setConstant(1e12);
        for (Index i = 0; i < x.rows() / 200; ++i) x.row(any_below(x.rows(), draw)) *= 1e4;
    });
}

TEST_CASE("codes for missing values cost nothing") {
    check_like_clean([](Rows<double>& x, Draw& draw) {
        for (Index i = 0; i < x.rows() / 20; ++i) {
            x(any_below(x.rows(), draw), 0) = -999;
            x(any_below(x.rows(), draw), 1) = 9999;
        }
    });
}

TEST_CASE("a wild value in a rare flag does not hide the flag") {
    Data data{Draw(1).normals(6000, 3), Eigen::VectorXi::Zero(6000)};
    data.x.col(0).setZero();
    for (Index i = 3; i < 6000; i += 50) data.x(i, 0) = data.y[i] = 1;
    Data dirty = data;
    dirty.x(4001, 0) = 99999;
    CHECK(accuracy_of(fitted(dirty.x, dirty.y, 2), data) == 1);
}

TEST_CASE("an input with two far-apart kinds of value is not wild") {
    Data data{Draw(2).normals(3000, 2), Eigen::VectorXi::Zero(3000)};
    for (Index i = 0; i < 3000; ++i) data.y[i] = i % 4 == 0 || data.x(i, 0) < -1 ? 1 : 0;
    for (Index i = 0; i < 3000; i += 4) data.x(i, 0) += 1e6;
    CHECK(accuracy_of(fitted(data.x, data.y, 2), data) > 0.85);
}

TEST_CASE("long tails do not hide the input that decides") {
    Data data{Draw(3).normals(2000, 4), Eigen::VectorXi(2000)};
    data.x.rightCols(3) = (3 * data.x.rightCols(3)).array().exp();
    data.y = (data.x.col(0).array() > 1.5).cast<int>();
    data.x.col(0) += data.y.cast<double>();
    CHECK(accuracy_of(fitted(data.x, data.y, 2), data) > 0.99);
}

TEST_CASE("rare inputs of pure noise are not inflated") {
    const Data signal = clouds(4400, 2, 2, 1, 4);
    Data data{Rows<double>::Zero(4400, 172), signal.y};
    data.x.leftCols(2) = signal.x;
    Draw draw(4);
    for (Index i = 0; i < 4400; ++i) data.x(i, 2 + draw.between(0, 169)) = 1;
    const double alone =
        accuracy_of(fitted(signal.x.topRows(400), signal.y.head(400), 2), signal.part(400, 4000));
    CHECK(accuracy_of(fitted(data.x.topRows(400), data.y.head(400), 2), data.part(400, 4000)) > alone - 0.04);
}

TEST_CASE("few samples of many inputs do not give certainty") {
    double loss = 0;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        const Data all = logistic(3200, 150, 3, 0, seed);
        const Data test = all.part(200, 3000);
        const Model model = fitted(all.x.topRows(200), all.y.head(200), 2);
        const Eigen::ArrayXd chances = chances_of_one(model, test.x);
        CHECK(((chances > 0.99 && test.y.array() == 0) || (chances < 0.01 && test.y.array() == 1)).count() <
              15);
        loss += log_loss_of(model, test) / 8;
    }
    CHECK(loss < 0.64);
}

TEST_CASE("the probabilities of a rare class add up to its count") {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
        const Data data = logistic(100000, 5, 1.5, -8, seed);
        const double ratio = chances_of_one(fitted(data.x, data.y, 2), data.x).sum() / data.y.sum();
        CHECK(ratio == doctest::Approx(1).epsilon(0.1));
    }
}

TEST_CASE("sample weights count in the calibration") {
    const Data data = logistic(20000, 3, 1, 0, 5);
    Options options;
    for (const int label : data.y) options.sample_weights.push_back(label == 1 ? 4 : 1);
    const Model model = fitted(data.x, data.y, 2, options);
    CHECK(model.bias()[1] - model.bias()[0] == doctest::Approx(std::log(4)).epsilon(0.05));
}

TEST_CASE("no single sample sets the calibration, even without scaling") {
    const Data clean = logistic(1000, 3, 3, 0, 6);
    Data data = clean;
    data.x.row(0).setConstant(data.y[0] == 1 ? -1e6 : 1e6);
    const Options unscaled{.scale = false};
    CHECK(log_loss_of(fitted(data.x, data.y, 2, unscaled), clean) <
          1.1 * log_loss_of(fitted(clean.x, clean.y, 2, unscaled), clean));
}

TEST_CASE("with few samples to a class, several rivals share a step") {
    const Data all = separable(6000, 100, 150, 0, 7);
    CHECK(accuracy_of(fitted(all.x.topRows(3000), all.y.head(3000), 150), all.part(3000, 3000)) > 0.311);
}

TEST_CASE("an input that varies only by rounding does not drown the scores") {
    for (std::uint64_t seed = 1; seed < 4; ++seed) {
        auto data = clouds<float>(2000, 8, 3, 3, seed);
        Draw draw(2);
        for (const Index j : {5, 6, 7}) {
            for (float& x : data.x.col(j))
                x = draw.between(0, 1) == 0 ? 1000.0F : std::nextafter(1000.0F, 2000.0F);
        }
        MulticlassPerceptron<float> model(8, 3);
        model.fit(data.x, data.y);
        Model exact(8, 3);
        exact.set_parameters(Parameters<double>(model.parameters()));
        CHECK((exact.scores(data.x) - model.scores(data.x).cast<double>()).cwiseAbs().maxCoeff() < 0.5);
    }
}

TEST_CASE("a large input that was constant in the fit may start to vary under learn") {
    for (std::uint64_t seed = 1; seed < 4; ++seed) {
        Data data = clouds(3000, 8, 3, 3, seed);
        data.x.col(0).head(1000).setConstant(1e6);
        data.x.col(0).tail(2000) = 1e6 + 1e4 * Draw(5).normals(2000, 1).array();
        Model model = fitted(data.x.topRows(1000), data.y.head(1000), 3);
        const double before = accuracy_of(model, data.part(2000, 1000));
        for (Index i = 1000; i < 2000; ++i) model.learn(data.x.row(i), data.y[i]);
        CHECK(accuracy_of(model, data.part(2000, 1000)) > before - 0.02);
    }
}

}  // namespace dirty_test

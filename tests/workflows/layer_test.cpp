#include <perceptron/workflows/association.hpp>
#include <perceptron/workflows/cross_validation.hpp>
#include <perceptron/workflows/quantize.hpp>

#include "../support/files.hpp"

namespace layer_test {

using Model = MulticlassPerceptron<>;

/// Three rings, in awkward units, beside `extra` inputs of noise.
Labelled<Rows<double>> rings(Index samples, Index extra, std::uint64_t seed) {
    Labelled<Rows<double>> data{Draw(seed).normals(samples, 2 + extra), Eigen::VectorXi(samples), 3};
    for (Index i = 0; i < samples; ++i)
        data.y[i] = std::min(2, static_cast<int>(data.x.row(i).head(2).norm() / 0.8));
    data.x.col(0) = data.x.col(0).array() * 1e4 + 1e7;
    return data;
}

/// The inputs, then the square of each one's distance from its mean.
struct Squares {
    Eigen::RowVectorXd mean;

    void fit(const Examples<double>& examples, Index /*wanted*/, std::uint64_t /*seed*/) {
        mean = examples.samples.matrix(examples.some(1000)).colwise().mean();
    }
    Index units() const { return 2 * mean.size(); }
    void transform(Block<const double> x, Block<double> units) const {
        units << x, (x.rowwise() - mean).cwiseAbs2();
    }
    void fields(auto& archive) { archive.list("mean", mean); }
};

TEST_CASE_TEMPLATE("an association layer learns XOR and rings, in any units", Unit, Relu, BinaryThreshold) {
    const Eigen::MatrixXd gate{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    Layered<Model, Unit> model(2, Model(300, 3));
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        model.fit(gate, {0, 1, 1, 0}, {.seed = seed});
        CHECK(model.predict(gate) == Eigen::Vector4i(0, 1, 1, 0));
    }
    const auto train = rings(2000, 0, 1);
    const auto test = rings(1000, 0, 2);
    model.fit(train.x, train.y);
    CHECK(accuracy(test.y, model.predict(test.x)) > 0.92);
}

TEST_CASE("a layered model scores alike on every path, singly, in batches and sparse") {
    for (const Index units : {1, 7, 53}) {
        const auto data = rings(70, 60, 3);
        Layered model(62, Model(units, 3));
        model.fit(data.x, data.y, {.epochs = 2});
        Eigen::MatrixXd expected(70, 3);
        for (Index i = 0; i < 70; ++i) expected.row(i) = model.scores(data.x.row(i));
        on_every_path([&] {
            CHECK(difference(expected, model.scores(data.x)) < 1e-12);
            CHECK(difference(expected, model.scores(SparseRows<double>(data.x.sparseView()))) < 1e-12);
        });
    }
}

TEST_CASE("a layered model never hides a NaN, and survives a failed fit") {
    auto data = rings(100, 1, 4);
    Layered model(3, Model(20, 3));
    CHECK_FAILS(model.predict(data.x), "call fit first");
    model.fit(data.x, data.y);
    const Eigen::VectorXd before = model.scores(data.x.row(0));
    data.y[5] = 9;
    CHECK_FAILS(model.fit(data.x * 2, data.y), "row 5");
    CHECK(model.scores(data.x.row(0)) == before);
    data.x(40, 2) = support::nan;
    CHECK_FAILS(model.predict(data.x), "row 40 holds NaN");
    CHECK_FAILS(model.predict(data.x.row(40)), "holds NaN");
}

TEST_CASE("folds spread each class evenly, and no sample is predicted by a model that saw it") {
    const auto noise = whole_numbers<double>(120, 200, 2, 5);
    const std::vector<int> folds = stratified_folds(noise.y, 4);
    Eigen::Array<int, 2, 4> counts = Eigen::Array<int, 2, 4>::Zero();
    for (std::size_t i = 0; i < folds.size(); ++i) ++counts(noise.y[static_cast<Index>(i)], folds[i]);
    CHECK((counts.rowwise().maxCoeff() - counts.rowwise().minCoeff()).maxCoeff() <= 1);

    Model model(200, 2);
    CHECK(model.fit(noise.x, noise.y).converged);
    CHECK(accuracy(noise.y, cross_validate(model, noise.x, noise.y, 4)) < 0.65);
    const auto real = clouds(300, 200, 2, 4, 6);
    CHECK(accuracy(real.y, cross_validate(model, real.x, real.y)) > 0.95);
    CHECK_FAILS(cross_validate(model, real.x, real.y, 1), "2 <= folds");
}

TEST_CASE(
    "an integer model predicts as the one that it was made from, and cannot overflow within its range") {
    const auto data = clouds(2000, 20, 4, 2, 7);
    MulticlassPerceptron<double, ArgmaxOrReject> model(20, 4, 1);
    model.fit(data.x, data.y);
    const auto integer = quantize<std::int16_t>(model, {.largest_input = 30000, .input_scale = 4000});
    const auto expected = model.predict(data.x);
    const auto predicted = integer.predict((data.x * 4000).array().round().matrix());
    CHECK(std::inner_product(expected.begin(), expected.end(), predicted.begin(), 0, std::plus(),
                             std::not_equal_to()) <= 2);
    const Eigen::MatrixXi worst = integer.weights().cast<int>().cwiseSign() * 30000;
    CHECK(integer.scores(worst).maxCoeff() > 2000000000);
    CHECK(integer.scores(-worst).minCoeff() < -2000000000);
    CHECK_FAILS(quantize<std::int8_t>(model, {.largest_input = 0}), "> 0");
}

TEST_CASE("a user's own layer is fitted, streamed and saved") {
    const auto data = rings(3000, 0, 9);
    Layered model(2, Model(1, 3), Squares{});
    Stream stream(model);
    model.fit(data.x, data.y);
    CHECK(model.units() == 4);
    CHECK(accuracy(data.y, model.predict(data.x)) > 0.95);
    CHECK(load<decltype(model)>(Text(to_text(model))).scores(data.x) == model.scores(data.x));
    stream.learn(data.x, data.y);
    CHECK(accuracy(data.y, stream.model().predict(data.x)) > 0.93);
}

TEST_CASE("a layered model learns and is corrected one sample at a time") {
    const auto data = rings(3000, 0, 10);
    Layered model(2, Model(200, 3));
    model.fit(data.x.topRows(30), data.y.head(30));
    const double before = accuracy(data.y, model.predict(data.x));
    for (Index i = 30; i < 3000; ++i) model.learn(data.x.row(i), data.y[i]);
    CHECK(accuracy(data.y, model.predict(data.x)) > before + 0.05);
    const int other = (model.predict(data.x.row(0)) + 1) % 3;
    CHECK(model.correct(data.x.row(0), other));
    CHECK(model.predict(data.x.row(0)) == other);
}

TEST_CASE("a layered model that has been moved from is refused") {
    const auto data = rings(50, 0, 11);
    Layered model(2, Model(20, 3));
    const auto taken = std::move(model);
    CHECK_FAILS(model.fit(data.x, data.y), "1 <= inputs");  // NOLINT(*-use-after-move)
}

TEST_CASE("units on kindred inputs find what a few neighbours share among many inputs") {
    Draw draw(12);
    const Rows<double> sources = draw.normals(3000, 16);
    Rows<double> x = draw.normals(3000, 800) / 4;
    for (Index j = 0; j < 800; ++j) x.col(j) += sources.col(j / 50);
    const Eigen::VectorXi y = (sources.col(3).array().abs() > sources.col(9).array().abs()).cast<int>();
    Layered model(800, Model(400, 2));
    model.fit(x.topRows(2000), y.head(2000));
    CHECK(accuracy(y.tail(1000), model.predict(x.bottomRows(1000))) > 0.835);  // 0.81 with any inputs
}

TEST_CASE("neither a wild value nor many rare categories spoil a layer") {
    const auto test = rings(1000, 0, 2);
    auto train = rings(1500, 0, 1);
    Layered model(2, Model(256, 3));
    model.fit(train.x, train.y);
    const double clean = accuracy(test.y, model.predict(test.x));

    const auto with_category = [](const Rows<double>& x) {
        Rows<double> wider = Rows<double>::Zero(x.rows(), 202);
        wider.leftCols(2) = x;
        for (Index i = 0; i < x.rows(); ++i) wider(i, 2 + i % 200) = 1;
        return wider;
    };
    Layered wide(202, Model(1024, 3));
    wide.fit(with_category(train.x), train.y);
    CHECK(accuracy(test.y, wide.predict(with_category(test.x))) > clean - 0.03);

    train.x(7, 1) = 1e9;
    model.fit(train.x, train.y);
    CHECK(accuracy(test.y, model.predict(test.x)) > clean - 0.015);
}

}  // namespace layer_test

// With whole numbers all arithmetic is exact, so every path must match the plain loop to the last bit.

#include <perceptron/kernels/asinh.hpp>

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace paths_test {

struct Shape {
    Index samples;
    Index inputs;
    int classes;
};

// Around every vector width, tile and chunk, and on both sides of the switch to long rows.
const std::vector<Shape> shapes{{1, 1, 2},      {1, 40, 3},   {37, 1, 3},     {50, 3, 2},    {65, 4, 5},
                                {33, 7, 9},     {130, 9, 4},  {70, 16, 17},   {129, 17, 35}, {200, 33, 7},
                                {67, 70, 13},   {45, 131, 6}, {41, 403, 2},   {70, 403, 3},  {43, 530, 11},
                                {39, 1030, 70}, {2200, 5, 3}, {150, 128, 14}, {300, 1100, 2}};

template <class T>
void check_training(const Shape& shape) {
    const auto data = whole_numbers<T>(shape.samples, shape.inputs, shape.classes, 1);
    const Eigen::MatrixX<T> columns = data.x;
    const SparseRows<T> sparse = data.x.sparseView();
    Reference single(1, shape.inputs);
    Reference several(shape.classes, shape.inputs);
    for (int epoch = 0; epoch < 2; ++epoch) {
        single.single_epoch(data.x, data.bipolar(), 3);
        several.multiclass_epoch(data.x, data.y);
    }
    on_every_path([&] {
        Perceptron<T> one(shape.inputs, 3);
        MulticlassPerceptron<T> many(shape.inputs, shape.classes);
        for (Index i = 0; i < 2 * shape.samples; ++i) {
            one.learn(data.x.row(i % shape.samples), data.bipolar()[i % shape.samples]);
            many.learn(data.x.row(i % shape.samples), data.y[i % shape.samples], FixedIncrement{});
        }
        CHECK(with_bias(one) == single.weights);
        CHECK(with_bias(many) == several.weights);
        const auto check_fit = [&](const auto& x) {
            CHECK(one.fit(x, data.bipolar(), Options::textbook(2)).updates == single.updates);
            CHECK(many.fit(x, data.y, Options::textbook(2), FixedIncrement{}).updates == several.updates);
            CHECK(with_bias(one) == single.weights);
            CHECK(with_bias(many) == several.weights);
        };
        check_fit(data.x);
        check_fit(columns);
        check_fit(sparse);
    });
}

template <class T>
void check_prediction(const Shape& shape) {
    const auto data = whole_numbers<T>(shape.samples, shape.inputs, shape.classes, 2);
    const Eigen::MatrixX<T> columns = data.x;
    const SparseRows<T> sparse = data.x.sparseView();
    Reference reference(shape.classes, shape.inputs);
    reference.weights = whole_numbers<double>(shape.classes, shape.inputs + 1, 2, 3).x;
    reference.weights.bottomRows(1) = reference.weights.topRows(1);  // a tie, wherever class 0 wins
    MulticlassPerceptron<T> model(shape.inputs, shape.classes);
    model.set_weights(reference.weights.leftCols(shape.inputs));
    model.set_bias(reference.weights.col(shape.inputs));
    Rows<double> scores(shape.samples, shape.classes);
    Eigen::VectorXi winners(shape.samples);
    for (Index i = 0; i < shape.samples; ++i) {
        winners[i] = reference.winner(data.x.row(i));
        for (Index k = 0; k < shape.classes; ++k) scores(i, k) = reference.score(k, data.x.row(i));
    }
    on_every_path([&] {
        const auto check_batch = [&](const auto& x) {
            CHECK(same(model.scores(x), scores));
            CHECK(model.predict(x) == winners);
            bool singles_agree = true;
            for (Index i = 0; i < shape.samples; ++i) {
                singles_agree &= model.predict(x.row(i)) == winners[i] &&
                                 same(model.scores(x.row(i)).transpose(), scores.row(i));
            }
            CHECK(singles_agree);
        };
        check_batch(data.x);
        check_batch(columns);
        check_batch(sparse);
    });
}

TEST_CASE_TEMPLATE("every path and layout trains and predicts as the plain loop does", T, float, double,
                   int) {
    for (const Shape& shape : shapes) {
        INFO(shape.samples, " x ", shape.inputs, " x ", shape.classes);
        check_training<T>(shape);
        check_prediction<T>(shape);
    }
}

TEST_CASE_TEMPLATE("each number of classes that has a loop of its own trains as the plain loop does", T,
                   float, double) {
    for (int classes = 2; classes <= kernels::most_scanned + 1; ++classes) {
        INFO(classes, " classes");
        check_training<T>({60, 101, classes});
    }
}

TEST_CASE("every path follows the modified delta rule and averages as the plain loop does") {
    for (const Shape& shape : {Shape{90, 5, 3}, Shape{90, 37, 6}, Shape{50, 403, 5}}) {
        const auto data = clouds(shape.samples, shape.inputs, shape.classes, 1, 4);
        Reference reference(shape.classes, shape.inputs);
        reference.multiclass_epoch(data.x, data.y, true);
        on_every_path([&] {
            MulticlassPerceptron<> model(shape.inputs, shape.classes);
            model.fit(data.x, data.y, Options::textbook(1));
            CHECK(difference(reference.weights, with_bias(model)) < 1e-12);
            model.fit(data.x, data.y,
                      changed(Options::textbook(1), [](Options& o) { o.keep = Keep::average; }));
            CHECK(difference(reference.sum / shape.samples, with_bias(model)) < 1e-12);
        });
    }
}

TEST_CASE_TEMPLATE("every path finds a NaN or an infinity in any place, and names its row", T, float,
                   double) {
    for (const Shape& shape : {Shape{70, 3, 3}, Shape{130, 21, 9}, Shape{70, 403, 5}}) {
        Draw draw(5);
        on_every_path([&] {
            auto data = whole_numbers<T>(shape.samples, shape.inputs, shape.classes, 1);
            const int row = draw.between(0, static_cast<int>(shape.samples) - 1);
            data.x(row, draw.between(0, 1) * (shape.inputs - 1)) =
                static_cast<T>(row % 2 == 0 ? support::nan : -infinity);
            const Eigen::MatrixX<T> columns = data.x;
            const std::string words = "row " + std::to_string(row) + " holds NaN";
            MulticlassPerceptron<T> model(shape.inputs, shape.classes);
            CHECK_FAILS(model.fit(data.x, data.y, Options::textbook(1), FixedIncrement{}), words);
            CHECK_FAILS(model.fit(data.x, data.y, {}, FixedIncrement{}), words);
            CHECK_FAILS(model.predict(data.x), words);
            CHECK_FAILS(model.predict(columns), words);
            CHECK_FAILS(model.predict(data.x.row(row)), "holds NaN");
            CHECK_FAILS(Perceptron<T>(shape.inputs).predict(data.x.row(row)), "holds NaN");
        });
    }
}

TEST_CASE("classes with equal weights tie exactly, however the sums round") {
    for (const Index inputs : {5, 37, 200}) {
        Draw draw(6);
        const Rows<float> x = draw.normals<float>(150, inputs);
        MulticlassPerceptron<float> model(inputs, 7);
        model.set_weights(draw.normals<float>(1, inputs).replicate(7, 1));
        on_every_path([&] {
            CHECK(model.predict(x).isZero());
            CHECK(model.predict(Eigen::MatrixXf(x)).isZero());
            for (Index i = 0; i < 20; ++i) CHECK(model.predict(x.row(i)) == 0);
        });
    }
}

TEST_CASE("asinh is the standard one to within rounding, from tiny values to huge") {
    for (const Index count : {1, 3, 5, 13, 37, 20001}) {
        const Eigen::ArrayXf sizes = Eigen::ArrayXf::LinSpaced(count, -20, 34).exp();
        const Eigen::ArrayXf x = sizes * Draw(7).normals<float>(count, 1).array().sign();
        const Eigen::ArrayXd wanted = x.unaryExpr([](double value) { return std::asinh(value); });
        on_every_path([&] {
            Eigen::ArrayXf found = x;
            kernels::asinh(found.data(), count);
            CHECK(((found.cast<double>() - wanted).abs() / (1 + wanted.abs())).maxCoeff() < 2e-7);
        });
    }
}

}  // namespace paths_test

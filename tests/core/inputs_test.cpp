#include <deque>
#include <span>

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace inputs_test {

template <class Model>
void check_unchanged_by(Model model, const std::function<void(Model&)>& call, const std::string& words) {
    const Model before = model;
    CHECK_FAILS(call(model), words);
    CHECK(same_model(model, before));
}

TEST_CASE("every form of batch gives the same model and predictions") {
    auto data = whole_numbers<double>(70, 19, 4, 1);
    data.x = data.x.cwiseAbs();
    MulticlassPerceptron<> expected(19, 4);
    expected.fit(data.x, data.y, Options::textbook(3), FixedIncrement{});
    const auto check = [&](const auto& x) {
        MulticlassPerceptron<> model(19, 4);
        model.fit(x, data.y, Options::textbook(3), FixedIncrement{});
        CHECK(same_model(model, expected));
        CHECK(model.scores(x) == expected.scores(data.x));
    };
    Eigen::MatrixXd larger = Eigen::MatrixXd::Constant(140, 40, support::nan);
    larger.block(3, 2, 70, 19) = data.x;
    check(larger.block(3, 2, 70, 19));
    Eigen::Map<Eigen::MatrixXd, 0, Eigen::Stride<280, 2>> strided(larger.data(), 70, 19);
    strided = data.x;
    check(strided);
    check(Eigen::MatrixXd(data.x.transpose()).transpose());
    check(data.x * Eigen::MatrixXd::Identity(19, 19));
    check(Rows<std::uint8_t>(data.x.cast<std::uint8_t>()));
    check(Eigen::ArrayXXf(data.x.cast<float>()));
    check(rows(data.x.data(), 70, 19U));

    std::vector<std::vector<int>> nested;
    for (const auto& row : data.x.rowwise()) nested.emplace_back(row.begin(), row.end());
    check(nested);

    check(Eigen::SparseMatrix<float>(data.x.cast<float>().sparseView()));
    SparseRows<double> loose = data.x.sparseView();
    loose.reserve(Eigen::VectorXi::Constant(70, 3));
    check(loose);
    check(loose.middleRows(0, 70));
}

TEST_CASE("every form of sample gives the same score") {
    Perceptron<> model(3);
    model.set_weights({1, 10, 100});
    const Eigen::MatrixXd columns{{0, 0, 0}, {3, 0, 1}};
    const Eigen::SparseMatrix<double> sparse = columns.sparseView();
    const float raw[] = {3, 0, 1};
    CHECK(model.scores({3, 0, 1}) == 103);
    CHECK(model.scores(raw) == 103);
    CHECK(model.scores(std::span(raw)) == 103);
    CHECK(model.scores(std::vector<std::uint8_t>{3, 0, 1}) == 103);
    CHECK(model.scores(columns.row(1)) == 103);
    CHECK(model.scores(Eigen::Vector3i(1, 0, 3).reverse()) == 103);
    CHECK(model.scores(Eigen::Vector3d(6, 0, 2) / 2) == 103);
    CHECK(model.scores(sparse.row(1)) == 103);
    CHECK(model.scores(Eigen::SparseVector<float>(Eigen::Vector3f(3, 0, 1).sparseView())) == 103);
    CHECK(model.scores(Eigen::SparseVector<double>(3)) == 0);
}

TEST_CASE("every form of target gives the same model") {
    const auto fitted = [](const auto& targets) {
        MulticlassPerceptron<> model(1, 3);
        model.fit(Eigen::Vector3d(1, 5, 9), targets, Options::textbook(3), FixedIncrement{});
        return with_bias(model);
    };
    const Rows<double> expected = fitted(std::vector{2, 0, 1});
    CHECK(fitted(std::deque<std::size_t>{2, 0, 1}) == expected);
    CHECK(fitted(Eigen::RowVector3d(2, 0, 1)) == expected);
    CHECK(fitted(Eigen::MatrixXf{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}) == expected);
    CHECK_FAILS(fitted(Eigen::MatrixXf{{0, 0, 1}, {1, 1, 0}, {0, 1, 0}}), "row 1 is not one-hot");
    CHECK_FAILS(fitted(Eigen::RowVector3d(2, 0.5, 1)), "row 1 is not a whole number");

    MulticlassPerceptron<> model(1, 3);
    CHECK(model.learn({1}, {0, 0, 1}));
    CHECK(model.predict({1}) == 2);
}

TEST_CASE("a bad argument is named, and leaves the model as it was") {
    using Model = MulticlassPerceptron<>;
    const auto data = clouds(20, 4, 3, 1, 1);
    Model model(4, 3);
    model.fit(data.x, data.y, Options::textbook(1));
    const auto check = [&](const std::function<void(Model&)>& call, const char* words) {
        check_unchanged_by(model, call, words);
    };
    const auto fit_with = [&](const std::function<void(Options&)>& change) {
        return [&data, change](Model& m) { m.fit(data.x, data.y, changed({}, change)); };
    };
    Eigen::VectorXi labels = data.y;
    labels[19] = 3;
    check([&](Model& m) { m.fit(data.x, labels); }, "row 19 is 3 but labels must satisfy 0 <= label < 3");
    check([&](Model& m) { m.fit(data.x.transpose(), data.y); },
          "20 columns but the model has 4 inputs; samples go in rows");
    check([&](Model& m) { m.fit(data.x, data.y.head(5)); }, "20 samples but 5 targets");
    check([&](Model& m) { m.fit(Rows<double>(0, 4), Eigen::VectorXi()); }, "no samples");
    check([&](Model& m) { m.fit({{1, 2, 3, 4}, {1, 2}}, {0, 1}); }, "row 1 has 2 values");
    check([&](Model& m) { m.fit(data.x, data.y, {}, ModifiedDelta{1.5}); }, "0 < rate <= 1");
    check([&](Model& m) { m.fit(data.x * 1e200, data.y, Options::textbook(), FixedIncrement{}); },
          "overflows");
    check([&](Model& m) { m.fit(data.x * 1e200, data.y, Options::textbook()); }, "overflows");
    check(fit_with([](Options& o) { o.epochs = 0; }), "epochs must be >= 1");
    check(fit_with([](Options& o) { o.margin = support::nan; }), "margin must be finite");
    check(fit_with([](Options& o) { o.sample_weights = {1, 2}; }), "20 samples but 2 sample_weights");
    check(fit_with([](Options& o) { o.class_weights = {1, -1, 1}; }), "class_weights[1]");
    check(fit_with([](Options& o) { o.class_weights = {0, 0, 0}; }), "above 0");
    check([](Model& m) { m.learn({1, 2, 3, 4}, -1); }, "the target is -1");
    check([](Model& m) { m.learn({1, 2, 3}, 0); }, "3 values but the model has 4 inputs");
    check([](Model& m) { m.learn({1, 2, 3, support::nan}, 0); }, "NaN");
    check([](Model& m) { m.learn({1, 2, 3, 4}, 0, FixedIncrement{0}); }, "0 < rate <= 1");
    check([](Model& m) { m.set_bias({1, 2, infinity}); }, "value 2 is not finite");
    check([](Model& m) { m.set_weights(Eigen::MatrixXd::Zero(2, 4)); }, "2 rows but the model has 3 classes");
    CHECK_THROWS_AS(model.predict({1, 2}), std::invalid_argument);
    CHECK(model.predict(Rows<double>(0, 4)).size() == 0);
}

TEST_CASE("a model's sizes and threshold are checked") {
    static_assert(!std::constructible_from<Perceptron<int>, int, double>);
    static_assert(!std::constructible_from<Perceptron<>, double>);
    CHECK_FAILS(Perceptron<>(0), "1 <= inputs");
    CHECK_FAILS(Perceptron<>(4000000000LL), "not 4000000000");
    CHECK_FAILS(Perceptron<>(2, -1), "threshold");
    CHECK_FAILS(Perceptron<>(2, support::nan), "threshold");
    CHECK_FAILS(MulticlassPerceptron<>(2, 1), "at least 2 classes");
    CHECK_FAILS(MulticlassPerceptron<>(1 << 20, 1 << 10), "at most 268435456 weights");
    CHECK_FAILS((Perceptron<double, Sign, 3>(2)), "has 3 inputs, not 2");
    CHECK_FAILS(Perceptron<>(1).fit({{1}, {2}}, {1, 0}),
                "row 1 is 0 but this model takes 1 and -1; for targets of 1 and 0 use the Step");
}

TEST_CASE("integer models refuse fractions and overflow") {
    using Small = Perceptron<std::int8_t>;
    Small small(2);
    small.set_weights({-100, 100});
    check_unchanged_by<Small>(small, [](Small& m) { m.learn({100, 50}, 1); }, "overflows the weights");
    check_unchanged_by<Small>(
        small, [](Small& m) { m.learn(Eigen::Vector2d(1, 0.5), 1); }, "not a whole number");
    check_unchanged_by<Small>(small, [](Small& m) { m.learn({1, 1}, 1, FixedIncrement{0.5}); }, "rate of 1");
    check_unchanged_by<Small>(
        small, [](Small& m) { m.fit(Eigen::MatrixXd{{1, 2}, {1, 2.5}}, {1, -1}); },
        "row 1 holds a value that is not a whole");
    check_unchanged_by<Small>(
        small, [](Small& m) { m.fit(Eigen::MatrixXd{{300, 2}}, {1}); }, "weights overflow");
    check_unchanged_by<Small>(
        small, [](Small& m) { m.set_weights(Eigen::Vector2i(1, 128)); }, "does not fit");
    CHECK(small.scores({-100, 100}) == 20000);

    on_every_path([] {
        Perceptron<int> wide(32);
        wide.set_weights(Eigen::VectorXi::Constant(32, 1 << 14));
        Eigen::VectorXi x = Eigen::VectorXi::Constant(32, 1 << 13);  // the sum wraps round to exactly 0
        CHECK_FAILS(wide.predict(x), "overflows the scores");
        x.head(15) *= -1;
        CHECK(wide.scores(x) == 1 << 28);
    });
}

TEST_CASE("a float too small for its samples is an error, not a class") {
    Perceptron<float> model(1);
    model.set_weights({1e30F});
    CHECK_FAILS(model.predict({1e30F}), "overflows the scores");
    CHECK_FAILS(model.predict(Eigen::MatrixXd{{1}, {1e300}}),
                "row 1 holds NaN or infinity, or a value too large");
    CHECK_FAILS(Perceptron<>(2).fit({{1e200, 0}, {1e200, 0}, {0, -1}}, {1, 1, 1}, Options::textbook(1)),
                "row 1 overflows");
    CHECK(model.try_predict({1e30F}) == std::nullopt);
    CHECK(model.try_learn({1}, 5) == std::nullopt);
    CHECK(model.try_learn({1}, 1) == false);
    CHECK(model.try_predict({-1}) == -1);
}

TEST_CASE("slices by sequences give the scores of a copy") {
    const auto data = whole_numbers<double>(9, 6, 2, 1);
    const Eigen::MatrixXd columns = data.x;
    MulticlassPerceptron<> model(3, 2);
    model.set_weights({{1, 10, 100}, {7, 5, 3}});
    const auto check = [&](const auto& x) {
        const auto row = x(1, Eigen::seq(0, 4, 2));
        const auto part = x(Eigen::seq(0, 8, 2), Eigen::seq(1, 5, 2));
        CHECK(model.scores(row) == model.scores(Eigen::RowVector3d(x(1, 0), x(1, 2), x(1, 4))));
        CHECK(model.scores(part)(3, 0) == x(6, 1) + 10 * x(6, 3) + 100 * x(6, 5));
    };
    check(data.x);
    check(columns);
}

TEST_CASE("rows that are made on demand are read while they live") {
    struct Doubled {
        Index count;
        Index size() const { return count; }
        Doubled begin() const { return *this; }
        std::vector<double> operator[](Index i) const {
            return {static_cast<double>(i), static_cast<double>(2 * i)};
        }
    };
    Perceptron<> model(2);
    model.set_weights({1, 10});
    CHECK(model.scores(Doubled{300}) == Eigen::VectorXd::LinSpaced(300, 0, 21 * 299));
}

TEST_CASE("a mapped sparse matrix may have repeated and unsorted indices") {
    const auto data = whole_numbers<double>(60, 5, 3, 2);
    std::vector<double> values;
    std::vector<int> indices;
    std::vector<int> starts{0};
    for (const auto& row : data.x.rowwise()) {
        for (const int j : {4, 0, 3, 1, 2, 0, 2, 1, 3, 4}) {
            values.push_back(row[j] / 2);
            indices.push_back(j);
        }
        starts.push_back(static_cast<int>(values.size()));
    }
    const Eigen::Map<const SparseRows<double>> mapped(60, 5, 600, starts.data(), indices.data(),
                                                      values.data());
    MulticlassPerceptron<> tidy(5, 3);
    MulticlassPerceptron<> untidy(5, 3);
    tidy.fit(data.x, data.y);
    untidy.fit(mapped, data.y);
    for (Index i = 0; i < 20; ++i)
        CHECK(tidy.learn(data.x.row(i), data.y[i]) == untidy.learn(mapped.row(i), data.y[i]));
    CHECK(difference(with_bias(tidy), with_bias(untidy)) < 1e-9);
    indices[17] = 5;
    CHECK_FAILS(untidy.predict(mapped), "index out of range");
}

TEST_CASE("weights cannot be written through a copy, and outlive a temporary model") {
    static_assert(std::is_const_v<decltype(Perceptron<>(2).weights())>);
    static_assert(!std::is_reference_v<decltype(MulticlassPerceptron<>(2, 2).weights())>);
    static_assert(!std::is_reference_v<decltype(MulticlassPerceptron<>(2, 2).bias())>);
    const auto& weights = MulticlassPerceptron<>(300, 2).weights();
    CHECK(weights.isZero());
}

TEST_CASE("a model's state is a value, which another model can take") {
    const auto data = clouds(300, 4, 3, 1, 1);
    MulticlassPerceptron<> fitted(4, 3);
    fitted.fit(data.x, data.y);
    MulticlassPerceptron<> other(1, 2);
    other.set_parameters(fitted.parameters(), fitted.experience());
    for (Index i = 0; i < 20; ++i)
        CHECK(other.learn(data.x.row(i), data.y[i]) == fitted.learn(data.x.row(i), data.y[i]));
    CHECK(same_model(other, fitted));
    CHECK_FAILS(other.set_parameters({3, 5}, fitted.experience()), "not that of these parameters");
}

}  // namespace inputs_test

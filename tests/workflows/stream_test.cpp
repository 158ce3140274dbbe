#include <perceptron/workflows/stream.hpp>

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace {

using Model = MulticlassPerceptron<>;

double accuracy_on(const Labelled<Rows<double>>& data, const Model& model) {
    return accuracy(data.y, model.predict(data.x));
}

Labelled<Rows<double>> uneven_clouds(Index samples) {
    auto data = clouds(samples, 6, 4, 2, 1);
    data.x.col(0) *= 1e5;
    data.x.col(1).array() += 1e4;
    return data;
}

}  // namespace

TEST_CASE("a textbook stream takes the textbook's steps, and averages over every sample") {
    const auto data = whole_numbers<double>(2500, 7, 3, 1);
    Reference reference(3, 7);
    reference.multiclass_epoch(data.x, data.y);
    Stream last(Model(7, 3), Options::textbook(), FixedIncrement{});
    Stream mean(Model(7, 3), changed(Options::textbook(), [](Options& o) { o.keep = Keep::average; }),
                FixedIncrement{});
    last.learn(data.x, data.y);
    mean.learn(SparseRows<double>(data.x.sparseView()), data.y);
    CHECK(with_bias(last.model()) == reference.weights);
    CHECK(difference(reference.sum / 2500, with_bias(mean.model())) < 1e-12);
}

TEST_CASE("one pass of a stream is about as accurate as a fit, however the samples are split") {
    const auto data = uneven_clouds(10000);
    Model fitted(6, 4);
    fitted.fit(data.x, data.y);
    Stream whole(Model(6, 4));
    Stream piecemeal(Model(6, 4));
    whole.learn(data.x, data.y);
    for (Index i = 0; i < 10000; ++i) {
        piecemeal.learn(data.x.row(i), data.y[i]);
        if (i % 777 == 0) piecemeal.model();
    }
    CHECK(whole.samples() == 10000);
    CHECK(same_model(whole.model(), piecemeal.model()));
    CHECK(accuracy_on(data, whole.model()) > accuracy_on(data, fitted) - 0.01);
    CHECK(difference(fitted.scores(data.x), whole.model().scores(data.x)) < 0.25);
}

TEST_CASE("a class first seen mid-stream is learned") {
    const auto data = uneven_clouds(12000);
    Stream stream(Model(6, 2));
    for (Index i = 0; i < 12000; ++i) {
        if (i > 4000 || data.y[i] < 2) stream.learn(data.x.row(i), data.y[i]);
    }
    CHECK(stream.model().classes() == 4);
    Model fitted(6, 4);
    fitted.fit(data.x, data.y);
    CHECK(accuracy_on(data, stream.model()) > accuracy_on(data, fitted) - 0.01);
}

TEST_CASE("a stream continues from a fitted model, and one wild reading does not undo it") {
    const auto data = uneven_clouds(5000);
    Model fitted(6, 4);
    fitted.fit(data.x, data.y);
    Stream stream(fitted);
    CHECK(same_model(stream.model(), fitted));
    stream.learn(data.x.topRows(3), data.y.head(3));
    CHECK(accuracy_on(data, stream.model()) > accuracy_on(data, fitted) - 0.005);
    stream.learn({0, 1e4, 1e9, 1e9, 0, 0}, 1);
    stream.learn(data.x, data.y);
    CHECK(accuracy_on(data, stream.model()) > accuracy_on(data, fitted) - 0.02);
}

TEST_CASE("a stream that forgets follows labels that drift") {
    auto data = uneven_clouds(20000);
    Stream steady(Model(6, 4));
    Stream forgetful(Model(6, 4));
    forgetful.forget(500);
    for (auto* stream : {&steady, &forgetful}) stream->learn(data.x, data.y);
    const double before = accuracy_on(data, steady.model());
    data.y = 3 - data.y.array();
    for (auto* stream : {&steady, &forgetful}) stream->learn(data.x.topRows(3000), data.y.head(3000));
    CHECK(accuracy_on(data, steady.model()) < 0.3);
    CHECK(accuracy_on(data, forgetful.model()) > before - 0.02);
}

TEST_CASE("a balanced stream finds a rare class") {
    Rows<double> x = Draw(1).normals(30000, 3);
    Eigen::VectorXi y = Eigen::VectorXi::Zero(30000);
    for (Index i = 0; i < 30000; i += 100) {
        y[i] = 1;
        x.row(i).array() += 1.5;
    }
    Stream stream(Model(3, 2), {.balanced = true});
    stream.learn(x, y);
    const ConfusionMatrix matrix(y, stream.model().predict(x));
    CHECK(std::min(matrix.recall(0), matrix.recall(1)) > 0.83);
}

TEST_CASE("a stream takes nothing from a batch with a bad sample") {
    auto data = uneven_clouds(2000);
    data.x(1999, 2) = support::nan;
    Stream stream(Model(6, 4));
    CHECK_FAILS(stream.learn(data.x, data.y), "row 1999 holds NaN");
    CHECK_FAILS(stream.learn(data.x.row(0), 1000000), "label < 16384");
    CHECK_FAILS(stream.learn(data.x.row(0), 1, -1), "weight");
    CHECK(stream.samples() == 0);
}

TEST_CASE("one sample does not undo a model that was trained on raw inputs") {
    const auto data = separable(500, 3, 2, 0.1, 1);
    Model trained(3, 2);
    trained.fit(data.x, data.y, Options::textbook(), FixedIncrement{});
    Stream stream(trained);
    stream.learn(data.x.row(0), data.y[0]);
    CHECK(accuracy_on(data, stream.model()) > 0.99);
}

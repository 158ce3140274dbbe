#include <perceptron/workflows/stream.hpp>

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace stream_test {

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

TEST_CASE("a stream keeps a fitted model's calibration") {
    const auto data = uneven_clouds(150);
    Model fitted(6, 4);
    fitted.fit(data.x, data.y);
    Stream stream(fitted);
    stream.learn(data.x.row(0), data.y[0]);
    CHECK(difference(fitted.scores(data.x), stream.model().scores(data.x)) < 0.05);
}

TEST_CASE("a class that a fitted model never saw is learned at once") {
    const auto data = clouds(34000, 40, 6, 3, 2);
    Options without_fives;
    for (const int label : data.y) without_fives.sample_weights.push_back(label == 5 ? 0 : 1);
    Model fitted(40, 6);
    fitted.fit(data.x, data.y, without_fives);
    const auto recall = [&](Stream<Model> stream) {
        stream.learn(data.x.topRows(3000), data.y.head(3000));
        return ConfusionMatrix(data.y, stream.model().predict(data.x)).recall(5);
    };
    CHECK(recall(Stream(fitted)) > recall(Stream(Model(40, 6))) - 0.04);
}

TEST_CASE("wild rows do a stream no harm, wherever they come") {
    const auto clean = uneven_clouds(30000);
    Stream expected(Model(6, 4));
    expected.learn(clean.x, clean.y);
    for (const Index where : {0, 500, 20000, 29999}) {
        auto data = clean;
        data.x.row(where).setConstant(1e18);
        Stream stream(Model(6, 4));
        stream.learn(data.x, data.y);
        CHECK(accuracy_on(clean, stream.model()) > accuracy_on(clean, expected.model()) - 0.003);
        CHECK(log_loss_of(stream.model(), clean) < 1.03 * log_loss_of(expected.model(), clean));
    }
}

TEST_CASE("a stream that forgets follows a change of scale or offset within ten half-lives") {
    const auto data = clouds(20000, 6, 4, 2, 3);
    for (const auto& [scale, offset] : {std::pair(1e6, 0.0), {1e-6, 0.0}, {1.0, 1e6}, {5.0, 20.0}}) {
        Stream stream(Model(6, 4));
        stream.forget(1000);
        stream.learn(data.x, data.y);
        const double before = accuracy_on(data, stream.model());
        auto later = data;
        later.x = later.x.array() * scale + offset;
        stream.learn(later.x.topRows(10000), later.y.head(10000));
        CHECK(accuracy_on(later, stream.model()) > before - 0.015);
    }
}

TEST_CASE("a stream that does not forget takes in an input that wakes up") {
    auto data = clouds(20000, 6, 4, 2, 4);
    const auto awake = data.part(10000, 10000);
    data.x.col(0).head(10000) *= 1e-6;
    Stream stream(Model(6, 4));
    stream.learn(data.x, data.y);
    Model fitted(6, 4);
    fitted.fit(awake.x, awake.y);
    CHECK(accuracy_on(awake, stream.model()) > accuracy_on(awake, fitted) - 0.02);
}

TEST_CASE("a stream sorted by class is nearly as good as a mixed one") {
    for (const Index samples : {4000, 40000}) {
        const auto data = clouds(samples, 30, 8, 2.5, 5);
        Stream mixed(Model(30, 2));
        Stream sorted(Model(30, 2));
        mixed.learn(data.x, data.y);
        for (int label = 0; label < 8; ++label) {
            for (Index i = 0; i < samples; ++i)
                sorted.learn(data.x.row(i), data.y[i], data.y[i] == label ? 1 : 0);
        }
        CHECK(accuracy_on(data, sorted.model()) > accuracy_on(data, mixed.model()) - 0.03);
        CHECK(log_loss_of(sorted.model(), data) < 1.3 * log_loss_of(mixed.model(), data));
    }
}

TEST_CASE("a stream follows sample weights and class weights") {
    const auto data = clouds(8000, 3, 2, 0.7, 6);
    const auto share_of_ones = [&](const Options& options, double weight_of_ones) {
        Stream stream(Model(3, 2), options);
        for (Index i = 0; i < 8000; ++i)
            stream.learn(data.x.row(i), data.y[i], data.y[i] == 1 ? weight_of_ones : 1);
        return stream.model().predict(data.x).cast<double>().mean();
    };
    const double even = share_of_ones({}, 1);
    CHECK(share_of_ones({}, 5) > even + 0.15);
    CHECK(share_of_ones({.class_weights = {5, 1}}, 1) < even - 0.15);
    CHECK(share_of_ones({.calibrate = false}, 5) > even + 0.15);
    CHECK(share_of_ones({.class_weights = {5, 1}}, 5) == doctest::Approx(even).epsilon(0.02));
}

TEST_CASE("a stream shuffles each window") {
    const auto data = clouds(4096, 10, 2, 1.5, 7);
    const auto accuracy_with = [&](bool shuffle) {
        Stream stream(Model(10, 2), {.keep = Keep::last, .shuffle = shuffle, .calibrate = false});
        for (Index first = 0; first < 4096; first += 1024) {
            for (int label = 0; label < 2; ++label) {
                for (Index i = first; i < first + 1024; ++i)
                    stream.learn(data.x.row(i), data.y[i], data.y[i] == label ? 1 : 0);
            }
        }
        return accuracy_on(data, stream.model());
    };
    CHECK(accuracy_with(true) > accuracy_with(false) + 0.1);
}

}  // namespace stream_test

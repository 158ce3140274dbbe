// Large fits are shared among threads. That may cost no accuracy, and change no result.

#include <perceptron/workflows/cross_validation.hpp>
#include <thread>

#include "../support/files.hpp"

namespace threads_test {

using Model = MulticlassPerceptron<>;

/// What `job()` gives must be the same on one thread and on three.
void check_same_on_any_threads(auto job) {
    Eigen::setNbThreads(1);
    const auto alone = job();
    Eigen::setNbThreads(3);
    const auto shared = job();
    Eigen::setNbThreads(0);
    CHECK(bool{alone == shared});
}

#if defined(PERCEPTRON_THREADS)
constexpr bool no_threads = false;
#else
constexpr bool no_threads = true;
#endif

TEST_CASE("models do not depend on the number of threads" * doctest::skip(no_threads)) {
    const auto data = clouds(6000, 100, 5, 2, 8);
    const auto many = clouds(150000, 3, 2, 1, 9);
    const auto sparse = documents<double>(40000, 400, 10, 3, 10);
    check_same_on_any_threads([&] {
        Model model(100, 5);
        model.fit(data.x, data.y, Options::until_separated(4));
        Layered layered(100, Model(600, 5));
        layered.fit(Eigen::MatrixXd(data.x), data.y, {.epochs = 2});
        Model long_run(3, 2);
        long_run.fit(many.x, many.y);
        Model words(400, 3);
        words.fit(sparse.x, sparse.y);
        return std::tuple(model.scores(data.x), layered.scores(data.x), to_text(long_run), to_text(words),
                          cross_validate(model, data.x, data.y, 3, {.epochs = 2}));
    });
}

TEST_CASE("classifiers of tables and of text do not depend on the number of threads" *
          doctest::skip(no_threads)) {
    Draw draw(11);
    std::string table = "x,y,place,code,label\n";
    std::vector<std::string> texts(12000);
    std::vector<std::string> labels;
    for (std::string& text : texts) {
        const int label = draw.between(0, 19);
        const double x = draw.normal();
        table += std::to_string(x) + "," + std::to_string(draw.normal() + label % 2 * x) + ",p" +
                 std::to_string(label / 3) + ",c" + std::to_string(draw.between(0, 70)) + "," +
                 std::to_string(label % 2) + "\n";
        while (text.size() < 180)
            text += " w" + std::to_string(draw.between(0, 300) * (draw.between(0, 3) == 0 ? label : 1));
        labels.push_back(std::to_string(label));
    }
    check_same_on_any_threads([&] {
        return to_text(Classifier::train(Table(Text(table)))) +
               to_text(Classifier::train(texts, labels, {.epochs = 2}));
    });
}

TEST_CASE("a LIBSVM file reads the same on any number of threads" * doctest::skip(no_threads)) {
    std::string text;
    for (int i = 0; i < 150000; ++i)
        text += std::string(i < 100000   ? "-1"
                            : i % 2 == 0 ? "+1"
                                         : "1") +
                " " + std::to_string(i == 140000 ? 0 : 1 + i % 50) + ":" + std::to_string(i) +
                (i % 7 == 0 ? " # note\n\n" : " 99:0.5\n");
    check_same_on_any_threads([&] {
        const LibsvmData data = read_libsvm(Text(text));
        CHECK(
            (data.shape.base == 0 && data.samples.coeff(149999, 50) == 149999 && data.label(149999) == "+1"));
        CHECK_FAILS(read_libsvm(Text(text + "1 2:x\n" + text + "1 3:y\n")), "line 171430: '2:x'");
        std::vector<std::tuple<Index, Index, double>> entries;
        for (Index i = 0; i < data.samples.rows(); ++i) {
            for (SparseRows<double>::InnerIterator entry(data.samples, i); entry; ++entry)
                entries.emplace_back(i, entry.col(), entry.value());
        }
        return std::tuple(entries, data.labels, data.classes.at(1).rows,
                          read_libsvm(Text(text), LibsvmShape{60, 1}).dropped);
    });
}

TEST_CASE("a crew learns as much as one pupil does, where the inputs vary together") {
    auto all = separable(30000, 20, 3, 0, 12);
    for (Index j = 1; j < 20; ++j) all.x.col(j) += 0.8 * all.x.col(j - 1);
    const auto train = all.part(0, 25000);
    const auto test = all.part(25000, 5000);
    const Examples<double> examples{{"fit", train.x, 20}, train.y, 3};
    REQUIRE(detail::plan_shifts(examples, detail::Weights<double>(3, 20, false), 4).members >= 4);
    Model model(20, 3);
    const Report report = model.fit(train.x, train.y);
    CHECK(accuracy(test.y, model.predict(test.x)) > 0.992);
    CHECK(report.margin_bound > 0);
}

TEST_CASE("a crew is smaller where its copies of the weights would take much memory") {
    const auto endless = [](Index inputs) {
        const Examples<float> examples{
            {"fit", 100000000, inputs, [](detail::Order, const Block<float>&) {}}, {}, 2};
        return detail::plan_shifts(examples, detail::Weights<float>(2, inputs, false), 2).members;
    };
    CHECK(endless(1000) == 16);
    CHECK(endless(6000000) == 4);
}

TEST_CASE("batches of sparse samples learn as well where the samples have many inputs in common") {
    // As domain names do, each sample has one of a few endings, which says nothing of its class.
    const auto accuracy_with = [](int endings) {
        Draw draw(13);
        Rows<float> x = Rows<float>::Zero(12000, 1100);
        Eigen::VectorXi y(x.rows());
        const Rows<float> truth = draw.normals<float>(1, x.cols());
        for (Index i = 0; i < x.rows(); ++i) {
            for (int word = 0; word < 20; ++word)
                x(i, draw.between(0, draw.between(0, draw.between(0, 999)))) = 1;
            y[i] = x.row(i).dot(truth.row(0)) > 0 ? 1 : 0;
            x.row(i).segment(1000 + 30 * draw.between(0, endings - 1), 30).setOnes();
        }
        const auto rows = [&](Index first, Index count) {
            return SparseBatch::of(Samples<float>("test", x.middleRows(first, count), x.cols()));
        };
        SparsePerceptron model(x.cols(), 2);
        model.fit(rows(0, 8000), y.head(8000), {.scale = false});
        const Eigen::MatrixXd z = model.scores(rows(8000, 4000));
        return ((z.col(1).array() > z.col(0).array()).cast<int>() == y.tail(4000).array())
            .cast<double>()
            .mean();
    };
    // One sample at a time gets 0.92 either way.
    for (const int endings : {1, 3}) CHECK(accuracy_with(endings) > 0.9);
}

TEST_CASE("a const model can be shared, and the first bad row is the one that is named") {
    auto data = clouds(6000, 100, 5, 2, 8);
    Model model(100, 5);
    model.fit(data.x, data.y, {.epochs = 1});
    Eigen::VectorXi other;
    std::thread thread([&] { other = model.predict(data.x); });
    const Eigen::VectorXi own = model.predict(data.x);
    thread.join();
    CHECK(own == other);

    data.x(1500, 0) = data.x(5999, 0) = support::nan;
    CHECK_FAILS(model.predict(data.x), "row 1500");
}

}  // namespace threads_test

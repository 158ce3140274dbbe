// The layers for tables, alone and blended.

#include <perceptron/workflows/cross_validation.hpp>

#include "../support/files.hpp"

namespace table_layers_test {

using Model = MulticlassPerceptron<>;
using Data = Labelled<Rows<double>>;

Data labelled_by(Index samples, Index inputs, std::uint64_t seed,
                 const std::function<bool(const Eigen::RowVectorXd&)>& rule) {
    Data data{Draw(seed).normals(samples, inputs), Eigen::VectorXi(samples)};
    for (Index i = 0; i < samples; ++i) data.y[i] = rule(data.x.row(i)) ? 1 : 0;
    return data;
}

/// Fitted to the first half, on the second; also one sample at a time, and after a trip through a file.
template <class Front>
double layered_accuracy(const Data& data) {
    const Index half = data.y.size() / 2;
    Layered model(data.x.cols(), Model(64, 2), Front{});
    model.fit(data.x.topRows(half), data.y.head(half));
    const Eigen::MatrixXd scores = model.scores(data.x.topRows(20));
    CHECK(difference(scores.row(7), model.scores(data.x.row(7)).transpose()) < 1e-4);
    CHECK(load<decltype(model)>(Text(to_text(model))).scores(data.x.topRows(20)) == scores);
    return accuracy_of(model, data.part(half, half));
}

std::string csv_of(const Data& data) {
    std::ostringstream text;
    for (Index i = 0; i < data.y.size(); ++i)
        text << data.x.row(i).format(Eigen::IOFormat(6, Eigen::DontAlignCols, ",")) << ",c" << data.y[i]
             << '\n';
    return text.str();
}

bool boxes(const Eigen::RowVectorXd& x) {
    return x[0] > 0.3 ? x[1] > -0.5 && x[2] < 1 : x[3] > 0.4 && x[4] > -1;
}

TEST_CASE("squashing straightens a long tail") {
    Data data = labelled_by(2000, 2, 1, [](const auto& x) { return 3 * x[0] + 2 * x[1] > 3; });
    data.x.col(0) = (3 * data.x.col(0)).array().exp();
    CHECK(layered_accuracy<Squash<>>(data) > 0.92);
}

TEST_CASE("steps learn a curve for each input") {
    CHECK(layered_accuracy<Steps<>>(labelled_by(
              4000, 3, 2, [](const auto& x) { return std::sin(3 * x[0]) + x[1] * x[1] > 1; })) > 0.94);
}

TEST_CASE("conjunctions learn thresholds that interact") {
    const Data data = labelled_by(4000, 12, 3, boxes);
    CHECK(layered_accuracy<Conjunctions<>>(data) > 0.97);
    CHECK(layered_accuracy<TableLayers<>>(data) > 0.95);
}

TEST_CASE("rounding does not decide which conjunctions a whole number meets") {
    const auto data = whole_numbers<double>(600, 4, 2, 9);
    Layered model(4, Model(64, 2), Conjunctions<>{});
    model.fit(data.x, data.y);
    for (const double slip : {-1e-6, 1e-6})
        CHECK(model.scores((data.x.array() + slip).matrix()) == model.scores(data.x));
}

TEST_CASE("a classifier chooses layers that beat the plain model, and keeps them in its file") {
    const Data data = labelled_by(3000, 8, 4, boxes);
    const Table table(Text(csv_of(data.part(0, 2000))));
    const auto right = [&](const Classifier& classifier) {
        const Dataset test = classifier.encoding().read(Text(csv_of(data.part(2000, 1000))));
        return accuracy(test.labels, classifier.classify(test));
    };
    const Classifier layered = Classifier::train(table);
    CHECK(layered.layers().find("conjunctions") != std::string::npos);
    CHECK(right(layered) > 0.97);
    CHECK(right(Classifier::train(table, {}, {.linear = true})) < 0.85);
    const Dataset rows = layered.encoding().encode(table);
    CHECK(load<Classifier>(Text(to_text(layered))).scores(rows) == layered.scores(rows));
    CHECK(to_text(Classifier::train(table)) == to_text(layered));
    CHECK(layered.predict({1, 0, 0, 0, 0, 0, 0, 0}) == "c1");
}

TEST_CASE("a model from fit_table goes on learning, and can be fitted again") {
    Data data = labelled_by(3000, 8, 4, boxes);
    data.x.col(0) *= 1000;
    const Data train = data.part(0, 1000);
    const Data test = data.part(2000, 1000);
    auto model = std::get<1>(fit_table(MulticlassPerceptron<>(8, 2), train.x, train.y));
    const double before = accuracy(test.y, model.predict(test.x));
    for (Index i = 1000; i < 2000; ++i) model.learn(data.x.row(i), i % 20 == 0 ? 1 - data.y[i] : data.y[i]);
    CHECK(model.output().experience());
    CHECK(accuracy(test.y, model.predict(test.x)) > before - 0.01);
    model.fit(train.x, train.y);
    CHECK(model.layer().random.units() <= 384);
}

TEST_CASE("with two classes the textbook's classifier has the single output's weights") {
    const Table gate(Text("a,b,y\n1,1,1\n1,0,-1\n0,1,-1\n0,0,-1\n"));
    const Classifier classifier = Classifier::train(gate, Options::textbook(), {.threshold = 0.2});
    CHECK(classifier.network().output().weights().row(1) == Eigen::RowVector2d(2, 3));
    CHECK(classifier.network().output().bias()[1] == -4);
    CHECK(Cell('M').text == "M");
}

TEST_CASE("where the boundary is straight, layers do no harm") {
    const Data data = clouds(6000, 40, 3, 1.5, 5);
    const Data test = data.part(3000, 3000);
    Model plain(40, 3);
    plain.fit(data.x.topRows(3000), data.y.head(3000));
    std::visit(
        [&](const auto& chosen) {
            CHECK(accuracy_of(chosen, test) > accuracy_of(plain, test) - 0.01);
            CHECK(log_loss_of(chosen, test) < 1.03 * log_loss_of(plain, test));
        },
        fit_table(Model(40, 3), data.x.topRows(3000), data.y.head(3000)));
}

TEST_CASE("tiny tables, a class of one row and very wide samples get a model") {
    const Classifier gate = Classifier::train(Table(Text("0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")));
    CHECK(gate.predict({0, 1}) == "yes");
    CHECK(gate.predict({1, 1}) == "no");
    Data lone = clouds(300, 3, 2, 3, 6);
    lone.y[0] = 2;
    CHECK(Classifier::train(Table(Text(csv_of(lone)))).encoding().classes().size() == 3);
    const auto words = documents<double>(500, 20000, 20, 2, 7);
    CHECK(fit_table(Model(20000, 2), words.x, words.y).index() == 0);
}

TEST_CASE("copies of a row stay in one fold, but the repeats of a truth table do not") {
    const auto noise = whole_numbers<double>(80, 60, 2, 8);
    const Rows<double> x = noise.x.replicate(4, 1);
    const Eigen::VectorXi y = noise.y.replicate(4, 1);
    CHECK(accuracy(y, cross_validate(Model(60, 2), x, y, 4)) < 0.7);
    CHECK(first_copies(Samples<double>("test", SparseRows<double>(x.sparseView()), 60))[163] == 3);
    const Rows<double> gate = Rows<double>{{0, 0}, {0, 1}, {1, 0}, {1, 1}}.replicate(50, 1);
    CHECK(first_copies(Samples<double>("test", gate, 2))[163] == 163);
}

TEST_CASE("copies are found however many there are of each row") {
    const Data data = labelled_by(60, 2, 1, [](const auto&) { return false; });
    for (const int times : {2, 3, 5, 10}) {
        const Eigen::MatrixXd copied = data.x.replicate(times, 1);
        CHECK(first_copies(Samples<double>("test", copied, 2)).back() == 59);
    }
}

TEST_CASE("units that keep improving get more epochs, whatever the seed") {
    Data spirals{Rows<double>(400, 2), Eigen::VectorXi(400)};
    for (Index i = 0; i < 400; ++i) {
        const double along = static_cast<double>(i) / 400;
        spirals.y[i] = static_cast<int>(i % 2);
        spirals.x.row(i) << std::cos(4 * std::numbers::pi * along), std::sin(4 * std::numbers::pi * along);
        spirals.x.row(i) *= (0.1 + 0.9 * along) * (i % 2 == 0 ? 1 : -1);
    }
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        Layered model(2, Model(1024, 2));
        model.fit(spirals.x, spirals.y, {.seed = seed});
        CHECK(accuracy_of(model, spirals) > 0.97);
    }
}

}  // namespace table_layers_test

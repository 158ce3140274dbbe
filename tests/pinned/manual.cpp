// The C++ of the manual of release 0.1, as one program. It never changes: what it does must keep working.
// clang-format off
// NOLINTBEGIN
#include <cassert>
#include <cstdio>
#include <iostream>
#include <perceptron/perceptron.hpp>
#include <iostream>
#include <perceptron/io/classifier.hpp>
#include <perceptron/perceptron.hpp>
using namespace perceptron;
#include <perceptron/workflows/stream.hpp>
#include <perceptron/workflows/association.hpp>
#include <perceptron/workflows/cross_validation.hpp>
#include <perceptron/io/classifier.hpp>
#include <perceptron/io/source_file.hpp>
#include <perceptron/workflows/quantize.hpp>

void program1() {
    const Eigen::MatrixXd samples{{1, 1}, {1, 0}, {0, 1}, {0, 0}};  // one to a row
    perceptron::Perceptron<double> gate(/*inputs*/ 2);
    const perceptron::Report report = gate.fit(samples, {+1, -1, -1, -1});
    std::cout << report.summary() << '\n';
    std::cout << gate.predict({1, 1}) << ' ' << gate.predict({0, 1}) << '\n';  // 1 -1
}

void program2() {
    const auto iris = perceptron::load<perceptron::Classifier>("iris.model");
    std::cout << iris.predict({5.1, 3.5, 1.4, 0.2}).value_or("unsure") << '\n';
}
struct YesOrNo {  // single output: `on` and `off` are the targets
    static constexpr int on = 1;
    static constexpr int off = 0;
    bool operator()(double score, double threshold) const { return score > threshold; }
};

struct Confidence {  // m classes: the scores are an Eigen vector, which it may overwrite
    double operator()(Scores<double> scores, double /*threshold*/) const { return scores.maxCoeff(); }
};

struct Normalised {  // shortfall = wanted lead - actual lead >= 0; squared_norm = ‖x‖² + 1
    double rate = 1;
    double operator()(double /*shortfall*/, double squared_norm) const { return rate / squared_norm; }
};

int main() {
program1();
program2();

const Eigen::MatrixXd X{{1, 1}, {1, 0}, {0, 1}, {0, 0}};  // samples go in rows
const std::vector<int> targets{+1, -1, -1, -1};
const std::vector<int> labels{2, 1, 1, 0};
// template <Scalar = double, Activation = Bipolar, int Inputs = Dynamic>
Perceptron<double> gate(/*inputs*/ 2, /*threshold*/ 0.2);
const bool corrected = gate.learn(X.row(0), +1);  // one step
Report report = gate.fit(X, targets, Options::textbook());
assert(corrected && report.converged && report.epochs == 10);
assert(gate.weights() == Eigen::Vector2d(2, 3) && gate.bias() == -4);
assert(gate.predict({1, 1}) == +1 && gate.scores({1, 1}) == 1);
// template <Scalar = double, Activation = Argmax, int Inputs = Dynamic, int Classes = Dynamic>
MulticlassPerceptron<double> counter(/*inputs*/ 2, /*classes*/ 3);  // a threshold may follow
counter.fit(X, labels, Options::textbook(5), FixedIncrement{});
counter.fit(X, labels);  // the defaults
const Eigen::VectorXi predicted = counter.predict(X);
assert(accuracy(labels, predicted) == 1 && ConfusionMatrix(labels, predicted).recall(1) == 1);
Perceptron<double, YesOrNo> own(2);
own.fit(X, {1, 0, 0, 0}, Options::textbook(), Normalised{0.5});
assert((own.predict({1, 1}) && MulticlassPerceptron<double, Confidence>(2, 3).predict({1, 1}) == 0));
report = counter.fit(X, labels, {}, {}, [&](const auto& now, const Report&) {
    return accuracy(labels, now.predict(X)) < 1;  // false stops
});
assert(report.stop == Stop::callback);

Stream stream(counter);      // continues from a fitted model, or starts from a new one; options and a rule may follow
stream.forget(10000);        // optional: a half-life in samples, for labels that drift
stream.learn(X, labels);     // batches or single samples, dense or sparse; weights may follow
stream.learn({2, 2}, 3);     // a new class
assert(stream.model().classes() == 4);

Layered net(/*inputs*/ 2, Perceptron<double>(/*units*/ 64));  // or Layered<Model, BinaryThreshold>
net.fit(X, {-1, +1, +1, -1});
assert(net.predict({1, 0}) == +1 && net.predict({1, 1}) == -1);

const Eigen::VectorXi held_out = cross_validate(counter, X, labels, /*folds*/ 2);  // options and a rule may follow
assert(held_out.size() == 4);

save("counter.model", counter);  // also a Layered, a Stream or a Classifier
assert(load<MulticlassPerceptron<double>>("counter.model").weights() == counter.weights());

const Table table("flowers.csv", {.label = "5"});  // from a path or a stream
const Encoding encoding(table);                    // learns the classes, categories and fill values
const Dataset data = encoding.encode(table);       // encoding.read(path) reads a later file
Classifier::Plain model(encoding.inputs(), encoding.classes().size());
std::visit([&](const auto& samples) { model.fit(samples, data.labels); }, data.samples);  // dense or sparse
save("flowers.model", Classifier(encoding, model));

// The device will send each input times 100, and no input will exceed 1000.
const auto small = quantize<std::int16_t>(counter, {.largest_input = 1000, .input_scale = 100});
assert(small.predict({100, 100}) == counter.predict({1, 1}));
replace_file("counter_model.hpp", to_source(small, "counter_model"));  // a constexpr model, for flash
std::puts("all ran");
}
// NOLINTEND

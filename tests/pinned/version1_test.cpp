// The files in version1/ were written by the release that introduced that format, and scores.txt holds what
// it answered. Neither ever changes.

#include "../support/files.hpp"
#include "points.hpp"

namespace version1_test {

using Model = MulticlassPerceptron<>;
using pinned::labels_of;
using pinned::points;

const std::filesystem::path folder = std::filesystem::path(PERCEPTRON_TESTS) / "pinned" / "version1";

/// The object of a pinned file, after a trip through today's format too.
template <class Object>
Object opened(const std::string& name) {
    return load<Object>(Text(to_text(load<Object>(folder / (name + ".model")))));
}

/// How far the scores are from those on record. Vector width moves the last digits.
template <class Matrix>
double departure(const std::string& name, const Matrix& scores) {
    const std::string all = "\n" + contents(folder / "scores.txt");
    std::istringstream line(all.substr(all.find("\n" + name + " ") + name.size() + 1));
    Rows<double> recorded(scores.rows(), scores.cols());
    for (double& value : recorded.reshaped<Eigen::RowMajor>()) {
        std::string word;
        line >> word;
        value = std::strtod(word.c_str(), nullptr);
    }
    return difference(recorded, scores.template cast<double>());
}

double classifier_departure(const std::string& name, const std::string& file) {
    const auto classifier = opened<Classifier>(name);
    return departure(name, classifier.probabilities(classifier.encoding().read(Text(file))));
}

const Eigen::MatrixXd probe = points(5000, 3);

TEST_CASE("perceptrons of format version 1 give the scores that they gave") {
    const auto gate = opened<Perceptron<int>>("single");
    CHECK(gate.weights() == Eigen::Vector2i(4, 5));
    CHECK(gate.bias() == -7);
    CHECK(gate.threshold() == 1);
    CHECK(departure("single_float", opened<Perceptron<float>>("single_float").scores(probe)) < 1e-4);
    auto several = opened<Model>("multiclass");
    CHECK(several.threshold() == 0.5);
    CHECK(departure("multiclass", several.scores(probe)) < 1e-12);

    const Eigen::MatrixXd x = points(0, 300);
    for (Index i = 0; i < x.rows(); ++i) several.learn(x.row(i), labels_of(x)[i]);
    CHECK(accuracy(labels_of(x), several.predict(x)) > 0.95);
}

TEST_CASE("layered models of format version 1 give the scores that they gave") {
    CHECK(opened<Layered<Perceptron<float>>>("layered").predict({{0, 0}, {0, 1}, {1, 0}, {1, 1}}) ==
          Eigen::Vector4i(-1, 1, 1, -1));
    CHECK(departure("layered_binary",
                    opened<Layered<Model, BinaryThreshold>>("layered_binary").scores(probe)) < 1e-12);
}

TEST_CASE("classifiers of format version 1 read files as they did") {
    const auto pets = opened<Classifier>("classifier");
    CHECK(pets.predict({1, "red"}) == "small cat");
    CHECK(pets.predict({9, "blue"}) == "dog");
    CHECK(pets.encoding().columns()[0].fill == 5);
    const std::string table = "weight,size,day,grade\n1003,2,MON,3.100\n995,,Thu,x\n99999,-7,wed,3.1\n";
    CHECK(classifier_departure("table_classifier", table) < 1e-11);
    CHECK(classifier_departure("layered_classifier", table) < 1e-11);
    CHECK(classifier_departure("libsvm_classifier", "1:2 2:1003\n2 1:-4 2:999 5:1 9:1\n") < 1e-11);
}

TEST_CASE("streams of format version 1 open, and go on learning") {
    const auto brief = opened<Stream<Model>>("stream");
    CHECK(brief.samples() == 20);
    CHECK(brief.model().predict(Eigen::MatrixXd{{0}, {19}}) == Eigen::Vector2i(0, 1));

    auto textbook = opened<Stream<Model, FixedIncrement>>("stream_textbook");
    CHECK(departure("stream_textbook", textbook.model().scores(probe)) < 1e-12);
    const Eigen::MatrixXd more = points(1100, 1500);
    textbook.learn(more, labels_of(more));
    CHECK(departure("stream_textbook_resumed", textbook.model().scores(probe)) < 1e-12);

    // A stream's file holds no calibration, so its scores are those on record times one factor.
    auto sparse = opened<Stream<Model>>("stream_sparse");
    CHECK(sparse.samples() == 2048);
    const Eigen::MatrixXd scores = sparse.model().scores(probe);
    CHECK(departure("stream_sparse", scores * (55.312049709610164 / scores(1, 0))) < 1e-11);
    sparse.learn(more, labels_of(more));
    CHECK(accuracy(labels_of(more), sparse.model().predict(more)) > 0.95);
}

}  // namespace version1_test

// The time to a good model: the default fit beside scikit-learn's LogisticRegression(), with both test
// accuracies.

#include "cases.hpp"

using namespace bench;

namespace {

constexpr Index tested = 10000;

/// Gaussian samples that random weights have labelled, with one label in fifty drawn at random.
Labelled<Rows<float>> noisy_planes(const Shape& shape) {
    auto data = separable<float>(shape.samples + tested, shape.inputs, shape.classes, 0, 1);
    Draw draw(2);
    for (int& label : data.y) label = draw.between(0, 49) == 0 ? draw.between(0, shape.classes - 1) : label;
    return data;
}

/// Prints two cells of the table. Returns the logarithm of the speed-up, and the lead in accuracy.
template <class Matrix, class Data>
Eigen::Array2d compare_as(const Data& all, const std::string& scalar) {
    const Data train = all.part(0, all.y.size() - tested);
    const Data test = all.part(train.y.size(), tested);
    run_command("./python peers.py held_out " + std::to_string(tested) + " " + scalar + " > result");
    double their_time = 0;
    double their_accuracy = 0;
    std::ifstream("result") >> their_accuracy >> their_time;

    using Scalar = typename Matrix::Scalar;
    const Matrix x = train.x.template cast<Scalar>();
    MulticlassPerceptron<Scalar> model(x.cols(), train.classes);
    const double time = typical_times({[&] { model.fit(x, train.y); }})[0];
    const double right = 100 * accuracy(test.y, model.predict(test.x));
    std::printf("| %.3g ms, %.1fx | %.1f / %.1f ", time * 1e3, their_time / time, right, their_accuracy);
    return {std::log(their_time / time), right - their_accuracy};
}

/// In the types that most people write, and then in the fastest.
template <class Matrix>
Eigen::Array4d compare(const char* kind, const Labelled<Matrix>& all) {
    using Usual = std::conditional_t<std::same_as<Matrix, Rows<float>>, Eigen::MatrixXd, SparseRows<double>>;
    share(all);
    std::printf("| %s, %td x %td x %d ", kind, all.x.rows() - tested, all.x.cols(), all.classes);
    Eigen::Array4d result;
    result.head(2) = compare_as<Usual>(all, "float64");
    result.tail(2) = compare_as<Matrix>(all, "float32");
    std::puts("|");
    std::fflush(stdout);
    return result;
}

}  // namespace

int main() {
    std::puts(
        "| samples x inputs x classes | `MatrixXd` | accuracy: ours / its | row-major `float` | accuracy "
        "|\n|---|---|---|---|---|");
    std::vector<Eigen::Array4d> results;
    for (const Shape& shape : {Shape{60000, 784, 10},
                               {15000, 333, 57},
                               {12000, 1500, 7},
                               {8000, 256, 300},
                               {90000, 201, 3},
                               {150000, 23, 14},
                               {400000, 41, 2},
                               {2000000, 10, 2},
                               {25000, 400, 2},
                               {1500, 80, 4}})
        results.push_back(compare("planes", noisy_planes(shape)));
    for (const Shape& shape : {Shape{300, 9, 3}, {40000, 120, 2}, {7000, 700, 25}, {500000, 6, 5}})
        results.push_back(
            compare("clouds", typical<float>(shape.samples + tested, shape.inputs, shape.classes)));
    for (const Shape& shape : {Shape{50000, 30000, 6}, {100000, 200000, 2}, {20000, 5000, 40}})
        results.push_back(
            compare("sparse", documents<float>(shape.samples + tested, shape.inputs, 20, shape.classes, 1)));
    Eigen::Array4d mean = Eigen::Array4d::Zero();
    Eigen::Array4d worst = results[0];
    for (const Eigen::Array4d& result : results) {
        mean += result / static_cast<double>(results.size());
        worst = worst.min(result);
    }
    for (const auto& [name, row] : {std::pair("mean", mean), std::pair("worst", worst)})
        std::printf("| **%s** | %.1fx | %+.1f | %.1fx | %+.1f |\n", name, std::exp(row[0]), row[1],
                    std::exp(row[2]), row[3]);
}

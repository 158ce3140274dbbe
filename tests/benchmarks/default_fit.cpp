// The time to a good model: the default fit beside scikit-learn's LogisticRegression(), with both test
// accuracies.

#include "cases.hpp"

using namespace bench;

namespace {

constexpr Index tested = 10000;

struct Shape {
    Index samples;
    int inputs;
    int classes;
};

/// Gaussian samples that random weights have labelled, with one label in fifty drawn at random.
Labelled<Rows<float>> noisy_planes(const Shape& shape) {
    auto data = separable<float>(shape.samples + tested, shape.inputs, shape.classes, 0, 1);
    Draw draw(2);
    for (int& label : data.y) label = draw.between(0, 49) == 0 ? draw.between(0, shape.classes - 1) : label;
    return data;
}

/// Prints a row of the table. Returns the logarithm of the speed-up, and the lead in accuracy.
template <class Data>
Eigen::Array2d compare(const char* kind, const Data& all) {
    const Data train = all.part(0, all.y.size() - tested);
    const Data test = all.part(train.y.size(), tested);
    share(all);
    run_command("./python peers.py held_out " + std::to_string(tested) + " > result");
    double their_time = 0;
    double their_accuracy = 0;
    std::ifstream("result") >> their_accuracy >> their_time;

    MulticlassPerceptron<float> model(train.x.cols(), train.classes);
    const double time = best_times({[&] { model.fit(train.x, train.y); }})[0];
    const double right = 100 * accuracy(test.y, model.predict(test.x));
    std::printf("| %s, %td x %td x %d | %.3g | %.1fx | %.1f | %.1f |\n", kind, train.x.rows(), train.x.cols(),
                train.classes, time * 1e3, their_time / time, right, their_accuracy);
    std::fflush(stdout);
    return {std::log(their_time / time), right - their_accuracy};
}

}  // namespace

int main() {
    std::puts(
        "| samples x inputs x classes | ms | its time over ours | our accuracy | its accuracy "
        "|\n|---|---|---|---|---|");
    std::vector<Eigen::Array2d> results;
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
    Eigen::Array2d mean = Eigen::Array2d::Zero();
    Eigen::Array2d worst = results[0];
    for (const Eigen::Array2d& result : results) {
        mean += result / static_cast<double>(results.size());
        worst = worst.min(result);
    }
    std::printf(
        "\nThe geometric mean is %.1fx, and the least %.1fx. Our accuracy leads by %.2f points on average, "
        "and trails by %.2f at most.\n",
        std::exp(mean[0]), std::exp(worst[0]), mean[1], std::max(0.0, -worst[1]));
}

// A textbook epoch and batch prediction, in float, beside mlpack, plain Eigen and one read of the data.

#include <cstdio>

#include "plain.hpp"

using namespace bench;

namespace {

struct Shape {
    Index samples;
    Index inputs;
    int classes;
};

/// Prints one row of the table, and returns the two speed-ups over mlpack.
Eigen::Array2d compare(const Shape& shape) {
    auto data = typical<float>(shape.samples, shape.inputs, shape.classes);
    const Eigen::MatrixXf columns = data.x;
    MulticlassPerceptron<float> model(shape.inputs, shape.classes);
    PlainModel<float> plain(shape.inputs, shape.classes);
    const MlpackJobs mlpack = mlpack_jobs(problem_of(data), 1);
    const auto fit = [&](const auto& x, int epochs) -> Job {
        return [&, epochs] { model.fit(x, data.y, Options::textbook(epochs), FixedIncrement{}); };
    };

    const auto epoch = best_times(
        {fit(data.x, 1), mlpack.train, [&] { (plain = {shape.inputs, shape.classes}).epoch(data); }});
    const auto predict = best_times(
        {[&] { keep(model.predict(data.x)); }, mlpack.predict, [&] { keep(plain.predict_all(data.x)); },
         [&] { keep(model.predict(columns)); },
         [&] { read_once(data.x.data(), static_cast<std::size_t>(data.x.size()) * sizeof(float)); }});
    const auto ten = best_times({fit(data.x, 10), fit(columns, 10)});

    std::printf("| %td x %td x %d | %.3g ", shape.samples, shape.inputs, shape.classes, predict[4] * 1e3);
    for (const auto& times : {epoch, predict}) {
        std::printf("| %.3g / %.3g / %.3g | %.1fx ", times[0] * 1e3, times[1] * 1e3, times[2] * 1e3,
                    times[1] / times[0]);
    }
    std::printf("| %.2f / %.2f |\n", ten[1] / ten[0], predict[3] / predict[0]);
    std::fflush(stdout);
    return {epoch[1] / epoch[0], predict[1] / predict[0]};
}

}  // namespace

int main() {
    const std::vector<Shape> shapes{{60000, 784, 10}, {200000, 16, 26}, {126000, 122, 5}, {20000, 512, 100},
                                    {500000, 54, 2},  {20000, 2000, 2}, {1000000, 7, 3},  {3000, 64, 10},
                                    {40000, 31, 51},  {30000, 300, 7}};
    std::puts(
        "| samples x inputs x classes | read, ms | epoch, ms: ours / mlpack / Eigen | over mlpack | predict, "
        "ms: ours / mlpack / Eigen "
        "| over mlpack | columns over rows: 10 epochs / predict |\n|---|---|---|---|---|---|---|");
    Eigen::Array2d product = Eigen::Array2d::Ones();
    for (const Shape& shape : shapes) product *= compare(shape);
    const Eigen::Array2d mean = product.pow(1.0 / static_cast<double>(shapes.size()));
    std::printf("| geometric mean | | | **%.1fx** | | **%.1fx** | |\n", mean[0], mean[1]);
}

// A textbook epoch and batch prediction, beside mlpack, and beside BLAS. With the argument avx2, on that
// path.

#include <cstdio>

#include "plain.hpp"

using namespace bench;

namespace {

/// The speed-ups of an epoch over mlpack, and of prediction over mlpack and over BLAS. The peers get the
/// layout that they prefer, and we get `x`.
template <class T, Rule R>
Eigen::Array3d compare(Labelled<Rows<T>>& data, const auto& x, const R& rule) {
    MulticlassPerceptron<T> model(x.cols(), data.classes);
    const MlpackJobs mlpack = mlpack_jobs(problem_of(data), 1);
    const auto epoch =
        typical_times({[&] { model.fit(x, data.y, Options::textbook(1), rule); }, mlpack.train});
    const auto predict = typical_times({[&] { keep(model.predict(x)); }, mlpack.predict, mlpack.multiply});
    Eigen::Array3d ratios{epoch[1] / epoch[0], predict[1] / predict[0], predict[2] / predict[0]};
    std::printf("| %.3g ms, %.1fx | %.3g ms, %.1fx, %.1fx ", epoch[0] * 1e3, ratios[0], predict[0] * 1e3,
                ratios[1], ratios[2]);
    return ratios;
}

}  // namespace

int main(int count, char** arguments) {
    if (count > 1 && (arguments[1] != std::string("avx2") || !use_path(Path::avx2))) return 2;
    const std::vector<Shape> shapes{{60000, 784, 10}, {200000, 16, 26}, {126000, 122, 5}, {20000, 512, 100},
                                    {500000, 54, 2},  {20000, 2000, 2}, {1000000, 7, 3},  {3000, 64, 10},
                                    {40000, 31, 51},  {30000, 300, 7}};
    std::puts(
        "| samples x inputs x classes | `MatrixXd`: epoch | predict | row-major `float`: epoch | predict "
        "|\n|---|---|---|---|---|");
    Eigen::Array<double, Dynamic, 6> ratios(shapes.size(), 6);
    for (Index i = 0; const Shape& shape : shapes) {
        std::printf("| %td x %d x %d ", shape.samples, shape.inputs, shape.classes);
        auto narrow = typical<float>(shape.samples, shape.inputs, shape.classes);
        Labelled<Rows<double>> wide{narrow.x.cast<double>(), narrow.y, shape.classes};
        ratios.row(i).head(3) = compare(wide, Eigen::MatrixXd(wide.x), ModifiedDelta{});
        ratios.row(i++).tail(3) = compare(narrow, narrow.x, FixedIncrement{});
        std::puts("|");
        std::fflush(stdout);
    }
    const auto print = [](const char* name, const Eigen::Array<double, 1, 6>& row) {
        std::printf("| **%s** | %.1fx | %.1fx, %.1fx | %.1fx | %.1fx, %.1fx |\n", name, row[0], row[1],
                    row[2], row[3], row[4], row[5]);
    };
    print("mean", ratios.log().colwise().mean().exp());
    print("worst", ratios.colwise().minCoeff());
}

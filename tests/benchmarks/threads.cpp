// What a second thread gains, beside what the machine gives: two such jobs at once, on one thread each.

#include <future>
#include <perceptron/workflows/association.hpp>

#include "../../examples/fashion.hpp"
#include "cases.hpp"

using namespace bench;

namespace {

/// Runs on so many threads, and returns something that stands for its result. Of two at once, `copy` is 0
/// and 1.
using Task = std::function<std::string(int threads, int copy)>;

void compare(const std::string& name, const Task& task) {
    std::array<std::vector<double>, 3> rounds;
    std::string alone;
    std::string shared;
    for (double spent = 0; rounds[0].size() < 3 || (rounds[0].size() < 9 && spent < 1);) {
        const double one = seconds([&] { alone = task(1, 0); });
        const double two = seconds([&] { shared = task(2, 0); });
        const double both = seconds([&] {
            auto other = std::async(std::launch::async, task, 1, 1);
            task(1, 0);
            other.get();
        });
        rounds[0].push_back(one);
        rounds[1].push_back(one / two);
        rounds[2].push_back(2 * one / both);
        spent += one;
    }
    if (alone != shared) throw std::runtime_error(name + ": the results differ");
    std::printf("| %s | %.3g | %.2fx | %.2fx |\n", name.c_str(), median(rounds[0]), median(rounds[1]),
                median(rounds[2]));
    std::fflush(stdout);
}

template <class Model>
void fit(const std::string& name, const Model& blank, const auto& x, const Eigen::VectorXi& y) {
    compare("fit, " + name, [&](int threads, int /*copy*/) {
        Eigen::setNbThreads(threads);
        Model model = blank;
        model.fit(x, y);
        const auto& weights = detail::output_of(model).weights();
        return std::string(reinterpret_cast<const char*>(weights.data()),
                           detail::extent(weights.size()) * sizeof(*weights.data()));
    });
}

/// The command ends where the name of its output belongs.
void classify(const std::string& name, const std::string& command) {
    compare("classify " + name, [&](int threads, int copy) {
        const std::string output = "output" + std::to_string(copy);
        std::filesystem::remove(output);
        run_command("./classify >printed 2>notices " + command + " " + output + " --threads " +
                    std::to_string(threads));
        return contents(output);
    });
}

}  // namespace

int main() try {
    std::puts(
        "| job (samples x inputs x classes) | one thread, s | two threads | two jobs at once "
        "|\n|---|---|---|---|");
    for (const auto& [samples, inputs, classes] :
         {std::array{1000000, 12, 2}, {120000, 150, 6}, {20000, 900, 30}}) {
        const auto data = typical<double>(samples, inputs, classes);
        fit("`MatrixXd`, " + std::to_string(samples) + " x " + std::to_string(inputs) + " x " +
                std::to_string(classes),
            MulticlassPerceptron<>(inputs, classes), Eigen::MatrixXd(data.x), data.y);
    }
    const fashion::Images images = fashion::load(fashion::default_folder, "train");
    using Model = MulticlassPerceptron<float>;
    fit("Fashion-MNIST", Model(784, 10), images.pixels, images.labels);
    fit("Fashion-MNIST behind 2,048 units", Layered(784, Model(2048, 10)), images.pixels, images.labels);

    write_table(100000, 5);
    classify("train, a table of 100000 x 31", "train table.csv --model");
    std::filesystem::rename("output0", "saved");
    classify("predict, the same", "predict saved table.csv >");
    for (const int classes : {2, 30}) {
        std::ofstream file("texts.tsv");
        for (const auto& [label, text] : messages(50000, classes))
            file << "class" << label << '\t' << text << '\n';
        file.close();
        classify("train, 50000 messages of " + std::to_string(classes) + " classes",
                 "train texts.tsv --model");
    }
    std::filesystem::rename("output0", "saved");
    classify("predict, the same", "predict saved texts.tsv >");
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

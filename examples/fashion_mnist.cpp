// Classifies 28 x 28 pictures of clothes: fashion_mnist [FOLDER]

#include <chrono>
#include <perceptron/workflows/association.hpp>

#include "fashion.hpp"

using namespace perceptron;

template <class Model>
void run(const char* name, Model model, const Options& options, const fashion::Images& train,
         const fashion::Images& test) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    const Report report = model.fit(train.pixels, train.labels, options);
    const auto trained = Clock::now();
    const Eigen::VectorXi predicted = model.predict(test.pixels);
    const std::chrono::duration<double, std::milli> predicting = Clock::now() - trained;
    const std::chrono::duration<double, std::milli> training = trained - start;
    std::printf("%-17s test accuracy: %.2f%%   %2d epochs in %5.0f ms, predictions in %4.1f ms\n", name,
                100 * accuracy(test.labels, predicted), report.epochs, training.count(), predicting.count());
    std::fflush(stdout);
}

int main(int count, char** arguments) try {
    const std::string folder = count > 1 ? arguments[1] : fashion::default_folder;
    const fashion::Images train = fashion::load(folder, "train");
    const fashion::Images test = fashion::load(folder, "t10k");
    std::printf("Training on %td images, testing on %td\n", train.pixels.rows(), test.pixels.rows());

    const MulticlassPerceptron<float> model(784, 10);
    run("default", model, {}, train, test);
    run("textbook", model, Options::textbook(10), train, test);
    run("2048 random units", Layered(784, MulticlassPerceptron<float>(2048, 10)), {}, train, test);
} catch (const std::exception& error) {
    std::fprintf(stderr, "fashion_mnist: %s\n", error.what());
    return 1;
}

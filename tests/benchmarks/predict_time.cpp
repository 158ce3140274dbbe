// The seconds that a saved classifier takes for the probabilities of a file's rows, once they are read: MODEL
// FILE

#include <cstdio>
#include <perceptron/io/classifier.hpp>

#include "timing.hpp"

int main(int count, char** arguments) {
    if (count != 3) return 2;
    const auto classifier = perceptron::load<perceptron::Classifier>(arguments[1]);
    const perceptron::Dataset data = classifier.encoding().read(arguments[2]);
    std::printf("%g\n", bench::best_times({[&] { bench::keep(classifier.probabilities(data)); }})[0]);
}

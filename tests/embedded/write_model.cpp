// Trains two models and writes them as a header, for allocation_test.cpp to compile in.

#include <perceptron/io/source_file.hpp>
#include <perceptron/workflows/quantize.hpp>

using namespace perceptron;

int main(int /*count*/, char** arguments) {
    MulticlassPerceptron<float> corners(2, 3);
    corners.fit({{0, 0}, {1, 0}, {0, 1}}, {0, 1, 2});
    Perceptron<float> gate(2, 0.2);
    gate.fit({{1, 1}, {1, 0}, {0, 1}, {0, 0}}, {1, -1, -1, -1}, Options::textbook());
    replace_file(
        arguments[1],
        to_source(quantize<std::int16_t>(corners, {.largest_input = 100, .input_scale = 100}), "corners") +
            to_source(gate, "gate"));
}

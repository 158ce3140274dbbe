// Makes three models and writes them as a header, for allocation_test.cpp to compile in.

#include <perceptron/io/export.hpp>
#include <sstream>

using namespace perceptron;

namespace {

/// It answers "no", but for three corrected rows. The shops "port" and "9" are rare.
Classifier corrected() {
    std::stringstream file;
    file << "n,shop,kind\n1,port,no\n1,9,no\n";
    for (int i = 0; i < 60; ++i) file << i % 7 << (i % 2 == 0 ? ",mall,no\n" : ",web,yes\n");
    const Encoding encoding(Table(Source(file, "file")));
    Classifier::Plain plain(encoding.inputs(), 2);
    plain.set_bias(Eigen::Vector2d(10, 0));
    Classifier desk(encoding, plain);
    for (const char* shop : {"port", "Lima", "7"}) desk.correct({1, shop}, "yes");
    return desk;
}

}  // namespace

int main(int /*count*/, char** arguments) {
    MulticlassPerceptron<float> corners(2, 3);
    corners.fit({{0, 0}, {1, 0}, {0, 1}}, {0, 1, 2});
    Perceptron<float> gate(2, 0.2);
    gate.fit({{1, 1}, {1, 0}, {0, 1}, {0, 0}}, {1, -1, -1, -1}, Options::textbook());
    replace_file(
        arguments[1],
        to_source(quantize<std::int16_t>(corners, {.largest_input = 100, .input_scale = 100}), "corners") +
            to_source(gate, "gate") + to_source(corrected(), "desk"));
}

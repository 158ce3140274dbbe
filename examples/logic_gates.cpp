// The textbook's first exercise: learn AND step by step, again from random weights, and fail to learn XOR.

#include <array>
#include <cstdio>
#include <perceptron/perceptron.hpp>
#include <random>

using namespace perceptron;

int main() {
    const std::array<std::array<double, 2>, 4> samples{{{1, 1}, {1, 0}, {0, 1}, {0, 0}}};
    const std::array and_targets{+1, -1, -1, -1};

    std::puts("AND, with threshold 0.2 and rate 1\n\nepoch  x1 x2   h   y   t |  w1  w2   b");
    Perceptron<double> gate(2, 0.2);
    bool changed = true;
    for (int epoch = 1; changed; ++epoch) {
        changed = false;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const auto& x = samples[i];
            std::printf("%5d  %2g %2g %3g %3d %3d |", epoch, x[0], x[1], gate.scores(x), gate.predict(x),
                        and_targets[i]);
            const bool corrected = gate.learn(x, and_targets[i]);
            std::printf(" %3g %3g %3g%s\n", gate.weights()[0], gate.weights()[1], gate.bias(),
                        corrected ? "  corrected" : "");
            changed = changed || corrected;
        }
    }

    std::puts("\nIt converges from any starting weights:");
    std::mt19937 engine(1);
    const auto random_weight = [&] { return static_cast<double>(engine() % 201) / 10 - 10; };
    Options resumed = Options::textbook();
    resumed.warm_start = true;
    for (int trial = 0; trial < 3; ++trial) {
        gate.set_weights({random_weight(), random_weight()});
        gate.set_bias(random_weight());
        std::printf("  (%5.1f, %5.1f, %5.1f)", gate.weights()[0], gate.weights()[1], gate.bias());
        const Report report = gate.fit(samples, and_targets, resumed);
        std::printf(" -> (%5.1f, %5.1f, %5.1f) in %d epochs\n", gate.weights()[0], gate.weights()[1],
                    gate.bias(), report.epochs);
    }

    const Report report = gate.fit(samples, {-1, +1, +1, -1}, Options::textbook(100));
    std::printf("\nXOR\n%s\n", report.summary().c_str());
}

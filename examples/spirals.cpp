// No straight line separates XOR or two spirals. Behind an association layer, a perceptron does.

#include <cstdio>
#include <numbers>
#include <perceptron/workflows/association.hpp>

using namespace perceptron;

struct Points {
    std::vector<std::array<float, 2>> places;
    std::vector<int> targets;
};

/// Two arms of two turns each. `offset` moves the points along them, by a part of the gap between two.
Points spirals(float offset) {
    constexpr int count = 200;
    Points points;
    for (int i = 0; i < count; ++i) {
        const float along = (static_cast<float>(i) + offset) / count;
        for (const int target : {+1, -1}) {
            const float radius = static_cast<float>(target) * (0.1F + 0.9F * along);
            const float angle = 4 * std::numbers::pi_v<float> * along;
            points.places.push_back({radius * std::cos(angle), radius * std::sin(angle)});
            points.targets.push_back(target);
        }
    }
    return points;
}

int main() {
    const Points gate{{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, {-1, +1, +1, -1}};
    Layered<Perceptron<float>, BinaryThreshold> original(2, Perceptron<float>(64));
    original.fit(gate.places, gate.targets);
    std::printf("XOR, with 64 threshold units: %.0f%% right\n",
                100 * accuracy(gate.targets, original.predict(gate.places)));

    const Points train = spirals(0);
    const Points test = spirals(0.5F);
    Perceptron<float> straight(2);
    Layered curved(2, Perceptron<float>(2048));
    straight.fit(train.places, train.targets);
    curved.fit(train.places, train.targets);
    std::printf("Spirals, on new points: %.1f%% right alone, %.1f%% with 2048 ReLU units\n\n",
                100 * accuracy(test.targets, straight.predict(test.places)),
                100 * accuracy(test.targets, curved.predict(test.places)));

    for (int row = 15; row >= -15; --row) {
        for (int column = -32; column <= 32; ++column)
            std::putchar(curved.predict({static_cast<float>(column) / 30, static_cast<float>(row) / 14}) > 0
                             ? '#'
                             : '.');
        std::putchar('\n');
    }
}

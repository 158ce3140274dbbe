#include <perceptron/perceptron.hpp>

int main() {
    perceptron::Perceptron<> gate(2);
    gate.learn({1, 1}, +1);
    return gate.scores({1, 1}) == 3 ? 0 : 1;
}

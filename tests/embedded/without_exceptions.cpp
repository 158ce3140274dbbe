#include <perceptron/perceptron.hpp>

void fail_without_exceptions() {
    perceptron::Perceptron<>(2).predict({1});
}

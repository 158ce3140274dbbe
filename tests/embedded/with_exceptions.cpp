// Linked with a file that is built without exceptions. The same faulty call must throw here, and reach the
// handler there.

#include <perceptron/perceptron.hpp>

void fail_without_exceptions();

int main() {
    try {
        perceptron::Perceptron<>(2).predict({1});
        return 1;
    } catch (const std::invalid_argument&) {
        perceptron::set_error_handler([](const char* /*message*/) { std::_Exit(0); });
    }
    fail_without_exceptions();
    return 2;
}

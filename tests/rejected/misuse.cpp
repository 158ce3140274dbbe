// Each case must fail to compile, with a single error that names the concept on its line.

#include <perceptron/perceptron.hpp>

using namespace perceptron;

int main() {
#if defined(SINGLE)  // SingleActivation
    using Model [[maybe_unused]] = Perceptron<double, Argmax>;
#elif defined(MULTICLASS)  // MulticlassActivation
    using Model [[maybe_unused]] = MulticlassPerceptron<double, Bipolar>;
#elif defined(SCALAR)      // Number
    using Model [[maybe_unused]] = Perceptron<unsigned>;
#elif defined(RULE)        // RuleFor
    MulticlassPerceptron<int>(2, 2).learn({1, 2}, 1, ModifiedDelta{});
#elif defined(THRESHOLD)   // ThresholdFor
    const Perceptron<int> model(2, 0.2);
#elif defined(WRITE)       // read-only
    Perceptron<>(2).weights()[0] = 1;
#endif
}

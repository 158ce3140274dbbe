// Firmware that tells from a three-axis accelerometer which way up a box lies. It needs no heap and no
// exceptions. The same file builds for a desktop and for a Cortex-M4.

#include <perceptron/perceptron.hpp>

using namespace perceptron;

using Reading = std::array<std::int16_t, 3>;  // in thousandths of g
using Model = MulticlassPerceptron<std::int16_t, ArgmaxOrReject, 3, 3>;
enum Posture : std::uint8_t { upright, on_its_side, upside_down };

// This lives in flash. `quantize` and `to_source` write such a constant from a trained model.
constexpr Model factory_model{std::array<std::int16_t, 9>{0, 0, 100, 0, 0, 0, 0, 0, -100},
                              std::array<std::int32_t, 3>{0, 70000, 0}, 5000};

int main() {
    const volatile std::int16_t sensor = 980;
    if (factory_model.predict(Reading{20, -15, sensor}) != upright) return 1;
    if (factory_model.predict(Reading{sensor, 30, 10}) != on_its_side) return 2;
    if (factory_model.predict(Reading{700, 0, 700}).has_value()) return 3;  // too close to call

    // A copy in RAM can be corrected in the field: here the sensor was mounted askew.
    Model model = factory_model;
    const Reading askew{300, 0, 640};
    if (model.try_learn(askew, int{upright}) != true || model.predict(askew) != upright) return 4;

    // A reading that would overflow is refused, and the program goes on.
    const std::array<std::int32_t, 3> glitch{0, 0, 2000000000};
    return model.try_predict(glitch).has_value() ? 5 : 0;
}

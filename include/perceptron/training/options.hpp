#pragma once

#include <cstdint>
#include <vector>

#include "../samples/scalar.hpp"

namespace perceptron {

/// When training ends, short of `Options::epochs`.
enum class Until {
    plateau,      ///< the epochs that so many samples need are over, or one makes no update
    clean_epoch,  ///< an epoch makes no update
    separated,    ///< every sample is right; the time goes to the samples nearest the boundary
};

/// Which weights a fit returns.
enum class Keep {
    last = 0,     // saved files hold these numbers
    best = 1,     ///< those with the fewest training errors at the end of an epoch: the pocket algorithm
    average = 2,  ///< the mean of the weights after every sample; by default, over the later epochs
};

/// Integer models ignore `scale`, `margin` and `calibrate`, and keep the best weights in place of an average.
struct Options {
    int epochs = 1000;  ///< at most this many, >= 1
    Until until = Until::plateau;
    Keep keep = Keep::average;
    bool shuffle = true;
    std::uint64_t seed = 0;
    bool scale = true;        ///< train on centred, scaled inputs, and fold that into the weights
    double margin = 4;        ///< also correct leads below this many times the mean of ‖x‖² + 1; >= 0
    bool calibrate = true;    ///< rescale the result so that scores are log-odds
    bool warm_start = false;  ///< start from the model's weights, not from zero

    std::vector<double> sample_weights{};  ///< none, or one per sample, >= 0
    std::vector<double> class_weights{};   ///< none, or one per class (for a single output: off, on), >= 0
    bool balanced = false;                 ///< give every class the same total weight

    /// The textbook algorithm, to the letter.
    static Options textbook(int epochs = 1000) {
        return {.epochs = epochs,
                .until = Until::clean_epoch,
                .keep = Keep::last,
                .shuffle = false,
                .scale = false,
                .margin = 0,
                .calibrate = false};
    }

    /// Trains until no sample is wrong, or for `epochs` passes over the data.
    static Options until_separated(int epochs = 1000) {
        return {.epochs = epochs, .until = Until::separated, .keep = Keep::best, .margin = 0.5};
    }
};

namespace detail {

inline void check_weights(const char* name, const std::vector<double>& weights) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (!kernels::is_finite(weights[i]) || weights[i] < 0)
            fail(name, "[", i, "] must be finite and >= 0");
    }
}

/// The options as a model of `Scalar` follows them, once checked.
template <Number Scalar>
Options checked(Options options) {
    if (options.epochs < 1) fail("options: epochs must be >= 1, not ", options.epochs);
    if (!kernels::is_finite(options.margin) || options.margin < 0)
        fail("options: the margin must be finite and >= 0");
    check_weights("sample_weights", options.sample_weights);
    check_weights("class_weights", options.class_weights);
    if constexpr (std::integral<Scalar>) {
        if (options.balanced)
            fail(
                "options: balanced classes need fractional steps; give an integer model whole class_weights");
        options.scale = options.calibrate = false;
        options.margin = 0;
        if (options.keep != Keep::last) options.keep = Keep::best;
    }
    return options;
}

}  // namespace detail
}  // namespace perceptron

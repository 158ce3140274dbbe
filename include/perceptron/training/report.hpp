#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "../samples/scalar.hpp"

namespace perceptron {

/// Why training ended.
enum class Stop { running, converged, plateau, epoch_limit, callback };

/// Margins are in the coordinates of training: the scaled inputs, if scaling is on, with the bias input.
struct Report {
    bool converged = false;  ///< the returned weights were seen to get every sample right
    Stop stop = Stop::running;
    int epochs = 0;
    Index updates = 0;
    std::vector<Index> mistakes{};         ///< per epoch, by the weights of the moment
    std::optional<Index> errors{};         ///< of the returned weights, if they were counted
    std::optional<double> margin{};        ///< if converged: the least lead over the norm of the weights
    std::optional<double> margin_bound{};  ///< no weights have a wider margin; absent after a warm start

    /// The outcome and its cause, in a sentence or two.
    std::string summary() const {
        const auto figure = [](double value) {
            std::array<char, 32> text{};
            return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                                          std::chars_format::general, 3)
                                                .ptr);
        };
        std::string text = converged                   ? "Every sample is right"
                           : stop == Stop::converged   ? "An epoch made no update"
                           : stop == Stop::plateau     ? "The planned epochs are over"
                           : stop == Stop::epoch_limit ? "The epoch limit was reached"
                           : stop == Stop::callback    ? "The callback stopped training"
                                                       : "Training is under way";
        text += " (epochs: " + std::to_string(epochs) + ", updates: " + std::to_string(updates);
        if (errors && !converged) text += ", training errors: " + std::to_string(*errors);
        text += ").";
        if (margin) return text + " The margin is " + figure(*margin) + ".";
        if (!margin_bound) return text;
        if (*margin_bound == 0)
            return text + " The updates cancel out, so no linear boundary separates these samples.";
        return text + " No linear boundary separates these samples by a margin above " +
               figure(*margin_bound) + ".";
    }
};

}  // namespace perceptron

// The default stopping rule.
#pragma once

#include <numeric>

#include "trainer.hpp"

namespace perceptron::detail {

/// Compares the loss of the last third of the epochs with that of the third before. The longer a run, the
/// more of its noise this averages out, so nothing needs tuning to the data.
class Plateau {
public:
    /// Takes one more epoch, and says whether to stop. The loss is counted in margins, or without a margin in
    /// mistakes, so it is about 1 for a sample that is wrong.
    bool reached(const Tally& epoch, double margin, double samples) {
        // Large sets learn much in one epoch, and tiny ones little.
        const double least_epochs = std::max(std::clamp(1.5e6 / samples, 3.0, 12.0), 5000 / samples);
        const double least_fall_per_sample = 0.001 * std::max(1.0, samples / 16000);
        constexpr double least_relative_fall = 0.005;

        losses_.push_back(margin > 0 ? epoch.loss / margin : epoch.mistakes);
        const Index epochs = size_of(losses_);
        if (static_cast<double>(epochs) < least_epochs) return false;
        const Index span = epochs / 3;
        const auto mean_before = [&](auto end) {
            return std::accumulate(end - span, end, 0.0) / static_cast<double>(span);
        };
        const double earlier = mean_before(losses_.end() - span);
        const double fall_per_epoch = (earlier - mean_before(losses_.end())) / static_cast<double>(span);
        return fall_per_epoch < std::max(least_relative_fall * earlier, least_fall_per_sample * samples);
    }

private:
    std::vector<double> losses_;
};

}  // namespace perceptron::detail

// From scores to an answer. It needs no heap, so that a device can run it too.
#pragma once

#include <cmath>

#include "../core/activations.hpp"

namespace perceptron {

/// ln(p / (1 - p)) for each class's `Softmax` probability p, however near to 0 or 1 that is.
class LogOdds {
public:
    explicit LogOdds(std::span<const double> scores)
        : z_(scores),
          first_(kernels::largest(z_.data(), detail::size_of(z_))),
          second_(z(kernels::largest(z_.data(), detail::size_of(z_), first_))) {
        for (Index k = 0; k < detail::size_of(z_); ++k) rest_ += k == first_ ? 0 : std::exp(z(k) - second_);
    }

    double operator()(Index k) const {
        if (k == first_) return z(k) - second_ - std::log(rest_);
        return z(k) - z(first_) -
               std::log1p(rest_ * std::exp(second_ - z(first_)) - std::exp(z(k) - z(first_)));
    }

private:
    double z(Index k) const { return z_[detail::extent(k)]; }

    std::span<const double> z_;
    Index first_;
    double second_;    ///< the second best score
    double rest_ = 0;  ///< Σ exp(z - that), over all but the best
};

/// A class is accepted if its log-odds reach the cut-off.
struct OperatingPoint {
    static constexpr int every_class = -1;

    int label = every_class;
    double cut = 0;
};

struct Decision {
    double threshold = 0;  ///< above 0: no answer unless the best score leads by more
    std::optional<OperatingPoint> point{};

    /// Whether the user would rather have no answer than a wrong one.
    constexpr bool wary() const { return threshold > 0 || point.has_value(); }

    /// The class with the best score. A point for one class gives that class just where it is accepted, and
    /// otherwise the best of the others. A point for every class gives nothing where none is accepted.
    std::optional<int> operator()(std::span<double> z) const {
        const Scores<double> scores(z.data(), detail::size_of(z));
        const std::optional<int> best = ArgmaxUnlessClose{}(scores, threshold);
        if (!best || !point) return best;
        const int aimed = point->label == OperatingPoint::every_class ? *best : point->label;
        if (LogOdds(z)(aimed) >= point->cut) return aimed;
        if (point->label == OperatingPoint::every_class) return std::nullopt;
        return static_cast<int>(kernels::largest(z.data(), scores.size(), aimed));
    }

    void fields(auto& archive, Index classes) {
        bool present = point.has_value();
        OperatingPoint found = point.value_or(OperatingPoint{});
        archive.field("decision", threshold, present, found.label, found.cut);
        archive.require(threshold >= 0 && found.label >= OperatingPoint::every_class && found.label < classes,
                        "its decision");
        if (archive.reading && present) point = found;
    }
};

}  // namespace perceptron

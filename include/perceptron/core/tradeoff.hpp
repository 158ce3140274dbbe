// How well scores tell one class from the rest, at every cut-off.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "metrics.hpp"

namespace perceptron {

/// A cut-off accepts the samples whose score is at least that.
class Tradeoff {
public:
    struct Point {
        double cut;
        double recall;         ///< the share of the class that is accepted
        double false_accepts;  ///< the share of the rest that is
        double precision;      ///< the share of the accepted that is in the class; 1 if there are none
    };

    /// The samples whose label is `wanted` are the class. It needs some of both kinds.
    template <LabelList Truth = List<int>, Sample X = List<double>>
    Tradeoff(const Truth& truth, const X& scores, int wanted = 1) {
        if (detail::size_of(truth) != detail::size_of(scores))
            detail::fail("Tradeoff: there are ", detail::size_of(truth), " true labels but ",
                         detail::size_of(scores), " scores");
        std::vector<std::pair<double, bool>> ranked;
        auto label = std::begin(truth);
        for (const auto score : scores) {
            if (!kernels::is_finite(score))
                detail::fail("Tradeoff: the score of row ", ranked.size(), " is not finite");
            (ranked.emplace_back(score, *label++ == wanted).second ? members_ : others_) += 1;
        }
        if (members_ == 0 || others_ == 0)
            detail::fail("Tradeoff: it needs samples with the label ", wanted, ", and others");
        std::sort(ranked.begin(), ranked.end(), std::greater());
        points_.push_back({ranked[0].first + 1, 0, 0, 1});
        double hits = 0;
        for (std::size_t taken = 1; taken <= ranked.size(); ++taken) {
            const auto [score, member] = ranked[taken - 1];
            const double next = taken < ranked.size() ? ranked[taken].first : score - 2;
            hits += member ? 1 : 0;
            const auto all = static_cast<double>(taken);
            if (next == score && taken < ranked.size()) continue;
            points_.push_back({score / 2 + next / 2, hits / members_, (all - hits) / others_, hits / all});
            lowest_.push_back(score);
        }
    }

    /// From accepting none to accepting all. Each cut-off lies halfway between two scores.
    std::span<const Point> points() const { return points_; }
    double members() const { return members_; }
    double others() const { return others_; }

    /// What a cut-off gives.
    Point at(double cut) const {
        const auto last =
            std::partition_point(lowest_.begin(), lowest_.end(), [&](double score) { return score >= cut; });
        Point point = points_[detail::extent(last - lowest_.begin())];
        point.cut = cut;
        return point;
    }

    /// The lowest cut-off whose false accepts are at most this share.
    Point at_false_accepts(double rate) const {
        return std::partition_point(points_.begin() + 1, points_.end(),
                                    [&](const Point& point) { return point.false_accepts <= rate; })[-1];
    }

    /// The chance that a member of the class outscores another sample. A tie counts half.
    double roc_auc() const {
        return sum([](const Point& a, const Point& b) {
            return (b.false_accepts - a.false_accepts) * (a.recall + b.recall) / 2;
        });
    }

    /// Σ (the gain in recall) · precision.
    double average_precision() const {
        return sum([](const Point& a, const Point& b) { return (b.recall - a.recall) * b.precision; });
    }

    /// Where the straight lines between the points have false accepts = 1 - recall.
    double equal_error_rate() const {
        const auto excess = [](const Point& point) { return point.false_accepts + point.recall - 1; };
        const auto after = std::find_if(points_.begin(), points_.end(),
                                        [&](const Point& point) { return excess(point) >= 0; });
        return std::lerp(after[-1].false_accepts, after->false_accepts,
                         excess(after[-1]) / (excess(after[-1]) - excess(*after)));
    }

private:
    double sum(auto term) const {
        double total = 0;
        for (std::size_t i = 1; i < points_.size(); ++i) total += term(points_[i - 1], points_[i]);
        return total;
    }

    std::vector<Point> points_;
    std::vector<double> lowest_;  ///< the lowest score that each point but the first accepts
    double members_ = 0;
    double others_ = 0;
};

/// The mean of -ln(the true label's probability), which counts as at least 2^-52. Samples go in rows.
template <LabelList Truth = List<int>>
double log_loss(const Truth& truth, const Eigen::MatrixXd& probabilities) {
    if (detail::size_of(truth) != probabilities.rows() || probabilities.rows() == 0)
        detail::fail("log_loss: there are ", detail::size_of(truth), " true labels but ",
                     probabilities.rows(), " rows of probabilities");
    double total = 0;
    for (Index i = 0; const std::optional<int> label : truth) {
        const double chance = label >= 0 && label < probabilities.cols() ? probabilities(i, *label) : -1;
        if (!kernels::is_finite(chance) || chance < 0 || chance > 1)
            detail::fail("log_loss: row ", i, " has no probability from 0 to 1 for its label");
        total -= std::log(std::max(chance, 0x1p-52));
        ++i;
    }
    return total / static_cast<double>(probabilities.rows());
}

}  // namespace perceptron

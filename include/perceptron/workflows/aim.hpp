// Finds the cut-off that gives a rate which the user asks for.
#pragma once

#include <string>

#include "../core/tradeoff.hpp"
#include "decision.hpp"

namespace perceptron {

/// Give one of the three rates, above 0 and below 1.
struct Aim {
    std::string label{};       ///< the class; if empty, a claim of any class is judged by one cut-off
    double recall = 0;         ///< at least this share of the class's rows is accepted
    double precision = 0;      ///< at least this share of the accepted rows is of the class
    double false_accepts = 0;  ///< at most this share of the other rows is accepted

    void check() const {
        const std::array rates{recall, precision, false_accepts};
        const auto valid = [](double rate) { return kernels::is_finite(rate) && rate >= 0 && rate < 1; };
        if (std::count(rates.begin(), rates.end(), 0.0) != 2 ||
            !std::all_of(rates.begin(), rates.end(), valid))
            detail::fail("an aim needs one of recall, precision and false accepts, with 0 < rate < 1");
    }
};

namespace detail {

/// Claims that a row is of a class, each with its log-odds and whether it is true.
class Claims {
public:
    explicit Claims(int label) : label_(label) {}

    /// A row that gets no answer is accepted by no cut-off.
    void add(std::span<const double> scores, int truth, bool answered) {
        const LogOdds odds(scores);
        const bool all = label_ == OperatingPoint::every_class;
        for (int k = all ? 0 : label_; k < (all ? size_of(scores) : label_ + 1); ++k) {
            truth_.push_back(k == truth ? 1 : 0);
            odds_.push_back(answered ? std::clamp(odds(k), -1e15, 1e15) : never);
            true_ += truth_.back();
        }
    }

    /// Takes over another model's claims. Its scale may differ from that of the model in use, so a straight
    /// line takes its means to those of that model, on the same rows that both were trained on.
    void add(const Claims& unseen, const Claims& seen, const Claims& seen_by_the_model_in_use) {
        const auto [from, to] = std::pair(seen.means(), seen_by_the_model_in_use.means());
        const bool apart = from[1] > from[0] && to[1] > to[0];
        for (const double odds : unseen.odds_)
            odds_.push_back(odds == never || !apart
                                ? odds
                                : to[0] + (odds - from[0]) * (to[1] - to[0]) / (from[1] - from[0]));
        truth_.insert(truth_.end(), unseen.truth_.begin(), unseen.truth_.end());
        true_ += unseen.true_;
    }

    /// So many that more would hardly move the cut-off.
    bool plenty() const {
        return std::min(true_, size_of(truth_) - true_) >= 10000 || truth_.size() >= 1U << 23U;
    }

    /// Of the cut-offs that meet the aim, the best by the other measure.
    OperatingPoint point_for(const Aim& aim) const {
        const Index rows = aim.false_accepts > 0 ? size_of(truth_) - true_ : true_;
        const double misses = aim.false_accepts > 0 ? aim.false_accepts : 1 - aim.recall - aim.precision;
        const auto needed = std::max(1.0, std::ceil(1 / misses - 1e-6));
        if (static_cast<double>(rows) < needed || true_ == 0 || true_ == size_of(truth_))
            fail("so fine a rate needs at least ", static_cast<Index>(std::min(needed, 1e15)),
                 aim.false_accepts > 0 ? " rows outside" : " rows in",
                 " the class, and some of both kinds; there are ", rows);
        const Tradeoff tradeoff(truth_, odds_);
        std::optional<Tradeoff::Point> best;
        for (const Tradeoff::Point& point : tradeoff.points()) {
            const bool meets = point.recall >= aim.recall && point.precision >= aim.precision &&
                               (aim.false_accepts == 0 || point.false_accepts <= aim.false_accepts);
            const bool better = !best || (aim.recall == 0 && point.recall > best->recall);
            if (meets && better && point.cut > never) best = point;
        }
        if (!best || best->recall == 0)
            fail("no cut-off reaches that rate on rows that the model has not seen; ask for less");
        return {label_, best->cut};
    }

private:
    static constexpr double never = -1e30;

    /// Of the false claims' log-odds, and of the true ones'. One that is beyond all doubt counts no more than
    /// at ±10.
    std::array<double, 2> means() const {
        std::array<double, 2> sums{};
        std::array<double, 2> counts{};
        for (std::size_t i = 0; i < odds_.size(); ++i) {
            sums[extent(truth_[i])] += odds_[i] == never ? 0 : std::clamp(odds_[i], -10.0, 10.0);
            counts[extent(truth_[i])] += odds_[i] == never ? 0 : 1;
        }
        return counts[0] * counts[1] > 0 ? std::array{sums[0] / counts[0], sums[1] / counts[1]}
                                         : std::array{0.0, 0.0};
    }

    int label_;
    std::vector<int> truth_;
    std::vector<double> odds_;
    Index true_ = 0;
};

}  // namespace detail
}  // namespace perceptron

// How well predictions match the truth.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "../samples/inputs.hpp"

namespace perceptron {

/// One label per sample, as an Eigen vector or a range. An empty `std::optional` means undecided.
template <class Labels>
concept LabelList = requires(const Labels& labels, Index i) {
    std::size(labels);
    std::optional<int>(std::begin(labels)[i]);
};

namespace detail {

/// Calls `visit(truth, prediction)` for each sample.
template <LabelList Truth, LabelList Predicted, class Visit>
void for_each_pair(const char* call, const Truth& truth, const Predicted& predicted, Visit visit) {
    if (size_of(truth) != size_of(predicted))
        fail(call, ": there are ", size_of(truth), " true labels but ", size_of(predicted), " predictions");
    if (size_of(truth) == 0) fail(call, ": there are no samples");
    const auto label = [&](const auto& value, Index row) -> std::optional<int> {
        if constexpr (Arithmetic<std::remove_cvref_t<decltype(value)>>) {
            int whole = 0;
            if (!convert(value, whole)) fail(call, ": the label of row ", row, " is not a whole number");
            return whole;
        } else {
            return value;
        }
    };
    for (Index i = 0; i < size_of(truth); ++i) {
        const std::optional<int> actual = label(std::begin(truth)[i], i);
        if (!actual)
            fail(call, ": row ", i, " has no true label; the truth goes first, then the predictions");
        visit(*actual, label(std::begin(predicted)[i], i));
    }
}

}  // namespace detail

/// The share of samples predicted right, from 0 to 1. An undecided sample is not right.
template <LabelList Truth, LabelList Predicted>
double accuracy(const Truth& truth, const Predicted& predicted) {
    double right = 0;
    detail::for_each_pair("accuracy", truth, predicted,
                          [&](int actual, std::optional<int> guess) { right += guess == actual ? 1 : 0; });
    return right / static_cast<double>(std::size(truth));
}

/// Counts of true label against predicted label. Undecided samples are counted on their own: an empty
/// `std::optional`, or a 0 where the true labels are +1 and -1.
class ConfusionMatrix {
public:
    template <LabelList Truth, LabelList Predicted>
    ConfusionMatrix(const Truth& truth, const Predicted& predicted) {
        detail::for_each_pair("ConfusionMatrix", truth, predicted, [&](int actual, std::optional<int> guess) {
            ++(guess ? totals_[actual].predicted_as[*guess] : totals_[actual].undecided);
            ++totals_[actual].samples;
            ++samples_;
        });
        const bool bipolar =
            totals_.begin()->first == -1 && totals_.rbegin()->first <= 1 && !totals_.contains(0);
        for (auto& [label, row] : totals_) {
            if (bipolar) row.undecided += std::exchange(row.predicted_as[0], 0);
            for (const auto& [guess, times] : row.predicted_as) {
                if (times > 0) totals_[guess].predictions += times;
            }
            right_ += count(label, label);
            undecided_ += row.undecided;
        }
    }

    /// Those that occur, in rising order.
    std::vector<int> labels() const {
        std::vector<int> result;
        result.reserve(totals_.size());
        for (const auto& entry : totals_) result.push_back(entry.first);
        return result;
    }

    Index count(int truth, int predicted) const {
        const std::map<int, Index>& row = of(truth).predicted_as;
        return row.contains(predicted) ? row.at(predicted) : 0;
    }

    Index samples() const { return samples_; }
    Index samples(int truth) const { return of(truth).samples; }
    Index undecided() const { return undecided_; }
    Index undecided(int truth) const { return of(truth).undecided; }
    double accuracy() const { return share(right_, samples_); }

    /// Of the samples given this label, the share that have it; 0 if there are none.
    double precision(int label) const { return share(count(label, label), of(label).predictions); }

    /// Of the samples that have this label, the share given it; 0 if there are none.
    double recall(int label) const { return share(count(label, label), samples(label)); }

private:
    struct Totals {
        std::map<int, Index> predicted_as;
        Index samples = 0;
        Index undecided = 0;
        Index predictions = 0;
    };

    static double share(Index part, Index whole) {
        return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    }
    const Totals& of(int label) const { return totals_.contains(label) ? totals_.at(label) : none_; }

    std::map<int, Totals> totals_;
    Totals none_;
    Index samples_ = 0;
    Index right_ = 0;
    Index undecided_ = 0;
};

}  // namespace perceptron

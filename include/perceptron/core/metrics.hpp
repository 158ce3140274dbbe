// How well predictions match the truth.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "inputs.hpp"
#include "weights.hpp"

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
        std::vector<std::pair<int, std::optional<int>>> pairs;
        detail::for_each_pair("ConfusionMatrix", truth, predicted, [&](int actual, std::optional<int> guess) {
            pairs.emplace_back(actual, guess);
            add_label(actual);
        });
        const bool bipolar = labels_.front() == -1 && labels_.back() <= 1 && place(0) < 0;
        for (auto& [actual, guess] : pairs) {
            if (bipolar && guess == 0) guess.reset();
            if (guess) add_label(*guess);
        }
        const Index size = detail::size_of(labels_);
        counts_.setZero(size, size + 1);
        for (const auto& [actual, guess] : pairs) ++counts_(place(actual), guess ? place(*guess) : size);
    }

    /// Those that occur, in rising order.
    const std::vector<int>& labels() const { return labels_; }

    Index count(int truth, int predicted) const {
        return place(truth) < 0 || place(predicted) < 0 ? 0 : counts_(place(truth), place(predicted));
    }

    Index samples() const { return counts_.sum(); }
    Index samples(int truth) const { return place(truth) < 0 ? 0 : counts_.row(place(truth)).sum(); }
    Index undecided() const { return counts_.col(counts_.rows()).sum(); }
    Index undecided(int truth) const { return place(truth) < 0 ? 0 : counts_(place(truth), counts_.rows()); }
    double accuracy() const { return share(counts_.diagonal().sum(), samples()); }

    /// Of the samples given this label, the share that have it; 0 if there are none.
    double precision(int label) const {
        return place(label) < 0 ? 0 : share(count(label, label), counts_.col(place(label)).sum());
    }

    /// Of the samples that have this label, the share given it; 0 if there are none.
    double recall(int label) const { return share(count(label, label), samples(label)); }

private:
    static double share(Index part, Index whole) {
        return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    }

    Index place(int label) const {
        const auto found = std::lower_bound(labels_.begin(), labels_.end(), label);
        return found != labels_.end() && *found == label ? found - labels_.begin() : -1;
    }

    void add_label(int label) {
        if (place(label) >= 0) return;
        if (detail::size_of(labels_) > max_classes)
            detail::fail("ConfusionMatrix: there are more than ", max_classes, " labels");
        labels_.insert(std::lower_bound(labels_.begin(), labels_.end(), label), label);
    }

    std::vector<int> labels_;
    Eigen::MatrixX<Index> counts_;  ///< the last column is for the undecided
};

}  // namespace perceptron

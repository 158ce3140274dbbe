// Measures a classifier on rows whose labels are known.
#pragma once

#include "results.hpp"

namespace classify {

/// Answers beside the truth, gathered from one or more pieces of a file, or from the classifiers of several
/// folds.
class Evaluation {
public:
    explicit Evaluation(const Encoding& encoding)
        : names_(encoding.classes().names()), classes_(std::ssize(names_)) {}

    /// Rows without a label, and those that `counts` refuses, are passed over.
    void add(const Classifier& classifier, const Dataset& data,
             const std::function<bool(std::size_t)>& counts = {}) {
        point_ = classifier.decision().point;
        classifier.for_each_row(data, [&](Index row, std::optional<int> answer, std::span<double> scores) {
            const auto i = static_cast<std::size_t>(row);
            if (counts && !counts(i)) return;
            const int label = data.labels[i];
            if (label == Dataset::unlabelled) return void(++unlabelled_);
            truth_.push_back(
                label < classes_ ? label : unseen(data.unseen[static_cast<std::size_t>(label - classes_)]));
            predicted_.push_back(answer);
            const LogOdds odds(scores);
            if (label < classes_) loss_ += std::log1p(std::exp(std::min(-odds(label), 36.0)));
            const auto best =
                static_cast<int>(std::max_element(scores.begin(), scores.end()) - scores.begin());
            if (!every_claim()) {
                const int k = point_ ? point_->label : classes_ == 2 ? 1 : best;
                return claims_.push_back({odds(k), k == label, answer == k});
            }
            // Of very many claims it keeps those of some rows, drawn evenly from all.
            const auto width = static_cast<std::size_t>(classes_);
            const bool room = claims_.size() < 1U << 22U;
            const std::size_t place = room ? claims_.size() : width * random_.below(truth_.size());
            if (room) claims_.resize(place + width);
            for (int k = 0; k < classes_ && place < claims_.size(); ++k)
                claims_[place + static_cast<std::size_t>(k)] = {odds(k), k == label,
                                                                answer && odds(k) >= point_->cut};
        });
    }

    /// Fails if the labels cannot be those that the model was trained on. `which` follows the number of rows.
    Results results(const std::string& file, const std::string& which) const {
        if (truth_.empty()) throw std::runtime_error(file + ": no row has a label to compare with");
        const std::vector<std::string> others(names_.begin() + classes_, names_.end());
        const auto strange =
            std::count_if(truth_.begin(), truth_.end(), [&](int label) { return label >= classes_; });
        if (2 * strange > std::ssize(truth_)) {
            throw std::runtime_error(file + ": most of its labels (" + some_of(others) +
                                     ") are not among the model's (" +
                                     some_of({names_.begin(), names_.begin() + classes_}) + ")");
        }
        if (strange > 0)
            notify({std::to_string(strange) +
                    " rows have a label that training never saw, and count as wrong: " + some_of(others)});
        if (unlabelled_ > 0)
            notify({"skipped " + std::to_string(unlabelled_) + " row(s) of " + file + " without a label"});
        Results results{{truth_, predicted_},
                        names_,
                        std::to_string(truth_.size()) + which,
                        loss_ / static_cast<double>(std::ssize(truth_) - strange)};
        add_claims(results);
        return results;
    }

private:
    /// That a row is of some class.
    struct Claim {
        double odds;
        bool right;
        bool accepted;
    };

    bool every_claim() const { return point_ && point_->label == OperatingPoint::every_class; }

    /// They are those of the operating point; or of the rarer of two classes; or of each row's best class.
    void add_claims(Results& results) const {
        const bool flip = !point_ && classes_ == 2 && results.matrix.samples(0) < results.matrix.samples(1);
        results.about_claims = point_ || classes_ == 2;
        results.focus = every_claim()           ? "true claims among those of every class"
                        : !results.about_claims ? "the best class of each row"
                                                : cite(results.name(point_ ? point_->label
                                                                    : flip ? 0
                                                                           : 1));
        std::vector<int> truth;
        std::vector<double> odds;
        Eigen::Array22d counts = Eigen::Array22d::Zero();  // by right, then by accepted
        for (std::size_t i = 0; i < claims_.size(); ++i) {
            const Claim claim =
                flip ? Claim{-claims_[i].odds, truth_[i] == 0, predicted_[i] == 0} : claims_[i];
            truth.push_back(claim.right ? 1 : 0);
            odds.push_back(claim.odds);
            counts(truth.back(), claim.accepted ? 1 : 0) += 1;
            results.forecasts.emplace_back(1 / (1 + std::exp(-claim.odds)), claim.right);
        }
        if (counts.rowwise().sum().minCoeff() == 0) return;
        results.tradeoff.emplace(truth, odds);
        results.reached = {0, counts(1, 1) / counts.row(1).sum(), counts(0, 1) / counts.row(0).sum(),
                           counts(1, 1) / std::max(counts.col(1).sum(), 1.0)};
    }

    int unseen(const std::string& name) {
        const auto [place, is_new] = unseen_.try_emplace(name, static_cast<int>(names_.size()));
        if (is_new) names_.push_back(name);
        return place->second;
    }

    std::vector<std::string> names_;
    Index classes_;
    std::map<std::string, int> unseen_;
    std::optional<OperatingPoint> point_;
    std::vector<int> truth_;
    std::vector<std::optional<int>> predicted_;
    std::vector<Claim> claims_;
    Random random_{0};
    double loss_ = 0;
    Index unlabelled_ = 0;
};

inline Results evaluate_file(const Classifier& classifier, const std::string& file,
                             const TableOptions& options) {
    Evaluation evaluation(classifier.encoding());
    for_each_piece(classifier, file, options, [&](const Dataset& data) { evaluation.add(classifier, data); });
    Results results = evaluation.results(file, " rows of " + file);
    results.measured_on.insert(0, "the ");
    return results;
}

}  // namespace classify

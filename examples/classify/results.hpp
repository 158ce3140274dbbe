// What is measured of a classifier, and how it is printed.
#pragma once

#include "console.hpp"

namespace classify {

/// Predictions beside the truth, gathered from one or more pieces of a file.
class Evaluation {
public:
    explicit Evaluation(const Encoding& encoding)
        : names_(encoding.classes().names()), classes_(names_.size()) {}

    /// Rows without a label, and those that `counts` refuses, are passed over.
    void add(const Dataset& data, const std::vector<std::optional<int>>& predicted,
             const std::function<bool(std::size_t)>& counts = {}) {
        for (std::size_t i = 0; i < data.labels.size(); ++i) {
            if (counts && !counts(i)) continue;
            if (data.labels[i] == Dataset::unlabelled) {
                ++unlabelled_;
                continue;
            }
            const auto label = static_cast<std::size_t>(data.labels[i]);
            truth_.push_back(label < classes_ ? data.labels[i] : unseen(data.unseen[label - classes_]));
            predicted_.push_back(predicted[i]);
        }
    }

    /// Fails if the labels cannot be those that the model was trained on.
    ConfusionMatrix matrix(const std::string& file) const {
        if (truth_.empty()) throw std::runtime_error(file + ": no row has a label to compare with");
        const std::vector<std::string> known(names_.begin(), names_.begin() + static_cast<Index>(classes_));
        const std::vector<std::string> others(names_.begin() + static_cast<Index>(classes_), names_.end());
        const auto strange = std::count_if(truth_.begin(), truth_.end(),
                                           [&](int label) { return label >= static_cast<int>(classes_); });
        if (2 * strange > std::ssize(truth_)) {
            throw std::runtime_error(file + ": most of its labels (" + some_of(others) +
                                     ") are not among the model's (" + some_of(known) + ")");
        }
        if (strange > 0)
            notify({std::to_string(strange) +
                    " rows have a label that training never saw, and count as wrong: " + some_of(others)});
        if (unlabelled_ > 0)
            notify({"skipped " + std::to_string(unlabelled_) + " row(s) of " + file + " without a label"});
        return {truth_, predicted_};
    }

    const std::vector<std::string>& names() const { return names_; }

private:
    int unseen(const std::string& name) {
        const auto [place, is_new] = unseen_.try_emplace(name, static_cast<int>(names_.size()));
        if (is_new) names_.push_back(name);
        return place->second;
    }

    std::vector<std::string> names_;
    std::size_t classes_;
    std::map<std::string, int> unseen_;
    std::vector<int> truth_;
    std::vector<std::optional<int>> predicted_;
    Index unlabelled_ = 0;
};

struct Results {
    ConfusionMatrix matrix;
    std::vector<std::string> names;  ///< of the matrix's labels
    std::string measured_on;

    const std::string& name(int label) const { return names[static_cast<std::size_t>(label)]; }

    int commonest() const {
        const std::vector<int> labels = matrix.labels();
        return *std::max_element(labels.begin(), labels.end(),
                                 [&](int a, int b) { return matrix.samples(a) < matrix.samples(b); });
    }

    double baseline() const {
        return static_cast<double>(matrix.samples(commonest())) / static_cast<double>(matrix.samples());
    }
};

inline Results evaluate_file(const Classifier& classifier, const std::string& file,
                             const TableOptions& options) {
    Evaluation evaluation(classifier.encoding());
    for_each_piece(classifier.encoding(), file, options,
                   [&](const Dataset& data) { evaluation.add(data, classifier.classify(data)); });
    ConfusionMatrix matrix = evaluation.matrix(file);
    const std::string rows = std::to_string(matrix.samples());
    return {std::move(matrix), evaluation.names(), "the " + rows + " rows of " + file};
}

/// With more classes than this, the matrix would be too wide to read.
inline constexpr std::size_t widest_matrix = 30;

inline void print_results(const Results& results) {
    const ConfusionMatrix& matrix = results.matrix;
    std::cout << "\nmeasured on " << printable(results.measured_on)
              << "\naccuracy: " << percent(matrix.accuracy()) << "   (always guessing "
              << printable(results.name(results.commonest())) << " would score "
              << percent(results.baseline()) << ")\n";
    if (matrix.samples() < 100)
        std::cout
            << (matrix.samples() < 5
                    ? "So few rows say nothing of the model's accuracy.\n"
                    : "So few rows give only a rough figure; train with --folds 10 for a steadier one.\n");
    if (matrix.undecided() > 0)
        std::cout << "rejected: " << matrix.undecided() << " rows, which count as wrong\n";

    const std::vector<int> labels = matrix.labels();
    const std::vector<int> columns = labels.size() <= widest_matrix ? labels : std::vector<int>();
    std::size_t letters = 0;
    for (const int label : columns) letters += results.name(label).size();
    const bool numbered = letters > 60;
    std::vector<std::vector<std::string>> rows{{columns.empty() ? "class" : "true \\ predicted"}};
    for (std::size_t j = 0; j < columns.size(); ++j)
        rows[0].push_back(numbered ? "(" + std::to_string(j + 1) + ")" : results.name(columns[j]));
    if (matrix.undecided() > 0) rows[0].emplace_back("rejected");
    rows[0].insert(rows[0].end(), {"rows", "precision", "recall"});
    for (const int truth : labels) {
        std::vector<std::string> row{(numbered ? "(" + std::to_string(rows.size()) + ") " : "") +
                                     results.name(truth)};
        for (const int predicted : columns) row.push_back(std::to_string(matrix.count(truth, predicted)));
        if (matrix.undecided() > 0) row.push_back(std::to_string(matrix.undecided(truth)));
        row.insert(row.end(), {std::to_string(matrix.samples(truth)), percent(matrix.precision(truth), 1),
                               percent(matrix.recall(truth), 1)});
        rows.push_back(std::move(row));
    }
    std::cout << '\n';
    print_table(rows);
}

}  // namespace classify

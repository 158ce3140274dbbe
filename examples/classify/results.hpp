// What is measured of a classifier, and how it is printed.
#pragma once

#include "console.hpp"

namespace classify {

struct Results {
    ConfusionMatrix matrix;
    std::vector<std::string> names;  ///< of the matrix's labels
    std::string measured_on;
    double log_loss = 0;
    std::string focus{};                               ///< what the next three are about
    std::optional<Tradeoff> tradeoff{};                ///< if the rows have both kinds
    Tradeoff::Point reached{};                         ///< by the answers
    std::vector<std::pair<double, bool>> forecasts{};  ///< a probability, and whether it came true
    bool about_claims = false;  ///< whether the trade-off is more than that of the best class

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

/// With more classes than this, the matrix would be too wide to read.
inline constexpr std::size_t widest_matrix = 30;

/// Those that suit the data.
inline void print_measures(const Results& results) {
    const ConfusionMatrix& matrix = results.matrix;
    std::vector<int> present = matrix.labels();
    std::erase_if(present, [&](int label) { return matrix.samples(label) == 0; });
    double recalls = 0;
    Index rarest = matrix.samples();
    for (const int label : present) {
        recalls += matrix.recall(label);
        rarest = std::min(rarest, matrix.samples(label));
    }
    if (3 * rarest < matrix.samples(results.commonest()))
        std::cout << "balanced: " << percent(recalls / static_cast<double>(present.size()))
                  << "   (the mean recall; the classes differ much in size, which flatters the accuracy)\n";
    std::cout << "log-loss: " << fixed(results.log_loss, 4) << '\n';
    if (!results.tradeoff || !results.about_claims) return;
    const Tradeoff& curve = *results.tradeoff;
    std::cout << "for " << printable(results.focus) << ", which "
              << percent(curve.members() / (curve.members() + curve.others()))
              << " are:\n  these answers: recall " << percent(results.reached.recall) << ", precision "
              << percent(results.reached.precision) << ", false accepts "
              << percent(results.reached.false_accepts, 3) << "\n  every cut-off: ROC AUC "
              << fixed(curve.roc_auc(), 4) << ", average precision " << fixed(curve.average_precision(), 4)
              << ", equal error rate " << percent(curve.equal_error_rate()) << '\n';
}

inline void print_results(const Results& results) {
    const ConfusionMatrix& matrix = results.matrix;
    std::cout << "\nmeasured on " << printable(results.measured_on)
              << "\naccuracy: " << percent(matrix.accuracy()) << "   (always guessing "
              << printable(results.name(results.commonest())) << " would score "
              << percent(results.baseline()) << ")\n";
    print_measures(results);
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

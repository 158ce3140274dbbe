// For the report: what a classifier makes of each value of a column.
#pragma once

#include <chrono>

#include "charts.hpp"
#include "influence.hpp"

namespace classify {

inline constexpr Index most_curves = 8;  ///< classes in one picture

/// Each class's mean probability over the rows, with these inputs of the column set, and its others 0.
inline Eigen::VectorXd mean_chances(const Classifier& classifier, Dataset::Dense rows, Index first,
                                    const Eigen::RowVectorXd& values) {
    for (Index i = 0; i < rows.rows(); ++i) rows.row(i).segment(first, values.size()) = values;
    return 100 * classifier.probabilities(rows_of(classifier, std::move(rows))).colwise().mean();
}

/// A line for each class across a number's range, or a table of the commonest categories.
inline std::string column_curve(const Classifier& classifier, const Dataset& data, const Influence& column) {
    const Dataset::Dense many =
        some_rows(data, std::clamp<Index>((1 << 22) / classifier.encoding().inputs(), 64, 2000));
    const Dataset::Dense rows = some_rows(data, 100);
    const std::vector<std::string>& names = classifier.encoding().classes().names();
    const Index first_class = names.size() == 2 ? 1 : 0;
    const Index classes = std::min(std::ssize(names), most_curves);
    const auto name = [&](Index k) { return names[static_cast<std::size_t>(k)]; };
    if (column.text) {
        std::vector<std::pair<double, Index>> ranked;
        for (Index j = 0; j < column.inputs; ++j) ranked.emplace_back(-many.col(column.first + j).sum(), j);
        std::sort(ranked.begin(), ranked.end());
        ranked.resize(std::min<std::size_t>(ranked.size(), 12));
        std::string html = "<table><tr><th></th>";
        for (Index k = first_class; k < classes; ++k) html += heading_cell(name(k));
        for (const auto& [count, j] : ranked) {
            const Eigen::VectorXd chances =
                mean_chances(classifier, rows, column.first, Eigen::RowVectorXd::Unit(column.inputs, j));
            html += "<tr>" + heading_cell(classifier.encoding().input_name(column.first + j));
            for (Index k = first_class; k < classes; ++k)
                html += shaded_cell(fixed(chances[k], 0) + "%", chances[k] / 100, true);
        }
        return html + "</table>";
    }
    std::vector<double> values(many.col(column.first).begin(), many.col(column.first).end());
    std::sort(values.begin(), values.end());
    const std::size_t tail = values[values.size() / 100] < values[values.size() - 1 - values.size() / 100]
                                 ? values.size() / 100
                                 : 0;
    const double low = values[tail];
    const double high = values[values.size() - 1 - tail];
    if (!(high > low)) return "<p>It hardly varies.";
    constexpr int points = 48;
    std::vector<std::vector<double>> lines(names.size());
    double highest = 1;
    for (int point = 0; point < points; ++point) {
        const Eigen::VectorXd chances =
            mean_chances(classifier, rows, column.first,
                         Eigen::RowVectorXd::Constant(1, low + (high - low) * point / (points - 1)));
        for (Index k = first_class; k < classes; ++k) {
            lines[static_cast<std::size_t>(k)].push_back(chances[k]);
            highest = std::max(highest, chances[k]);
        }
    }
    // A date's first input is its days since 1970.
    const auto& all = classifier.encoding().columns();
    const bool dated = std::any_of(
        all.begin(), all.end(), [&](const Column& other) { return other.days && other.name == column.name; });
    const auto shown = [&](double value) { return dated ? 1970 + value / 365.2425 : value; };
    Plot plot({column.name, shown(low), shown(high)}, {"probability, %", 0, highest * 1.05});
    std::string keys;
    for (Index k = first_class; k < classes; ++k) {
        plot.line(lines[static_cast<std::size_t>(k)], colour(static_cast<int>(k), 45), shown(low),
                  (shown(high) - shown(low)) / (points - 1));
        keys += key(colour(static_cast<int>(k), 45), name(k));
    }
    return plot.svg() + "<p>" + keys;
}

}  // namespace classify

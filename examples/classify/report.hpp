// The results as one page of HTML, with no script and nothing to fetch.
#pragma once

#include "curves.hpp"
#include "results.hpp"

namespace classify {

/// By which a report is known.
inline constexpr std::string_view report_start = R"(<!doctype html>
<html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width,initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none';style-src 'unsafe-inline'">)";

inline std::string confusion_table(const Results& results) {
    const ConfusionMatrix& matrix = results.matrix;
    const std::vector<int> labels = matrix.labels();
    const std::vector<int> columns = labels.size() <= 2 * widest_matrix ? labels : std::vector<int>();
    std::string html = "<table><tr><th>true \\ predicted</th>";
    for (const int label : columns) html += heading_cell(results.name(label));
    html +=
        std::string(matrix.undecided() > 0 ? "<th>rejected</th>" : "") + "<th>precision</th><th>recall</th>";
    for (const int truth : labels) {
        html += "<tr>" + heading_cell(results.name(truth));
        const auto cell = [&](Index count, bool good) {
            return shaded_cell(std::to_string(count),
                               std::sqrt(static_cast<double>(count) /
                                         static_cast<double>(std::max<Index>(matrix.samples(truth), 1))),
                               good);
        };
        for (const int predicted : columns) html += cell(matrix.count(truth, predicted), truth == predicted);
        if (matrix.undecided() > 0) html += cell(matrix.undecided(truth), false);
        html += "<td>" + percent(matrix.precision(truth), 1) + "</td><td>" +
                percent(matrix.recall(truth), 1) + "</td>";
    }
    return html + "</table>";
}

inline std::string weight_table(std::vector<Influence> strongest, const Vocabulary& classes) {
    std::erase_if(strongest, [](const Influence& influence) { return influence.effects.size() == 0; });
    if (strongest.empty()) return "<p>No input varies.";
    const Index shown = std::min<Index>(classes.size(), 2 * widest_matrix);
    const double largest = std::max(strongest.front().effects.cwiseAbs().maxCoeff(), 1e-300);
    std::string html = "<table><tr><th>input</th>";
    for (Index k = 0; k < shown; ++k) html += heading_cell(classes.names()[static_cast<std::size_t>(k)]);
    for (const Influence& influence : strongest) {
        html += "<tr>" + heading_cell(influence.name);
        for (const double effect : influence.effects.head(shown))
            html += shaded_cell(fixed(effect, 2), std::abs(effect) / largest, effect > 0);
    }
    return html +
           "</table><p>The change in each class's score per standard deviation of an input, strongest first.";
}

inline std::string report_page(const std::string& file, const Classifier& classifier, const Dataset& data,
                               const Results& results, const std::vector<Influence>& strongest,
                               const std::vector<double>& mistakes) {
    const auto section = [](const std::string& title, const std::string& body) {
        return "<section><h2>" + title + "</h2>" + body + "</section>\n";
    };
    const std::string name = escaped(std::filesystem::path(file).filename().string());
    std::string html = std::string(report_start) + R"(
<style>
body{font:15px/1.45 system-ui,sans-serif;color:#222;background:#fff;max-width:1120px;margin:24px auto;padding:0 16px}
h1{font-size:24px;margin:0;overflow-wrap:anywhere} h2{font-size:17px;margin:0 0 8px} p{margin:6px 0;color:#555} b{color:#222}
main{display:flex;flex-wrap:wrap;gap:24px 40px;margin-top:20px} section{flex:1 1 460px;min-width:0;overflow-x:auto}
svg{width:100%;max-width:540px;font-size:12px;fill:#555} table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}
td,th{padding:4px 8px;text-align:right;white-space:nowrap} th{font-weight:500} th:first-child{text-align:left}
.key{margin-right:12px;white-space:nowrap} .key i{display:inline-block;width:10px;height:10px;border-radius:5px;margin-right:5px}
section:has(td:nth-child(10)){flex-basis:100%}
</style>
)";
    html += "<title>" + name + "</title><h1>" + name + "</h1>\n<p><b>Accuracy " +
            percent(results.matrix.accuracy()) + "</b> on " + escaped(results.measured_on) +
            ". Layers: " + classifier.layers() + ". Always guessing " +
            escaped(results.name(results.commonest())) + " would score " + percent(results.baseline()) +
            ".\n<main>\n";
    if (classifier.encoding().inputs() == 2 && !classifier.network().words)
        html += section("Decision regions", decision_regions(classifier, data));
    html += section("Learning curve", learning_curve(mistakes)) +
            section("Confusion matrix", confusion_table(results));
    if (results.tradeoff)
        html += section("Trade-off", tradeoff_curve(*results.tradeoff, results.focus, results.reached));
    html += section("Calibration", calibration_curve(results.forecasts, results.focus));
    const Network& network = classifier.network();
    const bool weighed = network.sparse || network.is_linear();
    if (weighed)
        html += section(network.words ? "Words and columns" : "Weights",
                        weight_table(strongest, classifier.encoding().classes()));
    std::vector<Influence> columns = weighed ? column_influences(classifier, data, 6) : strongest;
    columns.resize(std::min<std::size_t>(columns.size(), 6));
    html += columns.empty() ? ""
                            : "</main><h2 style='margin-top:28px'>The columns that matter most</h2><p>The "
                              "mean probability of some rows, if they all had this value.<main>\n";
    for (const Influence& column : columns)
        html += section(escaped(column.name), column_curve(classifier, data, column));
    return html + "</main></html>\n";
}

}  // namespace classify

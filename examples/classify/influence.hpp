// Which inputs or columns matter to a classifier, and how.
#pragma once

#include "console.hpp"

namespace classify {

/// How far an input, or a whole column, moves the classes' scores.
struct Influence {
    std::string name;
    double size;
    Eigen::VectorXd effects;  ///< of one standard deviation more, about their mean; none for a column of text
    Index first;              ///< its inputs
    Index inputs;
    bool text;
};

/// At most `most` of the rows, evenly spread.
inline Dataset::Dense some_rows(const Dataset& data, Index most) {
    std::vector<int> rows(static_cast<std::size_t>(std::min(most, data.rows())));
    for (Index i = 0; int& row : rows) row = static_cast<int>(i++ * data.rows() / std::ssize(rows));
    return std::visit([&](const auto& x) { return Samples<double>("classify", x, x.cols()).matrix(rows); },
                      data.samples);
}

/// A plain model's weights, times each input's standard deviation.
inline std::vector<Influence> weight_influences(const Classifier& classifier, const Dataset& data,
                                                std::size_t count) {
    const auto& weights = classifier.output().weights();
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(weights.cols());
    Eigen::ArrayXd squares = sums;
    const Index step = 1 + data.rows() / 10000;
    std::visit(
        [&]<class Matrix>(const Matrix& x) {
            for (Index i = 0; i < x.rows(); i += step) {
                for (Eigen::InnerIterator<Matrix> entry(x, i); entry; ++entry) {
                    sums[entry.col()] += entry.value();
                    squares[entry.col()] += entry.value() * entry.value();
                }
            }
        },
        data.samples);
    const double rows = std::ceil(static_cast<double>(data.rows()) / static_cast<double>(step));
    std::vector<std::tuple<double, Index, double>> ranked;
    for (Index j = 0; j < weights.cols(); ++j) {
        const double deviation = std::sqrt(std::max(0.0, squares[j] / rows - std::pow(sums[j] / rows, 2)));
        if (deviation > 0 && std::isfinite(deviation))
            ranked.emplace_back((weights.col(j).minCoeff() - weights.col(j).maxCoeff()) * deviation, j,
                                deviation);
    }
    std::sort(ranked.begin(), ranked.end());
    ranked.resize(std::min(ranked.size(), count));
    std::vector<Influence> result;
    result.reserve(ranked.size());
    for (const auto& [size, j, deviation] : ranked)
        result.push_back({classifier.encoding().input_name(j), -size,
                          (weights.col(j).array() - weights.col(j).mean()) * deviation, j, 1, false});
    return result;
}

/// The columns that have inputs, not yet measured; or the inputs of a LIBSVM file.
inline std::vector<Influence> columns_of(const Encoding& encoding) {
    std::vector<Influence> all;
    Index first = 0;
    for (std::size_t j = 0; j < encoding.columns().size(); first += encoding.columns()[j++].inputs()) {
        const Column& column = encoding.columns()[j];
        if (column.inputs() > 0)
            all.push_back({column.name.empty() ? "column " + std::to_string(j + 1) : column.name,
                           0,
                           {},
                           first,
                           column.inputs(),
                           column.role == Role::text});
    }
    for (; first < encoding.inputs(); ++first)
        all.push_back({encoding.input_name(first), 0, {}, first, 1, false});
    return all;
}

/// Behind a layer no weight belongs to one column, so each in turn is swapped between some rows. The
/// strongest first.
inline std::vector<Influence> column_influences(const Classifier& classifier, const Dataset& data,
                                                std::size_t count) {
    const Index inputs = classifier.encoding().inputs();
    if (inputs > 1 << 14) return {};
    std::vector<Influence> all = columns_of(classifier.encoding());
    const Dataset::Dense rows =
        some_rows(data, std::clamp<Index>((1 << 20) / inputs / std::ssize(all), 8, 48));
    const Index size = rows.rows();
    std::vector<int> others(static_cast<std::size_t>(size));
    std::iota(others.begin(), others.end(), 0);
    Random{0}.shuffle(others);
    const Eigen::MatrixXd before = classifier.scores({rows, {}, {}, {}});
    for (Influence& column : all) {
        Dataset::Dense swapped = rows;
        for (Index i = 0; i < size; ++i)
            swapped.row(i).segment(column.first, column.inputs) =
                rows.row(others[static_cast<std::size_t>(i)]).segment(column.first, column.inputs);
        const Eigen::VectorXd moves = swapped.col(column.first) - rows.col(column.first);
        Eigen::MatrixXd changes = classifier.scores({std::move(swapped), {}, {}, {}}) - before;
        Eigen::VectorXd slopes = Eigen::VectorXd::Zero(changes.cols());
        for (Index i = 0; i < size; ++i) {
            changes.row(i).array() -= changes.row(i).mean();
            column.size += std::pow(changes.row(i).maxCoeff() - changes.row(i).minCoeff(), 2);
            slopes += changes.row(i).transpose() * moves[i];
        }
        // Two draws differ by √2 deviations.
        column.size = std::sqrt(column.size / static_cast<double>(2 * size));
        if (!column.text && moves.norm() > 0) column.effects = slopes / (moves.norm() * std::sqrt(2 * size));
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const Influence& a, const Influence& b) { return a.size > b.size; });
    std::erase_if(all, [](const Influence& column) { return column.size == 0; });
    all.resize(std::min(all.size(), count));
    return all;
}

inline std::vector<Influence> influences(const Classifier& classifier, const Dataset& data,
                                         std::size_t count) {
    return classifier.model().index() == 0 ? weight_influences(classifier, data, count)
                                           : column_influences(classifier, data, count);
}

inline void print_influences(const std::vector<Influence>& strongest, const Vocabulary& classes) {
    if (strongest.empty()) return;
    std::vector<std::vector<std::string>> rows{{"input", "effect", "more speaks for", "and against"}};
    for (const Influence& influence :
         std::span(strongest).first(std::min<std::size_t>(strongest.size(), 10))) {
        rows.push_back({influence.name, fixed(influence.size, 2), "", ""});
        if (influence.effects.size() == 0) continue;
        std::size_t most = 0;
        std::size_t least = 0;
        influence.effects.maxCoeff(&most);
        influence.effects.minCoeff(&least);
        rows.back()[2] = classes.names()[most];
        rows.back()[3] = classes.names()[least];
    }
    std::cout << "\nmost influential inputs (effect: how far one standard deviation moves the scores)\n";
    print_table(rows);
}

}  // namespace classify

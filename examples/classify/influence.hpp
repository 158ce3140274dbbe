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

inline std::vector<Influence> strongest_of(std::vector<Influence> all, std::size_t count) {
    std::stable_sort(all.begin(), all.end(),
                     [](const Influence& a, const Influence& b) { return a.size > b.size; });
    std::erase_if(all, [](const Influence& column) { return column.size == 0; });
    all.resize(std::min(all.size(), count));
    return all;
}

/// The numbers of at most `most` of the rows, evenly spread but at no fixed step: rows may come in turns.
inline std::vector<int> spread_rows(const Dataset& data, Index most) {
    std::vector<int> rows(static_cast<std::size_t>(std::min(most, data.rows())));
    Random random{0};
    const auto step = static_cast<std::size_t>(data.rows() / std::max<Index>(std::ssize(rows), 1));
    for (Index i = 0; int& row : rows)
        row = static_cast<int>(i++ * data.rows() / std::ssize(rows)) + static_cast<int>(random.below(step));
    return rows;
}

inline Dataset::Dense some_rows(const Dataset& data, Index most) {
    return data.view("classify", data.inputs()).matrix(spread_rows(data, most));
}

/// Rows with these inputs, and with no free text.
inline Dataset rows_of(const Classifier& classifier, Dataset::Dense inputs) {
    Dataset data{std::move(inputs), {}, {}, {}, {}, Texts::in_columns(classifier.encoding().text_columns())};
    for (Index cell = 0; cell < data.rows() * data.texts.columns(); ++cell) data.texts.add("");
    return data;
}

/// Each input's standard deviation in some of the rows.
template <class Matrix>
Eigen::ArrayXd deviations(const Matrix& x) {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(x.cols());
    Eigen::ArrayXd squares = sums;
    const Index step = 1 + x.rows() / 10000;
    for (Index i = 0; i < x.rows(); i += step) {
        for (Eigen::InnerIterator<Matrix> entry(x, i); entry; ++entry) {
            sums[entry.col()] += entry.value();
            squares[entry.col()] += entry.value() * entry.value();
        }
    }
    const double rows = std::ceil(static_cast<double>(x.rows()) / static_cast<double>(step));
    return (squares / rows - (sums / rows).square()).max(0).sqrt();
}

/// For a model without layers: its weights, times each input's standard deviation.
inline std::vector<Influence> weight_influences(const Classifier& classifier, const Dataset& data,
                                                std::size_t count) {
    const Network& network = classifier.network();
    const Eigen::ArrayXd spread = std::visit([](const auto& x) { return deviations(x); }, data.samples);
    const auto effects_of = [&](Index j) -> Eigen::VectorXd {
        const Eigen::ArrayXd weights = network.weights_of(j);
        return (weights - weights.mean()) * spread[j];
    };
    std::vector<std::pair<double, Index>> ranked;
    for (Index j = 0; j < spread.size(); ++j) {
        if (!(spread[j] > 0) || !std::isfinite(spread[j])) continue;
        const Eigen::VectorXd effects = effects_of(j);
        ranked.emplace_back(effects.minCoeff() - effects.maxCoeff(), j);
    }
    std::sort(ranked.begin(), ranked.end());
    ranked.resize(std::min(ranked.size(), count));
    std::vector<Influence> result;
    result.reserve(ranked.size());
    for (const auto& [size, j] : ranked)
        result.push_back({classifier.encoding().input_name(j), -size, effects_of(j), j, 1, false});
    return result;
}

/// The words of free text, each with its pieces, by how far they move the scores of some of the rows.
inline std::vector<Influence> word_influences(const Classifier& classifier, const Dataset& data,
                                              std::size_t count) {
    const Network& network = classifier.network();
    const Index affordable = (Index{1} << 21) / (network.classes() + 64) * data.rows() /
                             std::min(1 + data.texts.bytes(), 1024 * data.rows());
    const std::vector<int> rows = spread_rows(data, std::clamp<Index>(affordable, 1, 250));
    std::map<std::string, std::pair<Eigen::VectorXd, double>> totals;  // the sum of its effects, and its rows
    for (const int row : rows) {
        for (auto& [word, effects] : network.word_effects(data.texts, row, 1024)) {
            auto& [sum, times] =
                totals.try_emplace(word, Eigen::VectorXd::Zero(effects.size()), 0).first->second;
            sum += effects;
            times += 1;
        }
    }
    std::vector<Influence> all;
    for (const auto& [word, total] : totals) {
        const double share = total.second / static_cast<double>(rows.size());
        const Eigen::VectorXd effects =
            (total.first.array() - total.first.mean()) / total.second * std::sqrt(share * (1 - share));
        if (effects.maxCoeff() > 0)
            all.push_back({cite(word), effects.maxCoeff() - effects.minCoeff(), effects, 0, 0, false});
    }
    return strongest_of(std::move(all), count);
}

/// The columns that have inputs, not yet measured; or the inputs of a LIBSVM file.
inline std::vector<Influence> columns_of(const Encoding& encoding) {
    std::vector<Influence> all;
    for (const InputGroup& group : encoding.input_groups()) {
        const bool text = group.column >= 0 &&
                          encoding.columns()[static_cast<std::size_t>(group.column)].role == Role::text;
        all.push_back({encoding.name_of(group), 0, {}, group.first, group.count, text});
    }
    return all;
}

/// Behind a layer no weight belongs to one column, so each in turn is swapped between some rows. The
/// strongest first.
inline std::vector<Influence> column_influences(const Classifier& classifier, const Dataset& data,
                                                std::size_t count) {
    const Index inputs = classifier.encoding().inputs();
    if (inputs == 0 || inputs > 1 << 14) return {};
    std::vector<Influence> all = columns_of(classifier.encoding());
    const Dataset::Dense rows =
        some_rows(data, std::clamp<Index>((1 << 20) / inputs / std::ssize(all), 8, 48));
    const Index size = rows.rows();
    std::vector<int> others(static_cast<std::size_t>(size));
    std::iota(others.begin(), others.end(), 0);
    Random{0}.shuffle(others);
    const Eigen::MatrixXd before = classifier.scores(rows_of(classifier, rows));
    for (Influence& column : all) {
        Dataset::Dense swapped = rows;
        for (Index i = 0; i < size; ++i)
            swapped.row(i).segment(column.first, column.inputs) =
                rows.row(others[static_cast<std::size_t>(i)]).segment(column.first, column.inputs);
        const Eigen::VectorXd moves = swapped.col(column.first) - rows.col(column.first);
        Eigen::MatrixXd changes = classifier.scores(rows_of(classifier, std::move(swapped))) - before;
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
    return strongest_of(std::move(all), count);
}

inline std::vector<Influence> influences(const Classifier& classifier, const Dataset& data,
                                         std::size_t count) {
    const Network& network = classifier.network();
    if (!network.words && network.is_linear()) return weight_influences(classifier, data, count);
    std::vector<Influence> all = column_influences(classifier, data, count);
    if (network.words) {
        for (Influence& word : word_influences(classifier, data, count)) all.push_back(std::move(word));
    }
    return strongest_of(std::move(all), count);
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

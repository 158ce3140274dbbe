// Shares out a row's lead among its columns and words.
#pragma once

#include "encoding.hpp"
#include "network.hpp"

namespace perceptron {

struct Explanation {
    struct Part {
        enum Kind : std::uint8_t { column, word, other };
        std::string name;
        double effect;  ///< on the lead, in log-odds
        Kind kind;
    };

    std::string label;  ///< the answer; or if there is none, the class with the best score
    std::string rival;  ///< the best of the others
    double lead = 0;    ///< below 0 only where an operating point overrules the scores
    /// They add up to the lead. Columns and words come first, the largest first. Then comes "(a typical
    /// row)", the lead from which they count, and "(a correction)" if `correct` was given this very row.
    std::vector<Part> parts{};
};

namespace detail {

/// Made-up rows in which each column takes its usual values, evenly. A column's effect is against these.
class TypicalRows {
public:
    TypicalRows() = default;

    /// From some rows of training. Of very many inputs, 0 is taken to be typical.
    TypicalRows(const Encoding& encoding, const Dataset& data, const std::vector<int>& rows) {
        if (encoding.inputs() == 0 || encoding.inputs() > 4096 || rows.empty()) return;
        const RowMatrix<double> some =
            data.view("train", encoding.inputs()).matrix(Order::of(rows).thinned(16 * count));
        rows_.resize(count, some.cols());
        Random random{0};
        for (const InputGroup& group : encoding.input_groups()) {
            const auto cells = [&](int row) { return some.row(row).segment(group.first, group.count); };
            std::vector<int> sorted = Order{some.rows()}.numbers();
            std::stable_sort(sorted.begin(), sorted.end(), [&](int a, int b) {
                const auto [x, y] = std::pair(span_of(cells(a)), span_of(cells(b)));
                return std::lexicographical_compare(x.begin(), x.end(), y.begin(), y.end());
            });
            std::vector<int> places = Order{count}.numbers();
            random.shuffle(places);
            for (Index i = 0; const int place : places)
                rows_.row(place).segment(group.first, group.count) =
                    cells(sorted[extent((2 * i++ + 1) * some.rows() / (2 * count))]);
        }
    }

    /// Those that it has; or else one with the fill values.
    RowMatrix<double> rows(const Encoding& encoding) const {
        if (rows_.size() > 0) return rows_;
        RowMatrix<double> one = RowMatrix<double>::Zero(1, encoding.inputs());
        for (Index first = 0; const Column& column : encoding.columns()) {
            if (column.role == Role::number || column.days) one(0, first) = column.fill;
            first += column.inputs();
        }
        return one;
    }

    void fields(auto& archive, Index inputs) { archive.matrix("typical", rows_, Dynamic, inputs); }

private:
    static constexpr Index count = 16;

    RowMatrix<double> rows_;
};

/// Each group's part in z[label] - z[rival] for one row's inputs `x`, beyond that of the `typical` rows.
///
/// Behind a layer it is Shapley's value, from a sample: starting at each typical row, the columns take their
/// own values one after the other, in a random order and in its reverse. The changes on the way add up
/// exactly.
inline Eigen::VectorXd column_effects(const Network& network, const std::vector<InputGroup>& groups,
                                      const Eigen::RowVectorXd& x, const RowMatrix<double>& typical,
                                      int label, int rival) {
    Eigen::VectorXd effects = Eigen::VectorXd::Zero(size_of(groups));
    if (network.is_linear()) {
        const Eigen::RowVectorXd moved = x - typical.colwise().mean();
        for (Index g = 0; const InputGroup& group : groups) {
            for (Index j = group.first; j < group.first + group.count; ++j) {
                if (moved[j] == 0) continue;
                const Eigen::VectorXd weights = network.weights_of(j);
                effects[g] += (weights[label] - weights[rival]) * moved[j];
            }
            ++g;
        }
        return effects;
    }
    const auto cells = [&](auto&& row, Index g) {
        return row.segment(groups[extent(g)].first, groups[extent(g)].count);
    };
    Random random{0};
    std::vector<std::vector<int>> ways;
    for (Index start = 0; start < typical.rows(); ++start) {
        std::vector<int> order = Order{size_of(groups)}.numbers();
        std::erase_if(order, [&](int g) { return cells(x, g) == cells(typical.row(start), g); });
        random.shuffle(order);
        ways.push_back(order);
        ways.emplace_back(order.rbegin(), order.rend());
    }
    // A way through very many columns is taken in strides, whose change is shared evenly.
    const Index most_rows = std::max<Index>((Index{1} << 22) / x.size(), 1);
    const auto strides = [&](Index way) { return std::min(size_of(ways[extent(way)]), most_rows); };
    const auto stride = [&](Index way, Index i) {
        return Order::of(ways[extent(way)]).slice(i, strides(way));
    };
    const Index together = std::max<Index>(most_rows / (size_of(groups) + 1), 1);
    for (Index first = 0; first < size_of(ways); first += together) {
        const Index end = std::min(first + together, size_of(ways));
        Index count = 0;
        for (Index way = first; way < end; ++way) count += 1 + strides(way);
        RowMatrix<double> path(count, x.size());
        for (Index way = first, row = 0; way < end; ++way, ++row) {
            path.row(row) = typical.row(way / 2);
            for (Index i = 0; i < strides(way); ++i, ++row) {
                path.row(row + 1) = path.row(row);
                const Order some = stride(way, i);
                for (Index k = 0; k < some.count; ++k) cells(path.row(row + 1), some[k]) = cells(x, some[k]);
            }
        }
        const Eigen::MatrixXd z = network.dense_scores({"explain", path, path.cols()});
        const Eigen::VectorXd leads = z.col(label) - z.col(rival);
        for (Index way = first, row = 0; way < end; ++way, ++row) {
            for (Index i = 0; i < strides(way); ++i, ++row) {
                const Order some = stride(way, i);
                for (Index k = 0; k < some.count; ++k)
                    effects[some[k]] += (leads[row + 1] - leads[row]) / static_cast<double>(some.count);
            }
        }
    }
    return effects / (2 * typical.rows());
}

/// The parts of one row's lead by the network's own scores.
inline std::vector<Explanation::Part> parts_of(const Network& network, const Encoding& encoding,
                                               const TypicalRows& typical, const Dataset& data, int row,
                                               int label, int rival) {
    using Part = Explanation::Part;
    std::vector<Part> parts;
    if (encoding.inputs() > 0) {
        const std::vector<InputGroup> groups = encoding.input_groups();
        const Eigen::VectorXd effects = column_effects(
            network, groups, data.view("explain", encoding.inputs()).matrix(std::span(&row, 1)),
            typical.rows(encoding), label, rival);
        for (Index g = 0; g < effects.size(); ++g) {
            if (effects[g] != 0)
                parts.push_back({encoding.name_of(groups[extent(g)]), effects[g], Part::column});
        }
    }
    if (network.words) {
        for (const auto& [word, effects] : network.word_effects(data.texts, row)) {
            if (effects[label] != effects[rival])
                parts.push_back({word, effects[label] - effects[rival], Part::word});
        }
    }
    std::stable_sort(parts.begin(), parts.end(),
                     [](const Part& a, const Part& b) { return std::abs(a.effect) > std::abs(b.effect); });
    const Eigen::MatrixXd z = network.scores(data, {1, {}, row});
    double rest = z(0, label) - z(0, rival);
    for (const Part& part : parts) rest -= part.effect;
    parts.push_back({"(a typical row)", rest, Part::other});
    return parts;
}

}  // namespace detail
}  // namespace perceptron

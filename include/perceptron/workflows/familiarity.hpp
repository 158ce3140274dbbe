// Learns where the training rows lie, to know a stranger.
#pragma once

#include <Eigen/Core>

#include "../samples/random.hpp"
#include "../samples/row_reader.hpp"
#include "bounds.hpp"

namespace perceptron::detail {

/// Makes `use(place, x)`, where x(input) is a value, into something that takes rows of these samples.
auto by_input(const Samples<double>& samples, auto use) {
    return [use, full = std::vector<double>(samples.sparse() ? extent(samples.inputs()) : 0)](
               Index place, const auto& row) mutable {
        if (!full.empty()) row.for_each([&](Index j, double x) { full[extent(j)] = x; });
        const std::span<const double> values = full.empty() ? row.values : full;
        use(place, [values](int input) { return values[extent(input)]; });
        if (!full.empty()) row.for_each([&](Index j, double) { full[extent(j)] = 0; });
    };
}

class Familiarity {
public:
    /// Knows no stranger.
    Familiarity() = default;

    /// Watches at most a thousand of these inputs. Half of the rows give the shape, and the others the
    /// limits.
    Familiarity(const Samples<double>& samples, std::vector<int> rows, std::vector<int> inputs) {
        if (rows.size() < 8 || inputs.empty()) return;
        Random random{0};
        random.shuffle(inputs);
        inputs.resize(std::min<std::size_t>(inputs.size(), 1024));
        inputs_ = std::move(inputs);
        const std::size_t count =
            std::min({rows.size(), std::size_t{8192}, (std::size_t{1} << 20U) / inputs_.size()});
        random.choose(rows, count);
        rows.resize(count);
        RowMatrix<double> values(size_of(rows), size_of(inputs_));
        const auto gather = [&](Index i, auto x) {
            for (Index j = 0; const int input : inputs_) values(i, j++) = x(input);
        };
        for_each_row(samples, Order::of(rows), by_input(samples, gather));
        learn_shape(values.topRows(values.rows() / 2));

        std::array<std::vector<double>, 2> measures;
        const auto measure = [&](Index, auto x) {
            measures[0].push_back(bounds().outside(x));
            measures[1].push_back(bounds().distance(x));
        };
        for_each_row(samples, Order::of(rows).part(values.rows() / 2, values.rows()),
                     by_input(samples, measure));
        // Beyond all but one row in 500, with room to spare: the more, the fewer rows there are to go by.
        const auto limit = [](std::vector<double>& all) {
            std::sort(all.begin(), all.end(), std::greater());
            return std::min(all[all.size() / 500], 1e300) * (1.5 + 50 / static_cast<double>(all.size())) + 1;
        };
        most_outside_ = limit(measures[0]);
        farthest_ = limit(measures[1]);
    }

    Bounds bounds() const { return {inputs_, low_, high_, centre_, whitening_, most_outside_, farthest_}; }

    /// Sets the flag of each stranger.
    void mark(const Samples<double>& samples, std::span<std::uint8_t> strangers) const {
        if (inputs_.empty()) return;
        const auto flag = [&, limits = bounds()](Index i, auto x) {
            if (limits.exceeded_by(x)) strangers[extent(i)] = 1;
        };
        const double work = 8 * nanosecond * static_cast<double>(inputs_.size());
        for_each_row_in_parallel(samples, {samples.size()}, work, by_input(samples, flag));
    }

    void fields(auto& archive, Index width) {
        archive.field("familiar", most_outside_, farthest_);
        archive.list("watched", inputs_);
        archive.list("low", low_);
        archive.list("high", high_);
        archive.list("centre", centre_);
        archive.list("whitening", whitening_);
        archive.require(
            low_.size() == inputs_.size() && high_.size() == inputs_.size() &&
                centre_.size() == std::min(inputs_.size(), Bounds::most_joint) &&
                whitening_.size() == centre_.size() * centre_.size() &&
                std::all_of(inputs_.begin(), inputs_.end(), [&](int j) { return j >= 0 && j < width; }),
            "what is familiar to it");
    }

private:
    void learn_shape(const RowMatrix<double>& rows) {
        for (Index j = 0; j < rows.cols(); ++j) {
            std::vector<double> values(rows.col(j).begin(), rows.col(j).end());
            const auto at = [&](Index rank) {
                std::nth_element(values.begin(), values.begin() + rank, values.end());
                return values[extent(rank)];
            };
            // A value that a device has rounded to a float is still inside.
            const auto [low, high] =
                std::pair(at(rows.rows() / 1000), at(rows.rows() - 1 - rows.rows() / 1000));
            low_.push_back(std::max(low - 1e-6 * std::abs(low), std::numeric_limits<double>::lowest()));
            high_.push_back(std::min(high + 1e-6 * std::abs(high), std::numeric_limits<double>::max()));
        }
        // Gram and Schmidt's method makes the columns uncorrelated. Done to the identity too, it gives the
        // matrix that whitens. Each column keeps a thousandth of its deviation, even if the others determine
        // it.
        const Index count = std::min<Index>(rows.cols(), Bounds::most_joint);
        RowMatrix<double> columns = rows.leftCols(count).transpose().cwiseMax(-1e150).cwiseMin(1e150);
        RowMatrix<double> white = RowMatrix<double>::Zero(count, count);
        for (Index j = 0; j < count; ++j) {
            auto column = columns.row(j);
            column.array() -= centre_.emplace_back(column.mean());
            column /= std::sqrt(static_cast<double>(column.size()));
            const double deviation = column.norm();
            white(j, j) = 1;
            for (Index i = 0; i < j; ++i) {
                const double shared = column.dot(columns.row(i));
                column -= shared * columns.row(i);
                white.row(j) -= shared * white.row(i);
            }
            const double size = deviation > 1e-9 * std::abs(centre_.back()) + 1e-100
                                    ? std::hypot(column.norm(), deviation / 1000)
                                    : std::max(std::abs(centre_.back()), 1.0);
            column /= size;
            white.row(j) /= size;
        }
        whitening_.assign(white.data(), white.data() + white.size());
    }

    std::vector<int> inputs_;
    std::vector<double> low_;
    std::vector<double> high_;
    std::vector<double> centre_;
    std::vector<double> whitening_;
    double most_outside_ = 0;
    double farthest_ = 0;
};

}  // namespace perceptron::detail

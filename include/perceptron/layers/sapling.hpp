// Grows one small, partly random tree, for the conjunctions.
#pragma once

#include <array>
#include <optional>

#include "../kernels/trees.hpp"
#include "../samples/order.hpp"
#include "../samples/random.hpp"

namespace perceptron::detail {

/// The samples that trees draw on.
template <std::floating_point T>
struct TreePool {
    RowMatrix<T> values;  ///< a row for each input
    std::vector<int> labels;
    Index classes;

    /// Four million values, within limits.
    static Index size_for(Index inputs) { return std::clamp<Index>((Index{1} << 22) / inputs, 2048, 32768); }
};

template <std::floating_point T>
class Sapling {
public:
    Sapling(const TreePool<T>& pool, Random random) : pool_(pool), random_(random) {}

    /// On half of the pool, or a few thousand of it. The root is node 0.
    std::vector<kernels::Node<T>> grow(int depth) && {
        std::vector<int> rows = Order{size_of(pool_.labels)}.numbers();
        const std::size_t drawn =
            std::min<std::size_t>(4096, std::max(rows.size() / 2, std::min<std::size_t>(rows.size(), 32)));
        random_.choose(rows, drawn);
        // Each class keeps its random order, so its first few rows are a fair sample of it.
        std::vector<std::vector<int>> classes(extent(pool_.classes));
        for (const int row : std::span(rows).first(drawn)) classes[extent(label(row))].push_back(row);
        rows.clear();
        for (const std::vector<int>& members : classes) append(rows, members);
        branch(0, rows, depth);
        return std::move(nodes_);
    }

private:
    static constexpr std::size_t fewest_to_split = 8;  ///< rows; fewer could only be learned by heart

    int label(int row) const { return pool_.labels[extent(row)]; }

    /// The rows go class by class.
    void branch(int node, std::span<int> rows, int depth) {
        nodes_[extent(node)] = kernels::Node<T>::leaf(node);
        const std::optional<kernels::Node<T>> split = depth > 0 ? best_split(rows) : std::nullopt;
        if (!split) return;
        const int next = static_cast<int>(nodes_.size());
        nodes_[extent(node)] = {split->input, next, split->threshold};
        nodes_.resize(nodes_.size() + 2);
        spare_.resize(rows.size());
        const std::size_t below =
            kernels::part_rows(rows, &pool_.values(split->input, 0), split->threshold, spare_.data());
        branch(next, rows.first(below), depth - 1);
        branch(next + 1, rows.subspan(below), depth - 1);
    }

    /// By Gini's measure. Each candidate lies between two samples of different classes, on an input where
    /// they differ.
    std::optional<kernels::Node<T>> best_split(std::span<const int> all) {
        if (all.size() < fewest_to_split || label(all.front()) == label(all.back())) return std::nullopt;
        classes_.clear();
        for (auto first = all.begin(); first != all.end();) {
            const auto last =
                std::partition_point(first, all.end(), [&](int row) { return label(row) == label(*first); });
            classes_.emplace_back(std::exchange(first, last), last);
        }
        // So many of each class are enough to tell a good split.
        const std::size_t judges = 4 + 128 / classes_.size();

        std::optional<kernels::Node<T>> best;
        float best_purity = 0;
        const int candidates = 4 + static_cast<int>(2 * std::sqrt(pool_.values.rows()));
        std::array<int, 2> pair{};
        for (int tried = 0, draws = 0, misses = 0; tried < candidates && draws < 6 * candidates; ++draws) {
            if (misses++ % 8 == 0) {
                const std::span<const int> own = classes_[random_.below(classes_.size())];
                const std::size_t place = random_.below(all.size() - own.size());
                pair = {own[random_.below(own.size())],
                        all[&all[place] < own.data() ? place : place + own.size()]};
            }
            const auto input = static_cast<int>(random_.below(extent(pool_.values.rows())));
            const std::span<const T> values = span_of(pool_.values.row(input));
            const T a = values[extent(pair[0])];
            const T b = values[extent(pair[1])];
            if (a == b) continue;
            ++tried;
            misses = 0;
            const T middle = a / 2 + b / 2;
            const T threshold = middle < std::max(a, b) ? middle : std::min(a, b);
            std::array<float, 2> sizes{};
            std::array<float, 2> squares{};
            for (const std::span<const int> members : classes_) {
                const std::span<const int> some = members.first(std::min(judges, members.size()));
                int count = 0;
                for (const int row : some) count += values[extent(row)] > threshold ? 1 : 0;
                const auto size = static_cast<float>(members.size());
                const float above = static_cast<float>(count) * size / static_cast<float>(some.size());
                sizes = {sizes[0] + above, sizes[1] + size - above};
                squares = {squares[0] + above * above, squares[1] + (size - above) * (size - above)};
            }
            if (std::min(sizes[0], sizes[1]) < 2) continue;
            const float purity = squares[0] / sizes[0] + squares[1] / sizes[1];
            if (purity <= best_purity) continue;
            best_purity = purity;
            best = {input, 0, threshold};
        }
        return best;
    }

    const TreePool<T>& pool_;
    Random random_;
    std::vector<kernels::Node<T>> nodes_{kernels::Node<T>::leaf(0)};
    std::vector<std::span<const int>> classes_;  ///< the rows of each class that is at a node
    std::vector<int> spare_;
};

}  // namespace perceptron::detail

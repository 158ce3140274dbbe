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
    RowMatrix<T> values;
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
        const std::size_t below = kernels::part_rows(rows, &pool_.values(0, split->input),
                                                     pool_.values.cols(), split->threshold, spare_.data());
        branch(next, rows.first(below), depth - 1);
        branch(next + 1, rows.subspan(below), depth - 1);
    }

    /// By Gini's measure.
    std::optional<kernels::Node<T>> best_split(std::span<const int> all) {
        if (all.size() < fewest_to_split || label(all.front()) == label(all.back())) return std::nullopt;
        classes_.clear();
        for (auto first = all.begin(); first != all.end();) {
            const auto last =
                std::partition_point(first, all.end(), [&](int row) { return label(row) == label(*first); });
            classes_.emplace_back(std::exchange(first, last), last);
        }
        draw_candidates(all);
        std::optional<kernels::Node<T>> best;
        float best_purity = 0;
        for (std::size_t first = 0; first < candidates_.size(); first += 4) {
            std::array<kernels::Node<T>, 4> splits{};
            for (std::size_t i = 0; i < 4; ++i)
                splits[i] = candidates_[std::min(first + i, candidates_.size() - 1)];
            std::size_t which = 0;
            if (const float purity = purities(splits).maxCoeff(&which); purity > best_purity) {
                best_purity = purity;
                best = splits[which];
            }
        }
        return best;
    }

    /// Each lies between two samples of different classes, on an input where they differ.
    void draw_candidates(std::span<const int> all) {
        const Index inputs = pool_.values.cols();
        const std::size_t wanted = 4 + static_cast<std::size_t>(2 * std::sqrt(inputs));
        candidates_.clear();
        for (std::size_t draws = 0; candidates_.size() < wanted && draws < 6 * wanted;) {
            const std::span<const int> own = classes_[random_.below(classes_.size())];
            const std::size_t place = random_.below(all.size() - own.size());
            const auto a = pool_.values.row(own[random_.below(own.size())]);
            const auto b = pool_.values.row(all[&all[place] < own.data() ? place : place + own.size()]);
            for (const std::size_t last = std::min(draws + 8, 6 * wanted); draws < last;) {
                const auto j = static_cast<int>(random_.below(extent(inputs)));
                ++draws;
                if (a[j] == b[j]) continue;
                candidates_.push_back({j, 0, between(std::min(a[j], b[j]), std::max(a[j], b[j]))});
                break;
            }
        }
    }

    /// Off the middle: a third value often lies there, as 2 does between 1 and 3, and rounding would choose
    /// its side.
    static T between(T low, T high) {
        constexpr auto share = static_cast<T>(0.4771);
        const T point = low * (1 - share) + high * share;
        return point > low && point < high ? point : low;
    }

    /// Over both sides, Σ (rows of a class)² / rows; or 0 if a side has next to none.
    Eigen::Array4f purities(const std::array<kernels::Node<T>, 4>& splits) const {
        // So many of each class are enough to tell a good split.
        const std::size_t judges = 4 + 128 / classes_.size();
        Eigen::Array<float, 4, 2> sizes = Eigen::Array<float, 4, 2>::Zero();
        Eigen::Array<float, 4, 2> squares = sizes;
        for (const std::span<const int> members : classes_) {
            const std::span<const int> some = members.first(std::min(judges, members.size()));
            const auto size = static_cast<float>(members.size());
            Eigen::Array<float, 4, 2> sides;
            kernels::count_above(some, pool_.values.data(), pool_.values.cols(), splits, sides.data());
            sides.col(0) = sides.col(0) * size / static_cast<float>(some.size());
            sides.col(1) = size - sides.col(0);
            sizes += sides;
            squares += sides.square();
        }
        const Eigen::Array<float, 4, 2> parts = squares / sizes.max(1);
        return (sizes.col(0).min(sizes.col(1)) < 2).select(0, parts.col(0) + parts.col(1));
    }

    const TreePool<T>& pool_;
    Random random_;
    std::vector<kernels::Node<T>> nodes_{kernels::Node<T>::leaf(0)};
    std::vector<std::span<const int>> classes_;  ///< the rows of each class that is at a node
    std::vector<kernels::Node<T>> candidates_;
    std::vector<int> spare_;
};

}  // namespace perceptron::detail

#pragma once

#include <optional>

#include "../kernels/trees.hpp"
#include "../samples/random.hpp"
#include "../training/calibration.hpp"
#include "layer.hpp"

namespace perceptron {

/// Each unit is 1 where a few inputs all pass their thresholds, and otherwise 0. The units are the leaves of
/// small trees, whose splits are the best of a few random ones at telling the labels apart. A sample sets one
/// unit in each tree, so they are sparse.
template <std::floating_point T = double>
class Conjunctions {
public:
    static constexpr int tree_count = 64;

    void fit(const Examples<T>& examples, Index /*wanted*/, std::uint64_t seed) {
        *this = {};
        inputs_ = examples.samples.inputs();
        // The trees draw on a part of the samples that fits a cache, with all that there are of a rare class.
        std::vector<int> pool = examples.some(std::clamp<Index>((Index{1} << 22) / inputs_, 2048, 32768));
        for (const int sample : detail::delegates(examples, 1, 64).samples) pool.push_back(sample);
        std::sort(pool.begin(), pool.end());
        pool.erase(std::unique(pool.begin(), pool.end()), pool.end());
        detail::require_finite(examples.samples, detail::Order::of(pool));
        const auto by_label = [&](int a, int b) { return examples.labels[a] < examples.labels[b]; };
        std::stable_sort(pool.begin(), pool.end(), by_label);
        Growth growth{examples.samples.matrix(pool).transpose(), {}, Random{seed}, {}, {}};
        for (const int sample : pool) growth.labels.push_back(examples.labels[sample]);

        std::vector<int> rows = detail::Order{detail::size_of(pool)}.thinned(detail::size_of(pool));
        const std::size_t drawn = std::min<std::size_t>(
            4096, std::max<std::size_t>(rows.size() / 2, std::min<std::size_t>(rows.size(), 32)));
        for (int tree = 0; tree < tree_count; ++tree) {
            // Each class keeps its random order, so its first few rows are a fair sample of it.
            growth.random.choose(rows, drawn);
            std::vector<std::vector<int>> classes(detail::extent(examples.classes));
            for (const int row : std::span(rows).first(drawn))
                classes[detail::extent(growth.label(row))].push_back(row);
            std::vector<int> some;
            for (const std::vector<int>& members : classes)
                some.insert(some.end(), members.begin(), members.end());
            roots_.push_back(static_cast<int>(nodes_.size()));
            // Shallow trees are steady, and deep ones precise.
            depths_.push_back(7 + tree % 6);
            nodes_.emplace_back();
            grow(roots_.back(), some, depths_.back(), growth);
        }
        number_leaves();
    }

    Index inputs() const { return inputs_; }
    Index units() const { return leaves_; }

    Samples<T> units_of(const Samples<T>& samples) const {
        const Index trees = detail::size_of(roots_);
        if (samples.size() * trees > std::numeric_limits<int>::max())
            detail::fail(samples.call(), ": there are too many samples for conjunctions");
        detail::CompressedCopy<T> units{detail::Buffer<T>(samples.size() * trees),
                                        detail::Buffer<int>(samples.size() * trees),
                                        detail::Buffer<int>(samples.size() + 1)};
        std::fill(units.values.begin(), units.values.end(), 1);
        for (Index i = 0; i <= samples.size(); ++i) units.starts[i] = static_cast<int>(i * trees);
        detail::for_each_block(samples, {samples.size()}, [&](Index first, Block<const T> rows) {
            for (std::size_t tree = 0; tree < roots_.size(); ++tree) {
                kernels::walk(nodes_.data(), units_.data(), roots_[tree], depths_[tree], rows.data(),
                              rows.outerStride(), rows.rows(),
                              &units.indices[first * trees + static_cast<Index>(tree)], trees);
            }
        });
        return {samples.call(), std::move(units).share(), leaves_};
    }

    /// The nodes go tree by tree, and each after its parent.
    /// As `kernels::walk` takes them.
    auto arrays() const { return std::tie(nodes_, units_, roots_, depths_); }

    void fields(auto& archive) {
        std::vector<int> inputs;
        std::vector<int> next;
        std::vector<T> thresholds;
        for (const kernels::Node<T>& node : nodes_) {
            const bool leaf = node.next == detail::size_of(next);
            inputs.push_back(node.input);
            next.push_back(leaf ? 0 : node.next);
            thresholds.push_back(leaf ? 0 : node.threshold);
        }
        archive.field("conjunctions", inputs_);
        archive.list("roots", roots_);
        archive.list("depths", depths_);
        archive.list("node-inputs", inputs);
        archive.list("node-next", next);
        archive.list("node-thresholds", thresholds);
        if (!archive.reading) return;
        const Index count = detail::size_of(inputs);
        archive.require(next.size() == inputs.size() && thresholds.size() == inputs.size() &&
                            depths_.size() == roots_.size(),
                        "its trees");
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            archive.require(inputs[i] >= 0 && inputs[i] < inputs_ &&
                                (next[i] == 0 || (next[i] > static_cast<int>(i) && next[i] < count - 1)),
                            "its trees");
            nodes_.push_back(next[i] == 0 ? leaf(static_cast<int>(i))
                                          : kernels::Node<T>{inputs[i], next[i], thresholds[i]});
        }
        for (std::size_t tree = 0; tree < roots_.size(); ++tree)
            archive.require(
                roots_[tree] >= 0 && roots_[tree] < count && depths_[tree] >= 0 && depths_[tree] <= 64,
                "its trees");
        number_leaves();
    }

private:
    struct Growth {
        RowMatrix<T> values;  ///< a row for each input
        std::vector<int> labels;
        Random random;
        std::vector<std::span<const int>> classes;  ///< the rows of each class that is at a node
        std::vector<int> spare;

        int label(int row) const { return labels[detail::extent(row)]; }
    };

    static kernels::Node<T> leaf(int number) { return {0, number, std::numeric_limits<T>::max()}; }

    /// The rows go class by class.
    void grow(int node, std::span<int> rows, int depth, Growth& growth) {
        nodes_[detail::extent(node)] = leaf(node);
        const std::optional<kernels::Node<T>> split = depth > 0 ? best_split(rows, growth) : std::nullopt;
        if (!split) return;
        const int next = static_cast<int>(nodes_.size());
        nodes_[detail::extent(node)] = {split->input, next, split->threshold};
        nodes_.resize(nodes_.size() + 2);
        growth.spare.resize(rows.size());
        const std::span<const T> values = detail::span_of(std::as_const(growth.values).row(split->input));
        std::size_t below = 0;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const int row = growth.spare[i - below] = rows[i];
            rows[below] = row;
            below += values[detail::extent(row)] <= split->threshold ? 1U : 0U;
        }
        std::copy_n(growth.spare.begin(), rows.size() - below, rows.subspan(below).begin());
        grow(next, rows.first(below), depth - 1, growth);
        grow(next + 1, rows.subspan(below), depth - 1, growth);
    }

    /// By Gini's measure. Each candidate lies between two samples of different classes, on an input where
    /// they differ.
    std::optional<kernels::Node<T>> best_split(std::span<const int> all, Growth& growth) const {
        if (all.size() < 8 || growth.label(all.front()) == growth.label(all.back())) return std::nullopt;
        growth.classes.clear();
        for (auto first = all.begin(); first != all.end();) {
            const auto last = std::partition_point(
                first, all.end(), [&](int row) { return growth.label(row) == growth.label(*first); });
            growth.classes.emplace_back(std::exchange(first, last), last);
        }
        // So many of each class are enough to tell a good split.
        const std::size_t judges = 4 + 128 / growth.classes.size();

        std::optional<kernels::Node<T>> best;
        float best_purity = 0;
        const int candidates = 4 + static_cast<int>(2 * std::sqrt(inputs_));
        std::array<int, 2> pair{};
        for (int tried = 0, draws = 0, misses = 0; tried < candidates && draws < 6 * candidates; ++draws) {
            if (misses++ % 8 == 0) {
                const std::span<const int> own = growth.classes[growth.random.below(growth.classes.size())];
                const std::size_t place = growth.random.below(all.size() - own.size());
                pair = {own[growth.random.below(own.size())],
                        all[&all[place] < own.data() ? place : place + own.size()]};
            }
            const auto input = static_cast<int>(growth.random.below(detail::extent(inputs_)));
            const std::span<const T> values = detail::span_of(std::as_const(growth.values).row(input));
            const T a = values[detail::extent(pair[0])];
            const T b = values[detail::extent(pair[1])];
            if (a == b) continue;
            ++tried;
            misses = 0;
            const T middle = a / 2 + b / 2;
            const T threshold = middle < std::max(a, b) ? middle : std::min(a, b);
            std::array<float, 2> sizes{};
            std::array<float, 2> squares{};
            for (const std::span<const int> members : growth.classes) {
                const std::span<const int> some = members.first(std::min(judges, members.size()));
                int count = 0;
                for (const int row : some) count += values[detail::extent(row)] > threshold ? 1 : 0;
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

    void number_leaves() {
        leaves_ = 0;
        units_.clear();
        for (const kernels::Node<T>& node : nodes_)
            units_.push_back(node.next == detail::size_of(units_) ? static_cast<int>(leaves_++) : 0);
    }

    Index inputs_ = 0;
    Index leaves_ = 0;
    std::vector<int> roots_;
    std::vector<int> depths_;
    std::vector<kernels::Node<T>> nodes_;
    std::vector<int> units_;  ///< of each node that is a leaf
};

}  // namespace perceptron

#pragma once

#include "../training/calibration.hpp"
#include "layer.hpp"
#include "sapling.hpp"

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
        // The trees draw on a part of the samples that fits a cache.
        const std::vector<int> pool =
            detail::some_of_every_class(examples, detail::TreePool<T>::size_for(inputs_));
        detail::require_finite(examples.samples, detail::Order::of(pool));
        detail::TreePool<T> drawn_from{examples.samples.matrix(pool), {}, examples.classes};
        for (const int sample : pool) drawn_from.labels.push_back(examples.labels[sample]);

        Random seeds{seed};
        std::vector<Random> randoms;
        for (int tree = 0; tree < tree_count; ++tree) {
            randoms.push_back({seeds.next()});
            // Shallow trees are steady, and deep ones precise.
            depths_.push_back(7 + tree % 6);
        }
        std::vector<std::vector<kernels::Node<T>>> trees(tree_count);
        detail::each_in_parallel(
            tree_count, detail::Order::of(pool).work(tree_count * 100 * detail::nanosecond), [&](Index i) {
                const std::size_t tree = detail::extent(i);
                trees[tree] = detail::Sapling<T>(drawn_from, randoms[tree]).grow(depths_[tree]);
            });
        for (const auto& tree : trees) {
            roots_.push_back(static_cast<int>(nodes_.size()));
            for (const kernels::Node<T>& node : tree)
                nodes_.push_back({node.input, roots_.back() + node.next, node.threshold});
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
        for (Index i = 0; i <= samples.size(); ++i) units.starts[i] = static_cast<int>(i * trees);
        const double work = 10 * detail::nanosecond * static_cast<double>(trees);
        detail::for_each_block(samples, {samples.size()}, work, [&](Index first, Block<const T> rows) {
            std::fill_n(&units.values[first * trees], rows.rows() * trees, 1);
            kernels::walk<8, T>({nodes_.data(), units_.data(), roots_.data(), depths_.data(), trees},
                                rows.data(), rows.outerStride(), rows.rows(), &units.indices[first * trees]);
        });
        return {samples.call(), std::move(units).share(), leaves_};
    }

    /// As `kernels::walk` takes them. The nodes go tree by tree, and each after its parent.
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
            nodes_.push_back(next[i] == 0 ? kernels::Node<T>::leaf(static_cast<int>(i))
                                          : kernels::Node<T>{inputs[i], next[i], thresholds[i]});
        }
        for (std::size_t tree = 0; tree < roots_.size(); ++tree)
            archive.require(
                roots_[tree] >= 0 && roots_[tree] < count && depths_[tree] >= 0 && depths_[tree] <= 64,
                "its trees");
        number_leaves();
    }

private:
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

// Splits samples into folds.
#pragma once

#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>

#include "../samples/hash.hpp"
#include "../samples/row_reader.hpp"
#include "../training/examples.hpp"

namespace perceptron {
namespace detail {

/// For each of `count` samples, the first that is listed with the same hash; or itself.
inline std::vector<int> first_with_each_hash(const std::vector<std::pair<std::uint64_t, int>>& hashes,
                                             Index count) {
    std::vector<int> first = Order{count}.numbers();
    // Equal hashes fall into one part.
    std::vector<std::vector<std::pair<std::uint64_t, int>>> parts(extent(slices_for(size_of(hashes), 1024)));
    for (const auto& entry : hashes) parts[entry.first >> 32U & (parts.size() - 1)].push_back(entry);
    each_in_parallel(size_of(parts), Order{size_of(hashes)}.work(50 * nanosecond), [&](Index part) {
        auto& own = parts[extent(part)];
        std::sort(own.begin(), own.end());
        for (std::size_t i = 1; i < own.size(); ++i) {
            if (own[i].first == own[i - 1].first)
                first[extent(own[i].second)] = first[extent(own[i - 1].second)];
        }
    });
    return first;
}

}  // namespace detail

/// For each sample, the first that has the same inputs; or itself. Where the inputs take so few values that
/// chance would repeat them, as in a truth table, a repeat is a sample of its own.
template <Number T>
std::vector<int> first_copies(const Samples<T>& samples) {
    std::vector<int> first = detail::Order{samples.size()}.numbers();
    if (samples.size() < 2) return first;
    // Each input's chance of being equal in two samples, from some random pairs.
    constexpr int pairs = 256;
    int unlike = 0;
    Random random{0};
    std::unordered_map<Index, int> differences;
    std::unordered_map<Index, T> one;
    std::vector<int> drawn(2 * pairs);
    for (int& sample : drawn) sample = static_cast<int>(random.below(first.size()));
    detail::for_each_row(samples, detail::Order::of(drawn), [&](Index place, const auto& row) {
        // A few inputs that differ settle it, however many there are.
        row.for_each([&](Index j, T x) {
            if (x == 0 || (!samples.sparse() && j >= 256)) return;
            if (const auto [known, is_new] = one.try_emplace(j, x); !is_new && known->second == x)
                one.erase(known);
        });
        if (place % 2 == 0) return;
        for (const auto& entry : one) ++differences[entry.first];
        unlike += one.empty() ? 0 : 1;
        one.clear();
    });
    std::vector<int> counts;
    for (const auto& entry : differences) counts.push_back(entry.second);
    std::sort(counts.begin(), counts.end());
    auto twins = static_cast<double>(samples.size());
    // Pairs that are equal in every input may be the very copies, so they do not count, unless one input is
    // all there is.
    for (const int count : counts) twins *= 1 - count / (counts.size() > 1 ? unlike : pairs + 1.0);
    if (twins > 0.1) return first;

    std::vector<std::pair<std::uint64_t, int>> hashes(first.size());
    detail::for_each_row_in_parallel(
        samples, {samples.size()}, 4 * detail::work_of(samples, 8), [&](Index i, const auto& row) {
            std::uint64_t hash = 0;
            row.for_each([&](Index j, T x) { hash += detail::entry_hash(j, static_cast<double>(x)); });
            hashes[detail::extent(i)] = {hash, static_cast<int>(i)};
        });
    return detail::first_with_each_hash(hashes, samples.size());
}

/// A fold from 0 to folds-1 for each sample, at random, with each label spread evenly over the folds. Given
/// the `first_copies`, all the copies of a sample are in one fold.
template <Targets Y>
std::vector<int> stratified_folds(const Y& labels, int folds, std::uint64_t seed = 0,
                                  const std::vector<int>& copies = {}) {
    std::vector<double> values;
    if constexpr (detail::EigenDense<Y>) {
        const bool one_hot = Y::IsVectorAtCompileTime == 0 && labels.cols() > 1;
        const auto& all = labels.eval();
        values.resize(detail::extent(one_hot ? all.rows() : all.size()));
        for (Index i = 0; i < all.rows(); ++i) {
            for (Index k = 0; k < all.cols(); ++k)
                values[detail::extent(one_hot ? i : i + k)] +=
                    static_cast<double>(all(i, k)) * static_cast<double>(one_hot ? k : 1);
        }
    } else {
        for (const auto label : labels) values.push_back(static_cast<double>(label));
    }
    const Index samples = detail::size_of(values);
    if (folds < 2 || folds > samples)
        detail::fail("the folds must satisfy 2 <= folds <= samples, which are ", samples, ", not ", folds);
    if (!detail::all_finite(values)) detail::fail("a label is not finite");
    if (!copies.empty() && detail::size_of(copies) != samples)
        detail::fail("there are ", copies.size(), " samples but ", samples, " targets");
    std::vector<int> order = detail::Order{samples}.numbers();
    Random{seed}.shuffle(order);
    std::map<double, std::vector<int>> classes;
    for (const int i : order) classes[values[detail::extent(i)]].push_back(i);
    std::vector<int> fold_of(values.size());
    for (int dealt = 0; const auto& entry : classes) {
        for (const int i : entry.second) {
            if (copies.empty() || copies[detail::extent(i)] == i)
                fold_of[detail::extent(i)] = dealt++ % folds;
        }
    }
    for (std::size_t i = 0; i < copies.size(); ++i) fold_of[i] = fold_of.at(detail::extent(copies[i]));
    return fold_of;
}

namespace detail {

/// Samples to weigh models on that have not seen them.
struct HeldBack {
    static constexpr Index fewest = 40;  ///< samples to hold any back from

    std::vector<int> rows{};
    std::vector<int> labels{};
    std::vector<double> weights{};
    int folds = 0;  ///< they are one of so many
};

/// A quarter of the samples that count, or from a large set a few thousand. A class of one or two stays in.
template <Number T>
HeldBack hold_back(const Examples<T>& examples, std::uint64_t seed, const std::vector<int>& copies) {
    const Index samples = examples.order().count;
    if (samples < HeldBack::fewest) return {};
    HeldBack held{.folds = static_cast<int>(std::max<Index>(4, samples / 2000))};
    const std::vector<int> fold_of = stratified_folds(examples.labels, held.folds, seed, copies);
    const Eigen::ArrayXd counts = class_counts(examples);
    for (const int i : examples.order().numbers()) {
        if (fold_of[extent(i)] != held.folds - 1 || counts[examples.labels[i]] < 3) continue;
        held.rows.push_back(i);
        held.labels.push_back(examples.labels[i]);
        held.weights.push_back(examples.weight(i));
    }
    return size_of(held.rows) <= samples / 2 ? held : HeldBack{};
}

}  // namespace detail

}  // namespace perceptron

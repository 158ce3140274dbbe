// How many sparse samples may be judged by the same weights, so that threads can share them.
#pragma once

#include "../samples/sparse_batch.hpp"
#include "examples.hpp"

namespace perceptron::detail {

/// A step s on x moves the scores of a later y by s (x·y + 1). Within a batch, y sees the usual size of that.
/// What it misses would make the steps overshoot together, so the more x·y varies, the shorter a batch is.
struct Batching {
    Index size = 1;
    float overlap = 1;  ///< the usual x·y + 1
};

/// x·y for some random pairs of the rows.
inline Eigen::ArrayXd some_products(SparseReader& rows, std::vector<int> some) {
    Random{0}.shuffle(some);
    std::vector<double> products;
    Eigen::VectorXf full = Eigen::VectorXf::Zero(rows.batch().inputs);
    rows.read_many(Order::of(some), [&](Index, SparseReader::Rows all) {
        constexpr std::size_t partners = 8;
        for (; all.size() > 1; all = all.subspan(1)) {
            all[0].for_each([&](Index j, float x) { full[j] = x; });
            for (const SparseRow<float>& other : all.subspan(1, std::min(partners, all.size() - 1))) {
                double& product = products.emplace_back();
                other.for_each([&](Index j, double y) { product += y * full[j]; });
            }
            all[0].for_each([&](Index j, float) { full[j] = 0; });
        }
    });
    return Eigen::Map<Eigen::ArrayXd>(products.data(), size_of(products));
}

/// `norm` is the mean of ‖x‖² + 1.
inline Batching plan_batches(SparseReader& rows, const Examples<float>& examples, double norm) {
    constexpr double fewest_batches = 32;  // in an epoch
    constexpr double longest = 512;        // longer ones are shared no better
    constexpr Index measured = 128;        // samples
    Eigen::ArrayXd products = some_products(rows, examples.some(measured));
    if (products.size() == 0) return {};
    std::sort(products.begin(), products.end());
    // The median, or a few large rows would set it for all.
    const double usual = std::clamp(products[products.size() / 2], 0.0, 1e30);
    const double deviation = std::sqrt((products - usual).square().mean());
    // A step moves two classes, so only so many of a batch's steps can add up.
    const Eigen::ArrayXd counts = class_counts(examples);
    const double classes = counts.sum() * counts.sum() / counts.square().sum();
    const double steady = classes * norm / std::max(deviation, norm / longest);
    const double size = std::clamp(std::min(steady, counts.sum() / fewest_batches), 1.0, longest);
    return {static_cast<Index>(size), static_cast<float>(1 + usual)};
}

}  // namespace perceptron::detail

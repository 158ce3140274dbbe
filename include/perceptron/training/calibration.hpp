// Makes scores log-odds.
#pragma once

#include "examples.hpp"

namespace perceptron {

/// A model's score for a neuron is gain · (its score in training) + its offset.
struct Calibration {
    double gain = 1;
    std::vector<double> offsets{};  ///< those that are left out are 0
    double samples = 0;             ///< that it rests on; 0 if the scores are not calibrated

    double offset(Index neuron) const {
        return neuron >= 0 && neuron < detail::size_of(offsets) ? offsets[detail::extent(neuron)] : 0;
    }

    /// For scores that have been multiplied.
    void multiply(double factor) {
        gain *= factor;
        for (double& value : offsets) value *= factor;
    }

    /// The mean of the two, by their samples.
    void blend(const Calibration& other) {
        const double share = other.samples / (samples + other.samples);
        gain = (1 - share) * gain + share * other.gain;
        offsets.resize(std::max(offsets.size(), other.offsets.size()));
        for (std::size_t k = 0; k < offsets.size(); ++k)
            offsets[k] += share * (other.offset(static_cast<Index>(k)) - offsets[k]);
        samples += other.samples;
    }
};

namespace detail {

/// Some of the samples, each with the weight of all those that it stands for.
struct Delegates {
    std::vector<int> samples;
    std::vector<double> weights;
};

/// At most `share` of each class, and at most `most` if that is given, evenly spread. A rare class gives as
/// many as a common one, if it can.
template <Number T>
Delegates delegates(const Examples<T>& examples, double share, double most = 0) {
    const auto classes = static_cast<double>(examples.classes);
    if (most == 0) most = std::clamp(32768 / classes, 1024.0, 8192.0) / classes;
    struct Class {
        Index count;
        Index quota;
        Index due;
    };
    const Eigen::ArrayXXi counts = class_counts_by_slice(examples);
    const Order order = examples.order();
    std::vector<Delegates> slices(extent(counts.cols()));
    each_in_parallel(counts.cols(), order.work(2 * nanosecond), [&](Index slice) {
        std::vector<Class> all;
        for (Index k = 0; k < counts.rows(); ++k) {
            const Index count = counts.row(k).sum();
            const auto quota =
                static_cast<Index>(std::min(static_cast<double>(count) * share, std::ceil(most)));
            const Index earlier = counts.row(k).head(slice).sum();
            all.push_back({count, quota, (count / 2 + earlier * quota) % std::max<Index>(count, 1)});
        }
        const Order some = order.slice(slice, counts.cols());
        Delegates& chosen = slices[extent(slice)];
        for (Index i = 0; i < some.count; ++i) {
            Class& own = all[extent(examples.labels[some[i]])];
            if ((own.due += own.quota) < own.count) continue;
            own.due -= own.count;
            chosen.samples.push_back(static_cast<int>(some[i]));
            chosen.weights.push_back(examples.weight(some[i]) * static_cast<double>(own.count) /
                                     static_cast<double>(own.quota));
        }
    });
    Delegates chosen;
    for (const Delegates& more : slices) {
        append(chosen.samples, more.samples);
        append(chosen.weights, more.weights);
    }
    return chosen;
}

/// At most `most` of the samples, and besides those a few dozen of each class, however rare. In rising order.
template <Number T>
std::vector<int> some_of_every_class(const Examples<T>& examples, Index most) {
    std::vector<int> all = examples.some(most);
    append(all, delegates(examples, 1, 64).samples);
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

/// Deals each class out evenly, starting with the last part.
inline std::vector<Delegates> deal(const Delegates& all, const Eigen::VectorXi& labels, Index classes,
                                   std::size_t count) {
    std::vector<Delegates> parts(count);
    std::vector<std::size_t> dealt(extent(classes));
    for (std::size_t i = 0; i < all.samples.size(); ++i) {
        Delegates& part = parts[count - 1 - dealt[extent(labels[all.samples[i]])]++ % count];
        part.samples.push_back(all.samples[i]);
        part.weights.push_back(all.weights[i]);
    }
    return parts;
}

/// The best gains of the same weights, on samples that they had been trained on and on others.
struct Optimism {
    double seen;
    double unseen;

    /// The gain for new samples, after more training has made `later` the best on those that it saw. The more
    /// the weights had fitted noise, the less that change says.
    double discount(double later) const {
        return std::min(later,
                        unseen * std::pow(later / seen, std::min(1.0, (unseen / seen) * (unseen / seen))));
    }
};

}  // namespace detail
}  // namespace perceptron

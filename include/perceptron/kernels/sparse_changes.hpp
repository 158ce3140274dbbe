// Makes many changes to sparse weights at once, on any number of threads.
#pragma once

#include "parallel.hpp"
#include "sparse_weights.hpp"

namespace perceptron::kernels {

/// One neuron gains a multiple of x, and another loses it.
struct Change {
    SparseRow<float> x;
    int up;
    int down;
    float step;
    float lag;  ///< the multiple for the weights' lag
};

/// Some of the inputs, which are dealt to the bands 16 at a time, so that no two bands share a cache line.
class Bands {
public:
    static constexpr Index count = 64;

    Bands(Index begin, Index end) : begin_(begin), size_(detail::extent(end - begin)) {}

    /// The entries of these inputs. Valid until the next call.
    SparseRow<float> of(const SparseRow<float>& x) {
        if (size_ == count) return x;
        values_.resize(x.count);
        indices_.resize(x.count);
        float* const values = values_.data();
        int* const indices = indices_.data();
        Index kept = 0;
        for (Index entry = 0; entry < x.count; ++entry) {
            values[kept] = x.values[entry];
            indices[kept] = x.indices[entry];
            kept += detail::extent(static_cast<Index>(detail::extent(indices[kept]) / 16 % count) - begin_) <
                            size_
                        ? 1
                        : 0;
        }
        return {values, indices, kept};
    }

private:
    Index begin_;
    std::size_t size_;
    detail::Buffer<float> values_;
    detail::Buffer<int> indices_;
};

/// Each thread takes some of the inputs, so every weight has its changes in their order.
inline void apply(std::span<const Change> changes, SparseWeights& weights, SparseWeights* lag, double work) {
    struct Left {
        std::vector<SparseWeights::Addition> weights;
        std::vector<SparseWeights::Addition> lag;
    };
    const Index threads = detail::threads_for(Bands::count, work);
    std::vector<Left> all(detail::extent(threads));
    const auto take = [&](Index i) {
        Bands bands(Bands::count * i / threads, Bands::count * (i + 1) / threads);
        Left left;
        for (const Change& change : changes) {
            const SparseRow<float> x = bands.of(change.x);
            weights.move(x, change.up, change.down, change.step, left.weights);
            if (lag != nullptr) lag->move(x, change.up, change.down, change.lag, left.lag);
        }
        all[detail::extent(i)] = std::move(left);
    };
    detail::each_in_parallel(threads, work, std::cref(take));
    const auto finish = [&](SparseWeights& own, auto Left::* left, float Change::* by) {
        for (const Left& some : all) {
            for (const auto& [input, neuron, amount] : some.*left) own.at(input, neuron) += amount;
        }
        for (const Change& change : changes) {
            own.bias()[detail::extent(change.up)] += change.*by;
            own.bias()[detail::extent(change.down)] -= change.*by;
        }
    };
    double rest = 0;
    for (const Left& some : all) rest += static_cast<double>(some.lag.size()) * 200 * detail::nanosecond;
    detail::each_in_parallel(lag != nullptr ? 2 : 1, rest, [&](Index i) {
        i == 0 ? finish(weights, &Left::weights, &Change::step) : finish(*lag, &Left::lag, &Change::lag);
    });
}

}  // namespace perceptron::kernels

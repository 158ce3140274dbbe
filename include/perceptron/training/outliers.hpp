// Keeps a few wild values, such as -999 for "missing", from setting the scale of an input.
#pragma once

#include "moments.hpp"

namespace perceptron::detail {

/// Looks at the values within three deviations of the mean, in a thousand or so of the samples. Where those
/// lie far closer together than all the values do, the moments become theirs. An input that is mostly one
/// value is left alone: its rare values are all that it has to say.
template <class Batch, class Team>
void discount_outliers(Moments& moments, const Batch& batch, Order order, Team& team) {
    enum Total : std::uint8_t { stored, latest, repeats, inside, sum, squares, totals };
    std::vector<int> some;
    for (Index i = 0; i < order.count; i += 1 + order.count / 1024)
        some.push_back(static_cast<int>(order[i]));
    auto samples = static_cast<double>(some.size());
    team.sum(&samples, 1);
    Buffer<double> reach(batch.inputs);
    // A heavy tail has outliers among its outliers.
    bool changed = samples >= 20;
    for (int round = 0; round < 4 && std::exchange(changed, false); ++round) {
        for (Index j = 0; j < batch.inputs; ++j) reach[j] = 3 * moments.deviation(extent(j));
        auto all = Buffer<double>::zeros(totals * batch.inputs);
        const auto add = [&](Index j, double value, double times) {
            const double offset = value - moments.mean[extent(j)];
            if (std::abs(offset) > reach[j]) return;
            all[j * totals + inside] += times;
            all[j * totals + sum] += times * offset;
            all[j * totals + squares] += times * offset * offset;
        };
        for_each_row(batch, Order::of(some), [&](Index /*sample*/, const auto& row) {
            for (Index i = 0; i < row.count; ++i) {
                if (row.values[i] == 0) continue;
                const Index j = input_of(row, i);
                const auto value = static_cast<double>(row.values[i]);
                all[j * totals + stored] += 1;
                all[j * totals + repeats] += std::exchange(all[j * totals + latest], value) == value ? 1 : 0;
                add(j, value, 1);
            }
        });
        team.sum(all.data(), all.size());
        for (Index j = 0; j < batch.inputs; ++j) {
            const double* total = all.data() + j * totals;
            if (total[inside] - total[repeats] < samples / 4) continue;
            add(j, 0, samples - total[stored]);
            const double shift = total[sum] / total[inside];
            const double variance = total[squares] / total[inside] - shift * shift;
            // Below this it is rounding, and the values inside are all alike.
            if (!kernels::is_finite(variance) || variance <= 1e-12 * shift * shift) continue;
            const double deviation = std::sqrt(variance);
            if (deviation > reach[j] / 12) continue;
            const double mean = moments.mean[extent(j)] += shift;
            moments.squares[extent(j)] = variance * moments.count;
            moments.low[extent(j)] = std::max(moments.low[extent(j)], mean - 4 * deviation);
            moments.high[extent(j)] = std::min(moments.high[extent(j)], mean + 4 * deviation);
            changed = true;
        }
    }
}

}  // namespace perceptron::detail

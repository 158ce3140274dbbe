// Where each input lies and how far it varies, measured so that a few wild values change neither.
#pragma once

#include <array>

#include "../kernels/scaling.hpp"
#include "../samples/row_reader.hpp"
#include "team.hpp"

namespace perceptron::detail {

/// Of one input. Distances are from its `origin`, a rough median.
///
/// The geometric mean of the distances gives a first scale, which even a value of 1e12 hardly moves. A fence
/// starts there and moves out for as long as it takes in more values. It follows a long tail to its end, and
/// stops at a gap. What lies beyond is wild: a slip of the hand, or a code such as -999 for "missing".
struct InputSpread {
    static constexpr double fence_in_sizes = 16;
    static constexpr double most_wild = 1.0 / 8;  ///< more values than this share are no accident

    double origin = 0;
    double unit = 1;    ///< distances are added up times this, so that their squares do not overflow
    double fence = 0;   ///< none if 0
    double varied = 0;  ///< the number of samples that are not at the origin
    double mean = 0;    ///< this and the rest leave out the wild values
    double deviation = 0;
    double size = 0;     ///< the root mean square of the distances that are not 0
    double largest = 0;  ///< distance

    /// The distance from which a value would be wild.
    double reach() const { return std::max({fence, fence_in_sizes * size, largest}); }

    /// Takes the `kernels::Total`s of `samples` samples. Returns whether they must be added up again.
    bool update(const auto& total, double samples, bool may_be_wild) {
        using kernels::Total;
        varied = total[Total::varied];
        mean = origin;
        if (varied == 0) return false;
        const double tame = samples - total[Total::wild];
        const double shift = total[Total::sum] / std::max(tame, 1.0);
        mean += shift / unit;
        deviation =
            std::sqrt(std::max(total[Total::squares] / std::max(tame, 1.0) - shift * shift, 0.0)) / unit;
        size = std::sqrt(total[Total::squares] / std::max(varied - total[Total::wild], 1.0)) / unit;
        largest = total[Total::largest] / unit;

        const double log_scale = total[Total::logs] / varied;
        const double scale = std::exp2(log_scale) / unit;
        const double before = fence;
        if (fence > 0) {
            fence = std::max(fence * (total[Total::wild] > most_wild * samples ? fence_in_sizes : 1),
                             fence_in_sizes * std::max(scale, size));
        } else if (may_be_wild && largest > 3 * fence_in_sizes * scale) {
            fence = fence_in_sizes * scale;
        }
        const bool out_of_range = std::abs(log_scale) > 30;
        if (out_of_range) unit = 1 / scale;
        return out_of_range || (fence > 1.5 * before && (before == 0 || total[Total::wild] > 0));
    }
};

struct Spread {
    double samples = 0;  ///< over the whole team
    std::vector<InputSpread> inputs;
};

/// The `kernels::Total`s of one input.
struct Totals : std::array<double, kernels::Total::count> {
    /// Takes in those of `times` like sets of samples.
    void add(const Totals& more, double times = 1) {
        for (std::size_t i = 0; i < kernels::Total::largest; ++i) (*this)[i] += times * more[i];
        back() = std::max(back(), more.back());
    }
};

template <class T>
T bounded(double value) {
    return static_cast<T>(std::min<long double>(value, std::numeric_limits<T>::max()));
}

template <class T>
T fence_in_units(const InputSpread& input) {
    return input.fence > 0 ? bounded<T>(input.fence * input.unit) : std::numeric_limits<T>::max();
}

template <std::floating_point T>
std::vector<Totals> add_up_dense(const Samples<T>& samples, Order order, const Spread& spread) {
    using kernels::Total;
    const Index inputs = samples.inputs();
    std::vector<T> origin;
    std::vector<T> unit;
    std::vector<T> fence;
    for (const InputSpread& input : spread.inputs) {
        origin.push_back(static_cast<T>(input.origin));
        unit.push_back(bounded<T>(input.unit));
        fence.push_back(fence_in_units<T>(input));
    }
    constexpr Index together = 1024;  // a float adds up only so many values well
    const Index count = slices_for(order.count, together / 4);
    std::vector<std::vector<Totals>> slices(extent(count));
    each_in_parallel(count, order.work(work_of(samples, 8)), [&](Index slice) {
        const Order own = order.slice(slice, count);
        std::vector<Totals>& totals = slices[extent(slice)] = std::vector<Totals>(extent(inputs));
        RowReader<T> reader;
        for (Index first = 0; first < own.count; first += together) {
            auto some = Buffer<T>::zeros(Total::count * inputs);
            reader.read(samples, own.part(first, together), [&](Order, const kernels::RowList<T>& rows) {
                kernels::add_to_totals<T>(rows, inputs, {origin.data(), unit.data(), fence.data()},
                                          some.data());
            });
            for (Index j = 0; j < inputs; ++j) {
                Totals more{};
                for (Index i = 0; i < Total::count; ++i)
                    more[extent(i)] = static_cast<double>(some[i * inputs + j]);
                totals[extent(j)].add(more);
            }
        }
    });
    for (const std::vector<Totals>& more : std::span(slices).subspan(1)) {
        for (std::size_t j = 0; j < more.size(); ++j) slices[0][j].add(more[j]);
    }
    return std::move(slices[0]);
}

/// Each thread takes some of the inputs.
template <std::floating_point T>
std::vector<Totals> add_up_sparse(const Samples<T>& samples, Order order, const Spread& spread) {
    std::vector<Totals> totals(spread.inputs.size());
    Buffer<kernels::SparseTotals<T>> some(samples.inputs());
    const auto take = [](kernels::SparseTotals<T>& from, Totals& to, Index times) {
        Totals more{};
        std::copy(std::begin(from.total), std::end(from.total), more.begin());
        std::fill(std::begin(from.total), std::end(from.total), 0);
        if (times > 0) to.add(more, static_cast<double>(times));
    };
    constexpr Index together = Index{1} << 18;  // a float counts only so far
    in_parallel(some.size(), order.work(work_of(samples, 8)), [&](Index begin, Index end) {
        for (Index first = 0; first < order.count; first += together) {
            const Order part = order.part(first, together);
            for (Index j = begin; j < end; ++j) {
                const InputSpread& input = spread.inputs[extent(j)];
                some[j] = {static_cast<T>(input.origin), bounded<T>(input.unit), fence_in_units<T>(input)};
            }
            for_each_sparse_row(samples, part, sizeof(some[0]), [&](Index place, const SparseRow<T>& row) {
                if (!kernels::add_to_totals(row.view(), begin, end, some.data()))
                    fail(samples.call(), ": row ", part[place], " has repeated or unsorted indices");
            });
            for (Index j = begin; j < end; ++j) {
                take(some[j], totals[extent(j)], 1);
                if (some[j].origin == 0) continue;
                some[j].add(0);
                take(some[j], totals[extent(j)], part.count - (some[j].stored - 1));
            }
        }
    });
    return totals;
}

/// Each input's median in a few samples, which are those of the member who has most.
template <std::floating_point T>
std::vector<double> origins(const Samples<T>& samples, Order order, Team& team) {
    constexpr Index few = 15;
    const std::vector<int> some = order.thinned(few);
    require_finite(samples, Order::of(some));
    // In wide sparse samples, nearly every input is too rare to have a median other than 0.
    auto slots = Buffer<int>::zeros(samples.inputs());
    for_each_row(samples, Order::of(some),
                 [&](Index, const auto& row) { row.for_each([&](Index j, T x) { slots[j] += x != 0; }); });
    int common = 0;
    for (int& slot : slots) slot = 2 * slot >= size_of(some) && slot > 0 ? common++ : -1;
    std::vector<std::array<T, few>> values(extent(common));
    for_each_row(samples, Order::of(some), [&](Index i, const auto& row) {
        row.for_each([&](Index j, T x) {
            if (slots[j] >= 0) values[extent(slots[j])][extent(i)] = x;
        });
    });
    const auto claim = static_cast<double>(order.count * team.size() + team.rank());
    const bool chosen = team.largest_of(claim) == claim;
    std::vector<double> medians(extent(slots.size()));
    for (Index j = 0; j < slots.size() && chosen; ++j) {
        if (slots[j] < 0) continue;
        const std::span<T> row = std::span(values[extent(slots[j])]).first(some.size());
        std::nth_element(row.begin(), row.begin() + size_of(row) / 2, row.end());
        medians[extent(j)] = static_cast<double>(row[row.size() / 2]);
    }
    team.sum(span_of(medians));
    return medians;
}

inline void pool(std::vector<Totals>& totals, Team& team) {
    std::vector<double> sums;
    std::vector<double> largest;
    for (const Totals& total : totals) {
        sums.insert(sums.end(), total.begin(), total.end());
        largest.push_back(total.back());
    }
    team.sum(std::span(sums));
    team.largest(largest);
    for (std::size_t j = 0; j < totals.size(); ++j) {
        std::copy_n(&sums[j * totals[j].size()], totals[j].size(), totals[j].begin());
        totals[j].back() = largest[j];
    }
}

/// It takes one pass over clean samples. The fences are settled on a part of them first. The units of a
/// layer need none: it has held the wild values already.
template <std::floating_point T>
Spread measure(const Samples<T>& samples, Order order, Team& team) {
    Spread spread{0, std::vector<InputSpread>(extent(samples.inputs()))};
    for (std::size_t j = 0; const double origin : origins(samples, order, team))
        spread.inputs[j++].origin = origin;
    const auto settle = [&](Order rows, int most_rounds) {
        spread.samples = team.sum_of(static_cast<double>(rows.count));
        for (bool again = true; again && most_rounds-- > 0;) {
            std::vector<Totals> totals =
                samples.sparse() ? add_up_sparse(samples, rows, spread) : add_up_dense(samples, rows, spread);
            const auto finite = [](const Totals& total) {
                return kernels::is_finite(total[kernels::Total::sum]);
            };
            if (!std::all_of(totals.begin(), totals.end(), finite)) require_finite(samples, order);
            if (team.size() > 1) pool(totals, team);
            again = false;
            for (std::size_t j = 0; j < totals.size(); ++j)
                again |= spread.inputs[j].update(totals[j], spread.samples, !samples.units());
        }
    };
    constexpr Index part = 1024;
    const bool many = team.largest_of(static_cast<double>(order.count)) > 4 * part;
    // Of rare inputs a part says little.
    if (many && !samples.sparse()) settle(Order::of(order.thinned(part)), 10);
    settle(order, many && !samples.sparse() ? 4 : 10);
    return spread;
}

}  // namespace perceptron::detail

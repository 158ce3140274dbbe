// Which samples an epoch presents, and in what order.
#pragma once

#include <numeric>
#include <optional>

#include "../kernels/buffer.hpp"
#include "../samples/order.hpp"
#include "../samples/random.hpp"

namespace perceptron::detail {

class Roster {
public:
    /// `all` are some of so many `samples`. Without a seed they keep their order.
    Roster(Order all, Index samples, std::optional<Random> random)
        : all_(all), random_(random), rest_(Buffer<std::uint16_t>::zeros(samples)) {}

    void rest(Index sample, int until) { rest_[sample] = static_cast<std::uint16_t>(until); }
    void wake_all() { std::fill(rest_.begin(), rest_.end(), 0); }

    /// Those of the last call.
    Order awake() const { return Order::of(span_of(awake_)); }

    /// The samples that do not rest in this epoch. A long list is shuffled in runs of neighbours, and then
    /// within stretches that fit a cache.
    Order call(int epoch) {
        constexpr Index fewest_runs = 16384;  // for the order to be as good as random
        constexpr Index longest_run = 32;     // longer ones are read no faster
        const Index run = std::min(all_.count / fewest_runs, longest_run);
        if (run < 2 || !random_) {
            awake_.resize(all_.count);
            awake_.resize(copy_awake(all_, epoch, awake_.data()));
            if (random_) random_->shuffle(span_of(awake_));
            return awake();
        }
        std::vector<int> runs = Order{(all_.count + run - 1) / run}.numbers();
        random_->shuffle(runs);
        constexpr Index stretch = 256;  // runs
        std::vector<Random> randoms((runs.size() - 1) / stretch + 1);
        for (Random& own : randoms) own = {random_->next()};
        std::vector<Index> ends(randoms.size() + 1);
        spare_.resize(size_of(runs) * run);
        each_in_parallel(size_of(randoms), all_.work(4 * nanosecond), [&](Index i) {
            const Order own = Order::of(runs).part(i * stretch, stretch);
            int* const to = &spare_[i * stretch * run];
            Index count = 0;
            for (Index r = 0; r < own.count; ++r)
                count += copy_awake(all_.part(own[r] * run, run), epoch, to + count);
            Random(randoms[extent(i)]).shuffle({to, extent(count)});
            ends[extent(i + 1)] = count;
        });
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        awake_.resize(ends.back());
        each_in_parallel(size_of(randoms), all_.work(nanosecond / 4), [&](Index i) {
            std::copy_n(&spare_[i * stretch * run], ends[extent(i + 1)] - ends[extent(i)],
                        awake_.data() + ends[extent(i)]);
        });
        return awake();
    }

private:
    /// Returns how many.
    Index copy_awake(Order some, int epoch, int* to) const {
        Index count = 0;
        for (Index i = 0; i < some.count; ++i) {
            to[count] = static_cast<int>(some[i]);
            count += rest_[some[i]] <= epoch ? 1 : 0;
        }
        return count;
    }

    Order all_;
    std::optional<Random> random_;
    Buffer<std::uint16_t> rest_;  ///< the epoch until which each sample rests
    Buffer<int> awake_;
    Buffer<int> spare_;
};

}  // namespace perceptron::detail

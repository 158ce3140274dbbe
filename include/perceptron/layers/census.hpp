// Chooses the names that are worth an input.
#pragma once

#include <numeric>

#include "dictionary.hpp"

namespace perceptron::detail {

/// Counts in how many samples each name occurs, in bounded memory, to keep the commonest.
class Census {
public:
    /// The names, the commonest first, and how many samples have each.
    using Result = std::pair<Dictionary, std::vector<int>>;

    /// At most `most` names that `least` of the samples have. Those are so many `bytes` of text, which
    /// `count(census, some of them)` counts a slice at a time.
    static Result of(Order samples, Index bytes, Index most, int least,
                     const std::function<void(Census&, Order)>& count) {
        constexpr Index least_bytes =
            500000;                        // of a slice, or joining them would be a large part of the work
        constexpr Index most_slices = 16;  // each keeps its share of the names that so many censuses could
        const Index slices = std::min(slices_for(bytes, least_bytes), most_slices);
        const double work = static_cast<double>(bytes) * 50 * nanosecond;
        std::vector<Census> all(extent(slices), Census(most));
        each_in_parallel(slices, work, [&](Index i) {
            Census own(most);  // on the stack, so that no two threads write to one cache line
            count(own, samples.slice(i, slices));
            if (const Index share = own.most_ * most_slices / slices; own.names_.size() > share)
                own.keep(share);
            all[extent(i)] = std::move(own);
        });
        if (slices > 1) join(all, work);
        auto [names, tallies] = commonest(all, all[0].most_, least);
        std::vector<int> counts(tallies.size());
        std::transform(tallies.begin(), tallies.end(), counts.begin(), std::mem_fn(&Tally::samples));
        return {std::move(names), std::move(counts)};
    }

    /// Samples come one after the other, each with its own number. `numbers` is working memory.
    void count(std::span<const Dictionary::Key> keys, std::span<int> numbers, int sample) {
        names_.add(keys, numbers);
        tallies_.resize(extent(names_.size()));
        for (const int number : numbers) {
            Tally& tally = tallies_[extent(number)];
            tally = {tally.samples + (tally.last != sample ? 1 : 0), sample};
        }
        if (names_.size() >= 8 * most_) keep(2 * most_);
    }

private:
    struct Tally {
        int samples = 0;
        int last = -1;
    };

    explicit Census(Index most) : most_(std::clamp<Index>(most, 1, Dictionary::most_names / 16)) {}

    /// Moves the counts of each name to the first census that has it. The names are dealt out by their
    /// hashes, so that threads can share them.
    static void join(std::span<Census> all, double work) {
        constexpr std::size_t hands = 64;
        using Hand = std::vector<std::pair<std::uint64_t, Tally*>>;
        std::vector<std::vector<Hand>> dealt(all.size(), std::vector<Hand>(hands));
        each_in_parallel(size_of(all), work, [&](Index i) {
            Census& own = all[extent(i)];
            for (Hand& hand : dealt[extent(i)]) hand.reserve(own.tallies_.size() / hands * 9 / 8);
            for (Index number = 0; Tally& tally : own.tallies_) {
                const std::uint64_t hash = fnv1a(own.names_.name(number++));
                dealt[extent(i)][hash / hands % hands].emplace_back(hash, &tally);
            }
        });
        each_in_parallel(hands, work, [&](Index hand) {
            Index names = 0;
            for (const std::vector<Hand>& own : dealt) names += size_of(own[extent(hand)]);
            kernels::HashIndex index(names);
            std::vector<Tally*> firsts;
            for (const std::vector<Hand>& own : dealt) {
                for (const auto& [hash, tally] : own[extent(hand)]) {
                    if (const int known = index.find(hash); known >= 0) {
                        firsts[extent(known)]->samples += std::exchange(tally->samples, 0);
                    } else {
                        index.set(hash, static_cast<int>(firsts.size()));
                        firsts.push_back(tally);
                    }
                }
            }
        });
    }

    /// Names of one count stay in the order that they came. Most have theirs in common with very many others,
    /// so they are placed by counting.
    static std::pair<Dictionary, std::vector<Tally>> commonest(std::span<const Census> all, Index most,
                                                               int least) {
        const auto for_each = [&](auto visit) {
            for (const Census& own : all) {
                for (Index number = 0; const Tally& tally : own.tallies_) {
                    if (tally.samples >= least) visit(own, number, extent(tally.samples));
                    ++number;
                }
            }
        };
        std::vector<std::size_t> places(1);
        for_each([&](const Census&, Index, std::size_t samples) {
            if (samples >= places.size()) places.resize(samples + 1);
            ++places[samples];
        });
        std::exclusive_scan(places.rbegin(), places.rend(), places.rbegin(), std::size_t{0});
        std::vector<std::string_view> names(std::min(places[0], extent(most)));
        std::vector<Tally> tallies(names.size());
        for_each([&](const Census& own, Index number, std::size_t samples) {
            const std::size_t place = places[samples]++;
            if (place >= names.size()) return;
            names[place] = own.names_.name(number);
            tallies[place] = own.tallies_[extent(number)];
        });
        return {Dictionary::of(names), std::move(tallies)};
    }

    void keep(Index most) { std::tie(names_, tallies_) = commonest({this, 1}, most, 1); }

    Index most_;
    Dictionary names_;
    std::vector<Tally> tallies_;
};

}  // namespace perceptron::detail

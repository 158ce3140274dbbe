// Chooses the names that are worth an input.
#pragma once

#include <array>
#include <numeric>

#include "dictionary.hpp"

namespace perceptron::detail {

/// Counts in how many samples each name occurs, in bounded memory, to keep the commonest.
class Census {
public:
    /// It will keep at most `most` names.
    explicit Census(Index most) : most_(std::clamp<Index>(most, 1, Dictionary::most_names / 16)) {}

    /// Samples come one after the other, each with its own number. `numbers` is working memory.
    void count(std::span<const Dictionary::Key> keys, std::span<int> numbers, int sample) {
        names_.add(keys, numbers);
        tallies_.resize(detail::extent(names_.size()));
        for (const int number : numbers) {
            Tally& tally = tallies_[detail::extent(number)];
            tally = {tally.samples + (tally.last != sample ? 1 : 0), sample};
        }
        make_room();
    }

    /// Of so many samples, with so many `bytes` of text, which `count(census, begin, end)` counts a slice at
    /// a time.
    static Census of(Index most, Index samples, Index bytes,
                     const std::function<void(Census&, Index, Index)>& count) {
        constexpr Index least_bytes =
            1000000;                       // of a slice, or joining them would be a large part of the work
        constexpr Index most_slices = 16;  // each keeps its share of the names that so many censuses could
        const Index slices = std::min(slices_for(bytes, least_bytes), most_slices);
        const double work = static_cast<double>(bytes) * 50 * nanosecond;
        std::vector<Census> all(extent(slices), Census(most));
        each_in_parallel(slices, work, [&](Index i) {
            Census& own = all[extent(i)];
            count(own, samples * i / slices, samples * (i + 1) / slices);
            if (const Index share = own.most_ * most_slices / slices; own.names_.size() > share)
                own.keep(share, 1);
        });
        for (Index apart = 1; apart < slices; apart *= 2) {
            each_in_parallel(slices / apart / 2, work, [&](Index pair) {
                all[extent(2 * pair * apart)].join(std::move(all[extent((2 * pair + 1) * apart)]));
            });
        }
        return std::move(all[0]);
    }

    /// The commonest names that `least` samples have, the commonest first, and how many samples have each.
    std::pair<Dictionary, std::vector<int>> result(int least) && {
        keep(most_, least);
        std::vector<int> counts(tallies_.size());
        std::transform(tallies_.begin(), tallies_.end(), counts.begin(),
                       [](Tally tally) { return tally.samples; });
        return {std::move(names_), std::move(counts)};
    }

private:
    struct Tally {
        int samples = 0;
        int last = -1;
    };

    void make_room() {
        if (names_.size() >= 8 * most_) keep(2 * most_, 1);
    }

    void join(Census later) {
        std::array<Dictionary::Key, 128> keys;
        std::array<int, keys.size()> numbers{};
        for (Index first = 0; first < later.names_.size(); first += size_of(keys)) {
            const std::size_t count = std::min(keys.size(), extent(later.names_.size() - first));
            for (std::size_t i = 0; i < count; ++i)
                keys[i] = Dictionary::Key::of(later.names_.name(first + static_cast<Index>(i)));
            names_.add(std::span(keys).first(count), numbers);
            tallies_.resize(extent(names_.size()));
            for (std::size_t i = 0; i < count; ++i)
                tallies_[extent(numbers[i])].samples += later.tallies_[extent(first) + i].samples;
        }
        make_room();
    }

    void keep(Index most, int least) {
        const auto samples = [&](int number) { return tallies_[detail::extent(number)].samples; };
        std::vector<int> kept = detail::Order{names_.size()}.numbers();
        std::erase_if(kept, [&](int number) { return samples(number) < least; });
        // Most names have a count in common with very many others, so they are placed by counting.
        std::vector<std::size_t> places(1);
        for (const int number : kept) {
            places.resize(std::max(places.size(), detail::extent(samples(number)) + 1));
            ++places[detail::extent(samples(number))];
        }
        std::exclusive_scan(places.rbegin(), places.rend(), places.rbegin(), std::size_t{0});
        for (const int number : std::vector(kept)) kept[places[detail::extent(samples(number))]++] = number;
        kept.resize(std::min(kept.size(), detail::extent(most)));
        std::vector<Tally> tallies(kept.size());
        std::transform(kept.begin(), kept.end(), tallies.begin(),
                       [&](int number) { return tallies_[detail::extent(number)]; });
        names_ = names_.only(kept);
        tallies_ = std::move(tallies);
    }

    Index most_;
    Dictionary names_;
    std::vector<Tally> tallies_;
};

}  // namespace perceptron::detail

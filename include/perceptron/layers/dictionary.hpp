// Gives each name the number of an input.
#pragma once

#include <string>
#include <vector>

#include "../kernels/hash_index.hpp"
#include "../samples/hash.hpp"
#include "../samples/order.hpp"

namespace perceptron {

/// Numbers names from 0, in the order that they come. Names are told apart by a hash: the chance that a
/// search takes one for another is about 2^-40.
class Dictionary {
public:
    static constexpr int absent = -1;
    static constexpr Index most_names = Index{1} << 23;

    /// A name in two parts, which need not be joined to be looked up.
    struct Key {
        std::uint64_t hash;  ///< FNV-1a of both
        std::string_view prefix;
        std::string_view rest;

        static Key of(std::string_view name) { return {detail::fnv1a(name), {}, name}; }
    };

    /// Of these names, which must all differ.
    static Dictionary of(std::span<const std::string_view> names) {
        check_size(detail::size_of(names));
        Dictionary all;
        all.ends_.reserve(names.size() + 1);
        for (const std::string_view name : names) all.ends_.push_back(all.ends_.back() + name.size());
        all.names_.resize(all.ends_.back());
        all.for_each_number(
            [&](std::size_t i) { names[i].copy(&all.names_[all.ends_[i]], names[i].size()); });
        if (!all.index(all.size())) detail::fail("a dictionary cannot have a name twice");
        return all;
    }

    Index size() const { return detail::size_of(ends_) - 1; }

    /// Valid until a name is added.
    std::string_view name(Index number) const {
        const std::size_t start = ends_.at(detail::extent(number));
        return std::string_view(names_).substr(start, ends_.at(detail::extent(number + 1)) - start);
    }

    /// Its number, or `absent`.
    int find(std::string_view name) const { return find(Key::of(name)); }
    int find(const Key& key) const { return index_.find(key.hash); }

    /// Its number, which may be new.
    int add(std::string_view name) { return add(Key::of(name)); }
    int add(const Key& key) {
        const int known = find(key);
        return known != absent ? known : append(key);
    }

    /// The same for many, which is faster.
    void find(std::span<const Key> keys, std::span<int> numbers) const {
        for (const Key& key : keys) index_.prefetch(key.hash);
        std::transform(keys.begin(), keys.end(), numbers.begin(), [&](const Key& key) { return find(key); });
    }
    void add(std::span<const Key> keys, std::span<int> numbers) {
        for (const Key& key : keys) index_.prefetch(key.hash);
        std::transform(keys.begin(), keys.end(), numbers.begin(), [&](const Key& key) { return add(key); });
    }

    void fields(auto& archive) {
        Index count = size();
        archive.field("names", count);
        if (archive.reading) *this = {};
        std::string word;
        for (Index i = 0; i < count; ++i) {
            if (!archive.reading) word = name(i);
            archive.item(i, word);
            if (archive.reading) ends_.push_back(names_.append(word).size());
        }
        archive.require(size() == count && size() <= most_names && (!archive.reading || index(size())),
                        "a dictionary");
    }

private:
    static void check_size(Index names) {
        if (names > most_names) detail::fail("a dictionary has at most ", most_names, " names");
    }

    /// Several threads may call `use`.
    void for_each_number(auto use) const {
        detail::in_parallel(size(), detail::Order{size()}.work(10 * detail::nanosecond),
                            [&](Index begin, Index end) {
                                for (Index i = begin; i < end; ++i) use(detail::extent(i));
                            });
    }

    /// Returns false if a name comes twice.
    bool index(Index room) {
        std::vector<std::uint64_t> hashes(detail::extent(size()));
        for_each_number([&](std::size_t i) { hashes[i] = detail::fnv1a(name(static_cast<Index>(i))); });
        index_ = kernels::HashIndex(room);
        return index_.set_all(hashes);
    }

    PERCEPTRON_NOINLINE int append(const Key& key) {
        check_size(size() + 1);
        if (size() == index_.room()) index(3 * size());
        const auto number = static_cast<int>(size());
        ends_.push_back(names_.append(key.prefix).append(key.rest).size());
        index_.set(key.hash, number);
        return number;
    }

    kernels::HashIndex index_;
    std::string names_;
    std::vector<std::size_t> ends_{0};
};

}  // namespace perceptron

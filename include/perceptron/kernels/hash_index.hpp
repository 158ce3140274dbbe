// Finds a number by a hash, in one flat table.
#pragma once

#include <span>

#include "buffer.hpp"
#include "pack.hpp"

namespace perceptron::kernels {

/// A slot holds a number below 2^24 - 1, and 40 bits of its hash. So two hashes are taken as one with a
/// chance of about 2^-40 in a search.
class HashIndex {
public:
    /// Empty, with room for `count` numbers.
    explicit HashIndex(Index count = 0)
        : slots_(detail::Buffer<std::uint64_t>::zeros(
              static_cast<Index>(std::bit_ceil(detail::extent(2 * count + 2))))),
          shift_(std::countl_zero(static_cast<std::uint64_t>(slots_.size())) + 1) {}

    Index room() const { return slots_.size() / 2; }

    void prefetch(std::uint64_t hash) const { kernels::prefetch(&slots_[home(mixed(hash))]); }

    /// -1 if it is not there.
    int find(std::uint64_t hash) const { return static_cast<int>(slots_[place(mixed(hash))] & numbers) - 1; }

    void set(std::uint64_t hash, int number) {
        slots_[place(mixed(hash))] = mixed(hash) << number_bits | static_cast<std::uint64_t>(number + 1);
    }

    /// Numbers them from 0. Returns false if one comes twice.
    bool set_all(std::span<const std::uint64_t> hashes) {
        bool distinct = true;
        for (std::size_t i = 0; i < hashes.size(); ++i) {
            prefetch(hashes[std::min(i + 16, hashes.size() - 1)]);
            distinct &= find(hashes[i]) < 0;
            set(hashes[i], static_cast<int>(i));
        }
        return distinct;
    }

private:
    static constexpr unsigned number_bits = 24;
    static constexpr std::uint64_t numbers = (1U << number_bits) - 1;

    static std::uint64_t mixed(std::uint64_t hash) { return (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15U; }
    Index home(std::uint64_t key) const { return static_cast<Index>(key >> shift_); }

    /// The slot that has it, or else the empty one where it belongs.
    Index place(std::uint64_t key) const {
        Index at = home(key);
        // The smaller is 0 in either case, which makes one branch of two.
        while (std::min((slots_[at] ^ key << number_bits) & ~numbers, slots_[at]) != 0)
            at = (at + 1) & (slots_.size() - 1);
        return at;
    }

    detail::Buffer<std::uint64_t> slots_;
    int shift_;
};

}  // namespace perceptron::kernels

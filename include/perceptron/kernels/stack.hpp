// Working memory for a call on one sample, which must not use the heap.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>

#include "config.hpp"

namespace perceptron::kernels {

/// Hands out the parts of a block of T.
template <class T>
class Room {
public:
    explicit Room(T* block) : next_(block) {}

    /// Uses up `count` values of T, also if a `Part` is smaller.
    template <class Part = T>
    std::span<Part> take(Index count) {
        static_assert(sizeof(Part) <= sizeof(T));
        auto* part = reinterpret_cast<Part*>(next_);
        next_ += count;
        return {part, detail::extent(count)};
    }

private:
    T* next_;
};

/// Returns `use(room)` with room for `count` values, which is at most `Size` unless that is `Dynamic`.
/// Like Eigen's own temporaries, it is on the stack up to EIGEN_STACK_ALLOCATION_LIMIT bytes.
/// All of `use` is inlined: a call on one sample takes only a few nanoseconds.
template <class T, int Size, class Use>
PERCEPTRON_FLATTEN inline auto on_stack([[maybe_unused]] Index count, Use use) {
    if constexpr (Size != Eigen::Dynamic) {
        std::array<T, detail::extent(Size)> block;  // NOLINT(*-member-init): `use` writes before it reads
        return use(Room<T>(block.data()));
    } else {
        return [&]() PERCEPTRON_FLATTEN_LAMBDA {
            using namespace Eigen;  // NOLINT(*-using-namespace): the macro of Eigen 3.4 needs it
            ei_declare_aligned_stack_constructed_variable(T, block, detail::extent(count), 0);
            return use(Room<T>(block));
        }();
    }
}

/// Returns `call()`, with all that it calls inlined: for a loop over samples.
template <class Call>
PERCEPTRON_FLATTEN PERCEPTRON_NOINLINE auto in_line(Call call) {
    return call();
}

/// Returns `call()`, which stays a call within `on_stack` and `in_line`.
template <class Call>
PERCEPTRON_NOINLINE auto out_of_line(Call call) {
    return call();
}

}  // namespace perceptron::kernels

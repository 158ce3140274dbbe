// Turns any one sample into a row of the model's type, without using the heap.
#pragma once

#include <algorithm>
#include <optional>

#include "../kernels/stack.hpp"
#include "inputs.hpp"
#include "row.hpp"

namespace perceptron::detail {

template <class X>
concept Contiguous = NumberRange<X> || (InMemory<X> && X::InnerStrideAtCompileTime == 1);

/// A sample that is a dense row of T as it lies.
template <class X, class T>
concept ReadyRow =
    Contiguous<X> && std::same_as<std::remove_cvref_t<decltype(*std::data(std::declval<const X&>()))>, T>;

/// The values of T that `row_of` needs.
template <Number T, Sample X>
Index room_for(const X& x) {
    if constexpr (EigenSparse<X>) {
        Index entries = 0;
        for (Eigen::InnerIterator<X> entry(x, 0); entry; ++entry) ++entries;
        return 2 * entries;
    } else {
        return ReadyRow<X, T> ? 0 : size_of(x);
    }
}

/// Nothing if a value is not a T.
template <Number T, Sample X>
    requires(!EigenSparse<X>)
std::optional<DenseRow<T>> row_of(const X& x, kernels::Room<T>& room) {
    if constexpr (ReadyRow<X, T>) {
        return DenseRow<T>{{std::data(x), extent(size_of(x))}};
    } else {
        const std::span<T> values = room.take(size_of(x));
        Eigen::Map<Eigen::VectorX<T>> to(values.data(), size_of(x));
        bool exact = false;
        if constexpr (Contiguous<X>) {
            exact = convert_all(std::span(std::data(x), values.size()), to);
        } else {
            exact = convert_all(x, to);
        }
        return exact ? std::optional(DenseRow<T>{values}) : std::nullopt;
    }
}

/// The entries are sorted, and those of one input added up: a mapped matrix need not have done either.
template <Number T, EigenSparse X>
std::optional<SparseRow<T>> row_of(const X& x, kernels::Room<T>& room) {
    const Index stored = room_for<T>(x) / 2;
    const std::span<T> values = room.take(stored);
    const std::span<int> indices = room.template take<int>(stored);
    std::size_t count = 0;
    for (Eigen::InnerIterator<X> entry(x, 0); entry; ++entry) {
        T value{};
        if (!convert(entry.value(), value)) return std::nullopt;
        const auto input = static_cast<int>(entry.index());
        std::size_t place = count;
        while (place > 0 && indices[place - 1] > input) --place;
        if (place > 0 && indices[place - 1] == input) {
            if (!kernels::Neuron<T>{&values[place - 1], 1, nullptr}.add(0, 1, value)) return std::nullopt;
            continue;
        }
        for (std::size_t i = count++; i > place; --i) {
            values[i] = values[i - 1];
            indices[i] = indices[i - 1];
        }
        values[place] = value;
        indices[place] = input;
    }
    return SparseRow<T>{values.first(count), indices.first(count)};
}

/// Returns `use(row, z)`, where z has room for one score per neuron; or the fault that there is no such row.
/// With sizes that are fixed at compile time, so is the memory.
template <Number T, int Inputs = Dynamic, int Neurons = Dynamic, Sample X, class Use>
Fault visit_row(const X& x, Index inputs, Index neurons, Use use) {
    if (size_of(x) != inputs) return Fault::size;
    constexpr int copied = ReadyRow<X, T> ? 0 : EigenSparse<X> ? Dynamic : Inputs;
    constexpr int size = copied == Dynamic || Neurons == Dynamic ? Dynamic : copied + Neurons;
    return kernels::on_stack<T, size>(room_for<T>(x) + neurons, [&](kernels::Room<T> room) {
        const auto row = row_of<T>(x, room);
        return row ? use(*row, room.take(neurons)) : Fault::not_whole;
    });
}

/// Throws for a sample of `values` values.
[[noreturn]] inline void fail_on_sample(const char* call, Fault fault, Index values, Index inputs) {
    if (fault == Fault::size)
        fail(call, ": the sample has ", values, " values but the model has ", inputs, " inputs");
    fail(call, ": the sample", describe(fault));
}

}  // namespace perceptron::detail

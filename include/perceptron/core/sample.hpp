// Presents any one sample as contiguous values of the model's type, without using the heap.
#pragma once

#include <array>

#include "../kernels/sparse.hpp"
#include "inputs.hpp"
#include "weights.hpp"

namespace perceptron::detail {

/// Calls `use(T*)` with room for `count` values, which is `Size` unless that is `Dynamic`.
/// Like Eigen's own temporaries, it is on the stack up to EIGEN_STACK_ALLOCATION_LIMIT bytes.
template <class T, int Size, class Use>
PERCEPTRON_INLINE bool with_scratch([[maybe_unused]] Index count, Use use) {
    if constexpr (Size != Dynamic) {
        std::array<T, extent(Size)> scratch;  // NOLINT(*-member-init): `use` writes before it reads
        return use(scratch.data());
    } else {
        return [&]() {
            using namespace Eigen;  // NOLINT(*-using-namespace): the macro of Eigen 3.4 needs it
            ei_declare_aligned_stack_constructed_variable(T, scratch, extent(count), 0);
            return use(scratch);
        }();
    }
}

template <class T>
struct DenseRow {
    const T* values;
    Index count;
};

/// Where entry `i` of a row belongs among the inputs.
template <class T>
Index input_of(const DenseRow<T>& /*row*/, Index i) {
    return i;
}

template <class T>
Index input_of(const kernels::SparseRow<T>& row, Index i) {
    return row.indices[i];
}

template <Number T, OnError Mode, EigenSparse X, class Use>
bool with_sparse_sample(const char* call, const X& x, Use use) {
    const auto for_each_entry = [&](auto visit) {
        for (Eigen::InnerIterator<X> entry(x, 0); entry; ++entry) visit(entry);
    };
    Index count = 0;
    for_each_entry([&](const auto&) { ++count; });
    return with_scratch<T, Dynamic>(count, [&](T* values) {
        return with_scratch<int, Dynamic>(count, [&](int* indices) {
            bool exact = true;
            Index i = 0;
            for_each_entry([&](const auto& entry) {
                exact &= convert(entry.value(), values[i]);
                indices[i++] = static_cast<int>(entry.index());
            });
            return exact ? use(kernels::SparseRow<T>{values, indices, count})
                         : reject<Mode>(call, ": the sample", not_whole);
        });
    });
}

/// Returns `use(row)` for a `DenseRow` or a `SparseRow`, after checking the sample's size.
template <Number T, int Inputs, OnError Mode, Sample X, class Use>
PERCEPTRON_INLINE bool with_sample(const char* call, const X& x, Index inputs, Use use) {
    if (size_of(x) != inputs) {
        return reject<Mode>(call, ": the sample has ", size_of(x), " values but the model has ", inputs,
                            " inputs");
    }
    if constexpr (EigenSparse<X>) {
        return with_sparse_sample<T, Mode>(call, x, use);
    } else {
        Index stride = 1;
        if constexpr (InMemory<X>) stride = x.innerStride();
        if constexpr (!EigenDense<X> || InMemory<X>) {
            if constexpr (std::same_as<std::remove_cvref_t<decltype(*std::data(x))>, T>) {
                if (stride == 1) return use(DenseRow<T>{std::data(x), inputs});
            }
        }
        return with_scratch<T, Inputs>(inputs, [&](T* values) {
            bool exact = true;
            if constexpr (!EigenDense<X> || InMemory<X>) {
                exact = convert(std::data(x), stride, inputs, values);
            } else {
                using From = typename X::Scalar;
                exact = with_scratch<From, Inputs>(inputs, [&](From* evaluated) {
                    Eigen::Map<typename X::PlainObject>(evaluated, inputs) = x;
                    return convert(evaluated, 1, inputs, values);
                });
            }
            return exact ? use(DenseRow<T>{values, inputs}) : reject<Mode>(call, ": the sample", not_whole);
        });
    }
}

/// Calls `use(values)` with the `count` values of a dense vector that is not a sample, such as new weights.
template <Number T, int Size, Sample X, class Use>
    requires(!EigenSparse<X>)
void with_dense_sample(const char* call, const X& x, Index count, Use use) {
    if (size_of(x) != count) fail(call, ": there are ", size_of(x), " values but the model needs ", count);
    with_sample<T, Size, OnError::fail>(call, x, count, [&](const DenseRow<T>& row) {
        use(row.values);
        return true;
    });
}

/// scores = W x + b.
template <OnError Mode, class W, class Row, class T>
PERCEPTRON_INLINE bool score_sample(const char* call, const W& weights, const Row& x, T* scores) {
    if constexpr (std::same_as<Row, DenseRow<T>>) {
        if (kernels::score_row_here(weights.view(), x.values, scores)) return true;
    } else {
        const kernels::StridedWeights strided{weights.matrix.data(), weights.neurons(), weights.inputs(),
                                              Index{1}};
        if (kernels::score_sparse(strided, weights.bias.data(), x, scores)) return true;
    }
    return reject<Mode>(call, ": the sample", fault_of(x.values, x.count));
}

template <Number T>
PERCEPTRON_NOINLINE double squared_norm(const T* values, Index count) {
    if constexpr (std::floating_point<T>) {
        const T sum = kernels::run<kernels::Dot, T>(count, values, values, count);
        if (kernels::is_finite(sum)) return static_cast<double>(sum);
    }
    // Squares that are too large for T may still fit a double.
    double sum = 0;
    for (Index j = 0; j < count; ++j) sum += static_cast<double>(values[j]) * static_cast<double>(values[j]);
    return sum;
}

}  // namespace perceptron::detail

// Reads the IDX format of MNIST and its relatives.
#pragma once

#include <Eigen/Core>
#include <array>

#include "../samples/inputs.hpp"
#include "../training/weights.hpp"
#include "files/lines.hpp"

namespace perceptron {
namespace detail {

/// A big-endian value.
template <class T>
T from_big_endian(const char* bytes) {
    std::array<char, sizeof(T)> ordered{};
    std::copy_n(bytes, sizeof(T), ordered.begin());
    if constexpr (std::endian::native == std::endian::little) std::reverse(ordered.begin(), ordered.end());
    return std::bit_cast<T>(ordered);
}

/// Memory grows with the bytes that are really there, whatever the header claims.
inline Buffer<char> read_exactly(Source& source, Index count) {
    Buffer<char> bytes;
    while (bytes.size() < count) {
        const Index before = bytes.size();
        const Index more = std::min(count - before, std::max({3 * before, source.size(), Index{1} << 20}));
        bytes.resize(before + more);
        if (source.read(bytes.data() + before, extent(more)) < extent(more)) source.fail("it is cut short");
    }
    return bytes;
}

template <class Stored, class Matrix>
Matrix read_idx_values(Source& source, Index rows, Index columns) {
    Buffer<char> bytes = read_exactly(source, rows * columns * Index{sizeof(Stored)});
    if (char extra = 0; source.read(&extra, 1) > 0) source.fail("it is longer than its header says");
    using T = typename Matrix::Scalar;
    Matrix values(rows, columns);
    prefer_huge_pages(values.data(), extent(values.size()) * sizeof(T));
    auto* stored = reinterpret_cast<Stored*>(bytes.data());
    for (Index i = 0; sizeof(Stored) > 1 && i < values.size(); ++i)
        stored[i] = from_big_endian<Stored>(bytes.data() + i * Index{sizeof(Stored)});
    const bool fits = convert_all(std::span(stored, extent(values.size())),
                                  Eigen::Map<Eigen::VectorX<T>>(values.data(), values.size())) &&
                      kernels::all_finite(values.data(), values.size());
    if (!fits)
        source.fail("it holds a value that is not finite, or does not fit ",
                    std::integral<T> ? "an integer" : "the scalar");
    return values;
}

}  // namespace detail

/// One row per item, with its other dimensions flattened. A file of labels gives one column.
template <Number T = float>
Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor> read_idx(Source source) {
    using Matrix = Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>;
    const detail::Buffer<char> magic = detail::read_exactly(source, 4);
    detail::refuse_foreign(source, {magic.data(), 4});
    const Index dimensions = static_cast<unsigned char>(magic[3]);
    if (magic[0] != 0 || magic[1] != 0 || dimensions == 0) source.fail("it is not an IDX file");
    const detail::Buffer<char> sizes = detail::read_exactly(source, 4 * dimensions);
    const auto size = [&](Index i) {
        return std::int64_t{detail::from_big_endian<std::uint32_t>(sizes.data() + 4 * i)};
    };
    std::int64_t columns = 1;
    for (Index i = 1; i < dimensions; ++i) {
        columns *= size(i);
        if (columns < 1 || columns > max_inputs)
            source.fail("its items must have from 1 to ", max_inputs, " values");
    }
    switch (magic[2]) {
        case 0x08:
            return detail::read_idx_values<std::uint8_t, Matrix>(source, size(0), columns);
        case 0x09:
            return detail::read_idx_values<std::int8_t, Matrix>(source, size(0), columns);
        case 0x0b:
            return detail::read_idx_values<std::int16_t, Matrix>(source, size(0), columns);
        case 0x0c:
            return detail::read_idx_values<std::int32_t, Matrix>(source, size(0), columns);
        case 0x0d:
            return detail::read_idx_values<float, Matrix>(source, size(0), columns);
        case 0x0e:
            return detail::read_idx_values<double, Matrix>(source, size(0), columns);
        default:
            source.fail("it is not an IDX file: its type of value is unknown");
    }
}

}  // namespace perceptron

// Reads the IDX format of MNIST and its relatives.
#pragma once

#include <Eigen/Core>
#include <array>

#include "../core/inputs.hpp"
#include "../core/weights.hpp"
#include "lines.hpp"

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
inline std::string read_exactly(Source& source, Index count) {
    std::string bytes;
    while (size_of(bytes) < count) {
        const std::size_t before = bytes.size();
        const std::size_t more =
            std::min(extent(count) - before, std::max<std::size_t>(3 * before, 1U << 20U));
        bytes.resize(before + more);
        if (source.read(bytes.data() + before, more) < more) source.fail("it is cut short");
    }
    return bytes;
}

template <class Stored, class Matrix>
Matrix read_idx_values(Source& source, Index rows, Index columns) {
    const std::string bytes = read_exactly(source, rows * columns * Index{sizeof(Stored)});
    if (char extra = 0; source.read(&extra, 1) > 0) source.fail("it is longer than its header says");
    using T = typename Matrix::Scalar;
    Matrix values(rows, columns);
    bool fits = true;
    for (Index i = 0; i < values.size(); ++i) {
        const auto value = from_big_endian<Stored>(bytes.data() + i * Index{sizeof(Stored)});
        fits &= convert(value, values.data()[i]) && kernels::is_finite(values.data()[i]);
    }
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
    const std::string magic = detail::read_exactly(source, 4);
    detail::refuse_foreign(source, magic);
    const Index dimensions = static_cast<unsigned char>(magic[3]);
    if (magic[0] != 0 || magic[1] != 0 || dimensions == 0) source.fail("it is not an IDX file");
    const std::string sizes = detail::read_exactly(source, 4 * dimensions);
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

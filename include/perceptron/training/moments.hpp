// The statistics of each input, from which training takes its units.
#pragma once

#include "../core/row_reader.hpp"
#include "../core/units.hpp"

namespace perceptron::detail {

struct Moments {
    double count = 0;
    std::vector<double> mean;
    std::vector<double> squares;  ///< Σ (x - mean)²
    std::vector<double> low;
    std::vector<double> high;

    explicit Moments(Index inputs)
        : mean(extent(inputs)),
          squares(mean),
          low(mean.size(), std::numeric_limits<double>::max()),
          high(mean.size(), std::numeric_limits<double>::lowest()) {}

    /// Takes in `samples` more values of input j, before `count` is raised by as many (Chan's formula).
    void merge(std::size_t j, double samples, double their_mean, double their_squares) {
        const double gap = their_mean - mean[j];
        const double share = samples / (count + samples);
        squares[j] += their_squares + count * share * gap * gap;
        mean[j] += share * gap;
    }

    template <std::floating_point T>
    void add(const DenseBatch<T>& batch, Order order) {
        const Index inputs = batch.inputs;
        Buffer<T> storage(5 * inputs);
        T* next = storage.data();
        const kernels::ColumnTotals<T> totals{next, next + inputs, next + 2 * inputs, next + 3 * inputs,
                                              next + 4 * inputs};
        RowReader<T>().read(batch, order, [&](Order part, const T* const* rows) {
            // Sums are taken about the chunk's first sample, so that a large mean costs no precision.
            for (T* total : {totals.shift, totals.low, totals.high}) std::copy_n(rows[0], inputs, total);
            std::fill_n(totals.sum, 2 * inputs, T{});
            constexpr Index group = 16;
            for (Index i = 0; i < part.count; i += group) {
                kernels::run<kernels::AddToTotals, T>(inputs, rows + i, rows + i + group,
                                                      std::min(group, part.count - i), inputs, &totals);
            }
            if (!kernels::all_finite(totals.sum, inputs)) {
                Index i = 0;
                while (i + 1 < part.count && kernels::all_finite(rows[i], inputs)) ++i;
                fail_at_row(batch.call, part[i], rows[i], inputs);
            }
            const auto samples = static_cast<double>(part.count);
            for (std::size_t j = 0; j < mean.size(); ++j) {
                const auto offset = static_cast<double>(totals.sum[j]) / samples;
                merge(j, samples, static_cast<double>(totals.shift[j]) + offset,
                      static_cast<double>(totals.squares[j]) - offset * offset * samples);
                low[j] = std::min(low[j], static_cast<double>(totals.low[j]));
                high[j] = std::max(high[j], static_cast<double>(totals.high[j]));
            }
            count += samples;
        });
    }

    template <std::floating_point T>
    void add(const SparseBatch<T>& batch, Order order) {
        struct Column {
            double sum, squares;
            T shift, low, high;
            int stored;
        };
        if (order.count == 0) return;
        auto columns = Buffer<Column>::zeros(batch.inputs);
        for (Index i = 0; i < order.count; ++i) {
            const kernels::SparseRow<T> row = batch.row(order[i]);
            if (!kernels::all_finite(row.values, row.count))
                fail_at_row(batch.call, order[i], row.values, row.count);
            for (Index entry = 0; entry < row.count; ++entry) {
                Column& column = columns[row.indices[entry]];
                const T x = row.values[entry];
                if (column.stored++ == 0) column.shift = column.low = column.high = x;
                const auto offset = static_cast<double>(x) - static_cast<double>(column.shift);
                column.sum += offset;
                column.squares += offset * offset;
                column.low = std::min(column.low, x);
                column.high = std::max(column.high, x);
            }
        }
        const auto samples = static_cast<double>(order.count);
        for (std::size_t j = 0; j < mean.size(); ++j) {
            const Column& column = columns[static_cast<Index>(j)];
            const auto shift = static_cast<double>(column.shift);
            const double zeros = samples - column.stored;
            const double sum = column.sum - zeros * shift;
            merge(j, samples, shift + sum / samples,
                  column.squares + zeros * shift * shift - sum * sum / samples);
            low[j] = std::min({low[j], static_cast<double>(column.low), zeros > 0 ? 0 : low[j]});
            high[j] = std::max({high[j], static_cast<double>(column.high), zeros > 0 ? 0 : high[j]});
        }
        count += samples;
    }

    /// The standard deviation, held within what the range allows in case squares overflowed or vanished.
    double deviation(std::size_t j) const {
        const double half_range = high[j] / 2 - low[j] / 2;
        if (!kernels::is_finite(squares[j]) || squares[j] <= 0) return half_range / 2;
        return std::min(std::sqrt(squares[j] / count), half_range);
    }
};

}  // namespace perceptron::detail

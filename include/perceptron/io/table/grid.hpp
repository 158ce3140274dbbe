// Turns the cells of a table into numbers and words, and holds them.
#pragma once

#include <unordered_map>

#include "../../samples/order.hpp"
#include "decimals.hpp"
#include "options.hpp"
#include "raw_rows.hpp"
#include "spelling.hpp"
#include "vocabulary.hpp"

namespace perceptron::detail {

/// The rows lie in blocks, and within a block column by column, so that each column can be read by a thread
/// of its own.
class CellGrid {
public:
    /// A double's bits with the sign moved to the end, so that all finite ones lie below `first_word`.
    using Cell = std::uint64_t;
    static constexpr Cell first_word = Cell{0x7ff} << 53U;

    struct Column {
        Index numbers = 0;
        WordCounts words;
        DecimalMarks marks;
        std::unordered_map<Index, std::string> long_numbers;  ///< by row: those that a double cannot spell
    };

    CellGrid() = default;

    /// A block has at most `most_rows`.
    CellGrid(Index columns, Index most_rows)
        : columns_(extent(columns)),
          shift_(std::countr_zero(
              std::bit_floor(extent(std::clamp<Index>(131072 / std::max<Index>(columns, 1), 1, most_rows))))),
          // Columns a power of two apart would push each other out of the cache.
          stride_(block_rows() + (block_rows() >= 64 ? 8 : 0)) {}

    Index rows() const { return rows_; }
    Index block_rows() const { return Index{1} << shift_; }
    const Column& column(Index j) const { return columns_[extent(j)]; }
    Cell cell(Index row, Index column) const { return cells_[place(row, column)]; }
    Spelling spelling(Index row, Index column) const { return spellings_[place(row, column)]; }

    /// Adds a block, which only the last may leave short. `expected(count)` says how many things to make room
    /// for, if more than `count` are needed. `meanwhile()` runs on a thread of its own, if there is one.
    void add(const RawRows& raw, const TableOptions& options, auto expected, auto meanwhile) {
        const Order all{size_of(columns_)};
        const Index size = cells_.size() + all.count * stride_;
        if (size > cells_.capacity()) {
            cells_.reserve(std::max(size, expected(size)));
            spellings_.reserve(cells_.capacity());
        }
        cells_.resize(size);
        spellings_.resize(size);
        const Index slices = std::min<Index>(all.count, 32);
        each_in_parallel(1 + slices, Order{raw.size()}.work(all.work(30 * nanosecond)), [&](Index task) {
            if (task == 0) return meanwhile();
            const Order some = all.slice(task - 1, slices);
            for (Index j = 0; j < some.count; ++j) read_column(raw, some[j], options);
        });
        rows_ += raw.size();
    }

private:
    Index place(Index row, Index column) const {
        return ((row >> shift_) * size_of(columns_) + column) * stride_ + (row & (block_rows() - 1));
    }

    void read_column(const RawRows& raw, Index j, const TableOptions& options) {
        Column& column = columns_[extent(j)];
        Cell* const cells = &cells_[place(rows_, j)];
        Spelling* const spellings = &spellings_[place(rows_, j)];
        for (Index i = 0; i < raw.size(); ++i) {
            const std::string_view text = trimmed(raw.cell(i, j));
            double number = 0;
            if (!read_number(column, text, raw.line(i), options, number)) {
                spellings[i] = {};
                cells[i] = first_word + static_cast<Cell>(column.words.add(text, raw.line(i)));
                continue;
            }
            cells[i] = std::rotl(std::bit_cast<Cell>(number), 1);
            ++column.numbers;
            spellings[i] = Spelling::in(text);
            if (spellings[i].is_long()) column.long_numbers[rows_ + i] = text;
        }
    }

    static bool read_number(Column& column, std::string_view text, Index line, const TableOptions& options,
                            double& number) {
        // Text from 'A' on cannot start a finite number.
        if (text.empty() || text[0] >= 'A' || options.declares_missing(text)) return false;
        const char* end = text.data() + text.size();
        if (options.decimal == 0 && parse_prefix(text.data(), end, number) == end) {
            column.marks.note_point(text, line);
            return true;
        }
        const std::optional<double> marked =
            options.decimal != 0 ? parse_marked(text, options.decimal) : column.marks.read_comma(text, line);
        number = marked.value_or(0);
        return marked.has_value();
    }

    std::vector<Column> columns_;
    int shift_ = 0;
    Index stride_ = 0;
    Index rows_ = 0;
    Buffer<Cell> cells_;
    Buffer<Spelling> spellings_;  ///< of each cell that is a number
};

}  // namespace perceptron::detail

#pragma once

#include <string>

#include "../../kernels/buffer.hpp"
#include "../../samples/scalar.hpp"

namespace perceptron::detail {

/// Some rows as they were written.
class RawRows {
public:
    explicit RawRows(Index columns) : columns_(columns) {}

    Index size() const { return lines_.size(); }
    Index line(Index row) const { return lines_[row]; }
    std::string_view cell(Index row, Index column) const {
        const Place place = places_[row * columns_ + column];
        return {bytes_.data() + place.start, place.size};
    }

    /// Missing cells are empty. Those that lie within `record` take no copy of their own.
    void add(std::span<const std::string_view> cells, Index line, std::string_view record = {}) {
        const std::size_t start = bytes_.size();
        bytes_ += record;
        places_.resize(places_.size() + columns_);
        for (std::size_t j = 0; Place& place : span_of(places_).last(extent(columns_))) {
            const std::string_view text = j < cells.size() ? cells[j++] : "";
            const std::size_t within =
                std::bit_cast<std::uintptr_t>(text.data()) - std::bit_cast<std::uintptr_t>(record.data());
            place = {within < record.size() ? start + within : bytes_.size(), text.size()};
            if (within >= record.size()) bytes_ += text;
        }
        lines_.push_back(line);
    }

    void clear() {
        bytes_.clear();
        places_.resize(0);
        lines_.resize(0);
    }

private:
    struct Place {
        std::size_t start;
        std::size_t size;
    };

    Index columns_;
    std::string bytes_;
    Buffer<Place> places_;
    Buffer<Index> lines_;
};

}  // namespace perceptron::detail

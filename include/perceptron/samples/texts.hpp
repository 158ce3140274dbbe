#pragma once

#include <string>
#include <vector>

#include "inputs.hpp"

namespace perceptron {

/// A range of anything that reads as a `std::string_view`.
template <class R>
concept Strings = requires(const R& range) {
    { *std::begin(range) } -> std::convertible_to<std::string_view>;
    std::end(range);
};

inline constexpr Index max_text_bytes = Index{1} << 24;

/// Samples that are text. Each has one, or one for each of a table's text columns.
class Texts {
public:
    Texts() = default;

    /// No rows yet, of this many texts.
    static Texts in_columns(Index columns) {
        Texts texts;
        texts.columns_ = columns;
        return texts;
    }

    template <Strings R = List<std::string_view>>
    Texts(const R& texts) {  // NOLINT(*-explicit-*): so that a range of strings is taken as it is
        for (const auto& text : texts) add(text);
    }

    void reserve(Index bytes) { all_.reserve(detail::extent(bytes)); }

    /// Row by row.
    void add(std::string_view text) {
        if (detail::size_of(text) > max_text_bytes)
            detail::fail("a text has ", text.size(), " bytes, which is above the limit of ", max_text_bytes);
        ends_.push_back(all_.append(text).size());
    }

    Index size() const { return columns_ > 0 ? (detail::size_of(ends_) - 1) / columns_ : 0; }
    Index columns() const { return columns_; }
    Index bytes() const { return detail::size_of(all_); }

    std::string_view at(Index row, Index column = 0) const {
        const std::size_t cell = detail::extent(row * columns_ + column);
        return std::string_view(all_).substr(ends_.at(cell), ends_.at(cell + 1) - ends_[cell]);
    }

private:
    Index columns_ = 1;
    std::string all_;
    std::vector<std::size_t> ends_{0};
};

}  // namespace perceptron

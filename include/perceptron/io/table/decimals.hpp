// Reads numbers whose decimal mark is not known, and keeps the evidence to say afterwards if that was safe.
#pragma once

#include "../files/lines.hpp"
#include "../files/text.hpp"

namespace perceptron::detail {

/// The first number of each kind in a column.
/// An unsure one, such as 1,234, could also be a count of thousands.
struct DecimalMarks {
    struct Example {
        Index line = 0;
        std::string text;

        explicit operator bool() const { return line > 0; }
    };
    Example sure_point, unsure_point, sure_comma, unsure_comma;

    /// Notes a number that has been read with a decimal point, or with no mark.
    void note_point(std::string_view cell, Index line) {
        if (sure_point || cell.find('.') == std::string_view::npos) return;
        note(is_grouped(cell, '.') ? unsure_point : sure_point, cell, line);
    }

    /// Reads one comma as the decimal mark.
    std::optional<double> read_comma(std::string_view cell, Index line) {
        if (cell.find(',') == std::string_view::npos || cell.find('.') != std::string_view::npos)
            return std::nullopt;
        const std::optional<double> number = parse_marked(cell, ',');
        if (number) note(is_grouped(cell, ',') ? unsure_comma : sure_comma, cell, line);
        return number;
    }

    /// The number that may have been misread, if any.
    /// `points` and `commas` say whether any column has a sure one.
    const Example* doubt(bool points, bool commas, char separator) const {
        const Example& comma = sure_comma ? sure_comma : unsure_comma;
        if (comma && (sure_point || unsure_point)) return unsure_point ? &unsure_point : &comma;
        if (unsure_comma && !sure_comma && (points || !commas)) return &unsure_comma;
        if (unsure_point && !points && (commas || separator == ';')) return &unsure_point;
        return nullptr;
    }

private:
    static void note(Example& example, std::string_view cell, Index line) {
        if (!example) example = {line, std::string(cell)};
    }
};

}  // namespace perceptron::detail

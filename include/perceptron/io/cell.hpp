#pragma once

#include "files/text.hpp"

namespace perceptron {

/// A cell of one row: a number, or text as it would stand in the file. The name of its column may come first,
/// as in {"age", 31}.
struct Cell {
    std::string text;
    std::string name;

    template <Arithmetic T>
    Cell(T number) : text(detail::spell(number)) {}    // NOLINT(*-explicit-*)
    Cell(char letter) : text(1, letter) {}             // NOLINT(*-explicit-*)
    Cell(const char* word) : text(word) {}             // NOLINT(*-explicit-*)
    Cell(std::string_view word) : text(word) {}        // NOLINT(*-explicit-*)
    Cell(std::string word) : text(std::move(word)) {}  // NOLINT(*-explicit-*)
    Cell(std::string column, Cell value) : text(std::move(value.text)), name(std::move(column)) {}
};

}  // namespace perceptron

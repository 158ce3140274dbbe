#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "../../kernels/config.hpp"

namespace perceptron {

/// Which comes first in a date such as 03/04/2024.
enum class DateOrder { unknown = 0, day_first = 1, month_first = 2, year_first = 3 };

/// A column is given by its name, or by its number from 1.
struct TableOptions {
    std::string label{};                 ///< the last column, if empty
    std::vector<std::string> ignore{};   ///< columns that are not inputs
    std::vector<std::string> text{};     ///< columns that hold categories, whatever they look like
    std::vector<std::string> numeric{};  ///< columns that hold quantities, even if they look like ids
    std::vector<std::string> missing{};  ///< more words that stand for a missing value
    char separator = 0;                  ///< 0 to find it; a space stands for any run of blanks
    char decimal = 0;                    ///< '.' or ','; 0 to find it
    std::optional<bool> header{};        ///< empty to find out
    DateOrder dates = DateOrder::unknown;
    bool literal = false;  ///< no value is wild and no category rare: the inputs are the cells as they stand
    std::vector<std::string> words{};  ///< columns that hold free text, whatever they look like
    bool lines = false;                ///< each line of a later file is a text, whatever it looks like

    bool declares_missing(std::string_view cell) const {
        return std::find(missing.begin(), missing.end(), cell) != missing.end();
    }
};

}  // namespace perceptron

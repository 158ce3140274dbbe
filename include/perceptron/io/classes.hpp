// Finds out whether a column of labels can be classes.
#pragma once

#include "../core/parameters.hpp"
#include "files/lines.hpp"
#include "table/vocabulary.hpp"

namespace perceptron::detail {

/// Without the blanks or the line end around it.
inline std::string_view trimmed_label(std::string_view label) {
    return trimmed(label.substr(0, label.find_last_not_of("\r\n") + 1));
}

/// The classes that these labels name. `where` starts a message.
inline Vocabulary classes_of(const std::string& where, const WordCounts& labels,
                             std::vector<std::string>& notices) {
    const Index spellings = size_of(labels.all());
    Index rows = 0;
    for (const auto& word : labels.all()) rows += word.count;
    const auto fail = [&](const auto&... parts) { detail::fail<std::runtime_error>(where, parts...); };
    const auto fractions = std::count_if(labels.all().begin(), labels.all().end(), [](const auto& word) {
        const double value = parse(word.text).value_or(0);
        return value != std::floor(value);
    });
    const auto lone = std::find_if(labels.all().begin(), labels.all().end(),
                                   [](const auto& word) { return word.count == 1; });
    if (fractions > 20 && 2 * fractions > spellings && lone != labels.all().end())
        fail(" is a quantity, with ", spellings,
             " different numbers, and not a class; sort it into bands first, or name another column "
             "(option: label)");
    if (spellings > max_classes)
        fail(" has more than the limit of ", max_classes, " classes; is it the label? (option: label)");
    if (rows > 20 && 2 * spellings > rows)
        fail(" has ", spellings, " different values in ", rows,
             " rows, so they are not classes; is it the label? (option: label)");
    Vocabulary classes = Vocabulary::of(labels);
    if (classes.size() < 2)
        fail(" has ", classes.size() == 0 ? "no value" : "only one value",
             ", and a classifier needs two classes (option: label)");
    if (classes.size() < spellings)
        notices.emplace_back(
            "labels that differ only in letter case, a final full stop or how a whole number is written "
            "count as one class");
    if (classes.size() == spellings && rows > 2 * spellings && lone != labels.all().end())
        notices.push_back("only one row has the label " + cite(lone->text) +
                          "; is it a misspelling, a header or a total?");
    return classes;
}

}  // namespace perceptron::detail

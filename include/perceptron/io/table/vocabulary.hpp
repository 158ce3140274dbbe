// The distinct values of a label or a text column.
#pragma once

#include <map>
#include <vector>

#include "../../samples/inputs.hpp"
#include "../files/text.hpp"

namespace perceptron {
namespace detail {

/// Numbers texts in the order that they first come.
class WordCounts {
public:
    struct Word {
        std::string text;
        Index count;
        Index first_line;
    };

    int add(std::string_view text, Index line, Index times = 1) {
        if (2 * words_.size() >= slots_.size()) widen();
        int& number = slot_of(text);
        if (number < 0) {
            number = static_cast<int>(words_.size());
            words_.push_back({std::string(text), 0, line});
        }
        words_[extent(number)].count += times;
        return number;
    }

    void count_again(int word) { ++words_[extent(word)].count; }

    const std::vector<Word>& all() const { return words_; }

private:
    /// That which has the text's number, or else the empty one where it belongs.
    int& slot_of(std::string_view text) {
        for (std::size_t place = std::hash<std::string_view>()(text);; ++place) {
            int& number = slots_[place & (slots_.size() - 1)];
            if (number < 0 || words_[extent(number)].text == text) return number;
        }
    }

    void widen() {
        slots_.assign(std::max<std::size_t>(4 * slots_.size(), 4), -1);
        for (int number = 0; const Word& word : words_) slot_of(word.text) = number++;
    }

    std::vector<int> slots_;  ///< a node for each text, as in a map, would take longer to free than to read
    std::vector<Word> words_;
};

/// A column as text: for each row the number of a word, or -1 where it is missing.
struct TextColumn {
    WordCounts words;
    std::vector<int> rows;
};

}  // namespace detail

/// Names in an order that does not depend on the order of the rows: numbers by value, then text by its bytes.
/// Only spellings that nobody means as different are one name: those of a whole number (1, +1, 1.0), a word
/// in lower case, upper case or with capital initials (yes, YES, Yes), and with a final full stop. A single
/// letter or its repeats (a, A; aa, Aa) keep their case, which is usually the point.
class Vocabulary {
public:
    Vocabulary() = default;

    /// In the order given.
    explicit Vocabulary(std::vector<std::string> names) : names_(std::move(names)) { index(); }

    /// Each name takes its commonest spelling.
    static Vocabulary of(const detail::WordCounts& words) {
        std::map<Key, const detail::WordCounts::Word*> commonest;
        for (const detail::WordCounts::Word& word : words.all()) {
            const detail::WordCounts::Word*& best = commonest[Vocabulary().key(word.text)];
            if (best == nullptr || std::tie(best->count, word.text) < std::tie(word.count, best->text))
                best = &word;
        }
        std::vector<std::string> names;
        names.reserve(commonest.size());
        for (const auto& [ignored, word] : commonest) names.push_back(word->text);
        return Vocabulary(std::move(names));
    }

    const std::vector<std::string>& names() const { return names_; }
    Index size() const { return detail::size_of(names_); }

    /// The place of a name, or -1. A letter that is not there in its own case is looked for in the other.
    int find(std::string_view text) const {
        const Key own = key(text);
        if (const auto found = places_.find(own); found != places_.end()) return found->second;
        std::string other_case(text);
        for (char& c : other_case) c = (c | ' ') >= 'a' && (c | ' ') <= 'z' ? static_cast<char>(c ^ ' ') : c;
        if (const auto found = places_.find(key(other_case)); found != places_.end()) return found->second;
        // A name such as McDonald may come back in capitals.
        const auto mixed = by_lower_case_.find(std::get<2>(own));
        return mixed != by_lower_case_.end() ? mixed->second : -1;
    }

    /// With one more name, at the end.
    Vocabulary with(std::string name) const {
        Vocabulary more;
        more.loose_ = loose_;
        (more.names_ = names_).push_back(std::move(name));
        more.index();
        return more;
    }

    void fields(auto& archive, const char* key_of_list) {
        archive.list(key_of_list, names_);
        if (archive.version() > 1) archive.field("loose", loose_);
        if (archive.version() == 1) loose_ = true;
        if (archive.reading) index();
        archive.require(places_.size() == names_.size(), "a list of names");
    }

private:
    /// Is it a word; its value if not; its text if so.
    using Key = std::tuple<bool, double, std::string>;

    void index() {
        for (int place = 0; const std::string& name : names_) {
            places_.emplace(key(name), place);
            if (const auto [known, is_new] = by_lower_case_.emplace(detail::lower_case(name), place++);
                !is_new || loose_)
                known->second = -1;
        }
    }

    Key key(std::string_view text) const {
        const std::optional<double> number = detail::parse(text);
        if (number && !loose_) {
            if (text.starts_with('+') || (*number == 0 && text.starts_with('-'))) text.remove_prefix(1);
            const std::size_t point = text.find('.');
            if (point != 0 && point != std::string::npos &&
                text.find_first_not_of('0', point + 1) == std::string::npos)
                text = text.substr(0, point);
            return {false, *number, std::string(text)};
        }
        if (number && std::abs(*number) < 1e15) return {false, *number, ""};
        if (text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
        std::string lower = detail::lower_case(text);
        const bool one_letter = lower.empty() || lower.find_first_not_of(lower[0]) == std::string::npos;
        return {true, 0, one_letter || !(loose_ || usual_case(text)) ? std::string(text) : std::move(lower)};
    }

    /// All capitals, or none within a word.
    static bool usual_case(std::string_view text) {
        const auto lower = [](char c) { return c >= 'a' && c <= 'z'; };
        const auto inner_capital = [&](char before, char c) {
            return lower(static_cast<char>(before | ' ')) && c >= 'A' && c <= 'Z';
        };
        return std::none_of(text.begin(), text.end(), lower) ||
               std::adjacent_find(text.begin(), text.end(), inner_capital) == text.end();
    }

    bool loose_ = false;  ///< as in format version 1: any equal numbers, and words in any case, are one
    std::map<std::string, int> by_lower_case_;  ///< -1 if several names have it
    std::vector<std::string> names_;
    std::map<Key, int> places_;
};

}  // namespace perceptron

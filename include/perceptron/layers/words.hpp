// The association layer for text.
#pragma once

#include <unordered_map>

#include "../kernels/occurrences.hpp"
#include "../samples/sparse_batch.hpp"
#include "../samples/texts.hpp"
#include "census.hpp"
#include "pieces.hpp"

namespace perceptron {

/// Two groups of units: words with pairs of words, and pieces of words (see pieces.hpp). A unit that a text
/// has n times, and that d of the N training texts have, is (1 + ln n) (1 + ln((1 + N) / (1 + d))). Each
/// group is then scaled to one length. Units have names such as "w:see you" and "p: see"; in a second column,
/// "w2:" and "p2:".
class Words {
public:
    static constexpr Index most_units = Index{1} << 18;  ///< a fit keeps the commonest

    /// From these rows, or from all.
    void fit(const Texts& texts) { fit(texts, {texts.size()}); }
    void fit(const Texts& texts, detail::Order rows) {
        const auto count_some = [&](detail::Census& census, detail::Order some) {
            detail::Cutter cutter;
            for (int i = 0; i < some.count; ++i) {
                const auto count = [&](Keys keys, std::span<int> numbers) { census.count(keys, numbers, i); };
                for (Index column = 0; column < texts.columns(); ++column)
                    cutter.cut(texts.at(some[i], column), column, count, [] {});
            }
        };
        const Index bytes = texts.bytes() / std::max<Index>(texts.size(), 1) * rows.count;
        // A unit of one text can only learn that text by heart, and takes the step from those that would
        // carry over. But few texts have little else.
        const int least = rows.count < 200 ? 1 : 2;
        std::tie(dictionary_, counts_) = detail::Census::of(rows, bytes, most_units, least, count_some);
        columns_ = texts.columns();
        texts_ = rows.count;
        rarities_.clear();
        weigh();
    }

    /// Adds the units of a row that it lacks, as if one text had them, while it has fewer than twice
    /// `most_units`. A blank text is too much like any other to be added.
    void include(const Texts& texts, Index row) {
        detail::Cutter cutter;
        const auto add = [&](Keys keys, std::span<int> numbers) {
            if (dictionary_.size() < 2 * most_units && !cutter.blank()) dictionary_.add(keys, numbers);
        };
        for (Index column = 0; column < columns_; ++column)
            cutter.cut(texts.at(row, column), column, add, [] {});
        counts_.resize(detail::extent(dictionary_.size()), 1);
        weigh();
    }

    /// Whether so few texts have it that its weights matter to hardly any other.
    bool is_rare(Index unit) const { return counts_.at(detail::extent(unit)) <= 1 + texts_ / 500; }

    /// Whether it knows less than a tenth of the units at the start of a row's texts, as in another script.
    bool strange(const Texts& texts, Index row) const {
        Index all = 0;
        Index unknown = 0;
        detail::Cutter cutter;
        const auto count = [&](Keys keys, std::span<int> numbers) {
            if (cutter.blank()) return;
            dictionary_.find(keys, numbers);
            all += detail::size_of(keys);
            unknown += std::count(numbers.begin(), numbers.end(), Dictionary::absent);
        };
        for (Index column = 0; column < columns_; ++column)
            cutter.cut(texts.at(row, column).substr(0, 64), column, count, [] {});
        return 10 * unknown > 9 * all;
    }

    /// At least one, so that a perceptron can stand behind it even if no text had a word.
    Index units() const { return std::max<Index>(dictionary_.size(), 1); }
    Index columns() const { return columns_; }
    const Dictionary& dictionary() const { return dictionary_; }

    /// The units, which must not outlive the texts or the layer.
    SparseBatch units_of(const Texts& texts) const {
        if (texts.columns() != columns_)
            detail::fail("the samples have ", texts.columns(), " texts each but the model needs ", columns_);
        return {texts.size(), units(), 5 * texts.bytes() + texts.size() * columns_,
                [this, &texts](detail::Order rows, detail::CompressedCopy<float>& to) {
                    append(texts, rows, to);
                }};
    }

    /// Shares out the value of each unit of a row among the words that it touches, in the first `most` bytes
    /// of each text: `visit(word, unit, its share)`.
    void share_out(const Texts& texts, Index row, Index most,
                   const std::function<void(std::string_view, int, double)>& visit) const {
        Texts start = Texts::in_columns(texts.columns());
        for (Index column = 0; column < texts.columns(); ++column)
            start.add(texts.at(row, column).substr(0, detail::extent(most)));
        detail::CompressedCopy<float> x;
        units_of(start).fill({1}, x);
        std::unordered_map<int, float> unshared;
        x.view().row(0).for_each([&](Index unit, float value) { unshared[static_cast<int>(unit)] = value; });
        detail::Cutter cutter;
        const auto share = [&](Keys keys, std::span<int> numbers) {
            dictionary_.find(keys, numbers);
            for (std::size_t i = 0; i < keys.size(); ++i) {
                const auto unit = unshared.extract(numbers[i]);
                if (!unit) continue;
                const std::vector<std::string_view> touched =
                    detail::words_under(cutter.tidy(), keys[i].rest);
                for (const std::string_view word : touched)
                    visit(word, unit.key(), unit.mapped() / static_cast<double>(touched.size()));
            }
        };
        for (Index column = 0; column < columns_; ++column)
            cutter.cut(start.at(0, column), column, share, [] {});
    }

    void fields(auto& archive) {
        archive.field("words", columns_, texts_);
        dictionary_.fields(archive);
        archive.list("texts", counts_);
        const auto possible = [&](int count) { return count >= 1 && count <= texts_; };
        archive.require(columns_ >= 1 && detail::size_of(counts_) == dictionary_.size() &&
                            std::all_of(counts_.begin(), counts_.end(), possible),
                        "its words");
        if (!archive.reading) return;
        rarities_.clear();
        weigh();
    }

private:
    using Keys = std::span<const Dictionary::Key>;

    /// Gives the units that have no rarity yet theirs.
    void weigh() {
        for (int before = 0; const int count : std::span(counts_).subspan(rarities_.size())) {
            rarities_.push_back(
                std::exchange(before, count) == count
                    ? rarities_.back()
                    : static_cast<float>(1 + std::log((1.0 + static_cast<double>(texts_)) / (1.0 + count))));
        }
    }

    void append(const Texts& texts, detail::Order rows, detail::CompressedCopy<float>& to) const {
        constexpr float length = 3;  // against the bias input of 1
        static const Eigen::Array<float, kernels::Occurrences::most, 1> by_count =
            1 + Eigen::ArrayXf::LinSpaced(kernels::Occurrences::most, 1, kernels::Occurrences::most).log();
        detail::Cutter cutter;
        kernels::Occurrences found(units());
        const auto find = [&](Keys keys, std::span<int> numbers) {
            dictionary_.find(keys, numbers);
            found.add(numbers);
        };
        const auto end_group = [&] {
            const auto [units, values] = to.extend(found.size());
            std::size_t entry = 0;
            found.take([&, units = units, values = values](int unit, int count) {
                units[entry] = unit;
                values[entry++] = by_count[count - 1] * rarities_[detail::extent(unit)];
            });
            Eigen::Map<Eigen::VectorXf> group(values.data(), detail::size_of(values));
            if (entry > 0) group *= length / group.norm();
        };
        for (Index i = 0; i < rows.count; ++i) {
            for (Index column = 0; column < columns_; ++column)
                cutter.cut(texts.at(rows[i], column), column, find, end_group);
            to.end_row();
        }
    }

    Index columns_ = 1;
    Index texts_ = 0;
    Dictionary dictionary_;
    std::vector<int> counts_;  ///< of the texts that have each unit
    std::vector<float> rarities_;
};

}  // namespace perceptron

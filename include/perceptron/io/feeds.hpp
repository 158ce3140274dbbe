// From the columns of a table to the samples of a dataset.
#pragma once

#include "dataset.hpp"
#include "table/column.hpp"

namespace perceptron::detail {

/// A column of a table, on its way to the inputs.
struct Feed {
    std::optional<Cells> cells{};  ///< none if it has no inputs
    std::vector<std::string> notices{};
    std::string new_gaps{};  ///< the column, if it has gaps where training had none
};

/// Gaps get one notice for all the columns, as they often run across a row.
inline void add_notices(const std::vector<Feed>& feeds, std::vector<std::string>& notices) {
    std::vector<std::string> gappy;
    for (const Feed& feed : feeds) {
        append(notices, feed.notices);
        if (!feed.new_gaps.empty()) gappy.push_back(feed.new_gaps);
    }
    if (gappy.empty()) return;
    notices.push_back(
        gappy[0] + (gappy.size() > 1 ? " and " + std::to_string(gappy.size() - 1) + " more have" : " has") +
        " missing values where training had none; a number takes its mean, and text counts as nothing");
}

/// These columns of a table, as they were written; or blank where they are missing.
inline Texts texts_of(const Table& table, const std::vector<Index>& columns) {
    Texts texts = Texts::in_columns(size_of(columns));
    Index bytes = 0;
    for (const Index j : columns) {
        for (const WordCounts::Word& word : table.words(j).all()) bytes += word.count * size_of(word.text);
    }
    texts.reserve(bytes);
    for (Index i = 0; i < table.rows() && !columns.empty(); ++i) {
        for (const Index j : columns) {
            const std::string text = table.spelled(i, j);
            texts.add(table.is_missing(text) ? "" : std::string_view(text));
        }
    }
    return texts;
}

/// See `Dataset::rare_hashes`. A device, which has only the columns with inputs, numbers them in the same
/// way.
inline std::vector<std::uint64_t> rare_hashes_of(const std::vector<Column>& columns,
                                                 const std::vector<Feed>& feeds) {
    std::vector<std::uint64_t> all;
    Index used = -1;
    for (std::size_t j = 0; j < columns.size(); ++j) {
        if (!feeds[j].cells) continue;
        ++used;
        const Cells& cells = *feeds[j].cells;
        std::vector<std::uint64_t> of_word;
        for (std::size_t word = 0; word < cells.input_of_word.size(); ++word) {
            if (cells.input_of_word[word] != columns[j].shared_input()) continue;
            const std::string& text = cells.text.words.all()[word].text;
            const std::optional<double> number = parse(text);
            of_word.resize(cells.input_of_word.size());
            of_word[word] = category_hash(used, number ? "" : std::string_view(text), number.value_or(0));
        }
        if (of_word.empty()) continue;
        all.resize(cells.text.rows.size());
        for (std::size_t i = 0; const int word : cells.text.rows)
            all[i++] += word >= 0 ? of_word[extent(word)] : 0;
    }
    return all;
}

/// Sets the samples of `data`, from a feed for each column.
inline void encode_rows(const std::vector<Column>& columns, const std::vector<Feed>& feeds, Index rows,
                        Dataset& data) {
    std::vector<std::pair<std::size_t, Index>> fed;  // columns, and their first inputs
    Index inputs = 0;
    for (std::size_t j = 0; j < columns.size(); inputs += columns[j++].inputs()) {
        if (feeds[j].cells) fed.emplace_back(j, inputs);
    }
    const auto encode = [&](Index row, auto set) {
        for (const auto& [j, first] : fed)
            columns[j].encode(*feeds[j].cells, row,
                              [&, first = first](Index input, double value) { set(first + input, value); });
    };
    const double work = Order{rows * size_of(fed)}.work(5 * nanosecond);

    // One-hot inputs can far outnumber the cells. Dense samples are faster, while they are not huge.
    if (inputs <= (rows * inputs > Index{1} << 26 ? 2 : 12) * size_of(fed)) {
        auto& samples = data.samples.emplace<Dataset::Dense>(rows, inputs);
        prefer_huge_pages(samples.data(), extent(samples.size()) * sizeof(double));
        in_parallel(rows, work, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                samples.row(i).setZero();
                encode(i, [&](Index j, double value) { samples(i, j) = value; });
            }
        });
        return;
    }
    auto& samples = data.samples.emplace<Dataset::Sparse>(rows, inputs);
    const std::span starts(samples.outerIndexPtr(), extent(rows + 1));
    in_parallel(rows, work, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) encode(i, [&](Index, double) { ++starts[extent(i + 1)]; });
    });
    check_entries(std::accumulate(starts.begin(), starts.end(), Index{0}));
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    samples.resizeNonZeros(starts.back());
    in_parallel(rows, work, [&](Index begin, Index end) {
        for (Index i = begin, entry = starts[extent(begin)]; i < end; ++i) {
            encode(i, [&](Index j, double value) {
                samples.innerIndexPtr()[entry] = static_cast<int>(j);
                samples.valuePtr()[entry++] = value;
            });
        }
    });
}

}  // namespace perceptron::detail

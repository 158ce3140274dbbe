// Parses lines of the LIBSVM format into rows.
#pragma once

#include <Eigen/SparseCore>
#include <map>

#include "../samples/order.hpp"
#include "../training/weights.hpp"
#include "files/lines.hpp"
#include "files/text.hpp"

namespace perceptron {

/// The width of the samples, and the index of their first input: 0 or 1.
struct LibsvmShape {
    Index inputs = 0;
    int base = 1;
};

struct LibsvmLabel {
    std::string spelling;  ///< the first in the file
    Index rows = 0;
};

/// The labels that occur, by their values.
using LibsvmLabels = std::map<double, LibsvmLabel>;

struct LibsvmData {
    Eigen::SparseMatrix<double, Eigen::RowMajor> samples;
    Eigen::VectorXd labels;  ///< NaN where a row has none
    LibsvmLabels classes;
    LibsvmShape shape;
    Index dropped = 0;  ///< entries outside the shape that was given

    /// Adds the inputs that occur here, plus `shift`, to a list of them, which it keeps in rising order.
    void list_inputs(std::vector<int>& inputs, int shift = 0) const {
        std::vector<bool> seen(detail::extent(samples.cols()));
        const auto known = detail::size_of(inputs);
        for (const int input : std::span(samples.innerIndexPtr(), detail::extent(samples.nonZeros()))) {
            if (!seen[detail::extent(input)] &&
                !std::binary_search(inputs.begin(), inputs.begin() + known, input + shift))
                inputs.push_back(input + shift);
            seen[detail::extent(input)] = true;
        }
        std::sort(inputs.begin() + known, inputs.end());
        std::inplace_merge(inputs.begin(), inputs.begin() + known, inputs.end());
    }

    /// A row's label as the file spells it; empty if it has none.
    std::string_view label(Index row) const {
        return kernels::is_finite(labels[row]) ? classes.at(labels[row]).spelling : std::string_view();
    }
};

namespace detail {

/// Aligned so that those of two threads share no cache line.
class alignas(64) LibsvmRows {
public:
    /// If they are to be the `whole` of the lines, it makes room for all at once.
    LibsvmRows(const Lines& lines, std::optional<LibsvmShape> shape, bool whole)
        : lines_(lines), shape_(shape), whole_(whole) {}

    /// A line that is not blank, without its comment. `number` is for messages.
    void take(std::string_view line, Index number) {
        line_ = number;
        take_label(line);
        take_entries(line.data(), line.data() + line.size());
        ends_.push_back(static_cast<int>(entries_.size()));
    }

    /// Moves the rows of each part here, in turn.
    void take_all(std::span<LibsvmRows> parts) {
        std::vector<Index> firsts{entries_.size()};
        for (const LibsvmRows& part : parts) firsts.push_back(firsts.back() + part.entries_.size());
        make_room(firsts.back());
        each_in_parallel(
            size_of(parts), Order{firsts.back() - firsts.front()}.work(4 * nanosecond), [&](Index i) {
                const auto& from = parts[extent(i)].entries_;
                std::copy_n(from.valuePtr(), from.size(), entries_.valuePtr() + firsts[extent(i)]);
                std::copy_n(from.indexPtr(), from.size(), entries_.indexPtr() + firsts[extent(i)]);
            });
        for (auto first = firsts.begin(); LibsvmRows& part : parts) {
            for (const int end : std::exchange(part.ends_, {}))
                ends_.push_back(static_cast<int>(*first + end));
            append(labels_, std::exchange(part.labels_, {}));
            for (const auto& [value, label] : std::exchange(part.classes_, {}))
                classes_.try_emplace(value, LibsvmLabel{label.spelling}).first->second.rows += label.rows;
            dropped_ += std::exchange(part.dropped_, 0);
            lowest_ = std::min(lowest_, part.lowest_);
            highest_ = std::max(highest_, part.highest_);
            part.entries_.clear();
            ++first;
        }
    }

    LibsvmData finish() && {
        const int base = lowest_ == 0 ? 0 : 1;
        LibsvmData result{{},
                          Eigen::Map<Eigen::VectorXd>(labels_.data(), size_of(labels_)),
                          std::move(classes_),
                          shape_.value_or(LibsvmShape{highest_ + 1 - base, base}),
                          dropped_};
        result.samples.resize(size_of(labels_), result.shape.inputs);
        in_parallel(entries_.size(), Order{entries_.size()}.work(nanosecond / 2),
                    [&](Index begin, Index end) {
                        for (Index i = begin; i < end; ++i) entries_.index(i) -= result.shape.base;
                    });
        result.samples.data().swap(entries_);
        std::copy(ends_.begin(), ends_.end(), result.samples.outerIndexPtr() + 1);
        return result;
    }

private:
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        lines_.source().fail("line ", line_, ": ", parts...);
    }

    void take_label(std::string_view& line) {
        std::string_view rest = line;
        const std::string_view label = take_word(rest);
        if (label.find(':') != std::string_view::npos) {
            // A row without a label starts with its lowest input. What else looks like that is a label with a
            // weight.
            const auto index_of = [](std::string_view pair) {
                return parse<Index>(pair.substr(0, pair.find(':')));
            };
            const std::optional<Index> first = index_of(label);
            const std::optional<Index> second = index_of(take_word(rest));
            if (first && ((shape_ && *first < shape_->base) || (second && *second <= *first)))
                fail(cite(label),
                     " is not the first input of a row without a label; if it is label:weight, take "
                     "the weight out");
            labels_.push_back(std::numeric_limits<double>::quiet_NaN());
            return;
        }
        const std::optional<double> value = parse(label);
        if (!value) {
            fail(cite(label), label.find(',') != std::string_view::npos
                                  ? " is several labels, and a sample can have only one"
                                  : " is not a LIBSVM label, which is a number");
        }
        labels_.push_back(*value);
        LibsvmLabel& known = classes_[*value];
        if (known.rows++ == 0) known.spelling = label;
        line = rest;
        if (take_word(rest).starts_with("qid:")) line = rest;
    }

    void take_entries(const char* at, const char* end) {
        const Index first = entries_.size();
        Index count = first;
        make_room(first + (end - at) / 4 + 1);  // an entry takes at least four bytes
        const Index beyond = shape_ ? shape_->inputs + shape_->base : max_inputs + 1;
        Index previous = -1;
        bool sorted = true;
        for (;;) {
            while (at != end && is_blank(*at)) ++at;
            if (at == end) break;
            const char* start = at;
            Index index = 0;
            at = parse_prefix(at, end, index);
            at = at != nullptr && at != end && *at == ':' ? parse_prefix(at + 1, end, entries_.value(count))
                                                          : nullptr;
            if (at == nullptr || (at != end && !is_blank(*at)) || index < 0) {
                std::string_view rest(start, static_cast<std::size_t>(end - start));
                fail(cite(take_word(rest)),
                     " is not index:value, with a whole index >= 0 and a finite value");
            }
            if (index >= beyond || (shape_ && index < shape_->base)) {
                if (!shape_) fail("index ", index, " is above the limit of ", max_inputs);
                ++dropped_;
                continue;
            }
            sorted &= index > previous;
            previous = index;
            entries_.index(count++) = static_cast<int>(index);
        }
        entries_.resize(count);
        if (count == first) return;
        if (!sorted) sort_row(first);
        lowest_ = std::min(lowest_, entries_.index(first));
        highest_ = std::max(highest_, entries_.index(count - 1));
    }

    void sort_row(Index first) {
        std::vector<std::pair<int, double>> entries;
        for (Index i = first; i < entries_.size(); ++i)
            entries.emplace_back(entries_.index(i), entries_.value(i));
        std::sort(entries.begin(), entries.end());
        for (Index i = first; i < entries_.size(); ++i) {
            std::tie(entries_.index(i), entries_.value(i)) = entries[extent(i - first)];
            if (i > first && entries_.index(i) == entries_.index(i - 1))
                fail("index ", entries_.index(i), " comes twice");
        }
    }

    void make_room(Index size) {
        if (size > entries_.allocatedSize()) {
            entries_.reserve(std::min<Index>(whole_ ? lines_.expected_total(size) : 2 * size,
                                             std::numeric_limits<int>::max()) -
                             entries_.size());
            prefer_huge_pages(entries_.valuePtr(), extent(entries_.allocatedSize()) * sizeof(double));
            prefer_huge_pages(entries_.indexPtr(), extent(entries_.allocatedSize()) * sizeof(int));
        }
        if (size > entries_.allocatedSize())
            lines_.fail("there are too many entries to hold; stream the file");
        entries_.resize(size);
    }

    const Lines& lines_;
    std::optional<LibsvmShape> shape_;
    bool whole_;
    Index line_ = 0;
    decltype(LibsvmData::samples)::Storage entries_;
    std::vector<int> ends_;  ///< of each row's entries
    std::vector<double> labels_;
    LibsvmLabels classes_;
    Index dropped_ = 0;
    int lowest_ = 1;
    int highest_ = 0;
};

}  // namespace detail
}  // namespace perceptron

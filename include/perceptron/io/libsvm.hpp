// Reads the LIBSVM (SVMlight) format: a label, then index:value pairs, a sample to a line.
#pragma once

#include <Eigen/SparseCore>
#include <map>
#include <numeric>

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

/// Whether a text has index:value pairs where its first rows should.
inline bool looks_like_libsvm(std::string_view text) {
    for (int line = 0; line < 100 && !text.empty(); ++line) {
        std::string_view rest = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(rest.size() + 1, text.size()));
        rest = rest.substr(0, rest.find('#'));
        const auto is_pair = [](std::string_view word) {
            const std::size_t colon = word.find(':');
            if (colon == std::string_view::npos) return false;
            // A value such as nan is the reader's to refuse; 12:30:00 and 12:30pm are times.
            const std::string_view value = word.substr(colon + 1);
            const bool is_word =
                !value.empty() && !is_digit(value[0]) && value.find_first_of(":,;") == std::string_view::npos;
            return word.starts_with("qid:") ||
                   (parse<Index>(word.substr(0, colon)) && (is_number(value) || is_word));
        };
        const std::string_view first = take_word(rest);
        const std::string_view second = take_word(rest);
        const std::string_view third = take_word(rest);
        if (!second.empty())
            return is_pair(second) && (third.empty() || third.find(':') != std::string_view::npos);
        if (!first.empty() && !is_number(first)) return is_pair(first);
    }
    return false;
}

class LibsvmParser {
public:
    LibsvmParser(Lines& lines, std::optional<LibsvmShape> shape) : lines_(lines), shape_(shape) {}

    LibsvmData read(Index bytes) {
        const Index start = lines_.offset();
        whole_ = bytes >= lines_.source().size();
        std::string_view line;
        while ((labels_.empty() || lines_.offset() - start < bytes) && lines_.next(line)) {
            line = trimmed(line.substr(0, line.find('#')));
            if (line.empty()) continue;
            take_label(line);
            take_entries(line.data(), line.data() + line.size());
            ends_.push_back(static_cast<int>(entries_.size()));
        }
        const int base = lowest_ == 0 ? 0 : 1;
        data_.shape = shape_.value_or(LibsvmShape{highest_ + 1 - base, base});
        LibsvmData result{{},
                          Eigen::Map<Eigen::VectorXd>(labels_.data(), size_of(labels_)),
                          std::move(data_.classes),
                          data_.shape,
                          data_.dropped};
        result.samples.resize(size_of(labels_), result.shape.inputs);
        for (Index i = 0; i < entries_.size(); ++i) entries_.index(i) -= result.shape.base;
        result.samples.data().swap(entries_);
        std::copy(ends_.begin(), ends_.end(), result.samples.outerIndexPtr());
        return result;
    }

private:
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
                lines_.fail(cite(label),
                            " is not the first input of a row without a label; if it is label:weight, take "
                            "the weight out");
            labels_.push_back(std::numeric_limits<double>::quiet_NaN());
            return;
        }
        const std::optional<double> value = parse(label);
        if (!value) {
            lines_.fail(cite(label), label.find(',') != std::string_view::npos
                                         ? " is several labels, and a sample can have only one"
                                         : " is not a LIBSVM label, which is a number");
        }
        labels_.push_back(*value);
        LibsvmLabel& known = data_.classes[*value];
        if (known.rows++ == 0) known.spelling = label;
        line = rest;
        if (take_word(rest).starts_with("qid:")) line = rest;
    }

    void take_entries(const char* at, const char* end) {
        const Index first = entries_.size();
        Index count = first;
        const Index room = first + (end - at) / 4 + 1;  // an entry takes at least four bytes

        make_room(room);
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
                lines_.fail(cite(take_word(rest)),
                            " is not index:value, with a whole index >= 0 and a finite value");
            }
            if (index >= beyond || (shape_ && index < shape_->base)) {
                if (!shape_) lines_.fail("index ", index, " is above the limit of ", max_inputs);
                ++data_.dropped;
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

    void sort_row(Index first) {
        std::vector<std::pair<int, double>> entries;
        for (Index i = first; i < entries_.size(); ++i)
            entries.emplace_back(entries_.index(i), entries_.value(i));
        std::sort(entries.begin(), entries.end());
        for (Index i = first; i < entries_.size(); ++i) {
            std::tie(entries_.index(i), entries_.value(i)) = entries[extent(i - first)];
            if (i > first && entries_.index(i) == entries_.index(i - 1))
                lines_.fail("index ", entries_.index(i), " comes twice");
        }
    }

    Lines& lines_;
    std::optional<LibsvmShape> shape_;
    LibsvmData data_;
    decltype(LibsvmData::samples)::Storage entries_;
    std::vector<double> labels_;
    std::vector<int> ends_{0};
    bool whole_ = true;
    int lowest_ = 1;
    int highest_ = 0;
};

}  // namespace detail

/// Whether the lines to come are in this format, and not a table.
inline bool is_libsvm(Lines& lines) {
    return detail::looks_like_libsvm(lines.preview(1));
}

/// The rows in the next `bytes` or so of a text; none at its end. Without a shape, the base is 0 if any index
/// is, and the width just holds the largest index.
inline LibsvmData read_libsvm(Lines& lines, std::optional<LibsvmShape> shape = {},
                              Index bytes = std::numeric_limits<Index>::max()) {
    return detail::LibsvmParser(lines, shape).read(bytes);
}

/// A whole file. Give a later file the shape of the training file.
inline LibsvmData read_libsvm(Source source, std::optional<LibsvmShape> shape = {}) {
    Lines lines(std::move(source));
    return read_libsvm(lines, shape);
}

}  // namespace perceptron

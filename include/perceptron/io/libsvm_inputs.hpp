// Which indices of a LIBSVM file are inputs.
#pragma once

#include "../kernels/hash_index.hpp"
#include "libsvm.hpp"

namespace perceptron::detail {

/// Each index is an input, unless most of a wide range is unused, as with hashed names. Then only those that
/// occur are.
class LibsvmInputs {
public:
    /// `used` are the columns that occur, in rising order.
    explicit LibsvmInputs(LibsvmShape shape, std::vector<int> used = {}) : shape_(shape) {
        if (shape.inputs > 4096 && 2 * size_of(used) < shape.inputs) used_ = std::move(used);
        if (!index()) fail("the inputs that occur must rise, and lie within the shape");
    }

    const LibsvmShape& shape() const { return shape_; }
    Index inputs() const { return used_.empty() ? shape_.inputs : size_of(used_); }
    Index index_of(Index input) const {
        return (used_.empty() ? input : used_.at(extent(input))) + shape_.base;
    }

    /// Turns a file's columns into the inputs.
    void narrow(LibsvmData& file) const {
        if (used_.empty()) return;
        decltype(file.samples) narrow(file.samples.rows(), inputs());
        narrow.reserve(file.samples.nonZeros());
        for (Index i = 0; i < narrow.rows(); ++i) {
            narrow.startVec(i);
            for (decltype(narrow)::InnerIterator entry(file.samples, i); entry; ++entry) {
                const int input = places_.find(static_cast<std::uint64_t>(entry.col()));
                if (input >= 0) narrow.insertBack(i, input) = entry.value();
                file.dropped += input < 0 ? 1 : 0;
            }
        }
        narrow.finalize();
        file.samples.swap(narrow);
    }

    /// All but the shape.
    void fields(auto& archive) {
        if (archive.version() == 1) return;
        archive.list("used", used_);
        archive.require(!archive.reading || index(), "its indices");
    }

private:
    /// Returns false if they cannot be right.
    bool index() {
        if (used_.empty()) return true;
        if (used_.front() < 0 || used_.back() >= shape_.inputs ||
            2 * size_of(used_) >= std::min(shape_.inputs, max_inputs + 2) ||
            std::adjacent_find(used_.begin(), used_.end(), std::greater_equal()) != used_.end())
            return false;
        places_ = kernels::HashIndex(size_of(used_));
        for (int input = 0; const int column : used_)
            places_.set(static_cast<std::uint64_t>(column), input++);
        return true;
    }

    LibsvmShape shape_;
    std::vector<int> used_;
    kernels::HashIndex places_;
};

}  // namespace perceptron::detail

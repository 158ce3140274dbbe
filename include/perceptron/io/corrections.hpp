// The rows that a classifier has been told the answer to.
#pragma once

#include <map>

#include "../layers/pieces.hpp"
#include "dataset.hpp"

namespace perceptron::detail {

/// A step that made a stubborn row right would spoil many others, and a later one could undo it. So each
/// corrected row is also remembered, by a hash.
class Corrections {
public:
    void remember(const Dataset& data, Index row, int label) {
        all_[hash_of(data, row, entry_hash)] = {label, hash_of(data, row, rounded_hash)};
    }

    /// Unless it has this label.
    void forget(const Dataset& data, Index row, int label) {
        if (find(data, row) != label) all_.erase(hash_of(data, row, entry_hash));
    }

    std::optional<int> find(const Dataset& data, Index row) const {
        const auto found = all_.empty() ? all_.end() : all_.find(hash_of(data, row, entry_hash));
        return found != all_.end() ? std::optional(found->second.label) : std::nullopt;
    }

    /// The label of each `rounded_hash`.
    std::map<std::uint64_t, int> for_a_device() const {
        std::map<std::uint64_t, int> labels;
        for (const auto& [hash, entry] : all_) labels[entry.rounded] = entry.label;
        return labels;
    }

    void fields(auto& archive, Index classes) {
        std::size_t count = all_.size();
        archive.field("corrections", count);
        for (auto next = all_.begin(); count > 0; --count) {
            std::pair<std::uint64_t, Entry> one;
            if (!archive.reading) one = *next++;
            archive.field("row", one.first, one.second.rounded, one.second.label);
            archive.require(one.second.label >= 0 && one.second.label < classes, "a correction");
            if (archive.reading) all_.insert(one);
        }
    }

private:
    struct Entry {
        int label = 0;
        std::uint64_t rounded = 0;
    };

    static std::uint64_t hash_of(const Dataset& data, Index row, std::uint64_t (*of_entry)(Index, double)) {
        std::uint64_t hash = row < size_of(data.rare_hashes) ? data.rare_hashes[extent(row)] : 0;
        std::visit(
            [&]<class Matrix>(const Matrix& x) {
                if (x.cols() == 0) return;
                for (Eigen::InnerIterator<Matrix> entry(x, row); entry; ++entry)
                    hash += of_entry(entry.col(), entry.value());
            },
            data.samples);
        std::string tidy;
        for (Index column = 0; column < data.texts.columns(); ++column) {
            tidy_text(data.texts.at(row, column), tidy);
            hash = fnv1a(tidy, hash + fnv1a(""));
        }
        return hash;
    }

    std::map<std::uint64_t, Entry> all_;
};

}  // namespace perceptron::detail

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
    void remember(const Dataset& data, Index row, int label) { labels_[hash_of(data, row)] = label; }

    /// Unless it has this label.
    void forget(const Dataset& data, Index row, int label) {
        if (find(data, row) != label) labels_.erase(hash_of(data, row));
    }

    std::optional<int> find(const Dataset& data, Index row) const {
        const auto found = labels_.empty() ? labels_.end() : labels_.find(hash_of(data, row));
        return found != labels_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// The hashes in rising order, and the label of each.
    std::pair<std::vector<std::uint64_t>, std::vector<int>> lists() const {
        std::pair<std::vector<std::uint64_t>, std::vector<int>> all;
        for (const auto& [hash, label] : labels_) {
            all.first.push_back(hash);
            all.second.push_back(label);
        }
        return all;
    }

    void fields(auto& archive, Index classes) {
        auto [hashes, labels] = lists();
        archive.list("corrected", hashes);
        archive.list("corrected-to", labels);
        archive.require(
            hashes.size() == labels.size() &&
                std::all_of(labels.begin(), labels.end(), [&](int k) { return k >= 0 && k < classes; }),
            "its corrections");
        for (std::size_t i = 0; archive.reading && i < hashes.size(); ++i) labels_[hashes[i]] = labels[i];
    }

private:
    static std::uint64_t hash_of(const Dataset& data, Index row) {
        std::uint64_t hash = 0;
        std::visit(
            [&]<class Matrix>(const Matrix& x) {
                if (x.cols() == 0) return;
                for (Eigen::InnerIterator<Matrix> entry(x, row); entry; ++entry)
                    hash += rounded_hash(entry.col(), entry.value());
            },
            data.samples);
        std::string tidy;
        for (Index column = 0; column < data.texts.columns(); ++column) {
            tidy_text(data.texts.at(row, column), tidy);
            hash = fnv1a(tidy, hash + fnv1a(""));
        }
        return hash;
    }

    std::map<std::uint64_t, int> labels_;
};

}  // namespace perceptron::detail

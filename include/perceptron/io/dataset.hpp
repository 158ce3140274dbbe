#pragma once

#include <Eigen/SparseCore>
#include <variant>

#include "../samples/hash.hpp"
#include "../samples/texts.hpp"
#include "../workflows/folds.hpp"

namespace perceptron {

/// A file as a model sees it.
struct Dataset {
    using Dense = Eigen::Matrix<double, Dynamic, Dynamic, Eigen::RowMajor>;
    using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
    static constexpr int unlabelled = -1;

    std::variant<Dense, Sparse> samples;  ///< without columns if there is only free text
    std::vector<int> labels;  ///< a class, `unlabelled`, or the number of classes plus a place in `unseen`
    std::vector<std::string> unseen;     ///< labels that the training file did not have
    std::vector<std::string> notices;    ///< what a user should know of how it was read
    std::vector<Index> empty{};          ///< rows of empty cells, which get no answer
    Texts texts = Texts::in_columns(0);  ///< the columns of free text
    /// For each row, a hash of its rare and unseen categories, which the samples do not tell apart. May be
    /// empty.
    std::vector<std::uint64_t> rare_hashes{};

    Index rows() const {
        return std::visit([](const auto& x) -> Index { return x.rows(); }, samples);
    }
    Index inputs() const {
        return std::visit([](const auto& x) -> Index { return x.cols(); }, samples);
    }

    bool is_empty(Index row) const { return std::binary_search(empty.begin(), empty.end(), row); }

    /// A view of the samples, which must have this many inputs. `call` is for messages.
    Samples<double> view(const char* call, Index wanted) const {
        return std::visit([&](const auto& x) { return Samples<double>(call, x, wanted); }, samples);
    }
};

/// For each row, the first that is a copy of it. Rows with free text are copies if that is the same, unless
/// other columns stand beside a text so short that many would write it.
inline std::vector<int> first_copies(const Dataset& data) {
    if (data.texts.columns() == 0) return first_copies(data.view("first_copies", data.inputs()));
    const std::size_t least = data.inputs() == 0 ? 1 : 20;
    std::vector<std::pair<std::uint64_t, int>> hashes(detail::extent(data.rows()));
    detail::in_parallel(data.rows(), static_cast<double>(data.texts.bytes()) * detail::nanosecond,
                        [&](Index begin, Index end) {
                            for (Index i = begin; i < end; ++i) {
                                std::uint64_t hash = detail::fnv1a("");
                                std::size_t bytes = 0;
                                for (Index column = 0; column < data.texts.columns(); ++column) {
                                    hash = detail::fnv1a("\n", detail::fnv1a(data.texts.at(i, column), hash));
                                    bytes += data.texts.at(i, column).size();
                                }
                                hashes[detail::extent(i)] = {hash, bytes >= least ? static_cast<int>(i) : -1};
                            }
                        });
    std::erase_if(hashes, [](const auto& entry) { return entry.second < 0; });
    return detail::first_with_each_hash(hashes, data.rows());
}

}  // namespace perceptron

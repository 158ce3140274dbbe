// The public tables, split as their published figures were, with logistic regression's result on each.
#pragma once

#include "files.hpp"

namespace support {

struct PublicSet {
    const char* file;
    TableOptions options;
    const char* test;    ///< null to split the one file
    Index first_tested;  ///< 0 for rows 3, 7, 11, ...
    double
        logistic;  ///< test accuracy in per cent of scikit-learn's LogisticRegression, on standardised inputs
};

inline const std::map<std::string, PublicSet> public_sets{
    {"iris", {"tables/iris.csv", {}, nullptr, 0, 94.6}},
    {"sonar", {"tables/sonar.csv", {}, nullptr, 0, 78.9}},
    {"banknote", {"tables/banknote_authentication.csv", {}, nullptr, 0, 98.3}},
    {"adult", {"tables/adult.data", {}, nullptr, 0, 85.9}},
    {"bank", {"tables/bank.csv", {}, nullptr, 0, 89.6}},
    {"penguins", {"tables/penguins.csv", {.label = "species"}, nullptr, 0, 98.8}},
    {"keystroke",
     {"tables/DSL-StrongPasswordData.csv", {.label = "1", .ignore = {"2", "3"}}, nullptr, 0, 84.1}},
    {"letter", {"tables/letter-recognition.data", {.label = "1"}, nullptr, 16000, 77.2}},
    {"optdigits", {"tables/optdigits.tra", {}, "tables/optdigits.tes", 0, 95.0}},
    {"a9a", {"libsvm/a9a", {}, "libsvm/a9a.t", 0, 85.0}},
    {"NSL-KDD",
     {"nsl-kdd/KDDTrain+.txt", {.label = "42", .ignore = {"43"}}, "nsl-kdd/KDDTest+.txt", 0, 75.3}},
};

using Part = Labelled<Rows<double>>;

inline Part part_of(const Dataset& data, const Encoding& encoding) {
    Part part{dense(data), Eigen::Map<const Eigen::VectorXi>(data.labels.data(), data.rows()),
              static_cast<int>(encoding.classes().size())};
    // NSL-KDD is scored as normal or not.
    if (const int normal = encoding.classes().find("normal"); normal >= 0)
        part = {part.x, (part.y.array() == normal).cast<int>(), 2};
    return part;
}

inline std::pair<Encoding, Part> read_whole(const std::string& file, const TableOptions& options = {}) {
    if (file.starts_with("libsvm")) {
        LibsvmData data = read_libsvm(shared("data/" + file));
        const Encoding encoding(file, data.classes, data.shape);
        return {encoding, part_of(encoding.encode(std::move(data)), encoding)};
    }
    const Table table(shared("data/" + file), options);
    const Encoding encoding(table);
    return {encoding, part_of(encoding.encode(table), encoding)};
}

/// The training part and the test part.
inline std::pair<Part, Part> split(const std::string& name) {
    const PublicSet& set = public_sets.at(name);
    const auto [encoding, all] = read_whole(set.file, set.options);
    if (set.test != nullptr)
        return {all, part_of(encoding.read(shared(std::string("data/") + set.test)), encoding)};
    std::array<std::vector<Index>, 2> rows;
    for (Index i = 0; i < all.x.rows(); ++i)
        rows[(set.first_tested > 0 ? i >= set.first_tested : i % 4 == 3) ? 1 : 0].push_back(i);
    const auto take = [&whole = all](const std::vector<Index>& some) {
        return Part{whole.x(some, Eigen::seqN(0, whole.x.cols())), whole.y(some), whole.classes};
    };
    return {take(rows[0]), take(rows[1])};
}

}  // namespace support

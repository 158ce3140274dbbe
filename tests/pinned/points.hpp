// The samples behind the pinned files: whole numbers from a formula, so that they are the same everywhere.
#pragma once

#include <Eigen/Core>

namespace pinned {

/// Rows `first` onward of an endless table of three inputs.
inline Eigen::MatrixXd points(Eigen::Index first, Eigen::Index count) {
    Eigen::MatrixXd x(count, 3);
    for (Eigen::Index i = first; i < first + count; ++i) {
        x.row(i - first) << static_cast<double>(i * 37 % 23 - 11), static_cast<double>(i * 53 % 19 + 991),
            static_cast<double>(i * 11 % 7 == 0);
    }
    return x;
}

/// Three classes with straight boundaries.
inline Eigen::VectorXi labels_of(const Eigen::MatrixXd& x) {
    const Eigen::ArrayXd sum = x.col(0).array() + x.col(1).array() - 1000;
    return (sum > -4).cast<int>() + (sum > 4).cast<int>();
}

}  // namespace pinned

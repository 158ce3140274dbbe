#pragma once

#include "../kernels/asinh.hpp"
#include "quantiles.hpp"

namespace perceptron {

/// One unit per input: asinh((x - median) / (2 s)), standardised, where s is the deviation that the 10% and
/// 90% quantiles suggest. That is nearly a straight line over the bulk of the values, and a logarithm in the
/// tails. An input of two values, such as a category, is only centred and made 1 wide: a rare one stays
/// small.
template <std::floating_point T = double>
class Squash {
public:
    void fit(const Examples<T>& examples, Index /*wanted*/, std::uint64_t /*seed*/) {
        const RowMatrix<T> sorted = detail::sorted_inputs(examples);
        for (Array* values : {&median_, &slope_, &mean_, &factor_}) values->setZero(sorted.rows());
        for (Index j = 0; j < sorted.rows(); ++j) {
            const std::span<const T> values = detail::span_of(sorted.row(j));
            median_[j] = detail::quantile(values, 0.5);
            // If nearly all the values are one, the others set the width.
            const auto [first, last] = std::equal_range(values.begin(), values.end(), median_[j]);
            T width = detail::quantile(values, 0.9) / 2 - detail::quantile(values, 0.1) / 2;
            if (width == 0 && last != values.end())
                width = last[(values.end() - last) / 2] / 2 - median_[j] / 2;
            if (width == 0 && first != values.begin())
                width = median_[j] / 2 - values.begin()[(first - values.begin()) / 2] / 2;
            slope_[j] = width > std::numeric_limits<T>::min() ? T{0.64F} / width : 1;
        }
        factor_.setOnes();
        RowMatrix<T> squashed(sorted.cols(), sorted.rows());
        transform(detail::block_of(static_cast<const RowMatrix<T>&>(sorted.transpose())),
                  detail::block_of(squashed));
        for (Index j = 0; j < sorted.rows(); ++j) {
            const Array values = squashed.col(j);
            const T low = values[0];
            const T high = values[values.size() - 1];
            mean_[j] = values.mean();
            const T width = (values == low || values == high).all()
                                ? high - low
                                : std::sqrt((values - mean_[j]).square().mean());
            factor_[j] = width > 0 ? 1 / width : 1;
        }
    }

    Index inputs() const { return median_.size(); }
    Index units() const { return median_.size(); }

    void transform(Block<const T> samples, Block<T> units) const {
        constexpr T farthest = 1e15F;  // its square fits a float
        for (Index i = 0; i < samples.rows(); ++i)
            units.row(i).array() = ((samples.row(i).array() - median_) * slope_).min(farthest).max(-farthest);
        // All in one run and in float, which fills whole vectors.
        RowMatrix<float> z = units.template cast<float>();
        kernels::asinh(z.data(), z.size());
        for (Index i = 0; i < samples.rows(); ++i)
            units.row(i).array() = (z.row(i).array().template cast<T>() - mean_) * factor_;
    }

    /// A unit is (asinh((x - median) slope) - mean) factor. These are the four, in that order.
    auto arrays() const { return std::tie(median_, slope_, mean_, factor_); }

    void fields(auto& archive) {
        archive.list("median", median_);
        archive.matrix("slope", slope_, 1, inputs());
        archive.matrix("mean", mean_, 1, inputs());
        archive.matrix("factor", factor_, 1, inputs());
    }

private:
    using Array = Eigen::Array<T, 1, Dynamic>;
    Array median_;
    Array slope_;
    Array mean_;
    Array factor_;
};

}  // namespace perceptron

#pragma once

#include "../kernels/ramps.hpp"
#include "quantiles.hpp"

namespace perceptron {

/// For each input, ramps from 0 to 1 between its quantiles, and one across all its values. A perceptron on
/// these is one curve per input.
template <std::floating_point T = double>
class Steps {
public:
    void fit(const Examples<T>& examples, Index /*wanted*/, std::uint64_t /*seed*/) {
        const RowMatrix<T> sorted = detail::sorted_inputs(examples);
        *this = {};
        inputs_ = sorted.rows();
        // A ramp needs some samples on it, and very many inputs get fewer each.
        const Index ramps = std::clamp<Index>(std::min(examples.order().count / 16, 4096 / inputs_), 2, 14);
        for (Index j = 0; j < inputs_; ++j) {
            const std::span<const T> values = detail::span_of(sorted.row(j));
            // A value that many samples share counts only as much as one ramp holds.
            std::vector<T> thinned;
            const std::size_t most = 1 + values.size() / detail::extent(ramps);
            for (std::size_t i = 0; i < values.size(); ++i) {
                if (i < most || values[i] != values[i - most]) thinned.push_back(values[i]);
            }
            std::vector<T> knots;
            for (Index k = 0; k <= ramps; ++k)
                knots.push_back(
                    detail::quantile<T>(thinned, static_cast<double>(k) / static_cast<double>(ramps)));
            knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
            // One that never varied here may be a rare category.
            if (knots.size() == 1) knots.push_back(knots[0] + std::max<T>(1, std::abs(knots[0])));
            add(j, knots.front(), knots.back());
            for (std::size_t k = 1; k < knots.size() && knots.size() > 2; ++k) add(j, knots[k - 1], knots[k]);
        }
    }

    Index inputs() const { return inputs_; }
    Index units() const { return detail::size_of(sources_); }

    void transform(Block<const T> samples, Block<T> units) const {
        for (Index i = 0; i < samples.rows(); ++i)
            kernels::ramps(&samples.coeffRef(i, 0), sources_.data(), starts_.data(), slopes_.data(),
                           units.cols(), &units(i, 0));
    }

    /// As `kernels::ramps` takes them.
    auto arrays() const { return std::tie(sources_, starts_, slopes_); }

    void fields(auto& archive) {
        archive.field("steps", inputs_);
        archive.list("sources", sources_);
        archive.list("starts", starts_);
        archive.list("slopes", slopes_);
        archive.require(
            starts_.size() == sources_.size() && slopes_.size() == sources_.size() &&
                std::all_of(sources_.begin(), sources_.end(), [&](int j) { return j >= 0 && j < inputs_; }),
            "its steps");
    }

private:
    void add(Index input, T from, T to) {
        sources_.push_back(static_cast<int>(input));
        starts_.push_back(from);
        slopes_.push_back(T{0.5} / std::max(to / 2 - from / 2, std::numeric_limits<T>::min()));
    }

    Index inputs_ = 0;
    std::vector<int> sources_;  ///< the input of each ramp
    std::vector<T> starts_;
    std::vector<T> slopes_;
};

}  // namespace perceptron

// The units of training.
#pragma once

#include <numeric>
#include <optional>

#include "../core/parameters.hpp"
#include "spread.hpp"

namespace perceptron {

/// Training sees u = (x - centre) factor in place of x. A value with |u| > reach is wild, and counts as ±1.
/// An empty scaler leaves the inputs as they are.
template <std::floating_point T>
struct Scaler {
    using Array = Eigen::Array<T, 1, Dynamic>;
    static constexpr T unknown =
        std::numeric_limits<T>::max();  ///< the reach of an input that has not varied

    Array centre{};
    Array factor{};
    Array reach{};

    bool empty() const { return centre.size() == 0; }

    /// From weights v, c on u to the weights on x that give the same scores: w = v factor, b = c - w·centre.
    void fold(Parameters<T>& p) const {
        if (empty()) return;
        p.weights().array().rowwise() *= factor;
        p.bias() -= at_centre(p);
    }

    void unfold(Parameters<T>& p) const {
        if (empty()) return;
        p.bias() += at_centre(p);
        p.weights().array().rowwise() /= factor;
    }

    /// u for one input. A wild value is held at ±min(reach, wild).
    T apply(Index input, T x, T wild = 1) const {
        return empty() ? x : kernels::scaled(x, centre[input], factor[input], reach[input], wild);
    }

    /// The same for the kernels.
    kernels::Scaling<T> view(T wild = 1) const {
        return {empty() ? nullptr : centre.data(), factor.data(), reach.data(), wild};
    }

    /// The new inputs are not centred, and have the least of the factors.
    void widen(Index inputs) {
        if (empty()) return;
        centre.conservativeResizeLike(Array::Zero(inputs));
        factor.conservativeResizeLike(Array::Constant(inputs, factor.minCoeff()));
        reach.conservativeResizeLike(Array::Constant(inputs, unknown));
    }

    /// Of `inputs` inputs.
    void fields(auto& archive, Index inputs) {
        bool present = !empty();
        if (archive.version() > 1) archive.field("scaler", present);
        if (archive.version() > 1 && !present) return;
        archive.matrix("centre", centre, 1, inputs);
        archive.matrix("factor", factor, 1, inputs);
        if (archive.version() > 1) archive.matrix("reach", reach, 1, inputs);
        if (archive.version() == 1) reach.setConstant(inputs, unknown);
        archive.require(factor.minCoeff() > 0 && reach.minCoeff() > 0, "its scaling");
    }

private:
    /// In double, because a large centre must not cost the bias its last digits.
    Eigen::VectorX<T> at_centre(const Parameters<T>& p) const {
        using Sum = std::common_type_t<T, double>;
        Eigen::VectorX<T> sums(p.neurons());
        for (Index k = 0; k < p.neurons(); ++k)
            sums[k] = static_cast<T>(std::transform_reduce(centre.begin(), centre.end(),
                                                           &p.weights().coeffRef(k, 0), Sum{}, std::plus(),
                                                           std::multiplies<Sum>()));
        return sums;
    }
};

namespace detail {

/// An input that is mostly zero is not centred, so that sparse samples stay sparse.
inline bool is_common(const InputSpread& input, double samples) {
    return input.origin != 0 || 4 * input.varied >= samples;
}

/// The standard deviation, but no less than most of the size of the input's moves: a rare input gains nothing
/// from being rare.
inline double width_of(const InputSpread& input) {
    return std::max(input.deviation, 0.7 * input.size);
}

template <std::floating_point T>
Scaler<T> choose_scaler(const Spread& spread) {
    const auto geometric_mean_width = [&](bool with_common) {
        double logs = 0;
        double count = 0;
        for (const int j : Order{size_of(spread.inputs)}.thinned(4096)) {
            const InputSpread& input = spread.inputs[extent(j)];
            if (width_of(input) == 0 || (!with_common && is_common(input, spread.samples))) continue;
            logs += std::log(width_of(input));
            count += 1;
        }
        return count > 0 ? std::exp(logs / count) : 1;
    };
    const double usual = geometric_mean_width(true);
    const double usual_if_rare = geometric_mean_width(false);

    // Where few samples have an input, its weight could learn them by heart, against what the common inputs
    // say. So the more of the norm those make up, the more samples a rare input needs to get its full factor.
    double norm = 1;
    double common_norm = 1;
    for (const InputSpread& input : spread.inputs) {
        const double part = input.deviation > 0 ? std::pow(input.deviation / width_of(input), 2) : 0;
        norm += part;
        common_norm += is_common(input, spread.samples) ? part : 0;
    }
    const double enough = 1000 * std::pow(common_norm / norm, 2) / norm;

    const Index inputs = size_of(spread.inputs);
    using Array = typename Scaler<T>::Array;
    Scaler<T> scaler{Array(inputs), Array(inputs), Array(inputs)};
    for (Index j = 0; j < inputs; ++j) {
        const InputSpread& input = spread.inputs[extent(j)];
        const bool common = is_common(input, spread.samples);
        const double centre = common ? input.mean : 0;
        const double own = width_of(input);
        // Rare inputs of like size share a width, which keeps a weighting such as tf-idf. A constant input
        // gets a usual one, so that it can be learned later.
        double width = own == 0 ? std::max(usual, std::abs(centre) / 16)
                       : common ? own
                                : std::clamp(usual_if_rare, own / 3, own * 3);
        if (!common && own > 0) width = std::max(width, input.size * std::sqrt(enough / input.varied));
        // A width that rounding could produce must not earn a weight that drowns the other inputs.
        width =
            std::max(width, std::abs(centre) * 16 * static_cast<double>(std::numeric_limits<T>::epsilon()));
        scaler.centre[j] = static_cast<T>(centre);
        scaler.factor[j] = static_cast<T>(1 / width);
        scaler.reach[j] = own == 0
                              ? Scaler<T>::unknown
                              : bounded<T>(input.reach() / width + std::abs(input.origin - centre) / width);
        if (!kernels::is_finite(scaler.factor[j]))
            fail("input ", j, " varies too little for the scalar; scale it up");
        if (!(scaler.factor[j] > 0)) fail("input ", j, " varies too much for the scalar; scale it down");
    }
    return scaler;
}

/// Keeps an input's scaling from `before`, unless enough samples show it to be well off. Returns whether any
/// input changes.
template <std::floating_point T>
bool keep_where_close(Scaler<T>& next, const Scaler<T>& before, const Spread& spread) {
    constexpr double enough = 16;
    bool changed = false;
    for (Index j = 0; j < next.factor.size(); ++j) {
        const T ratio = next.factor[j] / before.factor[j];
        const bool off =
            ratio > 3 || 2 * ratio < 1 || std::abs(next.centre[j] - before.centre[j]) * before.factor[j] > 1;
        const bool first_seen = before.reach[j] == Scaler<T>::unknown && next.reach[j] != Scaler<T>::unknown;
        if (first_seen || (off && spread.inputs[extent(j)].varied >= enough)) {
            changed = true;
            continue;
        }
        next.centre[j] = before.centre[j];
        next.factor[j] = before.factor[j];
        next.reach[j] = before.reach[j];
    }
    return changed;
}

/// The same scores in other units, unless an input has leapt in size or place. Then the old scores would be
/// wild on the new samples, and a weight rather keeps its meaning.
template <std::floating_point T>
void carry(Parameters<T>& p, const Scaler<T>& from, const Scaler<T>& to) {
    if (from.empty() || to.empty()) {
        from.fold(p);
        return to.unfold(p);
    }
    constexpr T leap = 8;
    Scaler<T> change{to.centre, to.factor};  // that of the old units into the new
    for (Index j = 0; j < to.centre.size(); ++j) {
        const T shift = (to.centre[j] - from.centre[j]) * from.factor[j];
        const T ratio = to.factor[j] / from.factor[j];
        change.centre[j] = std::abs(shift) > leap ? 0 : shift;
        change.factor[j] = ratio * leap < 1 ? 1 : ratio;
    }
    change.unfold(p);
}

/// The mean of ‖u‖² + 1, without the wild values.
template <std::floating_point T>
double mean_squared_norm(const Spread& spread, const Scaler<T>& scaler) {
    double total = 1;
    for (Index j = 0; const InputSpread& input : spread.inputs) {
        const auto factor = scaler.empty() ? 1 : static_cast<double>(scaler.factor[j]);
        const auto mean = static_cast<double>(scaler.apply(j++, static_cast<T>(input.mean)));
        total += mean * mean + (input.deviation * factor) * (input.deviation * factor);
    }
    if (!kernels::is_finite(total)) fail("the samples' norms overflow; scale the inputs down");
    return total;
}

/// Puts rows of either kind into training units.
template <std::floating_point T>
class RowScaler {
public:
    explicit RowScaler(const Scaler<T>& scaler, T wild = 1) : scaler_(scaler), scaling_(scaler.view(wild)) {}

    /// Valid until the next call.
    DenseRow<T> operator()(const DenseRow<T>& row) {
        if (scaler_.empty()) return row;
        values_.resize(size_of(row.values));
        kernels::standardise(row.values.data(), scaling_, values_.size(), values_.data());
        return {span_of(values_)};
    }

    SparseRow<T> operator()(const SparseRow<T>& row) {
        if (scaler_.empty()) return row;
        if (!sparse_) sparse_.emplace(scaling_, scaler_.centre.size());
        return SparseRow<T>::of((*sparse_)(row.view()));
    }

private:
    const Scaler<T>& scaler_;
    kernels::Scaling<T> scaling_;
    Buffer<T> values_;
    std::optional<kernels::SparseScaling<T>> sparse_;
};

}  // namespace detail
}  // namespace perceptron

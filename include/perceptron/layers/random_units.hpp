// Rosenblatt's own layer: units with random weights, each on a few inputs.
#pragma once

#include <numeric>

#include "../kernels/association.hpp"
#include "../samples/random.hpp"
#include "../training/scaler.hpp"
#include "layer.hpp"

namespace perceptron {

/// Turns a unit's weighted sum into its output.
template <class A, class Scalar>
concept UnitActivation = std::default_initializable<A> && requires(const A activation, Scalar sum) {
    { activation(sum) } -> std::convertible_to<Scalar>;
};

/// max(sum, 0): the accurate choice.
struct Relu {
    template <std::floating_point Scalar>
    constexpr Scalar operator()(Scalar sum) const {
        return sum > 0 ? sum : 0;
    }
};

/// 1 if the sum is above 0, else 0: the original units.
struct BinaryThreshold {
    template <std::floating_point Scalar>
    constexpr Scalar operator()(Scalar sum) const {
        return sum > 0 ? 1 : 0;
    }
};

namespace detail {

/// For each of some inputs, the `wanted` that vary most with it: on an image, the pixels around it. They are
/// sought among a thousand or so neighbours, so that the work grows only with the number of inputs.
template <std::floating_point T>
std::vector<std::vector<int>> kindred_inputs(const RowMatrix<T>& samples, const std::vector<int>& inputs,
                                             Index wanted) {
    const Index count = size_of(inputs);
    RowMatrix<T> columns(count, samples.rows());
    for (Index i = 0; i < count; ++i) {
        const auto column = samples.col(inputs[extent(i)]).array();
        columns.row(i) = column - column.mean();
        columns.row(i).stableNormalize();
    }
    const Index reach = std::min(count, std::max<Index>(1024, wanted));
    std::vector<std::vector<int>> kindred(inputs.size());
    Eigen::ArrayX<T> correlations(reach);
    const Eigen::ArrayX<T> no_bias = Eigen::ArrayX<T>::Zero(reach);
    for (Index i = 0; i < count; ++i) {
        const Index first = std::clamp<Index>(i - reach / 2, 0, count - reach);
        const kernels::Neurons<T> neighbours{&columns(first, 0), no_bias.data(), reach, columns.cols(),
                                             columns.cols()};
        DenseRow<T>{span_of(columns.row(i))}.dot(neighbours, span_of(correlations));
        std::vector<int> order = Order{reach}.numbers();
        const auto strength = [&](int place) { return std::pair(-std::abs(correlations[place]), place); };
        std::partial_sort(order.begin(), order.begin() + wanted, order.end(),
                          [&](int a, int b) { return strength(a) < strength(b); });
        for (Index k = 0; k < wanted; ++k)
            kindred[extent(i)].push_back(inputs[extent(first + order[extent(k)])]);
    }
    return kindred;
}

/// Moves a random choice of `count` inputs to the front. An input's chance, which is at most 1, weighs its
/// draw.
inline void choose_by_chance(std::vector<int>& pool, std::size_t count, const Eigen::ArrayXd& chances,
                             Random& random) {
    for (std::size_t i = 0; i < count; ++i) {
        do std::swap(pool[i], pool[i + random.below(pool.size() - i)]);
        while (random.uniform() >= chances[pool[i]]);
    }
}

}  // namespace detail

/// Each unit weighs a few kindred inputs at random, and fires for about a quarter of the samples. Labels play
/// no part.
template <std::floating_point T = double, UnitActivation<T> Activation = Relu>
class RandomUnits {
public:
    void fit(const Examples<T>& examples, Index wanted, std::uint64_t seed) {
        using namespace detail;  // NOLINT(*-using-namespace)
        Team alone;
        const Spread spread = measure(examples.samples, examples.order(), alone);
        scaler_ = choose_scaler<T>(spread);
        // An input is drawn in step with its variance: a rare category has little to add to a unit.
        Eigen::ArrayXd chances(inputs());
        std::vector<int> varying;
        for (int j = 0; const InputSpread& input : spread.inputs) {
            chances[j] = std::clamp(std::pow(input.deviation * static_cast<double>(scaler_.factor[j]), 2),
                                    1.0 / 512, 1.0);
            if (input.deviation > 0) varying.push_back(j);
            ++j;
        }
        if (varying.empty()) varying.push_back(0);

        const RowMatrix<T> raw =
            examples.samples.matrix(examples.some(std::clamp<Index>((Index{1} << 21) / inputs(), 16, 1024)));
        RowMatrix<T> some(raw.rows(), raw.cols());
        for (Index i = 0; i < some.rows(); ++i)
            kernels::standardise(&raw(i, 0), scaling(), inputs(), &some(i, 0));

        // Eight inputs to a unit, or more if the units would otherwise miss many inputs.
        const Index fan_in = std::min(size_of(varying), std::max<Index>(8, 4 * size_of(varying) / wanted));
        const bool local = (chances > 0.5).count() > 6 * fan_in && fan_in <= 64;
        std::vector<std::vector<int>> pools =
            local ? kindred_inputs(some, varying, 6 * fan_in) : std::vector<std::vector<int>>{varying};

        Random random{seed};
        wires_.resize(fan_in, wanted);
        weights_.resize(fan_in, wanted);
        bias_.resize(wanted);
        for (Index unit = 0; unit < wanted; ++unit) {
            std::vector<int>& pool = pools[random.below(pools.size())];
            choose_by_chance(pool, extent(fan_in), chances, random);
            for (Index i = 0; i < fan_in; ++i) {
                wires_(i, unit) = pool[extent(i)];
                weights_(i, unit) = static_cast<T>(random.bell());
            }
            // The boundary passes by the highest of a few samples: a little off it, so that rounding does not
            // decide there.
            T highest = std::numeric_limits<T>::lowest();
            for (int draw = 0; draw < 3; ++draw) {
                const auto sample = some.row(static_cast<Index>(random.below(extent(some.rows()))));
                highest = std::max(
                    highest,
                    wires_.col(unit).unaryExpr([&](int j) { return sample[j]; }).dot(weights_.col(unit)));
            }
            bias_[unit] = static_cast<T>(random.bell() / 16) - highest;
        }
    }

    Index inputs() const { return scaler_.centre.size(); }
    Index units() const { return bias_.size(); }

    const Scaler<T>& scaler() const { return scaler_; }
    kernels::Wiring<T> wiring() const {
        return {wires_.data(), weights_.data(), bias_.data(), bias_.size(), wires_.rows()};
    }

    void transform(Block<const T> samples, Block<T> units) const {
        // An activation could hide an overflow, so the scores are made to show it.
        if (!kernels::associate<Activation>(wiring(), scaling(), samples.data(), samples.outerStride(),
                                            samples.rows(), inputs(), units.data(), units.outerStride()))
            units.setConstant(std::numeric_limits<T>::quiet_NaN());
    }

    void fields(auto& archive) {
        const auto at = [](T sum) { return static_cast<double>(Activation{}(sum)); };
        archive.fingerprint("unit-activation", {at(-1), at(0.5), at(2)});
        archive.list("input-centre", scaler_.centre);
        archive.list("unit-bias", bias_);
        archive.require(inputs() > 0 && units() > 0, "its layer");
        archive.matrix("wire-inputs", wires_, Dynamic, units());
        archive.matrix("wire-weights", weights_, wires_.rows(), units());
        archive.require(wires_.size() > 0 && wires_.minCoeff() >= 0 && wires_.maxCoeff() < inputs(),
                        "its layer");
        if (archive.version() > 1) {
            archive.matrix("input-factor", scaler_.factor, 1, inputs());
            archive.matrix("input-reach", scaler_.reach, 1, inputs());
        } else {
            scaler_.factor.setOnes(inputs());
            scaler_.reach.setConstant(inputs(), Scaler<T>::unknown);
        }
    }

private:
    /// A wild value is held at its reach: the sample is still far out, and should look so.
    kernels::Scaling<T> scaling() const { return scaler_.view(Scaler<T>::unknown); }

    Scaler<T> scaler_;
    RowMatrix<int> wires_;  ///< a column of inputs for each unit
    RowMatrix<T> weights_;  ///< likewise
    Eigen::VectorX<T> bias_;
};

}  // namespace perceptron

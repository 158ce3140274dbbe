// Finds the calibration with the least log-loss on some samples.
#pragma once

#include "../core/algorithm.hpp"
#include "../kernels/log_loss.hpp"
#include "calibration.hpp"
#include "scaler.hpp"

namespace perceptron::detail {

/// How weights in training units have scored some samples. A single output counts as the scores (0, h).
struct Scored {
    Index neurons = 1;
    std::vector<double> below{};  ///< each sample's scores, less its best
    std::vector<float> labels{};
    std::vector<double> weights{};
    double mistakes = 0;

    template <std::floating_point T>
    Scored& add(const Parameters<T>& p, const Scaler<T>& scaler, const Examples<T>& examples,
                const Delegates& chosen) {
        Buffer<T> storage;
        const kernels::Neurons<T> view = kernels::rearranged(p.view(), examples.samples.sparse(), storage);
        const Order order = Order::of(chosen.samples);
        RowMatrix<T> z(order.count, p.neurons());
        const auto score = [&, scaled = RowScaler<T>(scaler)](Index i, const auto& row) mutable {
            if (!scaled(row).dot(view, span_of(z.row(i))))
                fail_at(examples.samples, order[i], Fault::overflows_scores);
        };
        for_each_row_in_parallel(examples.samples, order, 2 * work_of(examples.samples, p.neurons()), score);
        for (Index i = 0; i < order.count; ++i)
            add(span_of(z.row(i)), examples.labels[order[i]], chosen.weights[extent(i)]);
        neurons = p.neurons();
        return *this;
    }

    template <std::floating_point T>
    void add(std::span<T> z, int label, double weight) {
        mistakes += judge(z, label, T{}).mistake ? 1 : 0;
        labels.push_back(static_cast<float>(label));
        weights.push_back(weight);
        const auto best =
            static_cast<double>(z.size() == 1 ? std::max(z[0], T{}) : *std::max_element(z.begin(), z.end()));
        if (z.size() == 1) below.push_back(-best);
        for (const T score : z) below.push_back(static_cast<double>(score) - best);
    }
};

/// What the whole team's scored samples say about the calibration.
class Evidence {
public:
    Evidence(const Scored& scored, Team& team)
        : team_(team),
          classes_(std::max<Index>(scored.neurons, 2)),
          single_(scored.neurons == 1),
          labels_(scored.labels),
          mistakes_(team.sum_of(scored.mistakes)) {
        take(scored.below, scored.weights);
    }

    /// From the delegates of all the examples.
    template <std::floating_point T>
    Evidence(const Parameters<T>& p, const Scaler<T>& scaler, const Examples<T>& examples, Team& team)
        : Evidence(Scored().add(p, scaler, examples, delegates(examples, 1)), team) {}

    double samples() const { return samples_; }
    double mistakes() const { return mistakes_; }

    /// The usual distance from a sample's best score to the mean of its others; 0 if all are equal.
    double gap() const { return gap_; }

    /// The calibration that suits these samples best, less any optimism.
    Calibration best(bool with_offsets, const std::optional<Optimism>& optimism = {}) const {
        if (gap_ == 0) return {1, {}, samples_};
        Calibration point{2, std::vector<double>(extent(classes_)), samples_};
        constexpr double nearly = 0.9;
        const double real = descend(point, true, with_offsets);
        if (with_offsets && real < nearly) descend(point, true, false);
        const double fitted =
            std::exchange(point.gain, optimism ? optimism->discount(point.gain / gap_) * gap_ : point.gain);
        if (real > 0 && point.gain < nearly * fitted) descend(point, false, true);
        if (single_) point.offsets = {point.offsets[1] - point.offsets[0]};
        point.gain /= gap_;
        return point;
    }

private:
    using Loss = kernels::LogLoss;

    /// Takes each sample's scores `below` its best, and keeps them in usual gaps. No sample's may be far
    /// wider than the rest, or it would set the gain alone.
    void take(std::span<const double> below, const std::vector<double>& weights) {
        constexpr double widest = 16;
        const std::size_t classes = extent(classes_);
        std::vector<double> gaps(weights.size());
        std::array<double, 4> totals{};
        auto& [count, weight, spread_out, logs] = totals;
        for (std::size_t i = 0; i < gaps.size(); ++i) {
            for (const double z : below.subspan(i * classes, classes))
                gaps[i] -= z / static_cast<double>(classes - 1);
            totals = {count + 1, weight + weights[i], spread_out + (gaps[i] > 0 ? 1 : 0),
                      logs + (gaps[i] > 0 ? std::log(gaps[i]) : 0)};
        }
        team_.sum(std::span<double>(totals));
        samples_ = count;
        gap_ = spread_out > 0 ? std::exp(logs / spread_out) : 0;

        // As if one more sample had been seen and was wrong: on separated samples the best gain would be
        // infinite.
        const double doubt = 1 / (samples_ + 2);
        const std::size_t stride = (gaps.size() + 15) / 16 * 16;
        for (std::vector<float>* list : {&labels_, &weights_, &targets_}) list->resize(stride);
        scores_.resize(stride * classes);
        for (std::size_t i = 0; i < gaps.size() && gap_ > 0; ++i) {
            const std::span<const double> z = below.subspan(i * classes, classes);
            const double unit = 1 / std::max(gap_, gaps[i] / widest);
            for (std::size_t k = 0; k < classes; ++k)
                scores_[k * stride + i] = static_cast<float>(z[k] * unit);
            const double own = z[static_cast<std::size_t>(labels_[i])];
            const double others = -gaps[i] - own / static_cast<double>(classes - 1);
            targets_[i] = static_cast<float>(((1 - doubt) * own + doubt * others) * unit);
            weights_[i] = static_cast<float>(weights[i] * count / weight);
        }
    }

    /// Newton's method, with the offsets' curvature bounded by twice its diagonal. Free offsets are then
    /// shrunk to the share of them that is not chance (James and Stein's), which it returns.
    double descend(Calibration& point, bool free_gain, bool free_offsets) const {
        constexpr double prior = 0.25;  // offsets are expected within about ±2
        const Loss loss{scores_.data(),  labels_.data(),   weights_.data(),
                        targets_.data(), size_of(labels_), classes_};
        const std::size_t free = free_offsets ? point.offsets.size() : 0;
        std::vector<double> sums(extent((classes_ + 1) * Loss::sums));
        const auto sum = [&](std::size_t k, Loss::Sum which) { return sums[k * Loss::sums + which]; };
        const auto stiffness = [&](std::size_t k) { return 2 * sum(k, Loss::curvature) + prior; };
        const auto pull = [&](std::size_t k) { return sum(k, Loss::slope) + prior * point.offsets[k]; };
        for (int round = 0; round < 20; ++round) {
            const double highest = *std::max_element(point.offsets.begin(), point.offsets.end());
            std::vector<float> offsets;
            for (const double offset : point.offsets) offsets.push_back(static_cast<float>(offset - highest));
            loss.add_up(static_cast<float>(point.gain), offsets.data(), sums.data());
            team_.sum(std::span(sums));

            double fall = sum(extent(classes_), Loss::slope);
            double bend = sum(extent(classes_), Loss::curvature);
            for (std::size_t k = 0; k < free; ++k) {
                fall -= sum(k, Loss::coupling) * pull(k) / stiffness(k);
                bend -= sum(k, Loss::coupling) * sum(k, Loss::coupling) / stiffness(k);
            }
            const double gain_step =
                free_gain ? std::clamp(-fall / std::max(bend, 1e-9), -point.gain / 2, point.gain) : 0;
            point.gain = std::max(point.gain + gain_step, 1.0 / 1024);
            double largest = std::abs(gain_step) / std::max(point.gain, 0.1);
            for (std::size_t k = 0; k < free; ++k) {
                const double step =
                    std::clamp(-(pull(k) + sum(k, Loss::coupling) * gain_step) / stiffness(k), -1.0, 1.0);
                point.offsets[k] += step;
                largest = std::max(largest, std::abs(step));
            }
            if (largest < 0.02) break;
        }
        double signal = 0;
        double noise = 0;
        for (std::size_t k = 0; k < free; ++k) {
            const double precision =
                sum(k, Loss::curvature) * static_cast<double>(free) / static_cast<double>(free - 1) + 1e-9;
            signal += precision * point.offsets[k] * point.offsets[k];
            noise += sum(k, Loss::noise) / precision;
        }
        const double real = signal > noise ? 1 - noise / signal : 0;
        for (std::size_t k = 0; k < free; ++k) point.offsets[k] *= real;
        return real;
    }

    Team& team_;
    Index classes_;
    bool single_;
    std::vector<float> scores_;  ///< this and the next three as `kernels::LogLoss` takes them
    std::vector<float> labels_;
    std::vector<float> weights_;
    std::vector<float> targets_;
    double gap_ = 0;
    double samples_ = 0;
    double mistakes_ = 0;
};

}  // namespace perceptron::detail

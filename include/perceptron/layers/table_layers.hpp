// The layers for tables, side by side.
#pragma once

#include "../samples/scoring.hpp"
#include "conjunctions.hpp"
#include "random_units.hpp"
#include "squash.hpp"
#include "steps.hpp"

namespace perceptron {

/// The units are the inputs themselves, then steps, random units and conjunctions of the squashed inputs. Any
/// of the four may have been dropped. After the squashing, float is precise enough, and twice as fast.
template <std::floating_point T = double>
struct TableLayers {
    static constexpr Index most_squashed = 1024;

    Index width = 0;          ///< the number of inputs
    bool linear = true;       ///< whether they are units
    std::vector<int> chosen;  ///< those that are squashed, in rising order
    Squash<T> squash;
    Steps<float> steps;
    RandomUnits<float> random;
    Conjunctions<float> conjunctions;

    /// With all four parts. `wanted` random units the first time, and after that as many as it has.
    void fit(const Examples<T>& examples, Index wanted, std::uint64_t seed) {
        if (width > 0) wanted = random.units() > 0 ? random.units() : 128;
        linear = true;
        const Examples<float> squashed = fit_squash(examples);
        steps.fit(squashed, 0, seed);
        random.fit(squashed, wanted, seed);
        conjunctions.fit(squashed, 0, seed);
    }

    /// The first part of `fit`. Returns the examples as the other layers see them. Of very many inputs it
    /// chooses those that are least often zero.
    Examples<float> fit_squash(const Examples<T>& examples) {
        width = examples.samples.inputs();
        chosen = commonest(examples).first;
        Examples<T> some = examples;
        some.samples = narrowed(examples.samples);
        squash.fit(some, 0, 0);
        return {squashed(examples.samples, {examples.samples.size()}), examples.labels, examples.classes,
                examples.weights, examples.weighty};
    }

    /// The inputs to squash, and their share of all the values that are not zero.
    static std::pair<std::vector<int>, double> commonest(const Examples<T>& examples) {
        const Index inputs = examples.samples.inputs();
        const Index most = std::clamp<Index>((Index{1} << 27) / examples.samples.size(), 64, most_squashed);
        if (inputs <= most) return {detail::Order{inputs}.numbers(), 1};
        std::vector<int> counts(detail::extent(inputs));
        detail::for_each_row(
            examples.samples, detail::Order::of(examples.some(4096)), [&](Index, const auto& row) {
                row.for_each([&](Index j, T x) { counts[detail::extent(j)] += x != 0 ? 1 : 0; });
            });
        std::vector<int> order = detail::Order{inputs}.numbers();
        const auto rank = [&](int j) { return std::pair(-counts[detail::extent(j)], j); };
        std::nth_element(order.begin(), order.begin() + most, order.end(),
                         [&](int a, int b) { return rank(a) < rank(b); });
        order.resize(detail::extent(most));
        std::sort(order.begin(), order.end());
        double share = 0;
        for (const int j : order) share += counts[detail::extent(j)];
        return {order, share / std::max(1.0, std::accumulate(counts.begin(), counts.end(), 0.0))};
    }

    Index inputs() const { return width; }
    Index units() const {
        return (linear ? width : 0) + steps.units() + random.units() + conjunctions.units();
    }

    Samples<T> units_of(const Samples<T>& samples) const {
        detail::CompressedCopy<T> units;
        for (Index i = 0; i < samples.size(); ++i) {
            const detail::Order one{1, {}, i};
            const auto append = [&](Index first, const auto& part, detail::Order which) {
                detail::for_each_row(part, which,
                                     [&](Index, const auto& row) { units.add_nonzero(first, row); });
            };
            if (linear) append(0, samples, one);
            for_each_layer(squashed(samples, one),
                           [&](Index first, const Samples<float>& part) { append(first, part, {1}); });
            units.end_row();
        }
        return {samples.call(), std::move(units).share(), this->units()};
    }

    /// The scores of a perceptron on these units, sooner than by listing them: each layer is scored in its
    /// own way.
    Eigen::MatrixX<T> scores(const Parameters<T>& p, const Samples<T>& samples) const {
        Eigen::MatrixX<T> z = p.bias().transpose().replicate(samples.size(), 1);
        // One sample does not pay for a copy of all the weights.
        if (samples.size() == 1) {
            const Samples<T> listed = units_of(samples);
            if (!listed.compressed().row(0).dot(p.view(), detail::span_of(z)))
                detail::fail_at(samples, 0, detail::Fault::overflows_scores);
            return z;
        }
        const Index own = linear ? width : 0;
        const Eigen::VectorX<T> no_bias = Eigen::VectorX<T>::Zero(p.neurons());
        if (linear) {
            detail::score_batch<T>(
                {p.weights().data(), no_bias.data(), p.neurons(), width, p.inputs()}, samples,
                [&](Index first, const ScoreBlock<T>& part) { z.middleRows(first, part.rows()) += part; });
        }
        const RowMatrix<float> weights = p.weights().rightCols(p.inputs() - own).template cast<float>();
        const Eigen::VectorXf no_float_bias = Eigen::VectorXf::Zero(p.neurons());
        // So few that their units stay in a cache.
        constexpr Index together = 1024;
        detail::for_each_part(
            {samples.size()}, together, 1000 * detail::nanosecond, [&](Index, detail::Order some) {
                for_each_layer(squashed(samples, some), [&](Index unit, const Samples<float>& units) {
                    detail::score_batch<float>({&weights(0, unit - own), no_float_bias.data(), p.neurons(),
                                                units.inputs(), weights.cols()},
                                               units, [&](Index first, const ScoreBlock<float>& part) {
                                                   z.middleRows(some.first + first, part.rows()) +=
                                                       part.template cast<T>();
                                               });
                });
            });
        return z;
    }

    void fields(auto& archive) {
        archive.field("table-layers", width, linear);
        archive.list("chosen", chosen);
        squash.fields(archive);
        archive.require(
            !chosen.empty() && chosen.front() >= 0 && chosen.back() < width &&
                squash.inputs() == detail::size_of(chosen) &&
                std::adjacent_find(chosen.begin(), chosen.end(), std::greater_equal()) == chosen.end(),
            "its layers");
        const auto unless_dropped = [&](auto& layer) {
            bool kept = layer.units() > 0;
            archive.field("kept", kept);
            if (kept) layer.fields(archive);
            archive.require(!kept || layer.inputs() == squash.inputs(), "its layers");
        };
        unless_dropped(steps);
        unless_dropped(random);
        unless_dropped(conjunctions);
    }

private:
    /// Only the chosen inputs.
    Samples<T> narrowed(const Samples<T>& samples) const {
        if (detail::size_of(chosen) == width) return samples;
        return {samples.call(), samples.size(), detail::size_of(chosen),
                [this, samples](detail::Order order, Block<T> to) {
                    to.setZero();
                    detail::for_each_row(samples, order, [&](Index i, const auto& row) {
                        auto next = chosen.begin();
                        row.for_each([&](Index j, T x) {
                            if (next != chosen.end() && *next < j)
                                next = std::lower_bound(next, chosen.end(), j);
                            if (next != chosen.end() && *next == j) to(i, next++ - chosen.begin()) = x;
                        });
                    });
                }};
    }

    Samples<float> squashed(const Samples<T>& samples, detail::Order order) const {
        const auto values = std::make_shared<RowMatrix<float>>(order.count, squash.units());
        detail::prefer_huge_pages(values->data(), detail::extent(values->size()) * sizeof(float));
        const double work = 2 * detail::nanosecond * static_cast<double>(squash.units());
        detail::for_each_block(narrowed(samples), order, work, [&](Index first, Block<const T> rows) {
            RowMatrix<T> some(rows.rows(), rows.cols());
            squash.transform(rows, detail::block_of(some));
            values->middleRows(first, rows.rows()) = some.template cast<float>();
        });
        return Samples<float>(samples.call(), *values, squash.units()).keeping(values);
    }

    /// Calls `use(the number of its first unit, its units)`.
    void for_each_layer(const Samples<float>& squashed_samples,
                        const std::function<void(Index, const Samples<float>&)>& use) const {
        Index first = linear ? width : 0;
        const auto visit = [&](const auto& layer) {
            if (layer.units() > 0) use(first, perceptron::units_of(layer, squashed_samples));
            first += layer.units();
        };
        visit(steps);
        visit(random);
        visit(conjunctions);
    }
};

}  // namespace perceptron

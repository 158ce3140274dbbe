#pragma once

#include "../samples/listed_row.hpp"
#include "../training/sparse_fit.hpp"
#include "fitting.hpp"

namespace perceptron {

/// The m-class perceptron for very many inputs, such as words. It keeps only the weights that matter, in
/// `float`. A sample without an entry gets the classes' base rates.
class SparsePerceptron {
public:
    SparsePerceptron(Index inputs, Index classes) : model_{{checked(inputs, classes), inputs}} {}
    explicit SparsePerceptron(Blank /*tag*/ = {}) : SparsePerceptron(1, 2) {}

    Index inputs() const { return model_.weights.inputs(); }
    Index classes() const { return model_.weights.neurons(); }

    /// Calls `visit(class, weight)` for an input's weights that are not zero.
    void for_each_weight(Index input, const std::invocable<int, float> auto& visit) const {
        if (input < 0 || input >= inputs()) detail::fail("for_each_weight: there is no input ", input);
        model_.weights.for_each(input, visit);
    }

    /// As the other models' `fit`, but always from zero, and with the last weights in place of the best.
    template <Targets Y = List<int>, Rule R = ModifiedDelta>
    Report fit(const SparseBatch& rows, const Y& labels, const Options& given = {}, const R& rule = {},
               const std::function<void(const Report&)>& on_epoch = {}) {
        const Options options = detail::checked<float>(given);
        detail::check_rate<float>("fit", rule.rate);
        if (options.warm_start) detail::fail("fit: a sparse model takes no warm start; call learn");
        check_width("fit", rows);
        // A schedule needs only the labels and weights, so the examples' own samples have no entries.
        detail::CompressedCopy<float> none{{}, {}, detail::Buffer<int>::zeros(rows.size + 1)};
        detail::Team alone;
        const Examples<float> examples = detail::examples_of(
            Samples<float>("fit", std::move(none).share(), inputs()), {classes()}, labels, options, alone);
        detail::SparseLearned next{{classes(), inputs()}};
        Report report =
            detail::train(next, rows, examples, options, detail::SparseTrainer::by(rule), on_epoch);
        model_ = std::move(next);
        return report;
    }

    /// One row of scores for each sample, or for those in `order`.
    Eigen::MatrixXd scores(const SparseBatch& rows) const { return scores(rows, {rows.size}); }
    Eigen::MatrixXd scores(const SparseBatch& rows, detail::Order order) const {
        check_width("scores", rows);
        Eigen::MatrixXd result(order.count, classes());
        detail::in_parallel(order.count, order.work(rows.work(8 * detail::nanosecond)),
                            [&](Index begin, Index end) {
                                Eigen::VectorXf z(classes());
                                const auto score = [&](Index i, const detail::SparseRow<float>& x) {
                                    if (!detail::ListedRow{x}.dot(model_.weights, detail::span_of(z)))
                                        detail::fail("scores: row ", order[begin + i],
                                                     describe(detail::Fault::overflows_scores));
                                    result.row(begin + i) = z.cast<double>();
                                    if (x.values.empty() && model_.experience.class_totals.size() > 0)
                                        result.row(begin + i) = base_scores();
                                };
                                detail::SparseReader(rows).read(order.part(begin, end - begin), score);
                            });
        return result;
    }

    /// As the other models' `learn` and `correct`, for each sample in turn. One without an entry is passed
    /// over.
    template <Targets Y = List<int>, Rule R = ModifiedDelta>
    void learn(const SparseBatch& rows, const Y& labels, const R& rule = {}) {
        detail::check_rate<float>("learn", rule.rate);
        step_on("learn", rows, labels,
                [&](const Memory& memory, const detail::ListedRow& x, int label, std::span<float> z,
                    bool& mistake) {
                    return detail::learn_on(model_.weights, memory, x, label, 0.0F, z, rule, mistake);
                });
    }

    /// It leaves the biases, which all samples share, and any input that `may_move` refuses. The label is to
    /// lead by more than `lead`.
    template <Targets Y = List<int>>
    void correct(const SparseBatch& rows, const Y& labels, float lead = 0,
                 const std::function<bool(Index)>& may_move = {}) {
        step_on("correct", rows, labels,
                [&](const Memory& memory, const detail::ListedRow& x, int label, std::span<float> z,
                    bool& mistake) {
                    detail::Checked<PartlyMoving> row{{x}};
                    x.for_each([&](Index j, float value) {
                        if (!may_move || may_move(j)) row.moving.emplace_back(j, value);
                    });
                    if (row.moving.empty()) return detail::Fault::none;
                    return detail::make_right(model_.weights, row, label, lead,
                                              memory.experience.calibration.gain, z, mistake);
                });
    }

    /// The new inputs have no weights.
    void widen(Index inputs) {
        if (inputs <= this->inputs()) return;
        checked(inputs, classes());
        model_.experience.scaler.widen(inputs);
        model_.weights.widen(inputs);
    }

    /// The new class scores the mean of the others, less `rarer`.
    void add_class(double rarer) {
        const auto added = static_cast<int>(classes());
        kernels::SparseWeights more(checked(inputs(), added + 1), inputs());
        for (Index j = 0; j < inputs(); ++j) {
            float sum = 0;
            model_.weights.for_each(j, [&](int k, float weight) { sum += more.at(j, k) = weight; });
            if (const float mean = std::round(sum / static_cast<float>(added) / model_.grain_of(j));
                mean != 0)
                more.at(j, added) = mean * model_.grain_of(j);
        }
        const Eigen::Map<const Eigen::VectorXf> bias(model_.weights.bias().data(), added);
        Eigen::Map<Eigen::VectorXf>(more.bias().data(), added + 1) << bias,
            bias.mean() - static_cast<float>(rarer);
        Eigen::ArrayXd& totals = model_.experience.class_totals;
        if (totals.size() > 0) totals.conservativeResizeLike(Eigen::ArrayXd::Ones(added + 1));
        model_.weights = std::move(more);
    }

    /// The logarithms of the classes' shares in training, by weight.
    Eigen::VectorXd base_scores() const {
        const Eigen::ArrayXd& totals = model_.experience.class_totals;
        if (totals.size() == 0) return Eigen::VectorXd::Zero(classes());
        return (totals / totals.sum()).max(1e-9).log();
    }

    /// Multiplies the scores of samples that have entries, to within the rounding of the weights.
    void multiply(double factor) {
        if (!(factor > 1e-6 && factor < 1e6))
            detail::fail("multiply: the factor must satisfy 1e-6 < factor < 1e6");
        kernels::SparseWeights& weights = model_.weights;
        for (float& bias : weights.bias()) bias *= static_cast<float>(factor);
        model_.experience.calibration.gain *= factor;
        const float finer = detail::power_of_two_near(factor);
        model_.grain *= finer;
        for (Index j = 0; j < inputs(); ++j) {
            const double grain = model_.grain_of(j);
            weights.for_each(j, [&](int k, double w) {
                weights.at(j, k) = static_cast<float>(std::round(w * factor / grain) * grain);
            });
        }
    }

    void fields(auto& archive) {
        archive.kind("kind", "sparse");
        Index neurons = classes();
        Index width = inputs();
        archive.field("size", neurons, width, model_.grain);
        archive.require(model_.grain > 0 && std::ldexp(1.0F, std::ilogb(model_.grain)) == model_.grain,
                        "its grain");
        model_.experience.fields(archive, checked(width, neurons), width);
        const Eigen::ArrayXd& totals = model_.experience.class_totals;
        archive.require(totals.size() == 0 || (totals.size() == neurons && totals.sum() > 0 &&
                                               kernels::is_finite(totals.sum())),
                        "its classes");
        Listed all = archive.reading ? Listed{} : listed();
        archive.list("bias", all.bias);
        archive.list("counts", all.counts);
        archive.list("gaps", all.gaps);
        archive.list("weights", all.grains);
        archive.require(detail::size_of(all.bias) == neurons && detail::size_of(all.counts) == width &&
                            all.gaps.size() == all.grains.size(),
                        "its weights");
        if (archive.reading) archive.require(assign(all), "its weights");
    }

private:
    using Memory = detail::Memory<float>;

    /// A row that scores with all its entries, and steps with some.
    struct PartlyMoving : detail::ListedRow {
        std::vector<std::pair<Index, float>> moving{};

        /// Less the 1 that stands for the bias.
        double squared_norm() const {
            return std::accumulate(moving.begin(), moving.end(), -1.0, [](double sum, auto entry) {
                return sum + double{entry.second} * entry.second;
            });
        }
        bool add_to(const auto& neuron, float step) const {
            return std::all_of(moving.begin(), moving.end(),
                               [&](auto entry) { return neuron.add(entry.first, step, entry.second); });
        }
    };

    /// As a file holds them.
    struct Listed {
        std::vector<float> bias;
        std::vector<int> counts;    ///< of each input's weights
        std::vector<int> gaps;      ///< the classes that each weight skips, from the one before
        std::vector<float> grains;  ///< each weight over its input's grain, which is a power of two
    };

    static Index checked(Index inputs, Index classes) {
        detail::check_model_size(inputs, 1);
        detail::check_model_size(1, classes);
        if (classes < 2) detail::fail("a model needs at least 2 classes, not ", classes);
        return classes;
    }

    void check_width(const char* call, const SparseBatch& rows) const {
        if (rows.inputs != inputs())
            detail::fail(call, ": the samples have ", rows.inputs, " columns but the model has ", inputs(),
                         " inputs");
        if (rows.head_start.size() > 0 &&
            (rows.head_start.rows() != rows.size || rows.head_start.cols() != classes() ||
             !detail::all_finite(rows.head_start)))
            detail::fail(call, ": a head start needs a finite score for each sample and class");
    }

    template <Targets Y>
    void step_on(const char* call, const SparseBatch& rows, const Y& targets, auto step) {
        check_width(call, rows);
        const Eigen::VectorXi labels = detail::TargetSet{classes()}.labels(call, targets, rows.size);
        const Memory memory(model_.experience);
        std::vector<float> z(detail::extent(classes()));
        detail::SparseReader(rows).read({rows.size}, [&](Index i, const detail::SparseRow<float>& x) {
            bool mistake = false;
            const detail::Fault fault = x.values.empty()
                                            ? detail::Fault::none
                                            : step(memory, detail::ListedRow::of(x, rows.head_start, i),
                                                   labels[i], std::span(z), mistake);
            if (fault != detail::Fault::none) detail::fail(call, ": row ", i, describe(fault));
        });
    }

    Listed listed() const {
        Listed all;
        all.bias.assign(model_.weights.bias().begin(), model_.weights.bias().end());
        std::vector<std::pair<int, float>> own;
        for (Index j = 0; j < inputs(); ++j, own.clear()) {
            model_.weights.for_each(j, [&](int k, float weight) { own.emplace_back(k, weight); });
            if (!std::is_sorted(own.begin(), own.end())) std::sort(own.begin(), own.end());
            all.counts.push_back(static_cast<int>(own.size()));
            for (int next = 0; const auto& [k, weight] : own) {
                all.gaps.push_back(k - std::exchange(next, k + 1));
                all.grains.push_back(weight / model_.grain_of(j));
            }
        }
        return all;
    }

    /// Returns false if they cannot be right.
    bool assign(const Listed& all) {
        model_.weights = {detail::size_of(all.bias), detail::size_of(all.counts)};
        std::copy(all.bias.begin(), all.bias.end(), model_.weights.bias().begin());
        std::size_t entry = 0;
        for (Index j = 0; const int count : all.counts) {
            if (count < 0 || detail::extent(count) > all.gaps.size() - entry) return false;
            for (Index k = -1, left = count; left > 0; --left, ++entry) {
                k += Index{all.gaps[entry]} + 1;
                const float weight = all.grains[entry] * model_.grain_of(j);
                if (all.gaps[entry] < 0 || k >= classes() || !kernels::is_finite(weight)) return false;
                model_.weights.at(j, static_cast<int>(k)) = weight;
            }
            ++j;
        }
        return entry == all.gaps.size();
    }

    detail::SparseLearned model_;
};

}  // namespace perceptron

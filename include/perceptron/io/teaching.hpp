// Changes a trained network by one row.
#pragma once

#include "network.hpp"

namespace perceptron::detail {

/// The new class starts as the mean of the others, but rarer, so that it takes no row from them.
inline void add_class(Network& network) {
    constexpr double rarer = 2;  // in log-odds
    const Index classes = network.classes();
    check_model_size(1, classes + 1);
    std::optional<Network::Plain> plain;
    if (network.dense) {
        const Parameters<double>& old = (plain = network.output())->parameters();
        Parameters<double> p(classes + 1, old.inputs());
        p.weights() << old.weights(), old.weights().colwise().mean();
        p.bias() << old.bias(), old.bias().mean() - rarer;
        plain->set_parameters(std::move(p), plain->experience());
    }
    if (network.sparse) network.sparse->add_class(network.dense ? 0 : rarer);
    if (plain) network.set_output(std::move(*plain));
}

enum class Lesson {
    sample,      ///< the fit's own step, made shorter
    correction,  ///< shorter still, since corrections may all pull one way; but rare words take the whole
                 ///< step
    new_class,   ///< the least step that makes the row clearly right: the class has a long way to go
};

/// How many rows each of the classes that were added after training has been shown.
class NewClasses {
public:
    void add() { rows_.push_back(0); }

    /// Counts a row that got this `answer`. While a class is new, its own rows take whole steps, and so do
    /// those that it takes from others. On numbers those steps soon do harm; on words they hardly do.
    Lesson lesson_for(const Network& network, int label, std::optional<int> answer, Lesson usual) {
        const Index whole_steps = network.sparse ? 256 : 32;
        const Index trained = network.classes() - size_of(rows_);
        const auto is_new = [&](int k) { return k >= trained && rows_[extent(k - trained)] < whole_steps; };
        if (!is_new(label)) return answer && is_new(*answer) ? Lesson::new_class : usual;
        ++rows_[extent(label - trained)];
        return Lesson::new_class;
    }

    void fields(auto& archive, Index classes) {
        archive.list("new-classes", rows_);
        archive.require(size_of(rows_) < classes, "its new classes");
    }

private:
    std::vector<Index> rows_;
};

struct QuarterStep {
    double rate = 1;
    double operator()(double shortfall, double squared_norm) const {
        return std::min(ModifiedDelta{}(shortfall, squared_norm), 1.0) / 4;
    }
};

/// That a new class gets, in log-odds. A lead to spare carries over to rows that are merely alike.
inline constexpr double lead_on_numbers = 1;
inline constexpr float lead_on_words = 3;

inline void correct_with_lead(Network& network, const Eigen::VectorXd& x, int label) {
    Network dense{network.dense};
    dense.set_threshold(lead_on_numbers);
    std::visit([&](auto& model) { model.correct(x, label); }, *dense.dense);
    dense.set_threshold(network.output().threshold());
    network.dense = std::move(dense.dense);
}

/// For the one row of `data`. Where it has words they take the step, and otherwise its other columns.
inline void teach(Network& network, const Dataset& data, int label, Lesson lesson) {
    const Samples<double> samples = data.view("learn", network.inputs());
    if (network.words && lesson != Lesson::sample) {
        network.words->include(data.texts, 0);
        network.sparse->widen(network.words->units());
    }
    if (network.sparse) {
        SparseBatch x = network.sparse_rows(data).only(0);
        if (network.dense) x.head_start = network.head_start(samples);
        if (lesson == Lesson::sample) network.sparse->learn(x, {label});
        if (lesson == Lesson::correction) network.sparse->learn(x, {label}, QuarterStep{});
        if (lesson == Lesson::correction && network.words)
            network.sparse->correct(x, {label}, 0, [&](Index unit) { return network.words->is_rare(unit); });
        if (lesson == Lesson::new_class) network.sparse->correct(x, {label}, lead_on_words);
        if (x.entries > 0 || !network.dense) return;
    }
    const Eigen::VectorXd x = samples.matrix(std::array{0}).transpose();
    if (lesson == Lesson::new_class) return correct_with_lead(network, x, label);
    std::visit(
        [&](auto& model) {
            lesson == Lesson::sample ? model.learn(x, label) : model.learn(x, label, QuarterStep{});
        },
        *network.dense);
}

}  // namespace perceptron::detail

// The layers and weights of a classifier.
#pragma once

#include <map>

#include "../layers/table_layers.hpp"
#include "../layers/words.hpp"
#include "../models/sparse.hpp"
#include "../workflows/association.hpp"
#include "dataset.hpp"

namespace perceptron {

/// One perceptron in two parts, whose scores add up: dense weights behind a table's layers, and sparse ones
/// behind the words of its free text. Either may be absent. Without words, sparse weights read the samples
/// themselves.
struct Network {
    using Plain = MulticlassPerceptron<double, ArgmaxUnlessClose>;
    /// Saved files hold the place in this list.
    using Model = std::variant<Plain, Layered<Plain>, Layered<Plain, TableLayers<>>>;

    std::optional<Model> dense{};
    std::optional<Words> words{};
    std::optional<SparsePerceptron> sparse{};

    /// The dense part, if this stands in front of it: `Relu` for random units alone, or `TableLayers<>`.
    template <class Front>
    const Layered<Plain, Front>* behind() const {
        return dense ? std::get_if<Layered<Plain, Front>>(&*dense) : nullptr;
    }

    /// Whether the scores are linear in a dataset's samples.
    bool is_linear() const { return behind<Relu>() == nullptr && behind<TableLayers<>>() == nullptr; }

    /// Whether it is a `Plain` perceptron and nothing else.
    bool is_plain() const { return is_linear() && !sparse; }

    /// The dense part's perceptron, whether or not it stands behind a layer.
    const Plain& output() const {
        if (!dense) detail::fail("this classifier has only sparse weights");
        return std::visit([](const auto& model) -> const Plain& { return detail::output_of(model); }, *dense);
    }

    void set_output(Plain plain) {
        std::visit(
            [&]<class Any>(Any& model) {
                if constexpr (std::same_as<Any, Plain>) {
                    model = std::move(plain);
                } else {
                    model.set_output(std::move(plain));
                }
            },
            dense.value());
    }

    /// Of the dense part's perceptron.
    void set_threshold(double threshold) {
        Plain plain = output();
        plain.set_threshold(threshold);
        set_output(std::move(plain));
    }

    /// What the dense part says of some samples, for the sparse weights to add to.
    RowMatrix<float> head_start(const Samples<double>& samples) const {
        return dense_scores(samples).cwiseMax(-1e9).cwiseMin(1e9).cast<float>();
    }

    Index classes() const { return dense ? output().classes() : sparse->classes(); }
    Index text_columns() const { return words ? words->columns() : 0; }
    Index inputs() const {
        return dense   ? std::visit([](const auto& model) { return model.inputs(); }, *dense)
               : words ? 0
                       : sparse->inputs();
    }

    /// What the sparse weights read.
    SparseBatch sparse_rows(const Dataset& data) const {
        if (!words) return SparseBatch::of(data.view("predict", inputs()));
        if (data.texts.size() != data.rows()) detail::fail("predict: the model needs a text for each row");
        return words->units_of(data.texts);
    }

    Eigen::MatrixXd dense_scores(const Samples<double>& samples) const {
        return std::visit([&](const auto& model) { return model.scores(samples); }, dense.value());
    }

    /// Each class's weight on an input, where no layer stands in front of it.
    Eigen::VectorXd weights_of(Index input) const {
        if (dense) return output().weights().col(input);
        Eigen::VectorXd weights = Eigen::VectorXd::Zero(classes());
        sparse->for_each_weight(input, [&](int k, float weight) { weights[k] = weight; });
        return weights;
    }

    /// Of these rows.
    Eigen::MatrixXd scores(const Dataset& data, detail::Order rows) const {
        if (!dense) return sparse->scores(sparse_rows(data), rows);
        Samples<double> samples = data.view("predict", inputs());
        if (rows.listed() || rows.count < samples.size()) samples = samples.only(rows.numbers());
        Eigen::MatrixXd z = dense_scores(samples);
        if (sparse) z += sparse->scores(sparse_rows(data), rows);
        return z;
    }

    /// What each word in the first `most` bytes of a row's texts adds to each class's score, with its pieces
    /// and half of its pairs. A word that comes again is listed once.
    std::map<std::string, Eigen::VectorXd> word_effects(const Texts& texts, Index row,
                                                        Index most = max_text_bytes) const {
        std::map<std::string, Eigen::VectorXd> effects;
        words.value().share_out(texts, row, most, [&](std::string_view word, int unit, double value) {
            Eigen::VectorXd& own =
                effects.try_emplace(std::string(word), Eigen::VectorXd::Zero(classes())).first->second;
            sparse->for_each_weight(unit, [&](int k, float weight) { own[k] += value * weight; });
        });
        return effects;
    }

    /// What stands in front of the perceptron, in a few words.
    std::string layers() const {
        std::string text;
        const auto add = [&](Index units, const char* name) {
            if (units > 0) text += (text.empty() ? "" : ", ") + std::to_string(units) + name;
        };
        if (is_linear() && words) add(inputs(), " plain inputs");
        if (behind<Relu>() != nullptr) add(output().inputs(), " random units");
        if (const auto* model = behind<TableLayers<>>()) {
            const TableLayers<>& all = model->layer();
            add(all.linear ? all.width : 0, " plain inputs");
            add(all.steps.units(), " steps");
            add(all.random.units(), " random units");
            add(all.conjunctions.units(), " conjunctions");
        }
        if (words) add(words->units(), " words, pairs and pieces");
        return text.empty() ? "none (linear)" : text;
    }

    void fields(auto& archive) {
        constexpr std::size_t none = std::variant_size_v<Model>;
        std::size_t kind = dense ? dense->index() : none;
        archive.field("layered", kind);
        archive.require(kind <= (archive.version() == 1 ? 1 : none), "its kind of model");
        if (archive.reading && kind == 0) dense.emplace(std::in_place_index<0>, Blank{});
        if (archive.reading && kind == 1) dense.emplace(std::in_place_index<1>, Blank{});
        if (archive.reading && kind == 2) dense.emplace(std::in_place_index<2>, Blank{});
        if (dense) std::visit([&](auto& model) { model.fields(archive); }, *dense);
        if (archive.version() == 1) return;
        archive.optional("has-words", words);
        archive.optional("has-sparse", sparse);
        archive.require(words ? sparse && sparse->inputs() == words->units() && sparse->classes() == classes()
                              : dense.has_value() != sparse.has_value(),
                        "its parts");
    }
};

}  // namespace perceptron

// A perceptron whose inputs have names, such as a tagger's "suffix=ing".
#pragma once

#include <Eigen/SparseCore>

#include "../layers/dictionary.hpp"
#include "../models/multiclass.hpp"
#include "../models/single.hpp"
#include "../samples/texts.hpp"

namespace perceptron {

/// A sample is the names of the inputs that are 1; a name that comes twice counts twice. Training adds the
/// names that are new, and widens the model for them. Prediction passes them over.
template <class Model>
    requires(Model::ModelParameters::Weights::ColsAtCompileTime == Dynamic)
class Named {
    using Score = typename Model::Score;
    using Names = List<std::string_view>;

public:
    using DefaultRule = typename Model::DefaultRule;

    /// `model` gives the classes, the activation and the threshold. Its first inputs are those of `names`.
    explicit Named(Model model, Dictionary names = {}) : names_(std::move(names)), model_(std::move(model)) {
        widen(model_, names_.size());
    }
    explicit Named(Blank tag) : model_(tag) {}

    const Dictionary& dictionary() const& { return names_; }
    Dictionary dictionary() const&& { return names_; }
    /// Its inputs are the dictionary's, and then some to spare.
    const Model& output() const& { return model_; }
    Model output() const&& { return model_; }

    /// The model's `fit`, on a range of samples. On an error nothing changes.
    template <class Batch = List<Names>, Targets Y = List<int>,
              RuleFor<typename Model::Scalar> R = DefaultRule>
        requires Strings<std::iter_value_t<decltype(std::begin(std::declval<const Batch&>()))>>
    Report fit(const Batch& batch, const Y& targets, const Options& options = {}, const R& rule = {}) {
        Named next = *this;
        detail::CompressedCopy<Score> rows;
        for (const auto& sample : batch) {
            for (const auto& name : sample) rows.add(next.names_.add(std::string_view(name)), 1);
            rows.end_row();
        }
        widen(next.model_, next.names_.size());
        const Index inputs = next.model_.inputs();
        Report report =
            next.model_.fit(Samples<Score>("fit", detail::tidied("fit", rows.view(), inputs), inputs),
                            targets, options, rule);
        *this = std::move(next);
        return report;
    }

    template <Strings X = Names, Arithmetic Target, RuleFor<typename Model::Scalar> R = DefaultRule>
    bool learn(const X& names, Target target, const R& rule = {}) {
        detail::check_rate<typename Model::Scalar>("learn", rule.rate);
        return model_.learn(admitted(names, target, "learn: the target"), target, rule);
    }

    template <Strings X = Names, Arithmetic Target>
    bool correct(const X& names, Target target) {
        return model_.correct(admitted(names, target, "correct: the target"), target);
    }

    template <Strings X = Names>
    typename Model::Output predict(const X& names) const {
        return model_.predict(transform(names));
    }

    template <Strings X = Names>
    typename Model::SampleScores scores(const X& names) const {
        return model_.scores(transform(names));
    }

    /// The sample as the perceptron sees it.
    template <Strings X = Names>
    Eigen::SparseVector<Score> transform(const X& names) const {
        std::vector<int> inputs;
        for (const auto& name : names) inputs.push_back(names_.find(std::string_view(name)));
        std::erase(inputs, Dictionary::absent);
        std::sort(inputs.begin(), inputs.end());
        Eigen::SparseVector<Score> x(model_.inputs());
        x.reserve(detail::size_of(inputs));
        for (const int input : inputs) x.coeffRef(input) += 1;
        return x;
    }

    void fields(auto& archive) {
        archive.kind("kind", "named");
        names_.fields(archive);
        model_.fields(archive);
        archive.require(names_.size() <= model_.inputs(), "its dictionary");
    }

private:
    /// With its new names added, if the target is one that the model takes.
    template <Strings X, Arithmetic Target>
    Eigen::SparseVector<Score> admitted(const X& names, Target target, const char* where) {
        if (detail::targets_of(model_).label(target) < 0) detail::targets_of(model_).refuse(target, where);
        const auto is_new = [&](std::string_view name) { return names_.find(name) == Dictionary::absent; };
        // It grows by half at a time, so that a new name costs no more than a known one on the whole.
        if (const Index needed = names_.size() + std::count_if(std::begin(names), std::end(names), is_new);
            needed > model_.inputs())
            widen(model_,
                  std::max(needed, std::min(3 * needed / 2, max_weights / model_.parameters().neurons())));
        for (const auto& name : names) names_.add(std::string_view(name));
        return transform(names);
    }

    static void widen(Model& model, Index inputs) {
        const Index before = model.inputs();
        if (inputs <= before) return;
        typename Model::ModelParameters wider(model.parameters().neurons(), inputs);
        wider.weights().leftCols(before) = model.parameters().weights();
        wider.bias() = model.parameters().bias();
        std::optional<typename Model::ModelExperience> experience = model.experience();
        if (experience) experience->scaler.widen(inputs);
        model.set_parameters(std::move(wider), std::move(experience));
    }

    Dictionary names_;
    Model model_;
};

}  // namespace perceptron

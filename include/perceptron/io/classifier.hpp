// A model together with the encoding of its files: what the `classify` program trains and saves.
#pragma once

#include "../workflows/familiarity.hpp"
#include "corrections.hpp"
#include "explanation.hpp"
#include "model_file.hpp"
#include "network_fit.hpp"
#include "teaching.hpp"

namespace perceptron {

/// What a classifier makes of one row.
struct Answer {
    std::optional<std::string> label{};  ///< none if the row is rejected
    std::map<std::string, double> probabilities{};
    std::set<std::string>
        accepted{};         ///< the label; or by an operating point for every class, all that pass it
    bool stranger = false;  ///< far from every row of training
    std::vector<std::string> notices{};
};

class Classifier {
public:
    using Plain = Network::Plain;
    using Model = Network::Model;

    Classifier(Encoding encoding, Model model) : Classifier(std::move(encoding), Network{std::move(model)}) {}
    explicit Classifier(Blank /*tag*/) {}

    /// From the labelled rows of a table, with the layers that help.
    template <RuleChoice R = UsualRule>
    static Classifier train(const Table& table, const Options& options = {}, const Choices& choices = {},
                            const R& rule = {}) {
        Encoding encoding(table);
        const Dataset data = encoding.encode(table);
        return train(std::move(encoding), data, options, choices, rule);
    }

    /// From raw texts and their labels.
    template <Strings X = List<std::string_view>, Strings Y = List<std::string_view>,
              RuleChoice R = UsualRule>
    static Classifier train(const X& texts, const Y& labels, const Options& options = {},
                            const Choices& choices = {}, const R& rule = {}) {
        LabelledTexts all{texts};
        for (const auto& label : labels) {
            const std::string_view name = detail::trimmed_label(label);
            if (name.empty()) detail::fail("train: the label of text ", all.labels.rows.size(), " is empty");
            all.labels.rows.push_back(all.labels.words.add(name, 0));
        }
        if (all.texts.size() != detail::size_of(all.labels.rows))
            detail::fail("train: there are ", all.texts.size(), " texts but ", all.labels.rows.size(),
                         " labels");
        Encoding encoding("train", all);
        const Dataset data = encoding.encode(std::move(all));
        return train(std::move(encoding), data, options, choices, rule);
    }

    /// From rows that have been encoded.
    template <RuleChoice R = UsualRule>
    static Classifier train(Encoding encoding, const Dataset& data, const Options& options = {},
                            const Choices& choices = {}, const R& rule = {}) {
        if (choices.aim) aimed_class(encoding, *choices.aim);
        if (choices.aim && !options.calibrate)
            detail::fail("train: an operating point is in log-odds, so it needs calibrate");
        if (choices.aim && choices.threshold > 0)
            detail::fail(
                "train: a threshold would reject rows that the operating point counts on; give one of them");
        detail::NetworkFit fit(data, encoding.classes().size(), options, choices, rule);
        Classifier classifier(std::move(encoding), fit.run());
        classifier.set_threshold(choices.threshold);
        if (options.calibrate) classifier.set_familiar(data, options.sample_weights);
        if (choices.aim)
            classifier.decision_.point = classifier.cross_validated_point(
                *choices.aim, data, options, [&](const std::vector<int>& held) { return fit.run(held); });
        return classifier;
    }

    const Encoding& encoding() const& { return encoding_; }
    Encoding encoding() const&& { return encoding_; }
    const Network& network() const& { return network_; }
    Network network() const&& { return network_; }

    /// What stands in front of the perceptron, in a few words.
    std::string layers() const { return network_.layers(); }

    const Decision& decision() const { return decision_; }

    /// This and the next two leave the probabilities as they are.
    void set_threshold(double threshold) {
        if (!kernels::is_finite(threshold) || threshold < 0)
            detail::fail("the threshold must be finite and >= 0");
        decision_.threshold = threshold;
    }

    /// Finds the cut-off on labelled rows that it has not been trained on.
    void set_operating_point(const Aim& aim, const Dataset& data) {
        decision_.point = claims_on(aim, data, labelled_rows(data, {})).point_for(aim);
    }

    void clear_operating_point() { decision_.point.reset(); }

    /// Takes the labelled rows as the usual ones, against which it knows strangers and explains. `train` does
    /// this.
    void set_familiar(const Dataset& data, const std::vector<double>& weights = {}) {
        const std::vector<int> rows = labelled_rows(data, weights);
        detail::TypicalRows typical(encoding_, data, rows);
        familiarity_ =
            detail::Familiarity(data.view("set_familiar", encoding_.inputs()), rows, encoding_.quantities());
        typical_ = std::move(typical);
    }

    /// For each row, whether it is far from all that are familiar. A threshold or an operating point rejects
    /// those.
    std::vector<bool> strangers(const Dataset& data) const {
        std::vector<std::uint8_t> found(detail::extent(data.rows()));
        familiarity_.mark(data.view("predict", encoding_.inputs()), found);
        const bool lone_text = encoding_.inputs() == 0;
        detail::in_parallel(
            data.rows(), detail::Order{data.rows()}.work(lone_text ? 2000 * detail::nanosecond : 0),
            [&](Index begin, Index end) {
                for (Index i = begin; i < end; ++i) {
                    const bool strange = found[detail::extent(i)] != 0 ||
                                         (lone_text && network_.words->strange(data.texts, i));
                    found[detail::extent(i)] =
                        strange && !corrections_.find(data, i) && !data.is_empty(i) ? 1 : 0;
                }
            });
        return {found.begin(), found.end()};
    }

    /// Rows x classes.
    Eigen::MatrixXd scores(const Dataset& data) const { return scores(data, {data.rows()}); }

    /// Calls `use(row, its class, its scores)` for each row, in memory that does not grow with them.
    void for_each_row(const Dataset& data,
                      const std::invocable<Index, std::optional<int>, std::span<double>> auto& use) const {
        const std::vector<bool> barred = decision_.wary() ? strangers(data) : std::vector<bool>();
        for_each_scored(data, {data.rows()}, [&](Index row, std::span<double> z) {
            const std::optional<int> told = corrections_.find(data, row);
            const bool rejected = data.is_empty(row) || (!barred.empty() && barred[detail::extent(row)]);
            use(row, rejected ? std::nullopt : told ? told : decision_(z), z);
        });
    }

    /// The class of each row, as a place in `encoding().classes()`; nothing where it is rejected or empty.
    std::vector<std::optional<int>> classify(const Dataset& data) const {
        std::vector<std::optional<int>> labels;
        for_each_row(data,
                     [&](Index, std::optional<int> label, std::span<double>) { labels.push_back(label); });
        return labels;
    }

    /// Rows x classes. They mean what they say only if the fit was calibrated, as it is by default.
    Eigen::MatrixXd probabilities(const Dataset& data) const {
        const Eigen::Matrix<double, Dynamic, Dynamic, Eigen::ColMajor> z = scores(data);
        Eigen::MatrixXd chances(z.rows(), z.cols());
        Softmax{}(ScoreBlock<double>(z.data(), z.rows(), z.cols(), Eigen::OuterStride<>(z.rows())), 0.0,
                  chances);
        return chances;
    }

    /// The label of each row of a file.
    std::vector<std::optional<std::string>> predict_file(Source source,
                                                         const TableOptions& options = {}) const {
        std::vector<std::optional<std::string>> labels;
        for (const std::optional<int> label : classify(encoding_.read(std::move(source), options)))
            labels.push_back(name_of(label));
        return labels;
    }

    /// The label of one row. Its cells have names, or are in the order of the training table, with or without
    /// its label.
    std::optional<std::string> predict(const std::vector<Cell>& row) const {
        return name_of(classify(encoding_.encode_row(row)).front());
    }

    Answer answer(const std::vector<Cell>& row) const {
        const Dataset data = encoding_.encode_row(row);
        Answer answer{.stranger = strangers(data)[0], .notices = data.notices};
        if (answer.stranger) answer.notices.emplace_back("the row is far from every row of training");
        for_each_row(data, [&](Index, std::optional<int> label, std::span<double> z) {
            if ((answer.label = name_of(label))) answer.accepted.insert(*answer.label);
            const std::vector<std::string>& names = encoding_.classes().names();
            const Eigen::VectorXd chances =
                Softmax{}(Eigen::VectorXd::Map(z.data(), detail::size_of(z)).eval(), 0.0);
            for (Index k = 0; const std::string& name : names)
                answer.probabilities.emplace_hint(answer.probabilities.end(), name, chances[k++]);
            if (!label || !decision_.point || decision_.point->label != OperatingPoint::every_class) return;
            const LogOdds odds(z);
            for (Index k = 0; const std::string& name : names) {
                if (odds(k++) >= decision_.point->cut) answer.accepted.insert(name);
            }
        });
        return answer;
    }

    Explanation explain(const std::vector<Cell>& row) const { return explain(encoding_.encode_row(row), 0); }

    Explanation explain(const Dataset& data, Index row) const {
        if (row < 0 || row >= data.rows()) detail::fail("explain: there is no row ", row);
        Eigen::RowVectorXd z = scores(data, {1, {}, row});
        const std::optional<int> told = corrections_.find(data, row);
        const int label = told ? *told : decision_(detail::span_of(z)).value_or(Argmax{}(z, 0.0));
        const auto rival = static_cast<int>(kernels::largest(z.data(), z.size(), label));
        Explanation result{
            *name_of(label), *name_of(rival), z[label] - z[rival],
            detail::parts_of(network_, encoding_, typical_, data, static_cast<int>(row), label, rival)};
        const double raised = z[label] - network_.scores(data, {1, {}, row})(0, label);
        if (raised > 0) result.parts.push_back({"(a correction)", raised, Explanation::Part::other});
        return result;
    }

    /// One short step towards the label, as for a row of new training data. A new label adds a class. Returns
    /// whether the answer was wrong.
    bool learn(const std::vector<Cell>& row, const Cell& label) {
        return teach(row, label, detail::Lesson::sample);
    }

    /// The same, and from now on this row gets this label.
    bool correct(const std::vector<Cell>& row, const Cell& label) {
        return teach(row, label, detail::Lesson::correction);
    }

    void fields(auto& archive) {
        archive.kind("kind", "classifier");
        encoding_.fields(archive);
        network_.fields(archive);
        check_sizes();
        if (archive.version() == 1) return take_over_threshold();
        decision_.fields(archive, network_.classes());
        familiarity_.fields(archive, encoding_.inputs());
        typical_.fields(archive, encoding_.inputs());
        corrections_.fields(archive, network_.classes());
        new_classes_.fields(archive, network_.classes());
    }

    /// For `to_source`.
    const detail::Familiarity& familiarity() const { return familiarity_; }
    const detail::Corrections& corrections() const { return corrections_; }

private:
    Classifier(Encoding encoding, Network network)
        : encoding_(std::move(encoding)), network_(std::move(network)) {
        check_sizes();
        if (network_.dense) take_over_threshold();
    }

    /// A perceptron's own threshold is the decision's from here on.
    void take_over_threshold() {
        decision_.threshold = network_.output().threshold();
        network_.set_threshold(0);
    }

    static std::vector<int> labelled_rows(const Dataset& data, const std::vector<double>& weights) {
        std::vector<int> rows = detail::Order{detail::size_of(data.labels)}.numbers();
        std::erase_if(rows, [&](int i) {
            return data.labels[detail::extent(i)] < 0 ||
                   (!weights.empty() && weights.at(detail::extent(i)) == 0);
        });
        return rows;
    }

    static int aimed_class(const Encoding& encoding, const Aim& aim) {
        aim.check();
        const int label =
            aim.label.empty() ? OperatingPoint::every_class : encoding.classes().find(aim.label);
        if (label < 0 && !aim.label.empty())
            detail::fail("the aim is for ", cite(aim.label), ", which is not one of the classes");
        return label;
    }

    /// Each of four folds is judged by a network like its own, from `trained_without(those rows)`.
    OperatingPoint cross_validated_point(
        const Aim& aim, const Dataset& data, const Options& options,
        const std::function<Network(const std::vector<int>&)>& trained_without) const {
        detail::Claims claims(aimed_class(encoding_, aim));
        const std::vector<int> fold_of =
            stratified_folds(data.labels, 4, options.seed + 1, first_copies(data));
        Classifier other = *this;
        for (int fold = 0; fold < 4 && !claims.plenty(); ++fold) {
            std::vector<int> held;
            std::vector<int> rest;
            for (const int row : labelled_rows(data, options.sample_weights))
                (fold_of[detail::extent(row)] == fold ? held : rest).push_back(row);
            other.network_ = trained_without(held);
            claims.add(other.claims_on(aim, data, held), other.claims_on(aim, data, rest),
                       claims_on(aim, data, rest));
        }
        return claims.point_for(aim);
    }

    detail::Claims claims_on(const Aim& aim, const Dataset& data, const std::vector<int>& rows) const {
        detail::Claims claims(aimed_class(encoding_, aim));
        const std::vector<bool> barred = strangers(data);
        // The claims of every class are many to a row.
        const std::vector<int> some =
            detail::Order::of(rows).thinned((Index{1} << 21) / (aim.label.empty() ? network_.classes() : 1));
        for_each_scored(data, detail::Order::of(some), [&](Index row, std::span<double> z) {
            claims.add(z, data.labels[detail::extent(row)],
                       !barred[detail::extent(row)] && Decision{decision_.threshold}(z));
        });
        return claims;
    }

    /// A corrected row's label leads by at least 1.
    Eigen::MatrixXd scores(const Dataset& data, detail::Order rows) const {
        Eigen::MatrixXd z = network_.scores(data, rows);
        for (Index i = 0; i < z.rows(); ++i) {
            const std::optional<int> told = corrections_.find(data, rows[i]);
            if (!told) continue;
            const double own = std::exchange(z(i, *told), std::numeric_limits<double>::lowest());
            z(i, *told) = std::max(own, z.row(i).maxCoeff() + 1);
        }
        return z;
    }

    void for_each_scored(const Dataset& data, detail::Order rows, const auto& use) const {
        const Index together = std::max<Index>((Index{1} << 21) / network_.classes(), 1);
        for (Index first = 0; first < rows.count; first += together) {
            RowMatrix<double> z = scores(data, rows.part(first, together));
            for (Index i = 0; i < z.rows(); ++i)
                use(rows[first + i], std::span(&z(i, 0), detail::extent(z.cols())));
        }
    }

    /// What can fail comes before any change; or for a new class, it is tried on a copy.
    bool teach(const std::vector<Cell>& row, const Cell& name, detail::Lesson lesson) {
        const std::string text(detail::trimmed_label(name.text));
        const int label = encoding_.classes().find(text);
        if (label < 0) {
            if (detail::is_missing(text)) detail::fail("the label is missing");
            Classifier wider = *this;
            wider.encoding_ = encoding_.with_class(text);
            detail::add_class(wider.network_);
            wider.new_classes_.add();
            wider.teach(row, name, lesson);
            *this = std::move(wider);
            return true;
        }
        const Dataset data = encoding_.encode_row(row);
        const std::optional<int> before = classify(data)[0];
        detail::NewClasses counted = new_classes_;
        detail::teach(network_, data, label, counted.lesson_for(network_, label, before, lesson));
        new_classes_ = std::move(counted);
        lesson == detail::Lesson::correction ? corrections_.remember(data, 0, label)
                                             : corrections_.forget(data, 0, label);
        return before != label;
    }

    void check_sizes() const {
        if (network_.inputs() != encoding_.inputs() || network_.classes() != encoding_.classes().size())
            detail::fail("the model and its encoding differ in size");
        if (network_.words && network_.text_columns() != encoding_.text_columns())
            detail::fail("the model and its encoding differ in their columns of text");
    }

    std::optional<std::string> name_of(std::optional<int> label) const {
        return label ? std::optional(encoding_.classes().names()[detail::extent(*label)]) : std::nullopt;
    }

    Encoding encoding_;
    Network network_;
    Decision decision_;
    detail::Familiarity familiarity_;
    detail::TypicalRows typical_;
    detail::Corrections corrections_;
    detail::NewClasses new_classes_;
};

}  // namespace perceptron

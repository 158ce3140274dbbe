// classify train, for a file that fits in memory.
#pragma once

#include <perceptron/workflows/cross_validation.hpp>

#include "report.hpp"

namespace classify {

/// Prints the classes with their counts. `counts` has one more entry, for the rows without a label.
inline void describe_labels(const Encoding& encoding, const std::vector<Index>& counts) {
    std::vector<std::string> classes;
    for (const std::string& name : encoding.classes().names())
        classes.push_back(name + " (" + std::to_string(counts[classes.size()]) + ")");
    std::cout << "classes:  " << classes.size() << ": " << some_of(classes) << '\n';
    if (counts.back() > 0) std::cout << "skipped:  " << counts.back() << " row(s) without a label\n";
}

inline void describe_table(const Table& table, const Encoding& encoding) {
    std::cout << "rows:     " << table.rows() << ", with " << table.used_columns() << " columns separated by "
              << (table.separator() == '\t'  ? "tabs"
                  : table.separator() == ' ' ? "spaces"
                                             : cite(std::string{table.separator()}))
              << (table.has_header() ? ", under a header" : ", and no header")
              << "\nlabel:    " << table.describe(table.label_column()) << '\n';
    std::map<Role, std::vector<std::string>> names;
    std::vector<std::string> gaps;
    for (Index j = 0; j < table.used_columns(); ++j) {
        const Column& column = encoding.columns()[static_cast<std::size_t>(j)];
        const std::string name = column.name.empty() ? std::to_string(j + 1) : column.name;
        names[column.role].push_back(
            column.role == Role::text ? name + " (" + std::to_string(column.inputs()) + " values)" : name);
        Index missing = 0;
        for (const auto& word : table.words(j).all()) missing += table.is_missing(word.text) ? word.count : 0;
        if (missing > 0 && column.inputs() > 0)
            gaps.push_back(std::to_string(missing) + " in " + (column.name.empty() ? "column " : "") + name);
    }
    for (const auto& [role, title] :
         {std::pair(Role::number, "numbers:  "), std::pair(Role::text, "text:     "),
          std::pair(Role::unused, "left out: ")}) {
        if (names.contains(role))
            std::cout << title << names[role].size() << " column(s): " << some_of(names[role]) << '\n';
    }
    std::cout << "missing:  "
              << (gaps.empty() ? "none"
                               : some_of(gaps) + " (a number takes the mean; text takes no category)")
              << '\n';
}

inline void describe_libsvm(Index rows, const LibsvmShape& shape) {
    std::cout << "rows:     " << rows << ", in LIBSVM format\ninputs:   " << shape.inputs
              << ", numbered from " << shape.base << '\n';
}

inline void refuse_table_options(const Arguments& arguments) {
    const TableOptions& table = arguments.table;
    if (!table.label.empty() || !table.ignore.empty() || !table.text.empty() || !table.numeric.empty()) {
        throw UsageError(arguments.file + " is a LIBSVM file, which has no columns to name");
    }
}

inline std::pair<Encoding, Dataset> read_training_file(const Arguments& arguments) {
    Lines lines(open(arguments.file));
    if (arguments.table.separator == 0 && is_libsvm(lines)) {
        refuse_table_options(arguments);
        LibsvmData file = read_libsvm(lines);
        const Encoding encoding(lines.source().name(), file.classes, file.shape);
        describe_libsvm(file.samples.rows(), file.shape);
        return {encoding, encoding.encode(std::move(file))};
    }
    const Table table(lines, arguments.table);
    const Encoding encoding(table);
    describe_table(table, encoding);
    return {encoding, encoding.encode(table)};
}

inline Options training_options(const Arguments& arguments, const Encoding& encoding) {
    Options options = arguments.training;
    for (const std::string& item : arguments.class_weights) {
        const std::size_t equals = item.rfind('=');
        const int label = equals == std::string::npos ? -1 : encoding.classes().find(item.substr(0, equals));
        const std::optional<double> weight = parse_number(item.substr(equals + 1));
        if (label < 0 || !weight)
            throw UsageError("--class-weights needs CLASS=NUMBER, not " + cite(item) + "; the classes are " +
                             some_of(encoding.classes().names()));
        options.class_weights.resize(encoding.classes().names().size(), 1);
        options.class_weights[static_cast<std::size_t>(label)] = *weight;
    }
    return options;
}

/// Prints the results, then writes the model and the report.
/// `data` need only be typical of the training rows.
inline void conclude(const Arguments& arguments, const Classifier& classifier, const Dataset& data,
                     const Results& results, const Curves& curves) {
    const std::vector<Influence> strongest = influences(classifier, data, 25);
    print_results(results);
    print_influences(strongest, classifier.encoding().classes());
    if (arguments.model.empty()) {
        std::cout << "\nThe model was not saved; --model OUT saves it.\n";
    } else {
        save(arguments.model, classifier);
        std::cout << "\nsaved the model, trained on all rows, to " << printable(arguments.model) << '\n';
    }
    if (arguments.report.empty()) return;
    replace_file(arguments.report, report_page(arguments.file, classifier, data, results, strongest, curves));
    std::cout << "wrote the report to " << printable(arguments.report) << '\n';
}

class Training {
public:
    Training(const Arguments& arguments, std::pair<Encoding, Dataset> file)
        : arguments_(arguments),
          encoding_(std::move(file.first)),
          data_(std::move(file.second)),
          options_(training_options(arguments, encoding_)) {
        std::vector<Index> counts(encoding_.classes().names().size() + 1);
        for (const int label : data_.labels) {
            ++(label < 0 ? counts.back() : counts[static_cast<std::size_t>(label)]);
            labels_.push_back(std::max(label, 0));
            options_.sample_weights.push_back(label < 0 ? 0 : 1);
        }
        describe_labels(encoding_, counts);
        std::cout.flush();
        notify(data_.notices);
        notify(encoding_.notices());
    }

    void run() {
        if (!arguments_.test.empty()) {
            const Classifier classifier = fit(options_);
            return conclude(arguments_, classifier, data_,
                            evaluate_file(classifier, arguments_.test, arguments_.table), curves_);
        }
        if (arguments_.folds > 0) {
            const auto predicted = std::visit(
                [&](const auto& model, const auto& samples) {
                    return cross_validate(model, samples, labels_, arguments_.folds, options_,
                                          arguments_.rule);
                },
                untrained(), data_.samples);
            const Results results =
                measure(predicted, "rows, each predicted by " + std::to_string(arguments_.folds) +
                                       "-fold cross-validation");
            return conclude(arguments_, fit(options_), data_, results, curves_);
        }
        const Classifier partial = fit(hold_back());
        const Results results = measure(partial.classify(data_), "rows held back from training");
        const Curves curves = curves_;
        held_back_.clear();
        conclude(arguments_, arguments_.model.empty() ? partial : fit(options_), data_, results, curves);
    }

private:
    Classifier::Model untrained() const {
        const Classifier::Plain plain(arguments_.units > 0 ? arguments_.units : encoding_.inputs(),
                                      encoding_.classes().size(), arguments_.threshold);
        return arguments_.units > 0 ? Classifier::Model(Layered(encoding_.inputs(), plain)) : plain;
    }

    /// Picks one labelled row in four from each class, and returns the options that leave them out.
    Options hold_back() {
        std::vector<int> labelled = data_.labels;
        std::erase(labelled, Dataset::unlabelled);
        const std::vector<int> folds = stratified_folds(
            labelled, static_cast<int>(std::min<std::size_t>(4, labelled.size())), options_.seed);
        Options options = options_;
        auto fold = folds.begin();
        for (std::size_t i = 0; i < labels_.size(); ++i) {
            held_back_.push_back(data_.labels[i] >= 0 && *fold++ == 0);
            if (held_back_[i]) options.sample_weights[i] = 0;
        }
        return options;
    }

    Results measure(const std::vector<std::optional<int>>& predicted, const std::string& what) const {
        Evaluation evaluation(encoding_);
        evaluation.add(data_, predicted, [&](std::size_t i) {
            return held_back_.empty() ? data_.labels[i] >= 0 : held_back_[i];
        });
        const ConfusionMatrix matrix = evaluation.matrix(arguments_.file);
        return {matrix, evaluation.names(), std::to_string(matrix.samples()) + " " + what};
    }

    Classifier fit(const Options& options) {
        const double rows =
            std::accumulate(options.sample_weights.begin(), options.sample_weights.end(), 0.0);
        const bool tracing = !arguments_.report.empty() && !held_back_.empty();
        curves_ = {};
        Classifier::Model model = untrained();
        const Report report = std::visit(
            [&]<class Model>(Model& chosen, const auto& samples) {
                ProgressBar bar;
                const EpochCallback<Model> watch = [&](const Model& now, const Report& so_far) {
                    // Most fits end long before the limit, at an epoch that cannot be foreseen.
                    bar.show(so_far.epochs / std::min<double>(options.epochs, so_far.epochs + 8),
                             "epoch " + std::to_string(so_far.epochs) + ", " +
                                 std::to_string(so_far.mistakes.back()) + " mistakes");
                    if (tracing)
                        curves_.held_back.push_back(
                            100 * (1 - measure(now.predict(samples), "").matrix.accuracy()));
                    return true;
                };
                return chosen.fit(samples, labels_, options, arguments_.rule,
                                  tracing || ProgressBar::visible() ? watch : nullptr);
            },
            model, data_.samples);
        for (const Index mistakes : report.mistakes)
            curves_.training.push_back(100 * static_cast<double>(mistakes) / rows);
        std::cout << "training: " << fixed(rows, 0) << " rows. " << report.summary() << '\n';
        return {encoding_, std::move(model)};
    }

    const Arguments& arguments_;
    Encoding encoding_;
    Dataset data_;
    Options options_;
    std::vector<int> labels_;  ///< with 0, at weight 0, where there is none
    std::vector<bool> held_back_;
    Curves curves_;
};

}  // namespace classify

// classify train, for a file that fits in memory.
#pragma once

#include "evaluation.hpp"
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
        names[column.role].push_back(column.role == Role::text
                                         ? name + " (" + std::to_string(column.categories.size()) + " values)"
                                         : name);
        const Index missing = table.gaps(j);
        if (missing > 0 && column.gaps)
            gaps.push_back(std::to_string(missing) + " in " + (column.name.empty() ? "column " : "") + name);
    }
    for (const auto& [role, title] :
         {std::pair(Role::number, "numbers:  "), std::pair(Role::date, "dates:    "),
          std::pair(Role::text, "text:     "), std::pair(Role::words, "words:    "),
          std::pair(Role::unused, "left out: ")}) {
        if (names.contains(role))
            std::cout << title << names[role].size() << " column(s): " << some_of(names[role]) << '\n';
    }
    std::cout << "missing:  " << (gaps.empty() ? "none" : some_of(gaps) + " (a gap is an input of its own)")
              << '\n';
}

inline void describe_libsvm(Index rows, const Encoding& encoding) {
    const LibsvmShape shape = encoding.libsvm_shape().value();
    std::cout << "rows:     " << rows << ", in LIBSVM format\ninputs:   " << shape.inputs
              << ", numbered from " << shape.base
              << (encoding.inputs() < shape.inputs
                      ? ", of which " + std::to_string(encoding.inputs()) + " occur\n"
                      : "\n");
}

inline bool names_columns(const TableOptions& table) {
    return !table.label.empty() || !table.ignore.empty() || !table.text.empty() || !table.numeric.empty() ||
           !table.words.empty();
}

inline void refuse_table_options(const Arguments& arguments) {
    if (names_columns(arguments.table))
        throw UsageError(arguments.file + " is a LIBSVM file, which has no columns to name");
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
                     const Results& results, const std::vector<double>& mistakes) {
    const std::vector<Influence> strongest = influences(classifier, data, 25);
    print_results(results);
    print_influences(strongest, classifier.encoding().classes());
    if (arguments.model.empty()) {
        std::cout << "\nThe model was not saved; --model OUT saves it.\n";
    } else {
        save(path_of(arguments.model), classifier);
        std::cout << "\nsaved the model, trained on all rows, to " << printable(arguments.model) << '\n';
    }
    if (arguments.report.empty()) return;
    replace_file(path_of(arguments.report),
                 report_page(arguments.file, classifier, data, results, strongest, mistakes));
    std::cout << "wrote the report to " << printable(arguments.report) << '\n';
}

inline bool is_one_fit(const Network& network) {
    return !network.dense || (network.behind<TableLayers<>>() == nullptr && !network.sparse);
}

inline Index labelled_rows(const Dataset& data) {
    return data.rows() - std::count(data.labels.begin(), data.labels.end(), Dataset::unlabelled);
}

class Training {
public:
    explicit Training(const Arguments& arguments) : arguments_(arguments), rule_(arguments.rule) {
        read();
        options_ = training_options(arguments, encoding_);
        if (arguments.textbook && encoding_.classes().size() == 2 && !rule_.delta) rule_.delta = false;
        std::vector<Index> counts(encoding_.classes().names().size() + 1);
        for (const int label : data_.labels)
            ++(label < 0 ? counts.back() : counts[static_cast<std::size_t>(label)]);
        describe_labels(encoding_, counts);
        std::cout.flush();
        notify(data_.notices);
        notify(encoding_.notices());
    }

    void run() {
        if (!arguments_.test.empty()) {
            const Classifier classifier = fit(encoding_, data_, {}, true);
            return conclude(arguments_, classifier, data_,
                            evaluate_file(classifier, arguments_.test, arguments_.table), mistakes_);
        }
        // Without --folds, one fold of four is tried.
        const Index labelled = labelled_rows(data_);
        const int folds =
            arguments_.folds > 0 ? arguments_.folds : static_cast<int>(std::min<Index>(4, labelled));
        const std::vector<int> fold_of =
            stratified_folds(data_.labels, folds, options_.seed, first_copies(data_));
        const bool on_all = arguments_.folds > 0 || !arguments_.model.empty() || arguments_.textbook;
        if (table_) data_ = {{}, std::move(data_.labels), {}, {}};  // each fold has its own
        Evaluation evaluation(encoding_);
        std::optional<std::pair<Classifier, Dataset>> last;
        for (int fold = 0; fold < folds && (arguments_.folds > 0 || !last); ++fold) {
            const auto held = [&](std::size_t i) { return fold_of[i] == fold && data_.labels[i] >= 0; };
            std::vector<int> rows;
            for (std::size_t i = 0; i < fold_of.size(); ++i) {
                if (fold_of[i] != fold && data_.labels[i] >= 0) rows.push_back(static_cast<int>(i));
            }
            if (rows.empty() || std::ssize(rows) == labelled) continue;
            // Nothing is learned from the rows that are held back, not even a fill value or a category.
            const Encoding encoding = table_ ? encoding_.learned_from(*table_, rows) : encoding_;
            last.reset();
            Dataset data = table_ ? encoding.encode(*table_) : data_;
            Classifier classifier = fit(encoding, data, rows, !on_all);
            evaluation.add(classifier, data, held);
            last.emplace(std::move(classifier), std::move(data));
        }
        if (!last)
            throw std::runtime_error(
                arguments_.file +
                ": its rows are all copies of one, so none can be held back (option: test)");
        const std::string what = arguments_.folds > 0 ? " rows, each predicted by " + std::to_string(folds) +
                                                            "-fold cross-validation"
                                                      : " rows held back from training";
        const Results results = evaluation.results(arguments_.file, what);
        if (!on_all) return conclude(arguments_, last->first, last->second, results, mistakes_);
        last.reset();
        if (table_) data_ = encoding_.encode(*table_);
        table_.reset();
        const Classifier classifier = fit(encoding_, data_, {}, true);
        conclude(arguments_, classifier, data_, results, mistakes_);
    }

private:
    void read() {
        Lines lines(open(arguments_.file));
        if (arguments_.table.separator == 0 && is_libsvm(lines)) {
            refuse_table_options(arguments_);
            LibsvmData file = read_libsvm(lines);
            std::vector<int> used;
            file.list_inputs(used);
            encoding_ = Encoding(lines.source().name(), file.classes, file.shape, std::move(used));
            describe_libsvm(file.samples.rows(), encoding_);
            data_ = encoding_.encode(std::move(file));
            return;
        }
        if (arguments_.table.separator == 0 && !names_columns(arguments_.table) && is_fasttext(lines)) {
            LabelledTexts file = read_text_lines(lines);
            encoding_ = Encoding(lines.source().name(), file);
            std::cout << "rows:     " << file.texts.size() << ", in fastText's format\n";
            data_ = encoding_.encode(std::move(file));
            return;
        }
        const Table& table = table_.emplace(lines, arguments_.table);
        encoding_ = Encoding(table);
        describe_table(table, encoding_);
        data_ = encoding_.encode(table);
        // Free text has nothing to learn for each fold but its words, which are the model's.
        if (!arguments_.test.empty() || encoding_.inputs() == 0) table_.reset();
    }

    /// On these rows, or on all that have a label.
    Classifier fit(const Encoding& encoding, const Dataset& data, const std::vector<int>& rows,
                   bool announce) {
        Options options = options_;
        if (!rows.empty()) options.sample_weights.assign(data.labels.size(), 0);
        for (const int row : rows) options.sample_weights[static_cast<std::size_t>(row)] = 1;
        const Index count = rows.empty() ? labelled_rows(data) : std::ssize(rows);
        Report report;
        Choices choices = arguments_.choices;
        std::optional<ProgressBar> bar(std::in_place);
        choices.on_epoch = [&](const Report& so_far) {
            report = so_far;
            // Most fits end long before the limit, at an epoch that cannot be foreseen.
            bar->show(so_far.epochs / std::min<double>(options.epochs, so_far.epochs + 4),
                      "epoch " + std::to_string(so_far.epochs) + ", " +
                          std::to_string(so_far.mistakes.back()) + " mistakes");
        };
        Classifier classifier = Classifier::train(encoding, data, options, choices, rule_);
        bar.reset();
        if (!announce) return classifier;
        for (const Index mistakes : report.mistakes)
            mistakes_.push_back(100 * static_cast<double>(mistakes) / static_cast<double>(count));
        std::cout << "training: " << count << " rows."
                  << (is_one_fit(classifier.network()) ? " " + report.summary() : "")
                  << "\nlayers:   " << classifier.layers() << '\n';
        if (const std::optional<OperatingPoint>& point = classifier.decision().point)
            std::cout << "cut-off:  a probability of " << 1 / (1 + std::exp(-point->cut))
                      << ", found on rows held back\n";
        if (arguments_.textbook && classifier.network().is_plain() && encoding.classes().size() == 2 &&
            encoding.inputs() <= 20) {
            const Classifier::Plain& plain = classifier.network().output();
            std::cout << "weights: ";
            for (const double weight : plain.weights().row(1) - plain.weights().row(0))
                std::cout << ' ' << weight;
            std::cout << ", bias " << plain.bias()[1] - plain.bias()[0] << '\n';
        }
        return classifier;
    }

    const Arguments& arguments_;
    ChosenRule rule_;
    std::optional<Table> table_;  ///< none for a LIBSVM file, and once it has been encoded for the last time
    Encoding encoding_;
    Dataset data_;
    Options options_;
    std::vector<double> mistakes_;  ///< per cent, in each epoch of the last perceptron that was trained
};

}  // namespace classify

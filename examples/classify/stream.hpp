// classify train --stream, for a LIBSVM file of any size.
#pragma once

#include "train.hpp"

namespace classify {

/// A first pass finds the width, the labels, and where pieces of the file start. An epoch then reads the
/// pieces in random order, a few dozen at a time, so that a file sorted by class does no harm.
class StreamedTraining {
public:
    explicit StreamedTraining(const Arguments& arguments) : arguments_(arguments) {
        refuse_table_options(arguments);
        Lines lines(open(arguments.file));
        if (arguments.file == "-" || !std::filesystem::is_regular_file(path_of(arguments.file)))
            throw UsageError("--stream reads its file several times, so it cannot be a pipe");
        if (!is_libsvm(lines))
            throw UsageError("--stream needs a LIBSVM file, and " + arguments.file + " is not one");
        LibsvmLabels labels;
        Index rows = 0;
        Index highest = 0;
        int base = 1;
        std::vector<int> used;
        for (;;) {
            const Index start = lines.offset();
            const LibsvmData piece = read_libsvm(lines, std::nullopt, Index{1} << 17);
            if (piece.samples.rows() == 0) break;
            pieces_.push_back({start, lines.offset() - start, rows, piece.samples.rows()});
            rows += piece.samples.rows();
            highest = std::max(highest, piece.shape.inputs + piece.shape.base - 1);
            base = std::min(base, piece.shape.base);
            piece.list_inputs(used, piece.shape.base);
            for (const auto& [value, label] : piece.classes)
                labels.try_emplace(value, LibsvmLabel{label.spelling}).first->second.rows += label.rows;
            if (std::ssize(labels) > max_classes) break;
        }
        const LibsvmShape shape{highest + 1 - base, base};
        for (int& index : used) index -= base;
        encoding_ = Encoding(arguments.file, labels, shape, std::move(used));
        std::vector<Index> counts(encoding_.classes().names().size());
        for (const auto& [value, label] : labels)
            counts[static_cast<std::size_t>(encoding_.classes().find(label.spelling))] += label.rows;
        counts.push_back(rows - std::accumulate(counts.begin(), counts.end(), Index{0}));
        describe_libsvm(rows, encoding_);
        describe_labels(encoding_, counts);
    }

    void run() {
        if (!arguments_.test.empty()) {
            const Classifier classifier = fit(false);
            return conclude(arguments_, classifier, typical_, evaluate_file(classifier, arguments_.test, {}),
                            curves_);
        }
        const Classifier partial = fit(true);
        Evaluation evaluation(encoding_);
        for_each_group(0, [&](const Dataset& data, const std::vector<bool>& held_back) {
            evaluation.add(partial, data, [&](std::size_t i) { return held_back[i] && data.labels[i] >= 0; });
        });
        const Results results = evaluation.results(arguments_.file, " rows held back from training");
        const std::vector<double> curves = curves_;
        conclude(arguments_, arguments_.model.empty() ? partial : fit(false), typical_, results, curves);
    }

private:
    struct Piece {
        Index start;
        Index bytes;
        Index first_row;
        Index rows;
    };

    /// Calls `use(rows, which of them are among the one in four to hold back)`,
    /// and keeps the first as `typical_`.
    void for_each_group(int epoch, const std::function<void(const Dataset&, const std::vector<bool>&)>& use) {
        constexpr std::size_t group = 64;
        std::vector<int> order(pieces_.size());
        std::iota(order.begin(), order.end(), 0);
        if (arguments_.training.shuffle)
            Random{arguments_.training.seed + static_cast<std::uint64_t>(epoch)}.shuffle(order);
        std::ifstream file(path_of(arguments_.file), std::ios::binary);
        for (std::size_t first = 0; first < order.size(); first += group) {
            std::string text;
            std::vector<bool> held_back;
            for (std::size_t i = first; i < std::min(first + group, order.size()); ++i) {
                const Piece& piece = pieces_[static_cast<std::size_t>(order[i])];
                text.append(static_cast<std::size_t>(piece.bytes) + 1, '\n');
                file.seekg(piece.start).read(&text.back() - piece.bytes, piece.bytes);
                Random random{arguments_.training.seed ^ static_cast<std::uint64_t>(piece.first_row)};
                for (Index row = 0; row < piece.rows; ++row) held_back.push_back(random.below(4) == 0);
            }
            std::istringstream stream(std::move(text));
            Dataset data = encoding_.read({stream, arguments_.file});
            if (!file || data.labels.size() != held_back.size())
                throw std::runtime_error(arguments_.file + ": it changed while it was being read");
            use(data, held_back);
            if (first == 0) typical_ = std::move(data);
        }
    }

    Classifier fit(bool holding_back) {
        const Options options = training_options(arguments_, encoding_);
        Stream stream(
            Classifier::Plain(encoding_.inputs(), encoding_.classes().size(), arguments_.choices.threshold),
            options, arguments_.rule);
        Random random{options.seed};
        curves_ = {};
        for (int epoch = 0; epoch < options.epochs; ++epoch) {
            ProgressBar bar;
            double done = 0;
            for_each_group(epoch, [&](const Dataset& data, const std::vector<bool>& held_back) {
                std::vector<int> order;
                for (std::size_t i = 0; i < data.labels.size(); ++i) {
                    if (data.labels[i] >= 0 && !(holding_back && held_back[i]))
                        order.push_back(static_cast<int>(i));
                }
                if (options.shuffle) random.shuffle(order);
                for (const int i : order)
                    stream.learn(std::get<Dataset::Sparse>(data.samples).row(i),
                                 data.labels[static_cast<std::size_t>(i)]);
                done += static_cast<double>(data.rows()) /
                        static_cast<double>(pieces_.back().first_row + pieces_.back().rows);
                bar.show((epoch + done) / options.epochs, "epoch " + std::to_string(epoch + 1));
            });
            if (!arguments_.report.empty())
                curves_.push_back(100 *
                                  (1 - accuracy(typical_.labels,
                                                Classifier(encoding_, stream.model()).classify(typical_))));
        }
        std::cout << "training: " << stream.samples() / options.epochs << " rows, streamed " << options.epochs
                  << " time(s)\n";
        Classifier classifier(encoding_, stream.model());
        if (options.calibrate) classifier.set_familiar(typical_);
        return classifier;
    }

    const Arguments& arguments_;
    Encoding encoding_;
    std::vector<Piece> pieces_;
    Dataset typical_;
    std::vector<double> curves_;
};

}  // namespace classify

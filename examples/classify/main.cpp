// Trains, measures and applies a classifier from the command line. Run it with --help.

#include <csignal>

#include "stream.hpp"

using namespace classify;

namespace {

/// A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe in front.
std::string csv_cell(const std::string& label) {
    std::string text = printable(label);
    const std::string_view start =
        std::string_view(text).substr(std::min(text.find_first_not_of(' '), text.size()));
    if (start.size() > 1 && std::string_view("=+-@").find(start[0]) != std::string_view::npos &&
        !parse_number(start))
        text.insert(0, "'");
    if (text.find_first_of(",;\"") == std::string::npos) return text;
    return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

void predict(const Arguments& arguments) {
    const auto classifier = load<Classifier>(open(arguments.model));
    std::vector<std::string> names;
    for (const std::string& name : classifier.encoding().classes().names())
        names.push_back(arguments.probabilities ? csv_cell(name) : printable(name));
    // Nothing is printed until the whole file has been read without an error.
    std::string output;
    if (arguments.probabilities) {
        output = "prediction";
        for (const std::string& name : names) output += "," + name;
        output += '\n';
    }
    for_each_piece(classifier.encoding(), arguments.file, arguments.table, [&](const Dataset& data) {
        const Eigen::MatrixXd chances =
            arguments.probabilities ? classifier.probabilities(data) : Eigen::MatrixXd(data.rows(), 0);
        Index row = 0;
        for (const std::optional<int> label : classifier.classify(data)) {
            output += label ? std::string_view(names[static_cast<std::size_t>(*label)]) : "?";
            const bool empty = std::binary_search(data.empty.begin(), data.empty.end(), row);
            if (empty) output.append(static_cast<std::size_t>(chances.cols()), ',');
            for (Index k = 0; k < chances.cols() && !empty; ++k) {
                std::array<char, 16> digits{','};
                output.append(digits.data(), std::to_chars(&digits[1], &digits.back(), chances(row, k),
                                                           std::chars_format::fixed, 6)
                                                 .ptr);
            }
            output += '\n';
            ++row;
        }
    });
    std::cout << output;
}

/// Finds out before training, not after it, that an output would replace an input or has nowhere to go.
void check_outputs(const Arguments& arguments) {
    namespace fs = std::filesystem;
    std::vector<std::string> taken{arguments.file, arguments.test};
    for (const std::string& output : {arguments.model, arguments.report}) {
        if (output.empty()) continue;
        for (const std::string& other : taken) {
            std::error_code unknown;
            if (!other.empty() &&
                (fs::equivalent(output, other, unknown) ||
                 fs::absolute(output).lexically_normal() == fs::absolute(other).lexically_normal())) {
                throw UsageError("writing " + output + " would replace another of this command's files");
            }
        }
        if (!fs::is_directory(fs::absolute(output).parent_path()))
            throw std::runtime_error(output + ": its folder does not exist");
        taken.push_back(output);
    }
}

void run(const Arguments& arguments) {
    if (arguments.command == "predict") return predict(arguments);
    if (arguments.command == "evaluate")
        return print_results(
            evaluate_file(load<Classifier>(open(arguments.model)), arguments.file, arguments.table));
    check_outputs(arguments);
    if (!arguments.test.empty()) open(arguments.test);
    if (arguments.stream) return StreamedTraining(arguments).run();
    Training(arguments).run();
}

}  // namespace

int main(int count, char** values) {
    std::ios::sync_with_stdio(false);
#if defined(SIGXFSZ)
    std::signal(SIGXFSZ, SIG_IGN);  // so that a size limit is an error like a full disk
#endif
    try {
        const std::vector<std::string> words(values + 1, values + count);
        if (std::any_of(words.begin(), words.end(),
                        [](const std::string& word) { return word == "--help" || word == "-h"; })) {
            std::cout << usage;
        } else {
            run(parse_arguments(words));
        }
        if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
        return 0;
    } catch (const UsageError& error) {
        std::cerr << "classify: " << printable(error.what()) << "\nSee classify --help.\n";
        return 2;
    } catch (const std::bad_alloc&) {
        std::cerr << "classify: out of memory; a LIBSVM file can be trained with --stream\n";
    } catch (const std::exception& error) {
        std::cerr << "classify: " << with_flags(error.what()) << '\n';
    }
    return 1;
}

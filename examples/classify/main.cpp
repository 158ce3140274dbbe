// Trains, measures and applies a classifier from the command line. Run it with --help.

#include <csignal>

#include "predict.hpp"
#include "stream.hpp"

using namespace classify;

namespace {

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
    if (arguments.command == "predict") return Prediction(arguments).run();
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

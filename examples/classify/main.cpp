// Trains, measures and applies a classifier from the command line. Run it with --help.

// First, so that the Windows build shows that the library can follow <windows.h>.
#include "system.hpp"
// The rest.
#include <csignal>
#include <perceptron/io/export.hpp>
#include <thread>

#include "predict.hpp"
#include "stream.hpp"

using namespace classify;

namespace {

/// Finds out before training, not after it, that an output has nowhere to go or would destroy something. A
/// file is replaced only if it is empty or starts as that output does.
void check_outputs(const Arguments& arguments) {
    namespace fs = std::filesystem;
    std::vector<std::string> taken{arguments.file, arguments.test};
    for (const auto& [output, start, kind] :
         {std::tuple(arguments.model, std::string_view("perceptron-model "), "model"),
          {arguments.report, report_start, "report"}}) {
        if (output.empty()) continue;
        const fs::path path = path_of(output);
        const fs::path target = final_target(path);
        for (const std::string& other : taken) {
            std::error_code unknown;
            if (!other.empty() &&
                (fs::equivalent(path, path_of(other), unknown) || target == final_target(path_of(other))))
                throw UsageError("writing " + output + " would replace another of this command's files");
        }
        if (fs::is_directory(path)) throw std::runtime_error(output + ": it is a folder; name a file in it");
        if (!fs::exists(path) && !fs::is_directory(target.parent_path()))
            throw std::runtime_error(output + ": its folder does not exist");
        if (fs::exists(path) && (fs::status(path).permissions() & fs::perms::owner_write) == fs::perms::none)
            throw std::runtime_error(output + ": it is read-only");
        if (fs::is_regular_file(path) && fs::file_size(path) > 0) {
            std::string found(start.size(), ' ');
            Source(path).read(found.data(), found.size());
            if (found != start)
                throw UsageError(output + " is not a " + kind +
                                 ", so it will not be replaced by one; name another file");
        }
        taken.push_back(output);
    }
}

volatile std::sig_atomic_t reader_has_left = 0;

void run(const Arguments& arguments) {
    // More threads than cores would only wait for each other.
    if (arguments.threads > 0)
        Eigen::setNbThreads(
            std::min(arguments.threads, static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U))));
    if (arguments.command == "predict") return Prediction(arguments).run();
    if (arguments.command == "evaluate")
        return print_results(
            evaluate_file(load<Classifier>(open(arguments.model)), arguments.file, arguments.table));
    if (arguments.command == "export")
        return void(std::cout << to_source(load<Classifier>(open(arguments.model)), arguments.name));
    check_outputs(arguments);
#if defined(SIGPIPE)
    std::signal(SIGPIPE, [](int) { reader_has_left = 1; });  // the model is still wanted
#endif
    if (!arguments.test.empty()) open(arguments.test);
    if (arguments.stream) return StreamedTraining(arguments).run();
    Training(arguments).run();
}

}  // namespace

int main(int count, char** values) {
    std::ios::sync_with_stdio(false);
    read_input_as_bytes();
#if defined(SIGXFSZ)
    std::signal(SIGXFSZ, SIG_IGN);  // so that a size limit is an error like a full disk
#endif
    try {
        const std::vector<std::string> words = command_line(count, values);
        if (std::any_of(words.begin(), words.end(),
                        [](const std::string& word) { return word == "--help" || word == "-h"; })) {
            std::cout << usage;
        } else {
            run(parse_arguments(words));
        }
        if (!std::cout.flush() && reader_has_left == 0)
            throw std::runtime_error("cannot write to standard output");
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

// Tells who is typing a password from the rhythm alone, and refuses when unsure.
//   keystroke_login [DSL-StrongPasswordData.csv]      the timings of Killourhy and Maxion (2009)

#include <iostream>
#include <perceptron/io/encoding.hpp>
#include <perceptron/perceptron.hpp>
#include <random>
#include <sstream>

using namespace perceptron;

/// Rows in the shape of the real file: each typist has habits, and each attempt strays from them.
std::stringstream simulate() {
    constexpr int timings = 31;
    std::mt19937 engine(1);
    std::stringstream text;
    text << "subject,sessionIndex,rep";
    for (int j = 0; j < timings; ++j) text << ",timing" << j;
    for (unsigned typist = 0; typist < 30; ++typist) {
        for (int attempt = 0; attempt < 200; ++attempt) {
            std::mt19937 habits(typist);
            text << "\ns" << typist << ",1," << attempt;
            for (int j = 0; j < timings; ++j)
                text << ',' << 50 + habits() % 70 + engine() % 80 + engine() % 80;
        }
    }
    return text;
}

int main(int count, char** arguments) try {
    std::stringstream simulated = simulate();
    if (count == 1) std::cout << "No file was given, so these typists are simulated.\n";
    const Table table(count > 1 ? Source(arguments[1]) : Source(simulated),
                      {.label = "subject", .ignore = {"sessionIndex", "rep"}});
    const Encoding encoding(table);
    const Dataset data = encoding.encode(table);
    const auto& timings = std::get<Dataset::Dense>(data.samples);

    // One typist in five is never enrolled, and one attempt in four of the others is kept for the test.
    const auto enrolled = [](int typist) { return typist % 5 != 4; };
    Options options;
    for (std::size_t i = 0; i < data.labels.size(); ++i)
        options.sample_weights.push_back(enrolled(data.labels[i]) && i % 4 != 3 ? 1 : 0);
    MulticlassPerceptron<double, ArgmaxOrReject> model(encoding.inputs(), encoding.classes().size());
    model.fit(timings, data.labels, options);

    std::printf(
        "%td typists. The threshold is the winner's lead, in log-odds.\n\n"
        "threshold  false rejects  false accepts: wrong account  of a stranger\n",
        encoding.classes().size());
    for (const double threshold : {0.0, 0.5, 1.0, 2.0, 3.0, 5.0}) {
        model.set_threshold(threshold);
        const std::vector<std::optional<int>> answers = model.predict(timings);
        Eigen::Array3d users = Eigen::Array3d::Zero();      // attempts, rejected, taken for another
        Eigen::Array2d strangers = Eigen::Array2d::Zero();  // attempts, let in
        for (std::size_t i = 3; i < answers.size(); i += 4) {
            if (enrolled(data.labels[i])) {
                users +=
                    Eigen::Array3d(1, answers[i] ? 0 : 1, answers[i] && answers[i] != data.labels[i] ? 1 : 0);
            } else {
                strangers += Eigen::Array2d(1, answers[i] && enrolled(answers[i].value_or(0)) ? 1 : 0);
            }
        }
        std::printf("%9.1f %13.1f%% %28.1f%% %13.1f%%\n", threshold, 100 * users[1] / users[0],
                    100 * users[2] / users[0], 100 * strangers[1] / strangers[0]);
    }
} catch (const std::exception& error) {
    std::cerr << "keystroke_login: " << error.what() << '\n';
    return 1;
}

// Verifies a claimed name from the rhythm in which a password is typed.
//   keystroke_login [DSL-StrongPasswordData.csv]      the timings of Killourhy and Maxion (2009)

#include <iostream>
#include <perceptron/io/classifier.hpp>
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

    // One typist in five is never enrolled, and one attempt in four of the others is kept for the test.
    const auto enrolled = [](int typist) { return typist % 5 != 4; };
    Options options;
    for (std::size_t i = 0; i < data.labels.size(); ++i)
        options.sample_weights.push_back(enrolled(data.labels[i]) && i % 4 != 3 ? 1 : 0);
    const Classifier login = Classifier::train(encoding, data, options, {.aim = Aim{.false_accepts = 0.005}});

    // Each attempt of the test claims every enrolled name in turn. No cut-off lets a stranger's rhythm in.
    const std::vector<bool> strangers = login.strangers(data);
    std::array<std::vector<int>, 2> truth;  // with the impostors who are enrolled, and with the others
    std::array<std::vector<double>, 2> odds;
    login.for_each_row(data, [&](Index row, std::optional<int> /*answer*/, std::span<double> scores) {
        const auto i = static_cast<std::size_t>(row);
        const int typist = data.labels[i];
        const LogOdds odds_of(scores);
        for (int claimed = 0; i % 4 == 3 && claimed < encoding.classes().size(); ++claimed) {
            for (const std::size_t kind : {0U, 1U}) {
                if (!enrolled(claimed) || (claimed != typist && enrolled(typist) != (kind == 0))) continue;
                truth.at(kind).push_back(claimed == typist ? 1 : 0);
                odds.at(kind).push_back(strangers[i] ? -1000 : odds_of(claimed));
            }
        }
    });
    std::printf(
        "%td typists. The cut-off is set for 0.5%% of false accepts.\n\n"
        "impostors          false accepts  false rejects  equal error rate\n",
        encoding.classes().size());
    for (const std::size_t kind : {0U, 1U}) {
        const Tradeoff tradeoff(truth.at(kind), odds.at(kind));
        const Tradeoff::Point point = tradeoff.at(login.decision().point.value().cut);
        std::printf("%-18s %12.2f%% %13.2f%% %16.2f%%\n", kind == 0 ? "other users" : "never in training",
                    100 * point.false_accepts, 100 * (1 - point.recall), 100 * tradeoff.equal_error_rate());
    }

    const std::string name = encoding.classes().names()[0];
    const Answer script = login.answer(std::vector<Cell>(static_cast<std::size_t>(encoding.inputs()), 0));
    std::cout << "\nA script that types in no time, as " << cite(name) << ", is "
              << (script.accepted.contains(name) ? "let in.\n" : "refused.\n");
} catch (const std::exception& error) {
    std::cerr << "keystroke_login: " << error.what() << '\n';
    return 1;
}

// Times a saved classifier.
//   calls MODEL FILE          the seconds for the probabilities of all the rows, once they are read
//   calls MODEL FILE LABEL    the seconds for one predict, answer, explain and correct, and for loading

#include <cstdio>
#include <perceptron/io/classifier.hpp>

#include "timing.hpp"

using namespace perceptron;

int main(int count, char** arguments) {
    if (count != 3 && count != 4) return 2;
    const auto classifier = load<Classifier>(arguments[1]);
    if (count == 3) {
        const Dataset data = classifier.encoding().read(arguments[2]);
        std::printf("%g\n", bench::typical_times({[&] { bench::keep(classifier.probabilities(data)); }})[0]);
        return 0;
    }
    const Table test(arguments[2], {.label = arguments[3]});
    std::vector<std::vector<Cell>> rows(static_cast<std::size_t>(std::min<Index>(test.rows(), 300)));
    std::vector<std::string> labels;
    for (Index i = 0; std::vector<Cell>& row : rows) {
        for (Index j = 0; j < test.used_columns(); ++j) {
            if (j != test.label_column()) row.emplace_back(test.spelled(i, j));
        }
        labels.push_back(test.spelled(i++, test.label_column()));
    }
    const auto each = [&](auto call) -> bench::Job {
        return [&rows, call] {
            for (std::size_t i = 0; i < rows.size(); ++i) bench::keep(call(i));
        };
    };
    Classifier pupil = classifier;
    const std::vector<double> times =
        bench::typical_times({each([&](std::size_t i) { return classifier.predict(rows[i]); }),
                              each([&](std::size_t i) { return classifier.answer(rows[i]); }),
                              each([&](std::size_t i) { return classifier.explain(rows[i]); }),
                              each([&](std::size_t i) { return pupil.correct(rows[i], labels[i]); }),
                              [&] { bench::keep(load<Classifier>(arguments[1])); }});
    for (std::size_t call = 0; call < 4; ++call)
        std::printf("%g ", times[call] / static_cast<double>(rows.size()));
    std::printf("%g\n", times[4]);
}

// Times every way into the library: wide [PATTERN]

#include "cases.hpp"

int main(int count, char** arguments) try {
    bench::Cases cases(count > 1 ? arguments[1] : "");
    std::puts(
        "| case (samples x inputs x classes) | ms | fastest peer | its time over ours | ours over the limit "
        "|\n|---|---|---|---|---|");
    bench::model_cases(cases);
    bench::training_cases(cases);
    bench::file_cases(cases);
    double logs = 0;
    for (const double ratio : cases.over_mlpack)
        logs += std::log(ratio) / static_cast<double>(cases.over_mlpack.size());
    if (!cases.over_mlpack.empty())
        std::printf("\nOver the %zu cases that mlpack can run, the geometric mean is %.1fx mlpack.\n",
                    cases.over_mlpack.size(), std::exp(logs));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

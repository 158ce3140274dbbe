// Times every way into the library: wide [PATTERN]

#include "cases.hpp"

int main(int count, char** arguments) try {
    bench::Cases cases(count > 1 ? arguments[1] : "");
    std::puts(
        "| case (samples x inputs x classes) | ms | fastest peer | its time over ours | ours over the limit "
        "|\n|---|---|---|---|---|");
    bench::model_cases(cases);
    bench::training_cases(cases);
    bench::layer_cases(cases);
    bench::file_cases(cases);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

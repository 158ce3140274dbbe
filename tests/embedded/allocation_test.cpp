// A program of its own: it is built without exceptions, and counts every request to the heap.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <malloc.h>

#include <csetjmp>
#include <perceptron/workflows/stream.hpp>

#include "../support/synthetic.hpp"
#include "compiled_model.hpp"

using namespace perceptron;

namespace {

struct Heap {
    std::size_t requests = 0;
    std::size_t in_use = 0;
    std::size_t peak = 0;
} heap;

void* counted(void* memory) {
    ++heap.requests;
    heap.in_use += malloc_usable_size(memory);
    heap.peak = std::max(heap.peak, heap.in_use);
    return memory;
}

template <class Call>
std::size_t requests_of(Call call) {
    const std::size_t before = heap.requests;
    call();
    return heap.requests - before;
}

template <class Call>
std::size_t peak_of(Call call) {
    const std::size_t before = heap.peak = heap.in_use;
    call();
    return heap.peak - before;
}

std::jmp_buf recovery;
std::array<char, 200> last_error;

}  // namespace

// glibc lets a program replace its allocator, and offers its own under these names.
// NOLINTBEGIN(*-reserved-identifier,*-inconsistent-declaration-parameter-name,*-identifier-naming)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);

void* malloc(std::size_t size) noexcept {
    return counted(__libc_malloc(size));
}
void* calloc(std::size_t count, std::size_t size) noexcept {
    return counted(__libc_calloc(count, size));
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return counted(__libc_memalign(alignment, size));
}
void free(void* memory) noexcept {
    heap.in_use -= std::min(heap.in_use, malloc_usable_size(memory));
    __libc_free(memory);
}
}
// NOLINTEND(*-reserved-identifier,*-inconsistent-declaration-parameter-name,*-identifier-naming)

TEST_CASE_TEMPLATE("a model of fixed size never uses the heap", T, float, std::int16_t) {
    int right = 0;
    CHECK(requests_of([&] {
              MulticlassPerceptron<T, OneHot, 2, 3> several;
              Perceptron<T, Sign, 2> single;
              several.learn({1, 2}, 2);
              single.learn(std::array{1.0, 2.0}, 1);
              right =
                  several.predict({1, 2})[2] + single.predict({1, 2}) + int{!single.try_predict({1, 2, 3})};
          }) == 0);
    CHECK(right == 3);
}

TEST_CASE("one predict or learn allocates nothing, whatever the sample's type and layout") {
    const auto data = support::clouds(100, 300, 40, 3, 1);
    const Eigen::MatrixXf columns = data.x.cast<float>();
    const support::SparseRows<double> sparse = data.x.sparseView();
    MulticlassPerceptron<double, Softmax> model(300, 40);
    CHECK(requests_of([&] { model.fit(data.x.topRows(20), data.y.head(20)); }) > 0);
    Eigen::VectorXd chances(40);
    int corrections = 0;
    CHECK(requests_of([&] {
              for (Index i = 20; i < 100; ++i) {
                  model.predict(columns.row(i), chances);
                  corrections += int{model.learn(data.x.row(i) * 2, data.y[i])} +
                                 int{model.learn(sparse.row(i), data.y[i])};
              }
          }) == 0);
    CHECK(corrections > 0);
}

TEST_CASE("a fit needs a few numbers per sample, and a stream no more as it goes on") {
    const auto data = support::clouds(50000, 100, 10, 3, 2);
    MulticlassPerceptron<> model(100, 10);
    CHECK(peak_of([&] { model.fit(data.x, data.y, {.epochs = 2}); }) < 50000 * 8 * sizeof(double));
    Stream stream(model);
    stream.learn(data.x, data.y);
    const std::size_t settled = heap.in_use;
    stream.learn(data.x, data.y);
    CHECK(heap.in_use <= settled + 4096);
}

TEST_CASE("without exceptions an error goes to the handler") {
    set_error_handler([](const char* message) {
        std::string_view(message).copy(last_error.data(), last_error.size() - 1);
        std::longjmp(recovery, 1);
    });
    if (setjmp(recovery) == 0) Perceptron<float, Sign, 2>().predict({1, 2, 3});
    CHECK(std::string_view(last_error.data()) ==
          "predict: the sample has 3 values but the model has 2 inputs");
}

TEST_CASE("a model written as source compiles to a constant that predicts") {
    static_assert(corners.classes() == 3 && gate.bias() == -4);
    CHECK(corners.predict({{0, 0}, {100, 0}, {0, 100}}) == Eigen::Vector3i(0, 1, 2));
    CHECK(gate.predict({{1, 1}, {0, 1}}) == Eigen::Vector2i(1, -1));
}

TEST_CASE("an exported classifier keeps each correction to its own row") {
    CHECK((desk::predict({1, "port"}) == "yes" && desk::predict({1, "LIMA"}) == "yes" &&
           desk::predict({1, 7}) == "yes"));
    CHECK((desk::predict({2, "port"}) == "no" && desk::predict({1, "Oslo"}) == "no" &&
           desk::predict({1, 9}) == "no"));
}

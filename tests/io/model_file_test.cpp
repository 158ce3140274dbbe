#if !defined(_WIN32)
#include <sys/resource.h>
#include <sys/wait.h>
#endif

#include <csignal>
#include <perceptron/io/source_file.hpp>

#include "../support/files.hpp"

namespace model_file_test {

namespace fs = std::filesystem;
using Model = MulticlassPerceptron<>;

template <class Object>
Object reloaded(const Object& object) {
    return load<Object>(Text(to_text(object)));
}

Model small_model() {
    Model model(2, 2, 0.5);
    model.set_weights({{1, 2}, {3, 0.1}});
    return model;
}

struct Scratch {
    fs::path folder = fs::temp_directory_path() / ("perceptron-" + std::to_string(std::random_device{}()));

    Scratch() { fs::create_directory(folder); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { fs::remove_all(folder); }
};

TEST_CASE("a number that comes again in a list is not spelled again, but for the sign of zero") {
    Perceptron<> model(6);
    model.set_weights(Eigen::RowVectorXd{{0.1, 0.1, 0.1, 0.0, -0.0, 0.1}});
    const std::string text = to_text(model);
    CHECK(text.find("\n0.1 = = 0 -0 0.1\n") != std::string::npos);
    CHECK(load<Perceptron<>>(Text(text)).weights() == model.weights());
    std::string damaged = text;
    CHECK_THROWS_WITH(load<Perceptron<>>(Text(damaged.replace(text.find("0.1 ="), 3, "="))),
                      doctest::Contains("'=' is not a number"));
}

TEST_CASE("a model comes back exactly, and goes on learning as the original does") {
    const auto data = clouds(300, 7, 3, 1, 1);
    Model model(7, 3, 0.1);
    model.fit(data.x, data.y);
    Model copy = reloaded(model);
    CHECK(copy.threshold() == 0.1);
    for (Index i = 0; i < 50; ++i)
        CHECK(copy.learn(data.x.row(i), data.y[i]) == model.learn(data.x.row(i), data.y[i]));
    CHECK(same_model(copy, model));

    Perceptron<float> extreme(3);
    extreme.set_weights({1e-45F, -3.4e38F, 1.0F / 3});
    CHECK(same_model(reloaded(extreme), extreme));
    constexpr Perceptron<std::int8_t, Step, 2> tiny{std::array<std::int8_t, 2>{-128, 127}, 100000, 3};
    CHECK(same_model(reloaded(tiny), tiny));
}

TEST_CASE("the file does not depend on the locale or on line ends") {
    struct Commas : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        std::string do_grouping() const override { return "\1"; }
    };
    const std::string text = to_text(small_model());
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
    CHECK(to_text(small_model()) == text);
    CHECK(same_model(load<Model>(Text(replaced(text, "\n", "\r\n"))), small_model()));
    std::locale::global(before);
}

TEST_CASE("a file that is cut short anywhere, or has any byte changed, is refused by name") {
    const std::string text = to_text(small_model());
    for (std::size_t i = 0; i + 1 < text.size(); ++i) {
        std::string damaged = text;
        damaged[i] = damaged[i] == '1' ? '2' : '1';
        CHECK_FAILS(load<Model>(Text(text.substr(0, i))), "file: ");
        CHECK_FAILS(load<Model>(Text(damaged)), "file: ");
    }
    CHECK_FAILS(load<Model>(Text(replaced(text, "model 2", "model 3"))), "format version 3");
    CHECK_FAILS(load<Model>(Text(replaced(text, "size 2 2", "size 2 4000000000"))), "inputs <= 16777216");
    CHECK_FAILS(load<Model>(Text(replaced(replaced(text, "size 2 2", "size 2 16000000"), "weights 4",
                                          "weights 32000000"))),
                "damaged or cut short");
    CHECK_FAILS(load<Perceptron<>>(Text(text)), "its kind is 'multiclass'");
    CHECK_FAILS(load<MulticlassPerceptron<float>>(Text(text)), "its scalar is 'double'");
    CHECK_FAILS((load<MulticlassPerceptron<double, Argmax, 3, 2>>(Text(text))), "3 inputs, not 2");
    CHECK_FAILS(load<Model>(Text("a,b\n")), "not a perceptron model");
}

TEST_CASE("a stream that is saved and resumed ends as an unbroken one does") {
    const auto data = clouds(3000, 5, 3, 1.5, 2);
    Stream unbroken(Model(5, 2), {.seed = 3, .balanced = true}, ModifiedDelta{0.5});
    unbroken.forget(10000);
    auto resumed = reloaded(unbroken);
    for (Index first = 0; first < 3000; first += 750) {
        for (auto* stream : {&unbroken, &resumed}) {
            if (first == 1500)
                stream->learn(SparseRows<double>(data.x.middleRows(first, 750).sparseView()),
                              data.y.segment(first, 750));
            if (first != 1500) stream->learn(data.x.middleRows(first, 750), data.y.segment(first, 750));
        }
        resumed = reloaded(resumed);
        CHECK(same_model(resumed.model(), unbroken.model()));
    }
    CHECK_FAILS((load<Stream<Model, FixedIncrement>>(Text(to_text(resumed)))), "another rule");
}

TEST_CASE("a layered model is saved with its layer") {
    const auto data = clouds(200, 5, 3, 1, 3);
    Layered model(5, Model(40, 3));
    CHECK_FAILS(to_text(model), "call fit first");
    model.fit(data.x, data.y);
    CHECK(reloaded(model).scores(data.x) == model.scores(data.x));
    CHECK_FAILS((load<Layered<Model, BinaryThreshold>>(Text(to_text(model)))), "another unit-activation");
}

TEST_CASE("a classifier keeps its encoding, whatever bytes its names hold") {
    const Table table(Text("a b,c,kind\n1,x%20,\"no\n \xc3\xa9\"\n?,y,=1+1\n7,y,=1+1\n"));
    Classifier::Plain model(4, 2);
    model.set_weights({{1, 0, 0, 0}, {0, 0, 9, 0}});
    const Classifier classifier = reloaded(Classifier(Encoding(table), model));
    CHECK(classifier.predict({8, "x%20"}) == "no\n \xc3\xa9");
    CHECK(classifier.predict({10, "x%20"}) == "=1+1");
    CHECK(classifier.predict_file(Text("c,a b\nz,\n")).front() == "=1+1");
    CHECK(classifier.probabilities(classifier.encoding().read(Text("?,y")))(0, 0) ==
          doctest::Approx(1 / (1 + std::exp(-4))));
}

TEST_CASE("a file of any name is saved, replaced and loaded") {
    const Scratch scratch;
    const fs::path path = scratch.folder / u8"mod\u00e8le \u6a21\u578b";
    save(path, Model(1, 2));
    save(path, small_model());
    CHECK(same_model(load<Model>(path), small_model()));
    CHECK(std::distance(fs::directory_iterator(scratch.folder), {}) == 1);
    CHECK_FAILS(load<Model>(scratch.folder / u8"\u6a21"), "\xe6\xa8\xa1: cannot open it");
}

#if !defined(_WIN32)
/// Saves in a child process that may write only a few bytes. Returns its wait status.
int save_with_full_disk(const fs::path& path, void (*on_limit)(int)) {
    if (fork() == 0) {
        const rlimit limit{100, 100};
        const rlimit no_core{0, 0};
        setrlimit(RLIMIT_FSIZE, &limit);
        setrlimit(RLIMIT_CORE, &no_core);
        std::signal(SIGXFSZ, on_limit);
        _exit(error_of([&] { save(path, Model(500, 3)); }).find("cannot write it") != std::string::npos ? 0
                                                                                                        : 1);
    }
    int status = -1;
    wait(&status);
    return status;
}

TEST_CASE("a new stream's file is private, and a file that is replaced keeps its owner") {
    const Scratch scratch;
    const fs::path path = scratch.folder / "saved";
    save(path, Stream(small_model()));
    CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    const uid_t owner = chown(path.c_str(), 4321, 4321) == 0 ? 4321 : getuid();  // only root may give it away
    save(path, small_model());
    struct stat status{};
    CHECK((stat(path.c_str(), &status) == 0 && status.st_uid == owner));
}

TEST_CASE("a failed or killed save leaves the old file whole") {
    const Scratch scratch;
    const fs::path path = scratch.folder / "model";
    save(path, small_model());
    CHECK(save_with_full_disk(path, SIG_IGN) == 0);
    CHECK(std::distance(fs::directory_iterator(scratch.folder), {}) == 1);
    const int killed = save_with_full_disk(path, SIG_DFL);
    CHECK(WIFSIGNALED(killed));
    CHECK(same_model(load<Model>(path), small_model()));
    CHECK_FAILS(save(scratch.folder / "none" / "model", small_model()), "cannot write it");
}

TEST_CASE("saving follows a link and keeps the file's permissions") {
    const Scratch scratch;
    save(scratch.folder / "model", Model(1, 2));
    fs::permissions(scratch.folder / "model", fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("model", scratch.folder / "link");
    save(scratch.folder / "link", small_model());
    CHECK(fs::is_symlink(scratch.folder / "link"));
    CHECK(fs::status(scratch.folder / "model").permissions() ==
          (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(same_model(load<Model>(scratch.folder / "model"), small_model()));
}
#endif

TEST_CASE("the name of a compiled-in model must be an identifier") {
    CHECK_FAILS(to_source(small_model(), "x; evil()"), "identifier");
    CHECK(to_source(small_model(), "model_2")
              .find("MulticlassPerceptron<double, perceptron::Argmax, 2, 2> model_2{") != std::string::npos);
}

TEST_CASE("a stream that has seen huge values can be loaded") {
    Stream stream(MulticlassPerceptron<float>(1, 2));
    stream.learn({1e18F}, 0);
    for (int i = 0; i < 3000; ++i) stream.learn({static_cast<float>(i % 10)}, i % 10 / 5);
    CHECK(reloaded(stream).model().predict(Eigen::MatrixXf{{1}, {8}}) == Eigen::Vector2i(0, 1));
}

}  // namespace model_file_test

// Against oracles and public data. CTest reports these as skipped where the data is absent.

#include <perceptron/io/export.hpp>
#include <regex>

#include "../support/public_sets.hpp"
#include "../support/reference.hpp"

namespace public_test {

using Model = MulticlassPerceptron<>;

Rows<double> oracle(const std::string& name) {
    return Table(shared("oracles/" + name), {.header = false}).matrix();
}

/// The oracles put the bias first.
template <class AnyModel>
Rows<double> bias_first(const AnyModel& model) {
    const Rows<double> last = with_bias(model);
    Rows<double> first(last.rows(), last.cols());
    first << last.rightCols(1), last.leftCols(model.inputs());
    return first;
}

template <class AnyModel>
double percent_right(const AnyModel& model, const Part& test) {
    return 100 * accuracy(test.y, model.predict(test.x));
}

TEST_SUITE_BEGIN("public");

TEST_CASE_TEMPLATE("five epochs on optdigits give the peers' weights exactly, on every path", T, float,
                   double, int) {
    const Part digits = read_whole("tables/optdigits.tra").second;
    const Eigen::VectorXi eights = (digits.y.array() == 8).template cast<int>() * 2 - 1;
    on_every_path([&] {
        Perceptron<T> single(64);
        CHECK(single.fit(digits.x, eights, Options::textbook(5)).updates == 985);
        CHECK(bias_first(single) == oracle("binary.csv"));
        single.set_threshold(64);
        CHECK(single.fit(digits.x, eights, Options::textbook(5)).updates == 1014);
        CHECK(bias_first(single) == oracle("binary-threshold-64.csv"));
        MulticlassPerceptron<T> several(64, 10);
        CHECK(several.fit(digits.x, digits.y, Options::textbook(5), FixedIncrement{}).updates == 1465);
        CHECK(bias_first(several) == oracle("multiclass.csv"));
        if constexpr (std::same_as<T, double>) {
            single.set_threshold(0);
            single.fit(digits.x, eights,
                       changed(Options::textbook(5), [](Options& o) { o.keep = Keep::average; }));
            CHECK((bias_first(single) - oracle("binary-averaged.csv")).cwiseAbs().maxCoeff() < 1e-9);
        }
    });
}

TEST_CASE("the default fit is as accurate as logistic regression") {
    double ours = 0;
    double theirs = 0;
    for (const auto& [name, set] : public_sets) {
        const auto [train, test] = split(name);
        Model model(train.x.cols(), train.classes);
        double mean = 0;
        for (std::uint64_t seed = 0; seed < 5; ++seed) {
            model.fit(train.x, train.y, {.seed = seed});
            mean += percent_right(model, test) / 5;
        }
        std::printf("| %s | %.1f | %.1f |\n", name.c_str(), mean, set.logistic);
        CHECK(mean > set.logistic - std::max(1.5, 200.0 / static_cast<double>(test.y.size())));  // two rows
        ours += mean / static_cast<double>(public_sets.size());
        theirs += set.logistic / static_cast<double>(public_sets.size());
    }
    std::printf("| mean | %.1f | %.1f |\n", ours, theirs);
    CHECK(ours > theirs);
}

TEST_CASE("well-separated sets end with no training errors by default, and thin ones on request") {
    const auto check = [](const Part& data, const Options& options) {
        Model several(data.x.cols(), data.classes);
        CHECK(several.fit(data.x, data.y, options).converged);
        CHECK(several.predict(data.x) == data.y);
        Perceptron<> single(data.x.cols());
        CHECK(single.fit(data.x, data.bipolar(), options).converged);
        CHECK(single.predict(data.x) == data.bipolar());
    };
    Part setosa = read_whole("tables/iris.csv").second;
    setosa = {setosa.x, setosa.y.cwiseMin(1), 2};
    for (const Part& data : {setosa, read_whole("tables/wine.data", {.label = "1"}).second,
                             read_whole("libsvm/agaricus.txt.train").second,
                             read_whole("tables/agaricus-lepiota.data", {.label = "1"}).second}) {
        for (std::uint64_t seed = 0; seed < 5; ++seed) check(data, {.seed = seed});
    }
    check(read_whole("tables/sonar.csv").second, Options::until_separated());
    check(read_whole("tables/optdigits.tra").second, Options::until_separated());
}

TEST_CASE("a hundred calls of learn after a default fit cost less than a point") {
    for (const char* name : {"adult", "letter"}) {
        const auto [train, test] = split(name);
        Model model(train.x.cols(), train.classes);
        model.fit(train.x, train.y);
        const double before = percent_right(model, test);
        for (Index i = 0; i < 100; ++i) model.learn(train.x.row(i), train.y[i]);
        std::printf("%s: %.2f%%, and after 100 calls of learn %.2f%%\n", name, before,
                    percent_right(model, test));
        CHECK(percent_right(model, test) > before - 1);
    }
}

TEST_CASE("softmax log-loss is within a tenth of logistic regression's") {
    for (const auto& [name, logistic] : {std::pair("letter", 0.875), std::pair("optdigits", 0.152)}) {
        const auto [train, test] = split(name);
        MulticlassPerceptron<double, Softmax> model(train.x.cols(), train.classes);
        model.fit(train.x, train.y);
        const Eigen::MatrixXd chances = model.predict(test.x);
        double loss = 0;
        for (Index i = 0; i < chances.rows(); ++i)
            loss -= std::log(chances(i, test.y[i])) / static_cast<double>(chances.rows());
        std::printf("%s: log-loss %.3f against %.3f\n", name, loss, logistic);
        CHECK(loss < 1.1 * logistic);
    }
}

TEST_CASE("16-bit weights keep optdigits within 0.2 points") {
    const auto [train, test] = split("optdigits");
    MulticlassPerceptron<float> model(64, 10);
    model.fit(train.x, train.y);
    const double integer = percent_right(quantize<std::int16_t>(model, {.largest_input = 16}), test);
    std::printf("optdigits: %.2f%% in float, %.2f%% in 16 bits\n", percent_right(model, test), integer);
    CHECK(std::abs(integer - percent_right(model, test)) <= 0.2);
}

TEST_CASE("penguins and wine lose under a point in 8 bits") {
    for (const auto& [file, label] : {std::pair("penguins.csv", "species"), {"wine.data", "1"}}) {
        const Table table(shared("data/tables") / file, {.label = label});
        const Classifier classifier = Classifier::train(table, {}, {.linear = true});
        const Dataset data = classifier.encoding().encode(table);
        CHECK(accuracy(data.labels, quantize<std::int8_t>(classifier, data).predict(dense(data))) >
              accuracy(data.labels, classifier.classify(data)) - 0.01);
    }
}

TEST_CASE("timings that no typist would give are strangers, and few that one did give are") {
    const auto [train, test] = split("keystroke");
    const Encoding encoding =
        read_whole(public_sets.at("keystroke").file, public_sets.at("keystroke").options).first;
    const Classifier login = Classifier::train(encoding, {train.x, {train.y.begin(), train.y.end()}, {}, {}},
                                               {}, {.linear = true});
    const auto share = [&](const Rows<double>& x) {
        const std::vector<bool> strangers = login.strangers({x, {}, {}, {}});
        return static_cast<double>(std::count(strangers.begin(), strangers.end(), true)) /
               static_cast<double>(x.rows());
    };
    std::printf("keystroke strangers: %.2f%% of the genuine rows\n", 100 * share(test.x));
    CHECK(share(test.x) < 0.01);
    CHECK(share(test.x * 0) == 1);
    CHECK(share(test.x * 5) > 0.99);
    CHECK(share(test.x.rowwise().mean().replicate(1, test.x.cols())) > 0.99);
}

TEST_CASE("on adult's own test file, a requested rate is met within three standard errors") {
    const Table table(shared("data/tables/adult.data"));
    for (const Aim& aim :
         {Aim{.label = ">50K", .recall = 0.9}, Aim{.label = ">50K", .false_accepts = 0.01}}) {
        const Classifier classifier = Classifier::train(table, {}, {.linear = true, .aim = aim});
        const Dataset test = classifier.encoding().read(shared("data/tables/adult.test"));
        const ConfusionMatrix matrix(test.labels, classifier.classify(test));
        const int label = aim.recall > 0 ? 1 : 0;
        const double wanted = aim.recall + aim.false_accepts;
        const auto rows = static_cast<double>(matrix.samples(label));
        CHECK(std::abs(static_cast<double>(matrix.count(label, 1)) / rows - wanted) <
              3 * std::sqrt(wanted * (1 - wanted) / rows));
    }
}

TEST_CASE("8,192 random units read letters and tell typists apart") {
    for (const auto& [name, least] : {std::pair("letter", 96.2), std::pair("keystroke", 90.5)}) {
        const auto [train, test] = split(name);
        Layered model(train.x.cols(), MulticlassPerceptron<float>(8192, train.classes));
        model.fit(train.x, train.y);
        std::printf("%s: %.2f%% with 8192 units\n", name, percent_right(model, test));
        CHECK(percent_right(model, test) >= least);
    }
}

TEST_CASE("csv-spectrum parses to its JSON") {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(shared("data/csv-spectrum/csvs"))) {
        // The JSON is flat, so its strings are name, value, name, value, ...
        const std::string json =
            contents(shared("data/csv-spectrum/json") / entry.path().filename().replace_extension("json"));
        const std::regex string(R"re("((?:[^"\\]|\\.)*)")re");
        std::vector<std::string> expected;
        for (std::sregex_iterator match(json.begin(), json.end(), string); match != std::sregex_iterator();
             ++match) {
            expected.push_back(
                replaced(replaced(replaced((*match)[1], "\\n", "\n"), "\\r", "\r"), "\\\"", "\""));
        }
        Lines lines(entry.path());
        Records records(lines, ',');
        REQUIRE(records.next());
        const std::vector<std::string> names(records.cells().begin(), records.cells().end());
        std::vector<std::string> found;
        while (records.next()) {
            for (std::size_t j = 0; j < records.cells().size(); ++j)
                found.insert(found.end(), {names.at(j), std::string(records.cells()[j])});
        }
        CHECK(found == expected);
        CHECK(Table(entry.path()).columns() == detail::size_of(names));
        ++files;
    }
    CHECK(files == 11);
}

TEST_CASE("the test file of adult, with its title and its full stops, matches the training file") {
    const Dataset test = read_whole("tables/adult.data").first.read(shared("data/tables/adult.test"));
    CHECK(test.rows() == 16281);
    CHECK(std::count(test.labels.begin(), test.labels.end(), 1) == 3846);
}

TEST_SUITE_END();

}  // namespace public_test

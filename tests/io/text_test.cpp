#include <perceptron/workflows/named.hpp>

#include "../support/files.hpp"

namespace text_test {

using Strings = std::vector<std::string>;

/// Messages of eight made-up words, of which a few belong to the class.
struct Messages {
    Strings texts;
    Strings labels;

    Messages(int count, int classes, std::uint64_t seed) {
        Random random{seed};
        const auto word = [](std::size_t number) {
            std::string letters;
            for (Random spelling{number}; letters.size() < 6;)
                letters += static_cast<char>('a' + spelling.below(26));
            return letters;
        };
        for (int i = 0; i < count; ++i) {
            const auto label = static_cast<std::size_t>(i * classes / count);  // grouped by class
            std::string& text = texts.emplace_back();
            for (int place = 0; place < 8; ++place)
                text +=
                    word(random.below(3) == 0 ? 1000 + 10 * label + random.below(10) : random.below(300)) +
                    (place == 3 ? ", " : " ");
            text.back() = '.';
            labels.push_back("class" + std::to_string(label));
        }
    }

    std::string file(const std::string& before, const std::string& between, const std::string& after) const {
        std::string all;
        for (std::size_t i = 0; i < texts.size(); ++i)
            all.append(before).append(labels[i]).append(between).append(texts[i]).append(after);
        return all;
    }

    double accuracy_of(const Classifier& classifier) const {
        double right = 0;
        for (std::size_t i = 0; i < texts.size(); ++i)
            right += classifier.predict({texts[i]}) == labels[i] ? 1 : 0;
        return right / static_cast<double>(texts.size());
    }
};

std::set<std::string> names_in(const Dictionary& dictionary, const std::string& prefix) {
    std::set<std::string> names;
    for (Index j = 0; j < dictionary.size(); ++j) {
        if (dictionary.name(j).starts_with(prefix)) names.emplace(dictionary.name(j).substr(prefix.size()));
    }
    return names;
}

std::set<std::string> units_in(const std::string& text, const std::string& prefix) {
    Words words;
    words.fit(Strings{text});
    return names_in(words.dictionary(), prefix);
}

std::vector<Role> roles_in(const std::string& file, const TableOptions& options = {}) {
    const Encoding encoding(Table(Text(file), options));
    std::vector<Role> roles(encoding.columns().size());
    std::transform(encoding.columns().begin(), encoding.columns().end(), roles.begin(),
                   std::mem_fn(&Column::role));
    return roles;
}

TEST_CASE("a text is cut into words, pairs and pieces, whatever its script or its bytes") {
    using Names = std::set<std::string>;
    CHECK(units_in(" Go,\t\n GO! ", "w:") == Names{"go", ",", "!", "go,", ", go", "go!"});
    CHECK(units_in("ÉTÉ\u00a0ПРИЁМ isn\u2019t", "p:") == units_in("été приём isn't", "p:"));
    CHECK(units_in("ab c", "p:") == Names{" a", " ab", " ab ", "ab", "ab ", "b ", " c", " c ", "c "});
    CHECK(units_in("很好é", "w:") == Names{"很", "好", "é", "很好", "好é"});
    CHECK(units_in("été", "p:").contains(" été "));
    CHECK(units_in("\xff\x80x\xe4", "w:") == Names{"\xff\x80", "x", "\xe4", "\xff\x80x", "x\xe4"});
    CHECK(units_in(std::string(65, 'a'), "w:").empty());
}

TEST_CASE("a unit grows with its count and its rarity, and each group has one length") {
    Words words;
    words.fit(Strings{"a b", "a c"});
    const Texts texts(Strings{"b a a zzz"});
    const Eigen::MatrixXd x = words.units_of(texts).matrix();
    const auto unit = [&](const char* name) { return x(0, words.dictionary().find(name)); };
    CHECK(unit("w:a") / unit("w:b") == doctest::Approx((1 + std::log(2)) / (1 + std::log(1.5))));
    CHECK(std::hypot(unit("w:a"), unit("w:b")) == doctest::Approx(3));
    CHECK(x.squaredNorm() == doctest::Approx(18));
}

TEST_CASE("units of one text are dropped from many, and a census keeps the commonest in bounded memory") {
    Strings texts(300, "common");
    texts[0] = "common once";
    Words words;
    words.fit(texts);
    CHECK(names_in(words.dictionary(), "w:") == std::set<std::string>{"common"});

    const auto count = [](detail::Census& census, detail::Order some) {
        for (auto i = static_cast<int>(some.first); i < some.first + some.count; ++i) {
            const Strings names{"rare" + std::to_string(i), "usual" + std::to_string(i % (i < 2500 ? 2 : 4))};
            const std::array keys{Dictionary::Key::of(names[0]), Dictionary::Key::of(names[1]),
                                  Dictionary::Key::of(names[1])};
            std::array<int, 3> numbers{};
            census.count(keys, numbers, i);
            if (numbers[0] >= 40) throw std::length_error("the census has grown");
        }
    };
    // In one slice, and in sixteen.
    for (const Index bytes : {1000, 100000000}) {
        const auto [kept, counts] = detail::Census::of({5000}, bytes, 4, 1, count);
        CHECK(names_in(kept, "") == std::set<std::string>{"usual0", "usual1", "usual2", "usual3"});
        CHECK(counts[0] == 1875);
    }
}

TEST_CASE("sparse weights learn as dense ones do, with few classes and with many") {
    for (const int classes : {3, 17, 150}) {
        Random random{1};
        Eigen::MatrixXf x = Eigen::MatrixXf::Zero(600, 400);
        std::vector<int> labels;
        for (Index i = 0; i < x.rows(); ++i) {
            for (int entry = 0; entry < 9; ++entry)
                x(i, static_cast<Index>(random.below(1 + random.below(400)))) += 1;
            labels.push_back(static_cast<int>(random.below(static_cast<std::size_t>(classes))));
        }
        MulticlassPerceptron<float> dense(400, classes);
        const Report expected = dense.fit(x, labels, Options::textbook(3), FixedIncrement{});
        on_every_path([&] {
            SparsePerceptron sparse(400, classes);
            const SparseBatch rows = SparseBatch::of(Samples<float>("test", x, 400));
            CHECK(sparse.fit(rows, labels, Options::textbook(3), FixedIncrement{}).updates ==
                  expected.updates);
            CHECK(same(sparse.scores(rows), dense.scores(x)));
            CHECK(same(load<SparsePerceptron>(Text(to_text(sparse))).scores(rows), dense.scores(x)));
        });
    }
}

TEST_CASE("pruning drops a hundredth of the weights' squares, and more while millions are left") {
    for (const auto& [inputs, least, most] : {std::tuple(1000, 0.004, 0.012), {200000, 0.03, 0.08}}) {
        Random random{1};
        kernels::SparseWeights trained(16, inputs);
        for (Index j = 0; j < inputs; ++j) {
            for (int k = 0; k < 16; ++k) trained.at(j, k) = static_cast<float>(random.bell());
        }
        detail::SparseLearned model{{16, inputs}};
        detail::prune(trained, model, true);
        double lost = 0;
        for (Index j = 0; j < inputs; ++j)
            trained.for_each(
                j, [&](int k, float weight) { lost += model.weights.at(j, k) == 0 ? weight * weight : 0; });
        CHECK(lost / 16 / inputs > least);
        CHECK(lost / 16 / inputs < most);
    }
}

TEST_CASE("raw messages train a classifier, which is saved exactly") {
    for (const int classes : {2, 20}) {
        const Messages messages(800, classes, 1);
        const Messages fresh(400, classes, 2);
        const Classifier classifier = Classifier::train(messages.texts, messages.labels);
        CHECK(fresh.accuracy_of(classifier) > 0.88);
        const auto copy = load<Classifier>(Text(to_text(classifier)));
        const Dataset data = copy.encoding().read(Text(fresh.file("__label__", " ", "\n")));
        CHECK(copy.scores(data) == classifier.scores(data));
        // It is about as sure as it is right.
        CHECK(std::abs(copy.probabilities(data).rowwise().maxCoeff().mean() - fresh.accuracy_of(copy)) <
              0.08);
    }
}

TEST_CASE("a text with no known unit gets the base rates, and a huge one is refused") {
    const Classifier spam = Classifier::train({"win a prize", "see you at six", "lunch today?", "call me"},
                                              {"spam", "ham", "ham", "ham"});
    CHECK(spam.predict({"WIN the prize"}) == "spam");
    for (const char* nothing : {"", " \t", "ñ"})
        CHECK(spam.probabilities(spam.encoding().encode(Strings{nothing}))(0, 0) == doctest::Approx(0.75));
    CHECK_FAILS(spam.predict({std::string(max_text_bytes + 1, 'a')}), "above the limit");
    CHECK_FAILS(Classifier::train({"a", "b"}, {"x"}), "2 texts but 1 labels");
    CHECK_FAILS(Classifier::train({"a", "b"}, {"x", "x"}), "two classes");
    CHECK(Classifier::train({"", "", ""}, {"x", "y", "y"}).predict({"a"}) == "y");
}

/// Three rows in ten have this `gap` for a note, and only that shows their kind.
std::string optional_notes(const std::string& gap) {
    std::string file = "n,note,kind\n";
    for (int i = 0; i < 300; ++i)
        file += std::to_string(i * 7 % 31) + "," +
                (i % 10 < 3 ? gap + ",silent\n" : "please check my order " + std::to_string(i) + ",wrote\n");
    return file;
}

TEST_CASE("a model learns what it means that a text is blank") {
    const Classifier desk = Classifier::train(Table(Text(optional_notes(""))));
    CHECK(desk.predict({5, ""}) == "silent");
    CHECK(desk.predict({5, "check my order"}) == "wrote");
    CHECK(desk.explain({5, ""}).parts.at(0).kind == Explanation::Part::word);
    CHECK(Classifier::train({"", "a b", "a c", "b c"}, {"x", "y", "y", "y"}).predict({" "}) == "x");
}

TEST_CASE("a missing text is a blank one, with a notice if training had none") {
    const Classifier desk = Classifier::train(Table(Text(optional_notes("NA"))));
    CHECK(to_text(desk) == to_text(Classifier::train(Table(Text(optional_notes(""))))));
    const Answer answer = load<Classifier>(Text(to_text(desk))).answer({5, "NULL"});
    CHECK((answer.label == "silent" && answer.notices.empty()));
    const Encoding full(Table(Text(optional_notes("no more to say"))));
    CHECK(full.encode_row({5, "NA"}).notices.at(0).starts_with("column 2 has missing values"));
}

TEST_CASE("free text is found in a table as people save it") {
    const Messages messages(60, 2, 1);
    const std::vector text_last{Role::label, Role::words};
    CHECK(roles_in("label\ttext\n" + messages.file("", "\t", "\n")) == text_last);  // each text has one comma
    CHECK(roles_in(messages.file("", "\t", "\r\n")) == text_last);
    CHECK(roles_in("Messages\n\nlabel,text\n" + messages.file("", ",\"", "\"\n")) == text_last);

    CHECK(Table(Text("Messages\t\nlabel\ttext\n" + messages.file("", "\t", "\n"))).rows() == 60);

    CHECK(Table(Text("rare\tthe only one of its kind\n" + messages.file("", "\t", "\n"))).rows() == 61);
    CHECK_FAILS(Table(Text("label\ttext\nlabel\ttext\n" + messages.file("", "\t", "\n"))),
                "repeats the header");
    CHECK(roles_in("spam\twin a prize now\nham\tsee you at six\n") == text_last);
    const std::string once = messages.file("", "\t", "\n");
    CHECK(roles_in("label\ttext\n" + once + once + once) == text_last);
    CHECK(roles_in("day\tlabel\ttext\n" + messages.file("Monday\t", "\t", "\n"))[1] == Role::label);

    std::string people = "name,note,age,kind\n";
    std::string domains = "id,domain,kind\n";
    for (std::size_t i = 0; i < 60; ++i) {
        const std::string word = messages.texts[i].substr(0, 6) + messages.texts[i].substr(7, 3);
        people += "Mr " + std::string("X") + word + " Smith,\"" + messages.texts[i] + "\"," +
                  std::to_string(i % 7) + "," + messages.labels[i] + "\n";
        domains += "r" + std::to_string(i) + "," + word + ".com," + messages.labels[i] + "\n";
    }
    CHECK(roles_in(people) == std::vector{Role::unused, Role::words, Role::number, Role::label});
    CHECK(roles_in(people, {.words = {"name"}})[0] == Role::words);
    CHECK(roles_in(domains) == std::vector{Role::unused, Role::words, Role::label});
}

TEST_CASE("a text model reads tables, fastText's lines and plain lines") {
    const Messages messages(60, 2, 1);
    const Classifier classifier =
        Classifier::train(Table(Text("label\ttext\n" + messages.file("", "\t", "\n"))));
    const auto read = [&](const std::string& file, const TableOptions& options = {}) {
        return classifier.encoding().read(Text(file), options);
    };
    const Dataset clean = read("label\ttext\n" + messages.file("", "\t", "\n"));
    for (const std::string& file : {messages.file("", "\t", "\n"), messages.file("__label__", " ", "\r\n"),
                                    "A title\nLabel;Text\n" + messages.file("", ";", "\n")}) {
        CHECK(read(file).labels == clean.labels);
        CHECK(classifier.scores(read(file)) == classifier.scores(clean));
    }
    const Dataset lines = read("text, please\n\nclass0, \"really\n\xff\xfe\t1,2");
    REQUIRE(lines.rows() == 4);
    CHECK(lines.texts.at(2) == "class0, \"really");
    CHECK(read("text\n\"one,\ntwo\"\n").texts.at(0) == "one,\ntwo");
    CHECK_FAILS(read("label\nclass0\n"), "no column named 'text'");
    CHECK(read("text\none\n\nthree\n").rows() == 3);
    CHECK(read("text\none\n\nthree\n").empty.empty());
    CHECK(read("id,text\n1,one\n,\n3,three\n").is_empty(1));
    CHECK(read("question\nis it so?\n", {.header = true}).texts.at(0) == "is it so?");
    CHECK(read("id,question\n1,is it so?\n").notices.size() == 1);
    CHECK(read("Review\nis it so?\n").notices.size() == 1);
    CHECK(read("\"one\ntwo\"\nthree\n").notices.size() == 1);
    CHECK(read("\"one\ntwo\"\nthree\n", {.separator = ','}).rows() == 2);
    CHECK(read("\"one\" it is\nand \"two\"\n").notices.empty());
    CHECK(read("yes, it is\nno, it is not\n").notices.empty());
    CHECK(read("text\nmore\n", {.lines = true}).rows() == 2);
    CHECK_FAILS(read("__label__a fine\n__label__a __label__b both\n"), "line 2: it has several labels");
}

TEST_CASE("words and numbers beside them are weighed together") {
    // The text tells 0 and 1 from 2 and 3, and a ring in the numbers tells the rest.
    const auto table = [](std::uint64_t seed) {
        const Messages messages(600, 2, seed);
        Random random{seed};
        std::string file = "x,note,kind\n";
        for (std::size_t i = 0; i < messages.texts.size(); ++i) {
            const double x = random.bell();
            file += std::to_string(x) + ",\"" + messages.texts[i] + "\"," + messages.labels[i] +
                    (std::abs(x) > 0.7 ? "far\n" : "near\n");
        }
        return file;
    };
    const auto classifier = load<Classifier>(Text(to_text(Classifier::train(Table(Text(table(1)))))));
    const Dataset fresh = classifier.encoding().read(Text(table(2)));
    CHECK(accuracy(fresh.labels, classifier.classify(fresh)) > 0.9);
    CHECK(classifier.predict({2.0, ""}).value().ends_with("far"));
}

TEST_CASE("a wide LIBSVM file gives a model in step with what it holds") {
    Random random{3};
    std::string file;
    for (int i = 0; i < 3000; ++i) {
        file += std::to_string(i % 300) + " " + std::to_string(1 + 50000 * (i % 300)) + ":1000";
        for (int entry = 0; entry < 4; ++entry)
            file += " " +
                    std::to_string(15000000 + 4 * random.below(4000) + static_cast<std::size_t>(entry)) +
                    ":0.01";
        file += "\n";
    }
    LibsvmData rows = read_libsvm(Text(file));
    std::vector<int> used;
    rows.list_inputs(used);
    const Encoding encoding("file", rows.classes, rows.shape, used);
    const std::string saved = to_text(Classifier::train(encoding, encoding.encode(std::move(rows))));
    CHECK(saved.size() < 2 * file.size() + 300000);
    const auto classifier = load<Classifier>(Text(saved));
    CHECK(classifier.encoding().input_name(7) == "index 350001");
    CHECK(classifier.predict_file(Text("2:1 350001:1000\n"))[0] == "7");
}

TEST_CASE("named inputs reach either perceptron, through fit or one at a time, and are saved with it") {
    Named tagger(MulticlassPerceptron<float>(1, 3));
    tagger.fit({{"suffix=ing", "after=is"}, {"suffix=ly"}, {"after=the", "suffix=er"}}, {0, 1, 2});
    CHECK(tagger.predict({"suffix=ly", "unknown"}) == 1);
    CHECK(tagger.correct({"suffix=ness"}, 2));
    const std::string saved = to_text(tagger);
    CHECK_FAILS(tagger.learn({"suffix=ous"}, 3), "0 <= label < 3");
    CHECK(to_text(tagger) == saved);
    CHECK(load<decltype(tagger)>(Text(saved)).predict(Strings{"suffix=ness"}) == 2);

    Named gate(Perceptron<int>(1));
    CHECK(gate.learn({"a", "b", "b"}, +1));
    CHECK(gate.learn({"b", "c"}, -1));
    CHECK(gate.output().weights().head(3) == Eigen::Vector3i(1, 1, -1));
    CHECK(gate.dictionary().name(2) == "c");
}

}  // namespace text_test

// What follows training: operating points, strangers, explanations, corrections and integers.

#include <perceptron/io/export.hpp>

#include "../support/files.hpp"

namespace serving_test {

/// A payment is likelier a fraud if it is large or at a far hour, and from abroad. `total` is `amount` plus
/// `fee`.
std::string payments(int rows, std::uint64_t seed) {
    Random random{seed};
    std::string file = "amount,fee,total,hour,place,kind\n";
    for (int i = 0; i < rows; ++i) {
        const auto amount = static_cast<double>(100 + random.below(900));
        const auto fee = static_cast<double>(10 + random.below(400));
        const double hour = 12 + 4 * random.bell();
        const bool abroad = random.below(4) == 0;
        const bool fraud = amount / 300 + std::abs(hour - 12) / 3 + (abroad ? 2 : 0) + random.bell() > 5.5;
        for (const double value : {amount, fee, amount + fee, hour}) file += Cell(value).text + ",";
        file += std::string(abroad ? "abroad," : "home,") + (fraud ? "fraud\n" : "fine\n");
    }
    return file;
}

const Table& training() {
    static const Table table(Text(payments(3000, 1)));
    return table;
}

const Classifier& trained(bool linear) {
    static const std::array both{Classifier::train(training()),
                                 Classifier::train(training(), {}, {.linear = true})};
    return both.at(linear ? 1 : 0);
}

const Dataset& fresh() {
    static const Dataset data = trained(true).encoding().read(Text(payments(6000, 2)));
    return data;
}

double sum_of(const Explanation& why) {
    return std::accumulate(why.parts.begin(), why.parts.end(), 0.0,
                           [](double sum, const auto& part) { return sum + part.effect; });
}

TEST_CASE("the measures of scores are scikit-learn's, ties and all") {
    std::vector<int> truth;
    Eigen::MatrixXd chances(500, 2);
    for (int i = 0; i < 500; ++i) {
        truth.push_back(i * 7 % 11 < 3 ? 1 : 0);
        chances(i, 1) = (i * 37 % 23 + 6 * truth.back() + 0.5) / 32;
        chances(i, 0) = 1 - chances(i, 1);
    }
    const Tradeoff tradeoff(truth, chances.col(1));
    CHECK(tradeoff.roc_auc() == doctest::Approx(0.7313146412411118).epsilon(1e-12));
    CHECK(tradeoff.average_precision() == doctest::Approx(0.5808944310754447).epsilon(1e-12));
    CHECK(log_loss(truth, chances) == doctest::Approx(0.5504599955618528).epsilon(1e-12));
    CHECK(tradeoff.equal_error_rate() == doctest::Approx(0.3658658658660592).epsilon(1e-9));

    const Tradeoff four({1, 0, 1, 0}, {4, 3, 2, 1});
    CHECK(four.at(2).recall == 1);
    CHECK(four.at(2.1).precision == 0.5);
    CHECK(four.at_false_accepts(0.4).cut == 3.5);
    CHECK_FAILS(Tradeoff({1, 1}, {1, 2}), "and others");
    CHECK(LogOdds(std::array{900.0, 0.0, 0.0})(0) == doctest::Approx(900 - std::log(2)));
    CHECK(LogOdds(std::array{1.0, 0.0, 0.0})(1) == doctest::Approx(-std::log(std::exp(1) + 1)));
}

TEST_CASE("an operating point gives its rate on fresh rows, is saved, and leaves the probabilities") {
    // Each bound is about three standard errors.
    const auto matrix_for = [](const Aim& aim) {
        const auto desk =
            load<Classifier>(Text(to_text(Classifier::train(training(), {}, {.linear = true, .aim = aim}))));
        CHECK(desk.probabilities(fresh()) == trained(true).probabilities(fresh()));
        return ConfusionMatrix(fresh().labels, desk.classify(fresh()));
    };
    CHECK(std::abs(matrix_for({.label = "fraud", .recall = 0.9}).recall(1) - 0.9) < 0.06);
    CHECK(std::abs(matrix_for({.label = "fraud", .precision = 0.5}).precision(1) - 0.5) < 0.07);
    CHECK(std::abs(matrix_for({.label = "Fraud", .false_accepts = 0.1}).recall(0) - 0.9) < 0.02);
    const ConfusionMatrix any = matrix_for({.precision = 0.98});
    CHECK(any.undecided() > 500);
    CHECK(std::abs(any.accuracy() * 6000 / static_cast<double>(6000 - any.undecided()) - 0.98) < 0.015);

    Classifier desk = trained(false);
    desk.set_operating_point({.label = "fraud", .recall = 0.75}, fresh());
    CHECK(std::abs(ConfusionMatrix(fresh().labels, desk.classify(fresh())).recall(1) - 0.751) < 0.0015);
    CHECK_FAILS(desk.set_operating_point({.label = "fraud", .false_accepts = 1e-5}, fresh()),
                "at least 100000 rows outside");
    CHECK_FAILS(desk.set_operating_point({.label = "theft", .recall = 0.5}, fresh()),
                "not one of the classes");
    CHECK_FAILS(desk.set_operating_point({.recall = 0.5, .precision = 0.5}, fresh()), "needs one of");
}

TEST_CASE("another model's claims are brought to the scale of the model in use") {
    const auto claims = [](double factor, double shift) {
        detail::Claims all(1);
        for (int i = 0; i < 100; ++i)
            all.add(std::array{0.0, factor * (i - 50) / 20 + shift}, i % 10 < i / 10 ? 1 : 0, true);
        return all;
    };
    detail::Claims joined(1);
    joined.add(claims(2, 1), claims(2, 1), claims(1, 0));
    CHECK(joined.point_for({.recall = 0.8}).cut ==
          doctest::Approx(claims(1, 0).point_for({.recall = 0.8}).cut));
}

TEST_CASE("a stranger gets a notice, and no answer once there is a threshold") {
    auto desk = load<Classifier>(Text(to_text(trained(true))));
    const std::vector<bool> strangers = desk.strangers(fresh());
    CHECK(std::count(strangers.begin(), strangers.end(), true) < 30);
    // Each value of the last is usual, but they do not add up. The first lies only just outside every range.
    const std::vector<std::vector<Cell>> rows{
        {99, 9, 108, -0.1, "home"}, {500, 200, 700, 90, "home"}, {300, 300, 300, 12, "home"}};
    for (const std::vector<Cell>& row : rows) {
        desk.set_threshold(0);
        CHECK((desk.answer(row).label && desk.answer(row).stranger && desk.answer(row).notices.size() == 1));
        desk.set_threshold(1e-9);
        CHECK(!desk.predict(row));
    }
    Classifier spam = Classifier::train({"win a prize", "see you at six"}, {"spam", "ham"});
    spam.set_threshold(1e-9);
    CHECK(
        (spam.predict({"a prize"}) && !spam.answer({""}).stranger && spam.answer({"выиграй приз"}).stranger));
}

TEST_CASE("a row is answered by place or by name, with the notices that a file would get") {
    const Classifier& desk = trained(false);
    const Answer by_name =
        desk.answer({{"place", "abroad"}, {"Hour", 2}, {"total", 1000}, {"fee", 100}, {"amount", 900}});
    CHECK(by_name.probabilities == desk.answer({900, 100, 1000, 2, "abroad"}).probabilities);
    CHECK(by_name.accepted == std::set<std::string>{"fraud"});
    CHECK(by_name.probabilities.at("fraud") + by_name.probabilities.at("fine") == doctest::Approx(1));
    CHECK(desk.answer({900, 100, 1000, 2, "at sea"}).notices.at(0).find("'at sea'") != std::string::npos);
    CHECK_FAILS(desk.answer({{"amount", 1}, {"fee", 1}}), "no column named 'total'");
    CHECK_FAILS(desk.answer({{"amount", 1}, 2}), "every cell");
}

TEST_CASE("a gap gets a notice if training had none there, unless its row gets no answer") {
    const Encoding encoding(Table(Text("x,y,region,label\n1,5,EU,a\n2,,NA,b\n7,3,EU,b\n")));
    const auto notices = [&](const std::string& rows) {
        return encoding.read(Text("x,y,region\n" + rows + "1,2,EU\n")).notices;
    };
    CHECK(notices("1,?,NA\n,,\n").empty());
    CHECK(notices("NA,1,EU\n").at(0).starts_with("column 1 ('x') has missing values"));
    CHECK(notices("?,?,?\n").at(0).starts_with("column 1 ('x') and 1 more have missing values"));
}

TEST_CASE("an explanation names columns and words, and adds up to the lead") {
    for (const bool linear : {true, false}) {
        const Classifier& desk = trained(linear);
        const Explanation why = desk.explain({550, 200, 750, linear ? 12 : 1, "abroad"});
        const Eigen::MatrixXd z =
            desk.scores(desk.encoding().encode_row({550, 200, 750, linear ? 12 : 1, "abroad"}));
        CHECK(why.lead == doctest::Approx(std::abs(z(0, 0) - z(0, 1))));
        CHECK(sum_of(why) == doctest::Approx(why.lead));
        CHECK(why.parts[0].name == (linear ? "place" : "hour"));
        // What the columns leave is the same for every row.
        const Explanation other = desk.explain({120, 20, 140, 13, "home"});
        CHECK(std::abs(other.parts.back().effect) ==
              doctest::Approx(std::abs(why.parts.back().effect)).epsilon(1e-4));
    }
    const Classifier spam =
        Classifier::train({"win a prize", "a prize for you", "see you at six", "a call at six"},
                          {"spam", "spam", "ham", "ham"});
    const Explanation why = spam.explain({"Your PRIZE, a prize"});
    CHECK((why.label == "spam" && why.parts[0].name == "prize" &&
           why.parts[0].kind == Explanation::Part::word));
    CHECK(why.parts.back().effect ==
          doctest::Approx(spam.explain({"prizes"}).parts.back().effect).epsilon(1e-4));
}

TEST_CASE("a hundred corrections that all pull one way stay right, and cost under a point elsewhere") {
    const Table later(Text(payments(6000, 3)));
    for (const bool linear : {true, false}) {
        Classifier desk = trained(linear);
        std::vector<std::vector<Cell>> missed;
        for (Index i = 0; missed.size() < 100; ++i) {
            std::vector<Cell> row;
            for (Index j = 0; j < 5; ++j) row.emplace_back(later.spelled(i, j));
            if (later.spelled(i, 5) != "fraud" || desk.predict(row) == "fraud") continue;
            CHECK(desk.correct(row, "fraud"));
            missed.push_back(row);
        }
        CHECK(accuracy(fresh().labels, desk.classify(fresh())) >
              accuracy(fresh().labels, trained(linear).classify(fresh())) - 0.01);
        desk = load<Classifier>(Text(to_text(desk)));
        desk.set_threshold(5);
        for (const std::vector<Cell>& row : missed) REQUIRE(desk.predict(row) == "fraud");
        CHECK(sum_of(desk.explain(missed[0])) == doctest::Approx(desk.explain(missed[0]).lead));
        desk.learn(missed[0], "fine");
        CHECK(desk.predict(missed[0]) != "fraud");
    }
}

TEST_CASE("a column's part is against rows of every kind, also where the kinds come in turns") {
    std::string text = "x,label\n";
    for (int i = 0; i < 2048; ++i)
        text += std::to_string(i % 2 * 10 + i % 7) + (i % 2 == 0 ? ",low\n" : ",high\n");
    const Classifier desk = Classifier::train(Table(Text(text)), {}, {.linear = true});
    for (const double x : {3, 13}) {
        const Explanation why = desk.explain({x});
        CHECK(why.parts.front().name == "x");
        CHECK(why.parts.front().effect > why.lead / 2);
    }
}

TEST_CASE("a correction is for its own row alone, and for the class that training named") {
    Classifier desk = trained(true);
    desk.correct({100, 10, 110, 12, "home"}, "fraud");
    CHECK(desk.predict({100, 10, 110, 12.0000001, "home"}) == "fine");
    Classifier spam = Classifier::train({"win a prize", "see you"}, {"spam\r", " ham"});
    spam.correct({"win"}, "ham\r\n");
    CHECK(spam.encoding().classes().names() == std::vector<std::string>{"ham", "spam"});
}

TEST_CASE("a correction tells apart the categories that have no input of their own") {
    Classifier desk = Classifier::train(
        Table(Text(payments(300, 4) + "100,10,110,12,port,fine\n100,10,110,12,ship,fine\n")), {},
        {.linear = true});
    const auto row = [](const Cell& place) { return std::vector<Cell>{100, 10, 110, 12, place}; };
    for (const char* place : {"port", "Lima", "7"}) desk.correct(row(place), "fraud");
    desk.correct(row("Quito"), "fine");
    for (const char* place : {"port", "LIMA", "7.0"}) CHECK(desk.predict(row(place)) == "fraud");
    for (const char* place : {"ship", "Quito", "Oslo", "8", ""}) CHECK(desk.predict(row(place)) == "fine");
}

TEST_CASE("a correction knows in which column each unseen category stands") {
    Classifier trip = Classifier::train(Table(Text("from,to,kind\nhome,work,early\nwork,home,late\n")));
    trip.correct({"B1", "A2"}, "late");
    for (const auto& [from, to] : {std::pair("A2", "B1"), {"B2", "A1"}})
        CHECK(!trip.corrections().find(trip.encoding().encode_row({from, to}), 0));
}

TEST_CASE("a classifier gains a class, and a bad lesson changes nothing") {
    for (const bool linear : {true, false}) {
        Classifier desk = trained(linear);
        const std::string before = to_text(desk);
        CHECK_FAILS(desk.correct({"much", 1, 1, 1, "home"}, "test"), "not a number");
        CHECK_FAILS(desk.learn({1, 1, 2, 1, "home"}, ""), "missing");
        CHECK(to_text(desk) == before);
        desk.learn({100, 2000, 2100, 12, "home"}, "test");
        desk = load<Classifier>(Text(to_text(desk)));
        CHECK(desk.predict({100, 2500, 2600, 12, "home"}) == "test");
        CHECK(accuracy(fresh().labels, desk.classify(fresh())) > 0.85);
    }
    Classifier desk = Classifier::train({"win a prize", "a prize for you", "see you at six", "a call at six"},
                                        {"spam", "spam", "ham", "ham"});
    desk.correct({"please reset my password"}, "account");
    desk.correct({"win the zebra raffle"}, "ham");
    desk = load<Classifier>(Text(to_text(desk)));
    CHECK(desk.predict({"reset the password"}) == "account");
    CHECK(desk.predict({"win the zebra raffle now"}) == "ham");
    CHECK(desk.predict({"a prize"}) == "spam");
}

TEST_CASE("an old class wins back at once a row that a new class has taken") {
    for (const bool linear : {true, false}) {
        Classifier desk = trained(linear);
        const std::vector<Cell> usual{120, 380, 500, 12, "home"};
        desk.learn({100, 400, 500, 12, "home"}, "test");
        REQUIRE(desk.predict(usual) == "test");
        CHECK(desk.learn(usual, "fine"));
        CHECK(desk.predict(usual) == "fine");
    }
}

TEST_CASE("integers agree with the model, or there is an error") {
    auto data = clouds(1000, 6, 3, 3, 4);
    data.x.col(0) = data.x.col(0).array() * 1000 + 50000;
    data.x.col(1) /= 1000;
    MulticlassPerceptron<> model(6, 3);
    model.fit(data.x, data.y);
    CHECK(accuracy(model.predict(data.x), quantize<std::int8_t>(model, data.x).predict(data.x)) >= 0.99);
    CHECK(quantize<std::int32_t>(model, data.x).predict(data.x) == model.predict(data.x));
    CHECK_FAILS(quantize<std::int8_t>(model, {.largest_input = 60000}), "rounds too much");
    CHECK_FAILS(quantize<std::int32_t>(model, {.largest_input = 2.5e8}), "rounds too much");
    CHECK_FAILS(quantize<std::int64_t>(model, {.largest_input = 60000}),
                "rounds too much");  // of the second input
    Eigen::MatrixXd with_a_wild_row = data.x;
    with_a_wild_row.row(0) *= 1000;
    CHECK_FAILS(quantize<std::int8_t>(model, with_a_wild_row), "would get another output");

    const auto small = quantize<std::int16_t>(trained(true), fresh());
    CHECK(accuracy(fresh().labels, small.predict(dense(fresh()))) ==
          doctest::Approx(accuracy(fresh().labels, trained(true).classify(fresh()))).epsilon(0.002));
    CHECK(to_source(small, "desk").find("desk_scale") != std::string::npos);
    CHECK_FAILS(quantize<std::int8_t>(trained(false), fresh()), "has layers");
}

}  // namespace serving_test

// Columns as people write them.

#include "../support/files.hpp"

namespace columns_test {

/// A table of one input column, whose cells are quoted, and a label.
std::string table_of(const std::vector<std::string>& cells, const std::string& name = "a") {
    std::string text = name + ",y\n";
    for (std::size_t i = 0; i < cells.size(); ++i)
        text += '"' + cells[i] + (i % 2 == 0 ? "\",p\n" : "\",q\n");
    return text;
}

Encoding learned(const std::vector<std::string>& cells, const TableOptions& options = {}) {
    return Encoding(Table(Text(table_of(cells)), options));
}

Eigen::MatrixXd inputs_of(const std::vector<std::string>& cells, const TableOptions& options = {}) {
    const Table table(Text(table_of(cells)), options);
    return dense(Encoding(table).encode(table));
}

std::vector<std::string> cells_from(int count, const std::function<std::string(int)>& cell) {
    std::vector<std::string> cells(static_cast<std::size_t>(count));
    for (int i = 0; std::string& text : cells) text = cell(i++);
    return cells;
}

bool is_left_out(const std::string& name, const std::function<int(int)>& value) {
    const auto cells = cells_from(200, [&](int i) { return std::to_string(value(i)); });
    return error_of([&] { Encoding(Table(Text(table_of(cells, name)))); }).find("only numbers the rows") !=
           std::string::npos;
}

std::vector<std::string> classes_of(const std::vector<std::string>& labels) {
    std::string text = "x,y\n";
    for (int i = 0; i < 4; ++i) {
        for (const std::string& label : labels) text += std::to_string(i % 2) + "," + label + "\n";
    }
    return Encoding(Table(Text(text))).classes().names();
}

TEST_CASE("a code is found among slips, and neither a far date nor a later infinity is huge") {
    const auto usual = [](int i) { return std::to_string(i * 7 % 31) + ".5"; };
    CHECK(learned(cells_from(200, [&](int i) {
              return i < 3 ? std::to_string(5000 + i) : i < 12 ? "-999" : usual(i);
          })).input_name(1) == "a=-999");
    const Eigen::MatrixXd days = inputs_of(cells_from(
        200, [](int i) { return i == 7 ? "9999-12-31" : "2020-03-" + std::to_string(10 + i * 7 % 19); }));
    CHECK(days(7, 0) == days.col(0).maxCoeff());
    CHECK(days(7, 0) < days(0, 0) + 100);
    CHECK(dense(learned(cells_from(200, usual), {.literal = true}).read(Text("a\ninf\n")))(0, 0) < 50);
}

TEST_CASE("a later column that could mean something else is refused") {
    const auto later = [](const std::vector<std::string>& cells, const std::string& cell) {
        return dense(learned(cells).read(Text("a\n" + cell + "\n")))(0, 0);
    };
    CHECK(later({"90%", "20%"}, "95") == 95);
    CHECK_FAILS(later({"90%", "20%"}, "0.95"), "could be fractions");
    const std::vector<std::string> american{"04/24/2024", "05/13/2024"};
    CHECK(later(american, "05/11/2024") == later(american, "2024-05-11"));
    CHECK_FAILS(later(american, "05.11.2024"), "whether its day or its month comes first");
    CHECK_FAILS(later(american, "03:44 AM"), "holds times of day");
    CHECK_FAILS(later({"03:44", "15:00"}, "2024-05-11"), "holds dates");
}

TEST_CASE("postcodes are categories, amounts may have decimal commas, and a tiny table's one input stays") {
    const auto zips = cells_from(40, [](int i) { return "021" + std::to_string(10 + i % 4); });
    CHECK(Encoding(Table(Text(table_of(zips, "zip")))).input_name(0) == "zip=02110");
    CHECK(Table(Text("price;z;y\n7,30 kg;-0,97;a\n2,10 kg;0,02;b\n3,15 kg;1,5;a\n4,25 kg;2,5;b\n")).name(0) ==
          "price");
    CHECK(learned({"1", "2", "3", "4", "5", "6"}).inputs() == 1);
}

TEST_CASE("money, per cents, units and bounds are numbers") {
    CHECK(inputs_of({"$1,200.50", "($300.00)", "-$4", "$ 5", "60"}) ==
          Eigen::VectorXd{{1200.5, -300, -4, 5, 60}});
    CHECK(inputs_of({"1.200,50 \xe2\x82\xac", "300,25 \xe2\x82\xac", "1 000 \xe2\x82\xac"}) ==
          Eigen::Vector3d(1200.5, 300.25, 1000));
    CHECK(inputs_of({"$1,200", "$3,400", "$900"}) == Eigen::Vector3d(1200, 3400, 900));
    CHECK(inputs_of({"4.5%", "12 %", "0"}) == Eigen::Vector3d(4.5, 12, 0));
    CHECK(inputs_of({"51.5 kg", "48KG", "7 kg"}) == Eigen::Vector3d(51.5, 48, 7));
    CHECK(inputs_of({"\xe2\x88\x92"
                     "2.5",
                     "3", "(1.5)"}) == Eigen::Vector3d(-2.5, 3, -1.5));
    CHECK(inputs_of({"<2", "2", ">10"}).isApprox(Eigen::Vector3d(1.998, 2, 10.01)));
    CHECK(dense(learned({"51.5 kg", "48 kg"}).encode(std::vector<std::string>{"50"}))(0, 0) == 50);
    CHECK(dense(learned({"$5", "$6"}).read(Text("$7\n$4\n"))) == Eigen::Vector2d(7, 4));
}

TEST_CASE("quantities in different units are never taken for one another") {
    CHECK(learned({"5 kg", "5 g", "5 kg", "5 g"}).inputs() == 2);
    CHECK(learned({"5k", "5", "5k", "7k", "5"}).inputs() == 3);
    CHECK_FAILS(
        learned(cells_from(200, [](int i) { return std::to_string(i) + (i % 3 == 0 ? ".5 g" : ".5 kg"); })),
        "not a number in the column's unit");
    CHECK_FAILS(learned({"5 kg", "6 kg"}).read(Text("a\n7 lb\n")),
                "line 2, column 1 ('a'): '7 lb' is not a number in the column's unit");
    CHECK_FAILS(Encoding(Table(Text("a;y\n1.200 kg;p\n3.400 kg;q\n"))), "can be read in two ways");
}

TEST_CASE("infinity lies beyond the other values, with a notice") {
    const Table table(Text(table_of({"1", "2", "Infinity", "3", "-inf", "1e2"})));
    const Dataset data = Encoding(table).encode(table);
    CHECK(dense(data)(2, 0) > dense(data)(5, 0));
    CHECK(dense(data)(4, 0) < 1);
    CHECK(dense(data).cwiseAbs().maxCoeff() < 1000);
    CHECK(data.notices.size() == 1);
}

TEST_CASE("a date gives its time, weekday, month and hour, however it is written") {
    // 14 March 2019 was a Thursday, 17,969 days after 1970 began.
    for (const char* text : {"2019-03-14 18:00", "2019/03/14T18:00:00.0Z", "3/14/2019 6:00 PM",
                             "14.03.2019 18:00:00", "14 Mar 2019 18:00", "March 14, 2019, 6:00pm",
                             "14-Mar-19 18:00", "3/14/19 18:00", "Thu, 14 Mar 2019 18:00:00 GMT"}) {
        CAPTURE(std::string(text));
        CHECK(inputs_of({text, text}).row(0) == Eigen::RowVector4d(17969.75, 4, 3, 18));
    }
    CHECK(inputs_of({"2019-03-14T18:00+06:00", "2019-03-14"}) ==
          Eigen::MatrixXd{{17969.5, 4, 3, 18}, {17969, 4, 3, 0}});
    CHECK(inputs_of({"12:30", "12:15 am"}) == Eigen::Vector2d(12.5, 0.25));
    CHECK(inputs_of({"1970-01-02", "", "1970-01-04"}).row(1) == Eigen::RowVector4d(2, 4, 6.5, 1));
    CHECK(learned({"2019-03-14", "2019-03-15"}).input_name(1) == "a (weekday)");
}

TEST_CASE(
    "the order of day and month comes from the file, from training or from an option, and is never guessed") {
    CHECK_FAILS(learned({"03/04/2019", "05/06/2019"}),
                "line 2, column 1 ('a'): '03/04/2019' is a date, but the file does not show");
    CHECK(inputs_of({"03/04/2019", "05/06/2019"}, {.dates = DateOrder::month_first})(0, 2) == 3);
    CHECK(inputs_of({"03/04/19", "28/06/19", "09/01/20"})(0, 2) == 4);
    const Encoding day_first = learned({"03/04/2019", "25/06/2019"});
    CHECK(dense(day_first.read(Text("a\n01/02/2020\n2020-03-01\n"))).col(2) == Eigen::Vector2d(2, 3));
    CHECK_FAILS(day_first.read(Text("a\n01/02/2020\n30/02/2020\n")),
                "line 3, column 1 ('a'): '30/02/2020' is not a date");
}

TEST_CASE("codes are categories, and rare categories share an input") {
    CHECK(learned(cells_from(40, [](int i) {
              return i == 5 ? "11111-2222" : std::to_string(11111 + i % 4 * 1000);
          })).inputs() == 5);
    const Encoding encoding = learned(cells_from(100, [](int i) {
        return i < 80 ? std::string(i % 4 < 2 ? "red" : "blue") : "c" + std::to_string(i / 2);
    }));
    CHECK(encoding.inputs() == 3);
    CHECK(encoding.input_name(2) == "a (rare)");
    const Dataset later = encoding.read(Text("a\nc41\nnew\n"));
    CHECK(dense(later) == Eigen::MatrixXd{{0, 0, 1}, {0, 0, 1}});
    CHECK(later.notices.size() == 1);
}

TEST_CASE("a wild value sets no fill value, and a code for missing gets an input of its own") {
    const auto with = [](int first_wild, const char* wild) {
        return inputs_of(cells_from(201, [&](int i) {
            return i == 200 ? "" : i >= first_wild ? wild : std::to_string(40.5 + i % 20);
        }));
    };
    const Eigen::MatrixXd once = with(199, "-999999");
    CHECK(once(200, 0) == doctest::Approx(50).epsilon(0.01));
    CHECK(once(199, 0) < 40);
    CHECK(once(199, 0) > 0);
    CHECK(with(180, "-9999").bottomRows(2).isApprox(Eigen::MatrixXd{{50, 1, 0}, {50, 0, 1}}));
    CHECK(inputs_of(cells_from(200, [](int i) { return i == 0 ? "1e9" : std::to_string(i % 9); }),
                    {.literal = true})(0, 0) == 1e9);
}

TEST_CASE("counters are left out, with gaps, repeats or shuffled; measurements are not") {
    CHECK(is_left_out("a", [](int i) { return i + i / 7; }));
    CHECK(is_left_out("a", [](int i) { return i - i / 60; }));
    CHECK(is_left_out("a", [](int i) { return i / 2; }));
    CHECK(is_left_out("a", [](int i) { return i * 77 % 200; }));
    CHECK(is_left_out("customerID", [](int i) { return i * 7919 % 100003; }));
    CHECK_FALSE(is_left_out("AMOUNT_PAID", [](int i) { return i * 7919 % 100003; }));
    CHECK_FALSE(is_left_out("a", [](int i) { return i * i % 131; }));
    CHECK_FALSE(is_left_out("a", [](int i) { return i / 10; }));
}

TEST_CASE("values that may be meant as different are kept apart") {
    using Names = std::vector<std::string>;
    CHECK(classes_of({"1.1", "1.10", "2.1"}) == Names{"1.1", "1.10", "2.1"});
    CHECK(classes_of({"9007199254740992", "9007199254740993"}).size() == 2);
    CHECK(classes_of({"7", "007"}).size() == 2);
    CHECK(classes_of({"hid", "hId"}).size() == 2);
    CHECK(classes_of({"EU", "NA", "SA"}) == Names{"EU", "NA", "SA"});
    CHECK(classes_of({"male", "NA", "female"}).size() == 2);
    CHECK(classes_of({"1", "+1", "1.0", "yes", "Yes", "YES"}).size() == 2);
    CHECK(learned({"3.1", "3.10", "3.1", "3.10"}, {.text = {"a"}}).input_name(1) == "a=3.10");
    CHECK(learned({"McKay", "Lee", "McKay"}).read(Text("a\nMCKAY\n")).notices.empty());
    CHECK_FAILS(
        learned(
            cells_from(400, [](int i) { return std::to_string(std::abs(i % 199 - 99) / 8.0 + (i == 399)); }),
            {.label = "a"}),
        "is a quantity");
}

TEST_CASE("nothing is learned from the rows that are left out") {
    const Table table(Text("n,c,y\n1,a,p\n3,a,q\n8,b,p\n,,q\n"));
    const Encoding encoding = Encoding(table).learned_from(table, {0, 1});
    CHECK(dense(encoding.encode(table)) == Eigen::MatrixXd{{1, 1}, {3, 1}, {8, 0}, {2, 0}});
}

}  // namespace columns_test

#include "../support/files.hpp"

namespace table_test {

const std::string header = "size,weight,colour,kind\n";
const std::string body = "1.5,20,red,cat\n2.25,-3,blue,dog\n0.5,7,red,cat\n4.5,11,blue,dog\n3.5,9,red,dog\n";
const std::string clean = header + body;

Dataset encoded(const std::string& text, const TableOptions& options = {}) {
    const Table table(Text(text), options);
    return Encoding(table).encode(table);
}

Encoding learned(const std::string& text, const TableOptions& options = {}) {
    return Encoding(Table(Text(text), options));
}

std::string numbers(const std::string& first, const std::string& separator = ",") {
    std::string text = "a" + separator + "b\n" + first + separator + "x\n";
    for (int i = 0; i < 30; ++i)
        text += std::to_string(i * 7 % 31) + separator + (i % 2 == 0 ? "x\n" : "y\n");
    return text;
}

const Eigen::MatrixXd inputs{
    {1.5, 20, 0, 1}, {2.25, -3, 1, 0}, {0.5, 7, 0, 1}, {4.5, 11, 1, 0}, {3.5, 9, 0, 1}};

TEST_CASE("a table as people save it gives the clean table's numbers") {
    for (const std::string& table : {clean, body}) {
        const std::string semicolons = replaced(table, ",", ";");
        const std::string quoted =
            replaced('"' + replaced(replaced(table, ",", "\",\""), "\n", "\"\n\"") + "@", "\"@", "");
        for (const std::string& text : {
                 table,
                 semicolons,
                 quoted,
                 replaced(table, ",", "\t"),
                 replaced(table, ",", "|"),
                 replaced(table, ",", "   "),
                 replaced(table, ",", " , "),
                 replaced(semicolons, ".", ","),
                 replaced(quoted, ".", ","),
                 replaced(replaced(table, ",", " "), ".", ","),
                 replaced(replaced(replaced(table, ",", "\t"), "20\t", "20\t\t"), "\n", "\r\n"),
                 replaced(table, "\n", "\r"),
                 replaced(table, "\n", ",\n"),
                 replaced(table, "\n", "\n\n,,,\n"),
                 table.substr(0, table.size() - 1),
                 "\xef\xbb\xbf" + table,
                 "\n\nPets, as of May\n\n" + table,
                 "Pets,,,\n" + table,
                 "sep=;\n" + semicolons,
                 "# the 5\" pets\n# second line\n" + table,
                 replaced(table, "11,blue,dog", "+1.1e1,BLUE,Dog."),
             }) {
            CAPTURE(text);
            const Dataset data = encoded(text);
            CHECK(same(dense(data), inputs));
            CHECK(data.labels == std::vector{0, 1, 0, 1, 1});
        }
    }
    CHECK(same(dense(encoded("Owner:,Shelter,,\n" + clean)), inputs));
    CHECK(same(dense(encoded(header + replaced(body, "\n", ",\n"))), inputs));
    CHECK(same(
        dense(encoded(
            header +
            "1,1.5,20,red,cat\n2,2.25,-3,blue,dog\n3,0.5,7,red,cat\n4,4.5,11,blue,dog\n5,3.5,9,red,dog\n")),
        inputs));
}

TEST_CASE("a header is found over text alone, and when its names are numbers") {
    const std::string words = "red,cat\nblue,dog\nred,cat\nblue,dog\n";
    CHECK_FALSE(Table(Text(words)).has_header());
    CHECK(Table(Text("colour,kind\n" + words)).has_header());
    CHECK(Table(Text("0,1,2,3\n5.5,1,3,0\n6.5,7,3,1\n")).has_header());
    CHECK_FALSE(Table(Text("4,1,2,3\n5.5,1,3,0\n6.5,7,3,1\n")).has_header());
    CHECK(Table(Text("pink,cat\n" + words), {.header = true}).name(1) == "cat");
}

TEST_CASE("lines keep their ends straight across the reader's buffers") {
    std::string text = "x";
    for (int i = 0; i < 200000; ++i) text += "12\r\n";
    for (const std::string& shifted : {text, "x" + text, "xx" + text, "xxx" + text}) {
        Text source(shifted);
        Lines lines(source);
        for (std::string_view line; lines.next(line);) REQUIRE(line.ends_with("12"));
        CHECK(lines.number() == 200000);
    }
}

TEST_CASE("a later table may have a needed column twice only if the two agree") {
    const Encoding encoding = learned("a,b,kind\n1,5,x\n7,2,y\n3,4,x\n");
    CHECK(dense(encoding.read(Text("a,b,a\n1,2,1\n3,4,3\n"))) == Eigen::Matrix2d{{1, 2}, {3, 4}});
    CHECK_FAILS(encoding.read(Text("a,b,a\n1,2,1\n3,4,5\n")), "column 1 ('a') and column 3 have one name");
    CHECK(learned("a,,kind\n1,5,x\n7,2,y\n3,4,x\n").read(Text("a,,kind,\n1,2,x,\n3,4,y,\n")).rows() == 2);
}

TEST_CASE("a stray quote never swallows rows") {
    CHECK_FAILS(encoded(replaced(clean, "-3,blue", "-3,\"blue")),
                "line 3: column 3 opens a quote that is never closed");
    CHECK_FAILS(encoded(replaced(clean, ",blue", ",\"blue")), "line 3: column 3 has a stray quote");
    CHECK_FAILS(encoded(replaced(replaced(clean, "-3,blue", "-3,\"blue"), "11,blue", "11,blue\"")),
                "line 3: column 3 has a stray quote: it runs to line 5");
    CHECK(learned(replaced(clean, "blue", "5\" blue")).input_name(2) == "colour=5\" blue");
    CHECK(learned(replaced(clean, "blue", "\"a, \"\"b\"\"\nc\"")).input_name(2) == "colour=a, \"b\"\nc");
}

TEST_CASE("sentences in quotes are one cell, also with as many commas on each line as a row has") {
    const std::string letter = "Hello,\nit is broken, late, awful";
    const Table table(Text("a,b,note,kind\n1,2,fine,x\n3,4,\"" + letter + "\",y\n5,6,good,x\n"));
    CHECK((table.rows() == 3 && table.spelled(1, 2) == letter));
}

TEST_CASE("a cell that is not a number, or could be two, is named by line and column") {
    for (const char* cell : {"oops", "1e999", "12%", "1.2.3", "0x10"})
        CHECK_FAILS(encoded(numbers(cell)),
                    "line 2, column 1 ('a'): '" + std::string(cell) + "' is not a number");
    CHECK_FAILS(encoded(numbers("1,234", ";")), "'1,234' can be read in two ways");
    CHECK_FAILS(encoded(numbers("1.234", ";")), "'1.234' can be read in two ways");
    CHECK_FAILS(encoded(numbers("\"1,234\"")), "'1,234' can be read in two ways");
    CHECK(dense(encoded(numbers("1.234")))(0, 0) == 1.234);
    CHECK(dense(encoded(numbers("1,234", ";"), {.decimal = ','}))(0, 0) == 1.234);
    CHECK(dense(encoded(numbers("1,234.5", ";"), {.decimal = '.', .literal = true}))(0, 0) == 1234.5);
    CHECK(dense(encoded(numbers("1.234,5", ";"), {.decimal = ',', .literal = true}))(0, 0) == 1234.5);
    CHECK(learned("doors,ok\n2,x\n4,y\nmore,x\n2,x\nmore,y\n").inputs() == 3);
    CHECK_FAILS(encoded(clean + "1,2,red\n"), "line 7: it has 3 cells but the other rows have 4");
    CHECK_FAILS(encoded("1.5,20\n" + body), "line 1: it has 2 cells");
}

TEST_CASE(
    "a missing number takes the training mean, a gap is an input, and rows without a label are marked") {
    const Dataset data =
        encoded("a,b,c\n1,x,p\n?,NA,q\n5,y,p\nNaN,,q\n6,x,\n-999,x,p\n", {.missing = {"-999"}});
    CHECK(same(dense(data), Eigen::MatrixXd{{1, 0, 1, 0, 0},
                                            {3, 1, 0, 0, 1},
                                            {5, 0, 0, 1, 0},
                                            {3, 1, 0, 0, 1},
                                            {6, 0, 1, 0, 0},
                                            {3, 1, 1, 0, 0}}));
    CHECK(data.labels == std::vector{0, 1, 0, 1, Dataset::unlabelled, 0});
}

TEST_CASE("classes are ordered by value or by name, whatever the order of the rows") {
    CHECK(learned("5,10\n7,+1\n5,9\n7,-1\n5,1.0\n5,10\n").classes().names() ==
          std::vector<std::string>{"-1", "+1", "9", "10"});
    CHECK(learned("5,b\n7,A\n5,a\n7,Yes\n5,yes\n3,yes\n").classes().names() ==
          std::vector<std::string>{"A", "a", "b", "yes"});
    CHECK_FAILS(learned("5,a\n7,a\n"), "only one value");
    CHECK_FAILS(learned(numbers("40"), {.label = "A"}), "31 different values in 31 rows");
    CHECK_FAILS(learned(clean, {.label = "age"}),
                "no column 'age'; give a number from 1 to 4, or one of 'size'");
}

TEST_CASE("names, ids and row counters are left out with a notice") {
    const std::string text =
        "n,user_id,name,x,y\n3,70,ab,1,p\n4,12,cd,1,p\n5,31,ef,2,p\n6,44,gh,8,q\n7,90,ij,9,q\n";
    CHECK(learned(text).inputs() == 1);
    CHECK(learned(text).notices().size() == 3);
    CHECK(learned(text, {.text = {"name"}, .numeric = {"1"}}).inputs() == 7);
    CHECK_FAILS(learned(text, {.ignore = {"x", "name"}}), "no column is usable");
}

TEST_CASE("a later file is matched by name or by place, and may lack the label") {
    const Encoding encoding = learned(clean);
    for (const char* text : {"COLOUR;extra;weight;size\nred;?;20;1,5\n", "1.5,20,red\n", "1.5,20,Red,\n",
                             "1.5 20 red cat", "Title\n\nsize,weight,colour\n1.5,20,red"}) {
        CAPTURE(text);
        CHECK(same(dense(encoding.read(Text(text))), inputs.topRows(1)));
    }
    const Dataset strange = encoding.read(Text("1,2,green,emu\n1,2,blue,dog.\n"));
    CHECK(same(dense(strange), Eigen::MatrixXd{{1, 2, 0, 0}, {1, 2, 1, 0}}));
    CHECK(strange.labels == std::vector{2, 1});
    CHECK(strange.unseen == std::vector<std::string>{"emu"});
    CHECK(strange.notices.size() == 1);
    CHECK(dense(learned("a_b,c,y\n1,2,p\n3,4,q\n").read(Text("c,A B\n5,6\n")))(0, 0) == 6);
    CHECK_FAILS(encoding.read(Text("size,colour,kind\n1,red,cat\n")), "no column named 'weight'");
    CHECK_FAILS(encoding.read(Text("1,2\n")),
                "it has 2 columns, but the model needs 4, or 3 without the label");
    CHECK_FAILS(encoding.read(Text("1,heavy,red\n")), "'heavy' is not a number");
    CHECK_FAILS(encoding.read(Text("1 1:5 2:3\n")), "it is a LIBSVM file");
    CHECK(learned("red,cat\nblue,dog\nred,cat\n").read(Text("red\nblue\nblue\n")).rows() == 3);
}

TEST_CASE("many categories give sparse samples") {
    std::string text;
    for (int i = 0; i < 200; ++i) text += "c" + std::to_string(100 + i % 50) + (i % 2 == 0 ? ",x\n" : ",y\n");
    const Dataset data = encoded(text);
    CHECK(std::holds_alternative<Dataset::Sparse>(data.samples));
    CHECK(same(dense(data), Eigen::MatrixXd::Identity(50, 50).replicate(4, 1)));
}

TEST_CASE("other formats, and input past a limit, get a message that says what to do") {
    using namespace std::string_literals;
    CHECK_FAILS(encoded("\xff\xfe"
                        "a\0,\0"s),
                "UTF-16");
    CHECK_FAILS(encoded("a\0,\0b\0"s), "UTF-16");
    CHECK_FAILS(encoded("\x1f\x8b\x08"), "gunzip");
    CHECK_FAILS(encoded("PK\x03\x04"), "save the sheet as CSV");
    CHECK_FAILS(encoded("% iris\n@RELATION iris\n@ATTRIBUTE a REAL\n@DATA\n"), "ARFF");
    CHECK_FAILS(encoded(""), "no rows");
    CHECK_FAILS(encoded(header), "no rows");
    CHECK_FAILS(encoded(std::string(200000, ',') + "\n"), "limit of 131072 columns");
    CHECK_FAILS(encoded(std::string(detail::extent(max_line_bytes) + 1, 'x')), "longer than the limit");
    CHECK_FAILS(Table("no/such.csv"), "no/such.csv: cannot open it");
    CHECK_FAILS(Table("."), "folder");
}

TEST_CASE("a header is found when it holds years, column numbers or the name of a class") {
    const std::string rows = "150,50,0\n152,52,0\n155,51,0\n180,90,1\n185,95,1\n182,88,1\n";
    CHECK(Table(Text("0,1,2\n" + rows)).has_header());
    CHECK(Table(Text("2019,2020,size\n" + replaced(replaced(rows, ",0", ",small"), ",1", ",big")))
              .has_header());
    CHECK(Table(Text("Survey,2024,\nheight,weight,size\n" + rows)).name(0) == "height");
    CHECK(Table(Text("hue,shape,spam\nred,o,spam\nred,x,spam\nblue,o,ham\nblue,x,ham\n")).has_header());
}

TEST_CASE("a later file whose columns or rows would slip is refused, or gets a notice") {
    const Encoding one_input = learned("x;y\n0,1;no\n0,7;yes\n0,2;no\n");
    CHECK(same(dense(one_input.read(Text("x\n0,9\n0,1\n"))), Eigen::Vector2d(0.9, 0.1)));
    CHECK(same(dense(one_input.read(Text("0,9\n0,1\n"), {.decimal = ','})), Eigen::Vector2d(0.9, 0.1)));
    CHECK_FAILS(one_input.read(Text("0,9\n0,1\n")), "column 2 should be the label, but '9'");
    const Dataset gapped = one_input.read(Text("x,y\n,\n1,no\n\n,\n2,no\n,\n"));
    CHECK(gapped.rows() == 4);
    CHECK(gapped.empty == std::vector<Index>{0, 2});
    CHECK_FAILS(learned("sun,calm,no\nrain,wind,yes\nsun,wind,no\n").read(Text("sun\nrain,calm\nsun,calm\n")),
                "line 1: it has 1 cell but");
}

TEST_CASE("quotes that are not RFC 4180's are read where they can mean only one thing") {
    const auto category = [](const std::string& cell, const std::string& separator) {
        const Encoding encoding = learned(replaced(replaced(clean, ",", separator), "blue", cell));
        CHECK(encoding.classes().names() == std::vector<std::string>{"cat", "dog"});
        return encoding.input_name(2).substr(7);
    };
    CHECK(category(R"("big" one)", "\t") == R"("big" one)");
    CHECK(category(R"("big one)", "\t") == R"("big one)");
    CHECK(category(R"("a \"5\", b")", ",") == R"(a "5", b)");
    CHECK(category(R"("a\")", ",") == R"(a\)");
    CHECK(category("\"a\nb\"", "\t") == "a\nb");
    CHECK(learned("address,label\na,x\nb,y\n\"Flat 1, High St\nLeeds\",y\na,x\n").input_name(2) ==
          "address=Flat 1, High St\nLeeds");
}

TEST_CASE("headers that are marked, repeated or doubled are read or named") {
    CHECK(Table(Text("# made today\n# a b y\n1.5 2 0\n3 4 1\n5 6 0\n")).name(1) == "b");
    CHECK_FAILS(encoded(clean + clean), "line 7: it repeats the header");
    CHECK_FAILS(
        learned("who,Rank,,Group\n,first,second,Answer\n1,4.5,2,no\n7,3.5,1,yes\n", {.label = "Group"}),
        "two header rows");
    std::string with_units = "a,b,y\ncm,kg,kind\n";
    for (int i = 0; i < 40; ++i) with_units += std::to_string(i * 7 % 31) + ".5,2.25," + "xy"[i % 2] + "\n";
    CHECK_FAILS(encoded(with_units), "two header rows");
    CHECK_FAILS(encoded("-1 | a:4.03 b:7.9\n1 | a:7.05 b:3.5\n"), "Vowpal Wabbit");
}

}  // namespace table_test

#include <perceptron/io/idx.hpp>

#include "../support/files.hpp"

namespace formats_test {

using namespace std::string_literals;

TEST_CASE("LIBSVM rows may have comments, tabs, any order and no label") {
    const LibsvmData file = read_libsvm(Text("# title\r\n+1 qid:7 3:2.5\t1:-1e1 # note\r\n\r\n-1\n2:+4 \n"));
    CHECK(same(Eigen::MatrixXd(file.samples), Eigen::MatrixXd{{-10, 0, 2.5}, {0, 0, 0}, {0, 4, 0}}));
    CHECK(file.shape.base == 1);
    CHECK(file.label(0) == "+1");
    CHECK(file.label(2).empty());
}

TEST_CASE("a later LIBSVM file takes its width and index base from the first") {
    const LibsvmShape shape = read_libsvm(Text("1 0:1 2:1\n")).shape;
    const LibsvmData later = read_libsvm(Text("1 1:5 3:6 4000000000:7\n"), shape);
    CHECK(same(Eigen::MatrixXd(later.samples), Eigen::MatrixXd{{0, 5, 0}}));
    CHECK(later.dropped == 2);
    CHECK(read_libsvm(Text("1 0:5 1:2\n"), LibsvmShape{3, 1}).dropped == 1);
    CHECK_FAILS(read_libsvm(Text("1:1.0 3:2\n0:1.5 3:1\n"), LibsvmShape{3, 1}),
                "line 2: '0:1.5' is not the first input");
    Text starts_with_nan("1 1:nan 2:1\n");
    Lines lines(starts_with_nan);
    CHECK(is_libsvm(lines));
}

TEST_CASE("a bad LIBSVM row is named") {
    CHECK_FAILS(read_libsvm(Text("1 1:1\n1 4000000000:1\n")), "line 2: index 4000000000 is above the limit");
    CHECK_FAILS(read_libsvm(Text("1 2:1 1:1 2:3\n")), "index 2 comes twice");
    CHECK_FAILS(read_libsvm(Text("1,2 1:1\n")), "several labels");
    CHECK_FAILS(read_libsvm(Text("cat 1:1\n")), "not a LIBSVM label");
    for (const std::string entry : {"3", "3:", ":3", "-3:1", "3:nan", "3:1,5", "3.5:1"})
        CHECK_FAILS(read_libsvm(Text("1 1:1 " + entry)), "'" + entry + "' is not index:value");
}

TEST_CASE("IDX values are big-endian, and further dimensions are flattened") {
    const std::string bytes =
        "\0\0\x08\x03"
        "\0\0\0\x02"
        "\0\0\0\x01"
        "\0\0\0\x02"
        "\x01\xff\x03\x04"s;
    CHECK(same(read_idx(Text(bytes)), Eigen::MatrixXd{{1, 255}, {3, 4}}));
    CHECK(read_idx<int>(Text("\0\0\x0b\x01"
                             "\0\0\0\x01"
                             "\xff\x01"s))(0, 0) == -255);
    CHECK(read_idx<double>(Text("\0\0\x0d\x01"
                                "\0\0\0\x01"
                                "\x3f\xc0\0\0"s))(0, 0) == 1.5);
    CHECK_FAILS(read_idx(Text(bytes.substr(0, 19))), "cut short");
    CHECK_FAILS(read_idx(Text(bytes + "x")), "longer than its header says");
    CHECK_FAILS(read_idx<std::int8_t>(Text(bytes)), "does not fit");
    CHECK_FAILS(read_idx(Text("\0\0\x0e\x02"
                              "\xff\xff\xff\xff"
                              "\0\xff\xff\xff"s)),
                "cut short");
    CHECK_FAILS(read_idx(Text("\0\0\x08\x02"
                              "\0\0\0\x01"
                              "\xff\xff\xff\xff"s)),
                "from 1 to 16777216 values");
    CHECK_FAILS(read_idx(Text("\x1f\x8b\x08\x08")), "gunzip");
    CHECK_FAILS(read_idx(Text("1,2,3")), "not an IDX file");
}

TEST_CASE("LIBSVM labels are their values, whichever comes first") {
    CHECK(read_libsvm(Text("+1 1:1\n-1 1:2\n1.0 1:3\n")).labels == Eigen::Vector3d(1, -1, 1));
    CHECK(read_libsvm(Text("-1 1:1\n+1 1:2\n")).labels == Eigen::Vector2d(-1, 1));
}

}  // namespace formats_test

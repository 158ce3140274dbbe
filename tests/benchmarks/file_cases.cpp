// The readers, model files, and classify from start to end.

#include <iomanip>
#include <perceptron/io/encoding.hpp>
#include <perceptron/io/idx.hpp>
#include <perceptron/io/model_file.hpp>

#include "cases.hpp"

namespace bench {
namespace {

void read_table(Cases& cases, const std::string& name, Index rows, Index words) {
    if (!cases.start(name + ", " + std::to_string(rows) + " x 31")) return;
    write_table(rows, words);
    cases.measure([] { keep(Table("table.csv")); }, {python("pandas", "read_csv")});
}

void read_sparse(Cases& cases) {
    if (!cases.start("read LIBSVM, 200000 x 50 entries")) return;
    const auto data = documents<float>(200000, 50000, 50, 2, 1);
    std::ofstream file("rows.svm");
    Draw draw(1);
    for (Index i = 0; i < data.x.rows(); ++i) {
        file << data.y[i];
        for (SparseRows<float>::InnerIterator entry(data.x, i); entry; ++entry)
            file << ' ' << entry.col() + 1 << ':' << static_cast<float>(draw.uniform());
        file << '\n';
    }
    file.close();
    // It refuses a cost of 0 only after it has read the file, so this times its reader alone.
    const Job liblinear = [] {
        run_command("liblinear-train -c 0 rows.svm rows.model 2>&1 | grep -q 'C <= 0'");
    };
    cases.measure([] { keep(read_libsvm("rows.svm")); }, {{"liblinear-train", liblinear}});
}

void read_images(Cases& cases) {
    if (!cases.start("read IDX into float, 65536 x 512")) return;
    std::ofstream("images.idx", std::ios::binary)
        << std::string("\0\0\x08\x02\0\x01\0\0\0\0\x02\0", 12) << std::string(std::size_t{65536} * 512, 'x');
    const Job eigen = [] {
        Rows<std::uint8_t> bytes(65536, 512);
        std::ifstream("images.idx", std::ios::binary)
            .ignore(12)
            .read(reinterpret_cast<char*>(bytes.data()), bytes.size());
        keep(Rows<float>(bytes.cast<float>()));
    };
    cases.measure([] { keep(read_idx("images.idx")); }, {{"Eigen", eigen}});
}

void model_files(Cases& cases) {
    if (!cases.start("save and load, double, 10000 inputs x 100 classes")) return;
    MulticlassPerceptron<> model(10000, 100);
    model.set_weights(Draw(1).normals(100, 10000));
    const Job ours = [&] {
        save("saved.model", model);
        keep(load<MulticlassPerceptron<>>("saved.model"));
    };
    const Job eigen = [&] {
        std::ofstream("saved.txt") << model.weights().format(Eigen::IOFormat(17, Eigen::DontAlignCols));
        std::ifstream file("saved.txt");
        Eigen::VectorXd weights(model.weights().size());
        for (double& weight : weights) file >> weight;
        keep(weights);
    };
    cases.measure(ours, {{"Eigen with iostreams", eigen}});
}

}  // namespace

void file_cases(Cases& cases) {
    read_table(cases, "read CSV of numbers", 40000, 0);
    read_table(cases, "read CSV of numbers", 400000, 0);
    read_table(cases, "read CSV, half text", 400000, 15);
    read_sparse(cases);
    read_images(cases);
    model_files(cases);
    if (cases.start("classify train --linear, CSV, 200000 x 31")) {
        write_table(200000, 5);
        cases.measure(
            [] { run_command("./classify train table.csv --linear --model table.model > printed"); },
            {python("pandas with LogisticRegression", "pipeline")});
    }
}

}  // namespace bench

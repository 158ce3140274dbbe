// Sorts network connections into normal traffic and four kinds of attack, learning from a stream in one pass.
//   intrusion_detection [KDDTrain+.txt [KDDTest+.txt]]      the NSL-KDD files (Tavallaee and others, 2009)

#include <iostream>
#include <perceptron/io/encoding.hpp>
#include <perceptron/workflows/stream.hpp>
#include <random>
#include <sstream>

using namespace perceptron;

/// Model-compiled from public lists, which disagree on a few rare attacks.
constexpr std::array<std::array<std::string_view, 2>, 5> categories{{
    {"normal", " normal "},
    {"denial of service", " apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm "},
    {"probe", " ipsweep mscan nmap portsweep saint satan "},
    {"remote to local",
     " ftp_write guess_passwd imap multihop named phf sendmail snmpgetattack snmpguess spy warezclient "
     "warezmaster worm xlock xsnoop "},
    {"user to root", " buffer_overflow httptunnel loadmodule perl ps rootkit sqlattack xterm "},
}};

std::vector<int> categories_of(const Dataset& data, const Encoding& encoding) {
    std::vector<std::string> names = encoding.classes().names();
    names.insert(names.end(), data.unseen.begin(), data.unseen.end());
    std::vector<int> result;
    for (const int label : data.labels) {
        const std::string name = label < 0 ? "" : names[static_cast<std::size_t>(label)];
        const auto* found = std::find_if(categories.begin(), categories.end(), [&](const auto& entry) {
            return entry[1].find(' ' + name + ' ') != std::string_view::npos;
        });
        if (found == categories.end()) throw std::runtime_error("'" + name + "' is not an NSL-KDD label");
        result.push_back(static_cast<int>(found - categories.begin()));
    }
    return result;
}

/// Rows in the shape of the real files, with attacks as unevenly spread.
/// Each raises eight of the measurements.
std::stringstream simulate(int rows, std::mt19937& engine) {
    constexpr std::array names{"normal", "neptune", "satan", "imap", "rootkit"};
    std::stringstream text;
    for (int i = 0; i < rows; ++i) {
        const auto draw = engine() % 1000;
        const std::size_t kind = draw < 550 ? 0 : draw < 900 ? 1 : draw < 980 ? 2 : draw < 995 ? 3 : 4;
        for (std::size_t j = 0; j < 41; ++j) text << engine() % 100 + (j / 8 == kind ? 30 : 0) << ',';
        text << names[kind] << ",0\n";
    }
    return text;
}

int main(int count, char** arguments) try {
    std::mt19937 engine(1);
    std::stringstream simulated = simulate(count > 1 ? 0 : 40000, engine);
    if (count == 1) std::cout << "No file was given, so these connections are simulated.\n";
    const Table table(count > 1 ? Source(arguments[1]) : Source(simulated),
                      {.label = "42", .ignore = {"43"}});
    const Encoding encoding(table);
    const Dataset train = encoding.encode(table);
    const Dataset test = count > 2 ? encoding.read(arguments[2]) : train;
    const std::vector<int> labels = categories_of(train, encoding);
    const Index learned = count > 2 ? train.rows() : train.rows() * 3 / 4;
    const Index first_tested = count > 2 ? 0 : learned;

    // The rarest attacks matter most, so every category gets the same weight.
    Stream stream(MulticlassPerceptron<>(encoding.inputs(), categories.size()), {.balanced = true});
    std::visit(
        [&](const auto& connections) {
            for (Index i = 0; i < learned; ++i)
                stream.learn(connections.row(i), labels[static_cast<std::size_t>(i)]);
        },
        train.samples);

    const Eigen::VectorXi predicted = std::visit(
        [&](const auto& connections) { return stream.model().predict(connections); }, test.samples);
    const std::vector<int> truth = categories_of(test, encoding);
    const ConfusionMatrix matrix(std::vector(truth.begin() + first_tested, truth.end()),
                                 predicted.tail(test.rows() - first_tested));
    std::printf(
        "Learned from %td connections, tested on %td others\naccuracy: %.2f%%\n\n%-18s connections  "
        "precision  recall\n",
        learned, matrix.samples(), 100 * matrix.accuracy(), "");
    for (const int k : matrix.labels()) {
        std::printf("%-18s %11td %9.1f%% %6.1f%%\n", categories[static_cast<std::size_t>(k)][0].data(),
                    matrix.samples(k), 100 * matrix.precision(k), 100 * matrix.recall(k));
    }
} catch (const std::exception& error) {
    std::cerr << "intrusion_detection: " << error.what() << '\n';
    return 1;
}

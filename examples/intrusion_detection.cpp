// Sorts network connections into normal traffic and four kinds of attack, learning from a stream in one pass.
//   intrusion_detection [KDDTrain+.txt [KDDTest+.txt]]      the NSL-KDD files (Tavallaee and others, 2009)

#include <iostream>
#include <perceptron/io/encoding.hpp>
#include <perceptron/perceptron.hpp>
#include <perceptron/workflows/decision.hpp>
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
    // After the connections to learn from come some to set the alarm on, and then those of the test.
    const Index learned = train.rows() * (count > 2 ? 7 : 5) / 8;
    const Index watched = learned + train.rows() / 8;
    const Index first_tested = count > 2 ? 0 : watched;

    // The rarest attacks matter most, so every category gets the same weight.
    Stream stream(MulticlassPerceptron<>(encoding.inputs(), categories.size()), {.balanced = true});
    std::visit(
        [&](const auto& connections) {
            for (Index i = 0; i < learned; ++i)
                stream.learn(connections.row(i), labels[static_cast<std::size_t>(i)]);
        },
        train.samples);

    const MulticlassPerceptron<> model = stream.model();
    const Eigen::VectorXi predicted = model.predict(test.view("test", encoding.inputs()));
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

    // An alarm goes off where the odds against normal traffic pass a cut-off.
    const auto alarms = [&](const Dataset& data, const std::vector<int>& kinds, Index first, Index end) {
        const RowMatrix<double> scores = model.scores(data.view("alarms", encoding.inputs()));
        std::vector<int> attacks;
        std::vector<double> odds;
        for (Index i = first; i < end; ++i) {
            attacks.push_back(kinds[static_cast<std::size_t>(i)] != 0 ? 1 : 0);
            odds.push_back(-LogOdds({&scores(i, 0), categories.size()})(0));
        }
        return Tradeoff(attacks, odds);
    };
    const Tradeoff planned = alarms(train, labels, learned, watched);
    const Tradeoff tested = alarms(test, truth, first_tested, test.rows());
    std::printf("\nfalse alarms chosen  in the test  attacks detected\n");
    for (const double rate : {0.001, 0.01, 0.05}) {
        const Tradeoff::Point found = tested.at(planned.at_false_accepts(rate).cut);
        std::printf("%18.1f%% %11.2f%% %16.1f%%\n", 100 * rate, 100 * found.false_accepts,
                    100 * found.recall);
    }
} catch (const std::exception& error) {
    std::cerr << "intrusion_detection: " << error.what() << '\n';
    return 1;
}

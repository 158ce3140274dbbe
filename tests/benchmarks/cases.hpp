// The table of the wide benchmark: each case beside its fastest peer and the machine's limit.
#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <regex>

#include "plain.hpp"

namespace bench {

struct Peer {
    std::string name;
    Job job{};
    double seconds = 0;  ///< if it has been timed by a program of its own
};

/// The least that a job must do: read this memory, and so many multiply-adds on numbers of this size.
struct Floor {
    const void* memory = nullptr;
    std::size_t bytes = 0;
    double multiply_adds = 0;
    std::size_t scalar_bytes = 4;
};

template <class Matrix>
Floor floor_of(const Matrix& x, Index neurons) {
    const auto values = static_cast<std::size_t>(x.size());
    return {x.data(), values * sizeof(*x.data()), static_cast<double>(values) * static_cast<double>(neurons),
            std::max<std::size_t>(sizeof(*x.data()), 4)};
}

class Cases {
public:
    /// Only the cases whose names match `filter` are run.
    explicit Cases(const std::string& filter) : filter_(filter) {}

    /// Starts a case, and says whether to run it.
    bool start(const std::string& name) {
        name_ = name;
        return std::regex_search(name, filter_);
    }

    template <class T>
    bool start(const std::string& what, Index samples, Index inputs, int classes) {
        const char* scalar = std::same_as<T, float> ? "float" : std::same_as<T, double> ? "double" : "int";
        return start(what + ", " + scalar + ", " + std::to_string(samples) + " x " + std::to_string(inputs) +
                     " x " + std::to_string(classes));
    }

    void measure(const Job& ours, std::vector<Peer> peers, const Floor& floor = {}) {
        std::vector<Job> jobs{ours, [&] { read_once(floor.memory, floor.bytes); }};
        for (const Peer& peer : peers) {
            if (peer.job) jobs.push_back(peer.job);
        }
        const std::vector<double> times = typical_times(jobs);
        auto time = times.begin() + 2;
        for (Peer& peer : peers) {
            if (peer.job) peer.seconds = *time++;
        }
        const Peer& best = *std::min_element(
            peers.begin(), peers.end(), [](const Peer& a, const Peer& b) { return a.seconds < b.seconds; });
        std::printf("| %s | %.3g | %s | %.2f |", name_.c_str(), times[0] * 1e3, best.name.c_str(),
                    best.seconds / times[0]);
        if (floor.bytes > 0)
            std::printf(" %.1f",
                        times[0] / std::max(times[1], floor.multiply_adds / peak_rate(floor.scalar_bytes)));
        std::puts(" |");
        std::fflush(stdout);
    }

private:
    std::regex filter_;
    std::string name_;
};

inline std::string contents(const std::string& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

inline void run_command(const std::string& command) {
    if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
}

/// Runs a task of peers.py on the files in the current folder.
inline Peer python(const std::string& name, const std::string& task) {
    run_command("./python peers.py " + task + " > seconds");
    return {name, {}, std::stod(contents("seconds"))};
}

template <class T>
void dump(const char* file, const T* values, Index count) {
    std::ofstream(file, std::ios::binary)
        .write(reinterpret_cast<const char*>(values), count * Index{sizeof(T)});
}

/// Leaves the data for peers.py.
inline void share(const Labelled<Rows<float>>& data) {
    std::filesystem::remove("indices");
    dump("values", data.x.data(), data.x.size());
    dump("labels", data.y.data(), data.y.size());
}

inline void share(const Labelled<SparseRows<float>>& data) {
    dump("values", data.x.valuePtr(), data.x.nonZeros());
    dump("indices", data.x.innerIndexPtr(), data.x.nonZeros());
    dump("labels", data.y.data(), data.y.size());
}

/// Thirty measurements, of which `words` are categories, and a label.
inline void write_table(Index rows, Index words) {
    const auto data = typical<float>(rows, 30, 4);
    std::ofstream file("table.csv");
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < 30; ++j) {
            if (j < words) file << "kind" << std::lround(data.x(i, j)) << ',';
            if (j >= words) file << std::round(data.x(i, j) * 10000) / 100 << ',';
        }
        file << "class" << data.y[i] << '\n';
    }
}

/// Messages of made-up words, the commoner of which are far commoner. One word in four leans to the class.
inline std::vector<std::pair<int, std::string>> messages(Index count, int classes) {
    Draw draw(1);
    std::vector<std::pair<int, std::string>> all(static_cast<std::size_t>(count));
    for (auto& [label, text] : all) {
        label = draw.between(0, classes - 1);
        for (int words = draw.between(5, 40); words > 0; --words, text += ' ') {
            const auto rank = static_cast<std::uint64_t>(std::pow(50000, draw.uniform()));
            Random letters{rank * 1000 +
                           static_cast<std::uint64_t>(rank > 30 && draw.between(0, 3) == 0 ? label : 0)};
            for (std::size_t left = 2 + letters.below(7); left > 0; --left)
                text += "eetaoinshrdlucmfwp"[letters.below(18)];
        }
    }
    return all;
}

void layer_cases(Cases& cases);
void model_cases(Cases& cases);
void training_cases(Cases& cases);
void file_cases(Cases& cases);

}  // namespace bench

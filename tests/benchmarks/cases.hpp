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
        const std::vector<double> times = best_times(jobs);
        auto time = times.begin() + 2;
        for (Peer& peer : peers) {
            if (peer.job) peer.seconds = *time++;
            if (peer.name == "mlpack") over_mlpack.push_back(peer.seconds / times[0]);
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

    std::vector<double> over_mlpack;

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

void model_cases(Cases& cases);
void training_cases(Cases& cases);
void file_cases(Cases& cases);

}  // namespace bench

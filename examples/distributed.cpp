// Trains on Fashion-MNIST with each rank holding only a shard: mpirun -n 4 distributed [FOLDER]

#include <perceptron/workflows/mpi.hpp>

#include "fashion.hpp"

using namespace perceptron;

void run(const std::string& folder) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const fashion::Images train = fashion::load(folder, "train");
    const fashion::Images test = fashion::load(folder, "t10k");

    const auto fit = [&](auto model, bool by_class, const char* how) {
        std::vector<int> mine;
        for (int i = 0; i < train.labels.size(); ++i) {
            if ((by_class ? train.labels[i] : i) % ranks == rank) mine.push_back(i);
        }
        const DistributedReport report = fit_distributed(
            MPI_COMM_WORLD, model, train.pixels(mine, Eigen::seqN(0, 784)), train.labels(mine));
        if (rank != 0) return;
        std::printf(
            "%d ranks, %-19s test accuracy: %.2f%%   %d epochs, each with %td mixes and %td kB from a rank\n",
            ranks, how, 100 * accuracy(test.labels, model.predict(test.pixels)), report.epochs,
            report.mixes / report.epochs, report.bytes / report.epochs / 1000);
    };
    using Model = MulticlassPerceptron<float>;
    fit(Model(784, 10), false, "dealt out evenly,");
    fit(Model(784, 10), true, "classes kept apart,");
    fit(Layered(784, Model(2048, 10)), false, "behind 2048 units,");
}

int main(int count, char** arguments) {
    int granted = 0;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &granted);
    try {
        run(count > 1 ? arguments[1] : fashion::default_folder);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "distributed: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}

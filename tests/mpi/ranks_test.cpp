// A program of its own, run on three ranks.

#define DOCTEST_CONFIG_IMPLEMENT
#include <perceptron/layers/conjunctions.hpp>
#include <perceptron/workflows/mpi.hpp>

#include "../support/checks.hpp"
#include "../support/reference.hpp"

namespace {

using Model = MulticlassPerceptron<>;
using Data = Labelled<Rows<double>>;

Index reductions_until_failure = -1;

int rank() {
    int number = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &number);
    return number;
}

Data shard(const Data& all, const std::function<Index(Index)>& owner) {
    std::vector<Index> mine;
    for (Index i = 0; i < all.x.rows(); ++i) {
        if (owner(i) == rank()) mine.push_back(i);
    }
    return {all.x(mine, Eigen::seqN(0, all.x.cols())), all.y(mine), all.classes};
}

bool same_on_all_ranks(const Model& model) {
    Rows<double> first = with_bias(model);
    MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return first == with_bias(model);
}

}  // namespace

TEST_CASE("one epoch gives the mean of the ranks' own weights") {
    const Data all = whole_numbers<double>(90, 5, 3, 1);
    Rows<double> expected = Rows<double>::Zero(3, 6);
    for (Index first = 0; first < 90; first += 30) {
        Reference reference(3, 5);
        reference.multiclass_epoch(all.x.middleRows(first, 30), all.y.segment(first, 30));
        expected += reference.weights / 3;
    }
    const Data mine = shard(all, [](Index i) { return i / 30; });
    Model model(5, 3);
    CHECK(fit_distributed(MPI_COMM_WORLD, model, mine.x, mine.y, Options::textbook(1), FixedIncrement{}, 30)
              .mixes == 1);
    CHECK(difference(expected, with_bias(model)) < 1e-14);
}

TEST_CASE("ranks match one process, however the samples are dealt out") {
    Data all = clouds(9000, 10, 6, 2.5, 2);
    all.x.col(0) = all.x.col(0).array() * 1000 + 1e6;
    Model alone(10, 6);
    alone.fit(all.x, all.y);
    const auto mixes_per_epoch = [&](const std::function<Index(Index)>& owner) {
        const Data mine = shard(all, owner);
        Model model(10, 6);
        const DistributedReport report = fit_distributed(MPI_COMM_WORLD, model, mine.x, mine.y);
        CHECK(same_on_all_ranks(model));
        CHECK(accuracy(all.y, model.predict(all.x)) > accuracy(all.y, alone.predict(all.x)) - 0.005);
        CHECK(report.errors == (model.predict(all.x).array() != all.y.array()).count());
        return report.mixes / report.epochs;
    };
    CHECK(mixes_per_epoch([](Index i) { return i % 3; }) == 1);
    CHECK(mixes_per_epoch([](Index i) { return 1 + i % 2; }) == 1);  // rank 0 has nothing
    CHECK(mixes_per_epoch([&](Index i) { return all.y[i] % 3; }) > 1);
    CHECK(mixes_per_epoch([&](Index i) { return all.x(i, 1) > 0 ? 0 : 1; }) > 1);
}

TEST_CASE("separable data is separated, with the classes on different ranks") {
    const Data all = separable(2000, 8, 4, 0.02, 3);
    const Data mine = shard(all, [&](Index i) { return all.y[i] % 2; });
    Model model(8, 4);
    CHECK(fit_distributed(MPI_COMM_WORLD, model, SparseRows<double>(mine.x.sparseView()), mine.y,
                          Options::until_separated())
              .converged);
    CHECK(model.predict(all.x) == all.y);
}

TEST_CASE_TEMPLATE("a layer is shaped by all the shards, and is the same on every rank", Front, Relu,
                   Conjunctions<>) {
    Data all{Draw(5).normals(6000, 2), Eigen::VectorXi(6000)};
    all.y = (all.x.col(0).array() * all.x.col(1).array() > 0).cast<int>();
    const Data mine = shard(all, [&](Index i) { return all.x(i, 0) > 0 ? 1 : 2; });  // each alone is linear
    Layered<Model, Front> model(2, Model(128, 2));
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, mine.x, mine.y, {.seed = rank() == 0 ? 1U : 2U}),
                "differ in their layers");
    CHECK(!model.fitted());
    fit_distributed(MPI_COMM_WORLD, model, mine.x, mine.y);
    CHECK(same_on_all_ranks(model.output()));
    CHECK(accuracy(all.y, model.predict(all.x)) > 0.97);

    model.fit(mine.x.rows() > 0 ? mine.x : all.x, mine.x.rows() > 0 ? mine.y : all.y);
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, mine.x, mine.y, {.warm_start = true}),
                "the ranks differ");
}

TEST_CASE("a fault on one rank is an error on all, and changes no model") {
    const Data good = clouds(100, 4, 3, 2, 4);
    Model model(4, 3);
    Data data = good;
    if (rank() == 1) data.x(7, 2) = support::nan;
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, data.x, data.y), "rank 1: fit: row 7 holds NaN");
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, data.x, data.y, Options::textbook()),
                "rank 1: fit: row 7 holds NaN");
    data = good;
    if (rank() == 2) data.y[0] = 5;
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, data.x, data.y), "rank 2: fit: the target of row 0");
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, good.x, good.y, {.epochs = 1 + rank()}),
                "differ in their options");
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, Rows<double>(0, 4), Eigen::VectorXi()), "no samples");
    CHECK(model.weights().isZero());
}

TEST_CASE("an error from MPI itself is an error, and changes no model") {
    const Data data = clouds(100, 4, 3, 2, 4);
    Model model(4, 3);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    reductions_until_failure = 20;
    CHECK_FAILS(fit_distributed(MPI_COMM_WORLD, model, data.x, data.y), "MPI failed");
    CHECK(model.weights().isZero());
}

// MPI's profiling interface lets a program stand in for any of its calls.
// NOLINTNEXTLINE(*-identifier-naming,*-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
    return --reductions_until_failure == 0 ? MPI_ERR_OTHER
                                           : PMPI_Allreduce(from, to, count, type, operation, ranks);
}

int main(int count, char** arguments) {
    MPI_Init(&count, &arguments);
    const int result = doctest::Context(count, arguments).run();
    MPI_Finalize();
    return result;
}

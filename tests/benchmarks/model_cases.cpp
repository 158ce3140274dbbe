// The textbook epoch, prediction and single steps.

#include "cases.hpp"

namespace bench {
namespace {

enum class Call { epoch, predict, predict_columns, predict_each, learn_each };

template <class T>
void dense_case(Cases& cases, Call call, Index samples, Index inputs, int classes) {
    constexpr std::array names{"textbook epoch", "predict", "predict, column-major", "predict one by one",
                               "learn one by one"};
    if (!cases.start<T>(names.at(static_cast<std::size_t>(call)), samples, inputs, classes)) return;
    auto source = typical<std::conditional_t<std::integral<T>, float, T>>(samples, inputs, classes);
    Labelled<Rows<T>> data{(source.x * (std::integral<T> ? 10 : 1)).template cast<T>(), source.y, classes};
    const Eigen::MatrixX<T> columns = call == Call::predict_columns ? data.x : Rows<T>();
    MulticlassPerceptron<T> model(inputs, classes);
    PlainModel<T> plain(inputs, classes);
    const Job epoch = [&] { model.fit(data.x, data.y, Options::textbook(1), FixedIncrement{}); };
    const Job plain_epoch = [&] { (plain = {inputs, classes}).epoch(data); };
    epoch();
    plain.weights = model.weights();
    MlpackJobs mlpack;
    if constexpr (std::floating_point<T>) mlpack = mlpack_jobs(problem_of(data), 1);
    const auto measure = [&](const Job& ours, const Job& eigen, const Job& theirs, const Job& blas = {}) {
        std::vector<Peer> peers{{"Eigen", eigen}, {"mlpack", theirs}, {"BLAS", blas}};
        std::erase_if(peers, [](const Peer& peer) { return !peer.job; });
        cases.measure(ours, peers, floor_of(data.x, classes));
    };
    const auto each = [&](auto use) -> Job {
        return [=] {
            for (Index i = 0; i < samples; ++i) keep(use(i));
        };
    };
    if (call == Call::epoch) measure(epoch, plain_epoch, mlpack.train);
    if (call == Call::predict)
        measure([&] { keep(model.predict(data.x)); }, [&] { keep(plain.predict_all(data.x)); },
                mlpack.predict, mlpack.multiply);
    if (call == Call::predict_columns)
        measure([&] { keep(model.predict(columns)); }, [&] { keep(plain.predict_all(columns)); },
                mlpack.predict, mlpack.multiply);
    if (call == Call::predict_each) {
        measure(each([&](Index i) { return model.predict(data.x.row(i)); }),
                each([&](Index i) { return plain.predict(data.x.row(i)); }), mlpack.predict_each);
    }
    if (call == Call::learn_each) {
        const Job steps =
            each([&](Index i) { return model.learn(data.x.row(i), data.y[i], FixedIncrement{}); });
        measure(
            [&] {
                model = {inputs, classes};
                steps();
            },
            plain_epoch, mlpack.train);
    }
}

template <class T>
void single_output(Cases& cases, bool learning, Index samples, Index inputs) {
    if (!cases.start<T>(learning ? "single output, learn one by one" : "single output, predict one by one",
                        samples, inputs, 2))
        return;
    const auto data = typical<T>(samples, inputs, 2);
    const Eigen::VectorXi targets = data.bipolar();
    Perceptron<T> model(inputs);
    model.fit(data.x, targets, Options::textbook(1));
    Eigen::RowVectorX<T> weights = model.weights();
    T bias = model.bias();
    const Job ours = [&] {
        for (Index i = 0; i < samples; ++i)
            keep(learning ? model.learn(data.x.row(i), targets[i]) : model.predict(data.x.row(i)));
    };
    const Job eigen = [&] {
        for (Index i = 0; i < samples; ++i) {
            const T score = weights.dot(data.x.row(i)) + bias;
            const auto target = static_cast<T>(targets[i]);
            keep(int{score > 0} - int{score < 0});
            if (!learning || target * score > 0) continue;
            weights += target * data.x.row(i);
            bias += target;
        }
    };
    cases.measure(ours, {{"Eigen", eigen}}, floor_of(data.x, 1));
}

/// `finish(z)` does to a matrix of scores what the activation does.
template <class Activation, class Finish>
void activation(Cases& cases, const char* name, Index samples, Index inputs, int classes, Finish finish) {
    if (!cases.start<float>(std::string("predict with ") + name, samples, inputs, classes)) return;
    const auto data = typical<float>(samples, inputs, classes);
    MulticlassPerceptron<float, Activation> model(inputs, classes, 1);
    PlainModel<float> plain(inputs, classes);
    model.set_weights(plain.weights = Draw(1).normals<float>(classes, inputs) / 4);
    cases.measure([&] { keep(model.predict(data.x)); },
                  {{"Eigen", [&] { keep(finish(plain.all_scores(data.x))); }}}, floor_of(data.x, classes));
}

/// A user's own activation, with a batch form.
struct OwnArgmax {
    int operator()(const Scores<float>& scores, float threshold) const { return Argmax{}(scores, threshold); }
    void operator()(const ScoreBlock<float>& scores, float threshold, auto&& winners) const {
        Argmax{}(scores, threshold, winners);
    }
};

void own_activation(Cases& cases) {
    if (!cases.start<float>("predict with one's own activation", 100000, 16, 5)) return;
    const auto data = typical<float>(100000, 16, 5);
    const MulticlassPerceptron<float, OwnArgmax> own(16, 5);
    const MulticlassPerceptron<float> built_in(16, 5);
    cases.measure([&] { keep(own.predict(data.x)); }, {{"Argmax", [&] { keep(built_in.predict(data.x)); }}});
}

void sparse_prediction(Cases& cases, bool by_columns, Index samples, int inputs, int classes) {
    if (!cases.start<float>(by_columns ? "predict, sparse column-major" : "predict, sparse", samples, inputs,
                            classes))
        return;
    const auto data = documents<float>(samples, inputs, 40, classes, 1);
    const Eigen::SparseMatrix<float> columns = data.x;
    MulticlassPerceptron<float> model(inputs, classes);
    PlainModel<float> plain(inputs, classes);
    model.set_weights(plain.weights = Draw(1).normals<float>(classes, inputs));
    cases.measure(
        [&] { keep(by_columns ? model.predict(columns) : model.predict(data.x)); },
        {{"Eigen", [&] { keep(by_columns ? plain.predict_all(columns) : plain.predict_all(data.x)); }}});
}

}  // namespace

void model_cases(Cases& cases) {
    dense_case<float>(cases, Call::epoch, 3000000, 4, 2);
    dense_case<double>(cases, Call::epoch, 100, 13, 3);
    dense_case<double>(cases, Call::epoch, 80000, 90, 12);
    dense_case<float>(cases, Call::epoch, 8000, 256, 1000);
    dense_case<float>(cases, Call::epoch, 400, 100000, 4);
    dense_case<int>(cases, Call::epoch, 50000, 200, 8);
    dense_case<float>(cases, Call::predict, 3000000, 4, 2);
    dense_case<double>(cases, Call::predict, 100, 13, 3);
    dense_case<double>(cases, Call::predict, 80000, 90, 12);
    dense_case<float>(cases, Call::predict, 8000, 256, 1000);
    dense_case<float>(cases, Call::predict, 400, 100000, 4);
    dense_case<int>(cases, Call::predict, 50000, 200, 8);
    dense_case<double>(cases, Call::predict_columns, 150000, 45, 6);
    dense_case<float>(cases, Call::predict_columns, 16384, 1200, 40);
    dense_case<float>(cases, Call::predict_each, 5000, 32, 3);
    dense_case<double>(cases, Call::predict_each, 2000, 400, 20);
    dense_case<int>(cases, Call::predict_each, 5000, 64, 10);
    dense_case<float>(cases, Call::learn_each, 5000, 32, 3);
    dense_case<double>(cases, Call::learn_each, 2000, 400, 20);
    single_output<float>(cases, false, 5000, 32);
    single_output<float>(cases, true, 5000, 32);
    single_output<double>(cases, true, 2000, 150);

    activation<Softmax>(cases, "Softmax", 100000, 40, 15, [](Rows<float> z) {
        for (auto row : z.rowwise()) {
            row = (row.array() - row.maxCoeff()).exp();
            row /= row.sum();
        }
        return z;
    });
    activation<OneHot>(cases, "OneHot", 100000, 40, 15, [](const Rows<float>& z) {
        Rows<int> marks = Rows<int>::Zero(z.rows(), z.cols());
        for (Index i = 0, winner = 0; i < z.rows(); marks(i++, winner) = 1) z.row(i).maxCoeff(&winner);
        return marks;
    });
    activation<ArgmaxOrReject>(cases, "ArgmaxOrReject", 100000, 40, 15, [](Rows<float> z) {
        std::vector<std::optional<int>> answers;
        for (auto row : z.rowwise()) {
            int winner = 0;
            const float best = row.maxCoeff(&winner);
            row[winner] = -1e30F;
            answers.push_back(best - row.maxCoeff() > 1 ? std::optional(winner) : std::nullopt);
        }
        return answers;
    });
    own_activation(cases);
    sparse_prediction(cases, false, 100000, 50000, 2);
    sparse_prediction(cases, false, 100000, 100000, 30);
    sparse_prediction(cases, true, 100000, 50000, 5);
}

}  // namespace bench

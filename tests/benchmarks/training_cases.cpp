// Whole fits, against scikit-learn.

#include <perceptron/workflows/association.hpp>
#include <perceptron/workflows/stream.hpp>

#include "../../examples/fashion.hpp"
#include "cases.hpp"

namespace bench {
namespace {

using Model = MulticlassPerceptron<float>;

template <class Data>
void fit(Cases& cases, const Data& data, const Options& options, const std::string& peer,
         const std::string& task) {
    share(data);
    Model model(data.x.cols(), data.classes);
    const Job ours = [&] {
        if (!model.fit(data.x, data.y, options).converged && options.until == Until::separated)
            throw std::runtime_error("not separated");
    };
    cases.measure(ours, {python(peer, task)});
}

Labelled<Rows<float>> fashion_part(const char* part) {
    const fashion::Images images = fashion::load(fashion::default_folder, part);
    return {images.pixels / 255, images.labels, 10};
}

void layer(Cases& cases) {
    if (!cases.start("association layer, 8192 units, Fashion-MNIST: fit")) return;
    const auto train = fashion_part("train");
    const auto test = fashion_part("t10k");
    share(train);
    dump("test", test.x.data(), test.x.size());
    Layered model(784, Model(8192, 10));
    cases.measure([&] { model.fit(train.x, train.y); }, {python("RBF SVC", "svc")});
    cases.start("association layer, 8192 units, Fashion-MNIST: predict, " +
                std::to_string(100 * accuracy(test.y, model.predict(test.x))).substr(0, 5) + "% right");
    cases.measure([&] { keep(model.predict(test.x)); },
                  {{"RBF SVC", {}, std::stod(contents("svc_predict"))}});
}

}  // namespace

void training_cases(Cases& cases) {
    const std::string logistic = "LogisticRegression";
    if (cases.start<float>("default fit, Fashion-MNIST", 60000, 784, 10))
        fit(cases, fashion_part("train"), {}, logistic, "logistic");
    for (const auto& [samples, inputs, classes] :
         {std::array{100000, 100, 10}, {200000, 50, 2}, {50000, 784, 10}}) {
        if (cases.start<float>("until separated", samples, inputs, classes)) {
            fit(cases, separable<float>(samples, inputs, classes, 0.05, 1), Options::until_separated(),
                "shortest L-BFGS", "separate");
        }
    }
    for (const int classes : {2, 20}) {
        if (cases.start<float>("textbook epoch, sparse", 200000, 262144, classes)) {
            fit(cases, documents<float>(200000, 262144, 60, classes, 1), Options::textbook(1),
                "sklearn Perceptron", "epoch");
        }
    }
    if (cases.start<float>("single output, textbook epoch, sparse", 200000, 262144, 2)) {
        const auto data = documents<float>(200000, 262144, 60, 2, 1);
        const Eigen::VectorXi targets = data.bipolar();
        share(data);
        Perceptron<float> model(262144);
        cases.measure([&] { model.fit(data.x, targets, Options::textbook(1)); },
                      {python("sklearn Perceptron", "epoch")});
    }
    if (cases.start<float>("ten default epochs, sparse", 200000, 262144, 2)) {
        fit(cases, documents<float>(200000, 262144, 60, 2, 1), {.epochs = 10, .until = Until::clean_epoch},
            "averaged SGDClassifier", "averaged");
    }
    if (cases.start<float>("ten pocket epochs", 100000, 30, 4)) {
        const auto data = typical<float>(100000, 30, 4);
        Options options = Options::textbook(10);
        options.keep = Keep::best;
        const Job eigen = [&] {
            PlainModel<float> plain(30, 4);
            for (int epoch = 0; epoch < 10; ++epoch) {
                plain.epoch(data);
                keep((plain.predict_all(data.x).array() != data.y.array()).count());
            }
        };
        cases.measure([&] { Model(30, 4).fit(data.x, data.y, options); }, {{"Eigen", eigen}});
    }
    if (cases.start<float>("stream, one by one", 300000, 70, 6)) {
        const auto data = typical<float>(300000, 70, 6);
        share(data);
        const Job ours = [&] {
            Stream stream(Model(70, 6));
            for (Index i = 0; i < data.x.rows(); ++i) stream.learn(data.x.row(i), data.y[i]);
            keep(stream.model());
        };
        cases.measure(ours, {python("SGDClassifier.partial_fit", "stream")});
    }
    if (cases.start<float>("default fit with a callback", 40000, 100, 10)) {
        const auto data = typical<float>(40000, 100, 10);
        Model model(100, 10);
        cases.measure(
            [&] { model.fit(data.x, data.y, {}, {}, [](const Model&, const Report&) { return true; }); },
            {{"without one", [&] { model.fit(data.x, data.y); }}});
    }
    layer(cases);
}

}  // namespace bench

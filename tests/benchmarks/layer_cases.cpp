// Each layer is shaped and gives the units of all the samples, beside the nearest thing in scikit-learn.

#include <perceptron/layers/table_layers.hpp>
#include <perceptron/layers/words.hpp>

#include "cases.hpp"

namespace bench {
namespace {

template <class AnyLayer>
void table_layer(Cases& cases, const std::string& name, const char* peer, const char* task) {
    for (const auto& [rows, inputs] : {std::pair(5000, 12), std::pair(100000, 40)}) {
        if (!cases.start<float>(name, rows, inputs, 3)) continue;
        const auto data = typical<float>(rows, inputs, 3);
        share(data);
        const Examples<float> examples{{"fit", data.x, inputs}, data.y, 3};
        const Job ours = [&] {
            AnyLayer layer;
            layer.fit(examples, 1024, 0);
            const Samples<float> units = units_of(layer, examples.samples);
            keep(units.sparse() ? units : units.stored());
        };
        cases.measure(ours, {python(peer, task)});
    }
}

}  // namespace

void layer_cases(Cases& cases) {
    table_layer<Squash<float>>(cases, "layer Squash", "QuantileTransformer", "quantiles");
    table_layer<Steps<float>>(cases, "layer Steps", "SplineTransformer", "splines");
    table_layer<Conjunctions<float>>(cases, "layer Conjunctions", "ExtraTreesClassifier", "trees");
    table_layer<RandomUnits<float>>(cases, "layer RandomUnits", "RBFSampler", "waves");
    for (const int count : {500, 20000}) {
        if (!cases.start("layer Words, " + std::to_string(count) + " messages")) continue;
        Texts texts = Texts::in_columns(1);
        std::ofstream file("texts");
        for (const auto& [label, text] : messages(count, 4)) {
            texts.add(text);
            file << text << '\n';
        }
        file.close();
        const Job ours = [&] {
            Words words;
            words.fit(texts);
            detail::CompressedCopy<float> units;
            words.units_of(texts).fill({texts.size()}, units);
            keep(units);
        };
        cases.measure(ours, {python("TfidfVectorizer", "words")});
    }
}

}  // namespace bench

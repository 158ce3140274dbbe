// Saves and loads models, layered models and streams, exactly.
#pragma once

#include <ostream>

#include "../workflows/association.hpp"
#include "../workflows/stream.hpp"
#include "files/archive.hpp"
#include "files/atomic_file.hpp"

namespace perceptron {
namespace detail {

/// Writes what the file holds; or reads that, and fails unless it is what is wanted.
template <class Archive>
void transfer_kind(Archive& archive, const char* key, const std::string& wanted) {
    std::string found = wanted;
    archive.field(key, found);
    if constexpr (Archive::reading) {
        if (found != wanted)
            archive.fail("its ", key, " is ", cite(found), ", so it cannot be loaded as ", cite(wanted));
    }
}

template <Number T>
std::string scalar_name() {
    if constexpr (std::integral<T>) return "int" + std::to_string(8 * sizeof(T));
    return std::same_as<T, float> ? "float" : std::same_as<T, double> ? "double" : "long-double";
}

/// Policies are code, so a file holds a few of their values, and loading checks that they agree.
template <class Archive>
void transfer_fingerprint(Archive& archive, const char* key, const std::vector<double>& wanted) {
    std::vector<double> found = wanted;
    archive.list(key, found);
    if constexpr (Archive::reading) {
        const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-5 * std::abs(a); };
        if (!std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), close))
            archive.fail("it was saved with another ", key);
    }
}

template <class T, int Rows, int Columns>
void transfer(Writer& writer, const char* key, const Grid<T, Rows, Columns>& grid, Index /*rows*/,
              Index /*columns*/) {
    writer.list(key, grid.data(), grid.rows() * grid.columns());
}

template <class T, int Rows, int Columns>
void transfer(Reader& reader, const char* key, Grid<T, Rows, Columns>& grid, Index rows, Index columns) {
    std::vector<T> values;
    reader.list(key, values);
    reader.require(size_of(values) == rows * columns, "the number of values");
    grid = {rows, columns};
    std::copy(values.begin(), values.end(), grid.data());
}

template <class Archive, class W>
void transfer_weights(Archive& archive, W& weights) {
    Index neurons = weights.neurons();
    Index inputs = weights.inputs();
    archive.field("size", neurons, inputs);
    if constexpr (Archive::reading) archive.require(neurons >= 1, "its size");
    check_model_size(inputs, neurons);
    transfer(archive, "bias", weights.bias, neurons, 1);
    transfer(archive, "weights", weights.matrix, neurons, inputs);
}

template <class Archive, class OptionalUnits>
void transfer_units(Archive& archive, OptionalUnits& units, Index inputs) {
    bool scaled = units.has_value();
    archive.field("scaled", scaled);
    if constexpr (Archive::reading) units = scaled ? OptionalUnits(std::in_place, 0) : std::nullopt;
    if (!units) return;
    archive.field("gain", units->gain);
    archive.field("margin", units->margin);
    transfer(archive, "centre", units->centre, 1, inputs);
    transfer(archive, "factor", units->factor, 1, inputs);
    if constexpr (Archive::reading)
        archive.require(units->gain > 0 && units->margin >= 0 && units->factor.matrix().minCoeff() > 0,
                        "its scaling");
}

}  // namespace detail

/// How an object is written and read. This is for the two perceptrons; the activation is not stored.
template <class Model>
struct Stored {
    static constexpr bool single = Model::BatchScores::ColsAtCompileTime == 1;

    static void write(detail::Writer& writer, const Model& model) {
        const auto fitted = detail::Access::get(model);
        const auto threshold = model.threshold();
        fields(writer, fitted, threshold);
    }

    static Model read(detail::Reader& reader) {
        detail::Fitted<typename Model::Score> fitted{{0, 0}};
        typename Model::Score threshold{};
        fields(reader, fitted, threshold);
        Model model = [&] {
            if constexpr (single) {
                return Model(fitted.weights.inputs(), threshold);
            } else {
                return Model(fitted.weights.inputs(), fitted.weights.neurons(), threshold);
            }
        }();
        detail::Access::set(model, std::move(fitted));
        return model;
    }

    static void fields(auto& archive, auto& fitted, auto& threshold) {
        detail::transfer_kind(archive, "kind", single ? "single" : "multiclass");
        detail::transfer_kind(archive, "scalar", detail::scalar_name<typename Model::Scalar>());
        archive.field("threshold", threshold);
        detail::transfer_weights(archive, fitted.weights);
        detail::transfer_units(archive, fitted.units, fitted.weights.inputs());
    }
};

template <class Model, class Activation>
struct Stored<Layered<Model, Activation>> {
    using Object = Layered<Model, Activation>;

    static void write(detail::Writer& writer, const Object& model) {
        model.wiring();
        detail::transfer_kind(writer, "kind", "layered");
        Stored<Model>::write(writer, model.output_);
        fields(writer, model.layer_);
    }

    static Object read(detail::Reader& reader) {
        detail::transfer_kind(reader, "kind", "layered");
        Object model(1, Stored<Model>::read(reader));
        auto& layer = model.layer_;
        fields(reader, layer);
        model.inputs_ = detail::size_of(layer.centre);
        const auto in_range = [&](int input) { return input >= 0 && input < model.inputs_; };
        reader.require(detail::size_of(layer.bias) == model.units() && !layer.inputs.empty() &&
                           layer.inputs.size() % layer.bias.size() == 0 &&
                           layer.weights.size() == layer.inputs.size() &&
                           std::all_of(layer.inputs.begin(), layer.inputs.end(), in_range),
                       "its layer");
        return model;
    }

    static void fields(auto& archive, auto& layer) {
        const auto at = [](double sum) {
            return static_cast<double>(Activation{}(static_cast<typename Model::Scalar>(sum)));
        };
        detail::transfer_fingerprint(archive, "unit-activation", {at(-1), at(0.5), at(2)});
        archive.list("input-centre", layer.centre);
        archive.list("unit-bias", layer.bias);
        archive.list("wire-inputs", layer.inputs);
        archive.list("wire-weights", layer.weights);
    }
};

template <class Model, class R>
struct Stored<Stream<Model, R>> {
    using Object = Stream<Model, R>;

    static void write(detail::Writer& writer, const Object& stream) {
        detail::transfer_kind(writer, "kind", "stream");
        Stored<Model>::write(writer, stream.start_);
        settings(writer, stream.options_, stream.rule_);
        state(writer, stream);
    }

    static Object read(detail::Reader& reader) {
        detail::transfer_kind(reader, "kind", "stream");
        Model start = Stored<Model>::read(reader);
        Options options;
        R rule{};
        settings(reader, options, rule);
        reader.require(options.keep == Keep::last || options.keep == Keep::average, "its options");
        Object stream(std::move(start), options, rule);
        state(reader, stream);
        stream.forget(stream.half_life_);
        reader.require(stream.consistent(), "its state");
        return stream;
    }

    static void settings(auto& archive, auto& options, auto& rule) {
        archive.field("options", options.keep, options.shuffle, options.scale, options.margin,
                      options.calibrate, options.balanced);
        archive.list("class-weights", options.class_weights);
        archive.field("rate", rule.rate);
        detail::transfer_fingerprint(archive, "rule", {rule(0.0, 1.0), rule(3.0, 7.0)});
    }

    static void state(auto& archive, auto& stream) {
        auto& progress = stream.progress_;
        archive.field("progress", stream.samples_, stream.half_life_, progress.averaged,
                      progress.moments.count, progress.random.state);
        detail::transfer_weights(archive, progress.current);
        detail::transfer_weights(archive, progress.average);
        detail::transfer_units(archive, progress.units, progress.current.inputs());
        archive.list("class-totals", progress.class_totals);
        archive.list("mean", progress.moments.mean);
        archive.list("squares", progress.moments.squares);
        archive.list("low", progress.moments.low);
        archive.list("high", progress.moments.high);
        for (auto* window : {&stream.previous_, &stream.pending_}) {
            archive.list("labels", window->labels);
            archive.list("sample-weights", window->weights);
            archive.list("ends", window->ends);
            archive.list("indices", window->indices);
            archive.list("values", window->values);
        }
    }
};

/// The text of the file that `save` writes.
template <class Object>
std::string to_text(const Object& object) {
    detail::Writer writer;
    Stored<Object>::write(writer, object);
    return writer.finish();
}

/// Replaces the file whole, or throws `std::runtime_error` and leaves it as it was.
template <class Object>
void save(const std::filesystem::path& path, const Object& object) {
    replace_file(path, to_text(object));
}

template <class Object>
void save(std::ostream& stream, const Object& object) {
    const std::string text = to_text(object);
    if (!stream.write(text.data(), static_cast<std::streamsize>(text.size())).flush())
        detail::fail<std::runtime_error>("save: cannot write to the stream");
}

/// Throws `std::runtime_error`, naming the file, if it is cut short, damaged, newer, or of another type.
template <class Object>
Object load(Source source) {
    detail::Reader reader(std::move(source));
    try {
        Object object = Stored<Object>::read(reader);
        reader.finish();
        return object;
    } catch (const std::invalid_argument& error) {
        reader.fail(error.what());
    }
}

}  // namespace perceptron

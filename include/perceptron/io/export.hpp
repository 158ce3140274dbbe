// Writes a classifier as a header of constants, for `device.hpp` to run.
#pragma once

#include "../workflows/quantize.hpp"
#include "classifier.hpp"
#include "source_file.hpp"

namespace perceptron {
namespace detail {

/// Any bytes, as a C++ literal that stays text.
inline std::string string_literal(std::string_view text) {
    std::string result = "std::string_view(\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const auto digit = [&](unsigned shift) { return static_cast<char>('0' + (byte >> shift & 7U)); };
        const bool plain =
            byte >= ' ' && byte < 0x7f && std::string_view("\"\\?").find(c) == std::string_view::npos;
        result += plain ? std::string{c} : std::string{'\\', digit(6), digit(3), digit(0)};
    }
    return result + "\", " + std::to_string(text.size()) + ")";
}

/// Defines arrays, and lists them for a `device::Arrays`.
class Exporter {
public:
    std::string definitions;
    std::string members;

    /// Returns its name, or "{}" if it is empty. `spell(value)` gives a value's text.
    std::string define(const std::string& name, const std::string& type, const auto& values, auto spell) {
        if (std::size(values) == 0) return "{}";
        definitions += "inline constexpr " + type + " " + name + "[] = {";
        for (std::size_t column = 100; const auto& value : values) {
            const std::string text = spell(value);
            definitions += column + text.size() > 100 ? (column = 0, "\n    ") : " ";
            definitions += text + ",";
            column += text.size() + 2;
        }
        definitions += "\n};\n";
        return name;
    }

    template <class T>
    std::string numbers(const std::string& name, const auto& values) {
        return define(name, std::same_as<T, int> ? "int" : type_name<T>(), span_of(values), [](auto value) {
            if constexpr (std::floating_point<T>) {
                if (!kernels::is_finite(static_cast<T>(value)))
                    fail("to_source: a number of the layers is too large for a float");
            }
            return literal(static_cast<T>(value));
        });
    }

    void member(const std::string& name, const std::string& value) {
        members += "    ." + name + " = " + value + ",\n";
    }

    template <class T>
    void add(const std::string& name, const auto& values) {
        member(name, numbers<T>(name, values));
    }

    void add_columns(const Encoding& encoding) {
        member("classes", define("classes", "std::string_view", encoding.classes().names(), string_literal));
        std::vector<std::string_view> missing(missing_words.begin(), missing_words.end());
        missing.insert(missing.end(), encoding.missing().begin(), encoding.missing().end());
        member("missing", define("missing", "std::string_view", missing, string_literal));
        const std::vector<Column>& all = encoding.columns();
        const Index label = label_place(all);
        std::vector<std::string> columns;
        std::vector<std::string> names;
        for (const InputGroup& group : encoding.input_groups()) {
            columns.push_back(column_literal(all[extent(group.column)], group,
                                             group.column - (group.column > label ? 1 : 0)));
            names.push_back(encoding.name_of(group));
        }
        member("columns", define("columns", "perceptron::device::Column", columns, std::identity()));
        define("column_names", "std::string_view", names, string_literal);
    }

    template <std::floating_point T>
    void add_random_units(const RandomUnits<T>& layer) {
        add<double>("centre", layer.scaler().centre);
        add<double>("width", layer.scaler().factor);
        add<double>("reach", layer.scaler().reach);
        const kernels::Wiring<T> wiring = layer.wiring();
        add<int>("wires", std::span(wiring.inputs, extent(wiring.units * wiring.fan_in)));
        add<float>("wire_weights", std::span(wiring.weights, extent(wiring.units * wiring.fan_in)));
        add<float>("unit_bias", std::span(wiring.bias, extent(wiring.units)));
    }

    void add_table_layers(const TableLayers<>& layers) {
        add<int>("chosen", layers.chosen);
        const auto [median, slope, mean, factor] = layers.squash.arrays();
        add<double>("median", median);
        add<double>("slope", slope);
        add<double>("mean", mean);
        add<double>("factor", factor);
        const auto [sources, starts, slopes] = layers.steps.arrays();
        add<int>("sources", sources);
        add<float>("starts", starts);
        add<float>("slopes", slopes);
        add_random_units(layers.random);
        const auto [nodes, leaves, roots, depths] = layers.conjunctions.arrays();
        member(
            "nodes",
            define("nodes", "perceptron::kernels::Node<float>", nodes, [](const kernels::Node<float>& node) {
                const float threshold = std::min(node.threshold, std::numeric_limits<float>::max());
                return "{" + literal(node.input) + ", " + literal(node.next) + ", " + literal(threshold) +
                       "}";
            }));
        add<int>("leaves", leaves);
        add<int>("roots", roots);
        add<int>("depths", depths);
    }

    void add_decision(const Classifier& classifier) {
        const Decision& decision = classifier.decision();
        member("decision",
               "{" + literal(decision.threshold) +
                   (decision.point ? ", perceptron::OperatingPoint{" + literal(decision.point->label) + ", " +
                                         literal(decision.point->cut) + "}}"
                                   : "}"));
        const Bounds bounds = decision.wary() ? classifier.familiarity().bounds() : Bounds{};
        std::string text = "{" + numbers<int>("watched", bounds.inputs);
        for (const auto& [name, values] : {std::pair("low", bounds.low),
                                           {"high", bounds.high},
                                           {"middle", bounds.centre},
                                           {"whitening", bounds.whitening}})
            text += ", " + numbers<double>(name, values);
        member("bounds", text + ", " + literal(bounds.most_outside) + ", " + literal(bounds.farthest) + "}");
        const std::map<std::uint64_t, int> told = classifier.corrections().for_a_device();
        member("corrected", define("corrected", "std::uint64_t", told,
                                   [](const auto& row) { return spell(row.first) + "U"; }));
        member("corrected_to",
               define("corrected_to", "int", told, [](const auto& row) { return spell(row.second); }));
    }

private:
    std::string column_literal(const Column& column, const InputGroup& group, Index place) {
        const bool number = column.role == Role::number;
        const std::string suffix = "_" + std::to_string(place);
        const std::string codes = numbers<double>("codes" + suffix, column.taming.codes);
        std::size_t next = 0;
        const std::string categories =
            define("categories" + suffix, "perceptron::device::Category", column.categories.names(),
                   [&](const std::string& name) {
                       return "{" + string_literal(name) + (parse(name) ? ", true, " : ", false, ") +
                              literal(parse(name).value_or(0)) + ", " +
                              literal(group.first + column.category_inputs[next++]) + "}";
                   });
        const Fence& fence = column.taming;
        return "{" + literal(place) + ", " + literal(number ? group.first : -1) + ", " +
               literal(column.gaps ? group.first + group.count - 1 : -1) + ", " +
               literal(column.pooled() ? group.first + column.shared_input() : -1) + ", " +
               literal(column.fill) + ", {" + literal(fence.low) + ", " + literal(fence.high) + ", " +
               literal(fence.width) + (fence.holds ? ", true}, " : ", false}, ") + codes + ", " + categories +
               "}";
    }
};

}  // namespace detail

/// A header that defines `name::predict`, a `device::Classifier`. It takes tables of numbers and categories.
inline std::string to_source(const Classifier& classifier, std::string_view name) {
    detail::check_identifier(name);
    const Encoding& encoding = classifier.encoding();
    const Network& network = classifier.network();
    if (encoding.libsvm_shape())
        detail::fail("only a model of a table can be exported, and this one is of a LIBSVM file");
    for (Index j = 0; const Column& column : encoding.columns()) {
        if (column.role == Role::words || column.role == Role::date)
            detail::fail(
                cite(encoding.name_of({0, 0, j})), " holds ",
                column.role == Role::date ? "dates" : "free text",
                ", and only numbers and categories can be exported; train without it (option: ignore)");
        ++j;
    }
    if (!network.dense || network.output().weights().size() > 1 << 24)
        detail::fail("the model has too many weights to export");

    detail::Exporter out;
    out.add_columns(encoding);
    Index linear = encoding.inputs();
    Index read = 0;
    if (const auto* random = network.behind<Relu>()) {
        read = std::exchange(linear, 0);
        out.add<int>("chosen", detail::Order{read}.numbers());
        out.add_random_units(random->layer());
    } else if (const auto* table = network.behind<TableLayers<>>()) {
        read = detail::size_of(table->layer().chosen);
        linear = table->layer().linear ? linear : 0;
        out.add_table_layers(table->layer());
    }
    const auto& weights = network.output().weights();
    out.add<double>("bias", network.output().bias());
    out.add<double>("input_weights", RowMatrix<double>(weights.leftCols(linear)));
    out.add<float>("unit_weights", RowMatrix<double>(weights.rightCols(weights.cols() - linear).transpose()));
    out.add_decision(classifier);

    std::string sizes;
    for (const Index size :
         {detail::size_of(encoding.columns()) - 1, detail::size_of(encoding.input_groups()),
          encoding.inputs(), read, network.classes()})
        sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
    return "// Written by perceptron::to_source. predict({...}) takes a cell for each of the `column_names`, "
           "and gives the label.\n"
           "#pragma once\n\n#include <perceptron/io/device.hpp>\n\nnamespace " +
           std::string(name) + " {\n\n" + out.definitions +
           "\ninline constexpr perceptron::device::Arrays arrays{\n" + out.members +
           "};\n\ninline constexpr perceptron::device::Classifier<" + sizes +
           "> predict{arrays};\n\n}  // namespace " + std::string(name) + "\n";
}

/// The weights of a classifier without layers as integers, checked on these rows. It takes the inputs of a
/// `Dataset`, and gives a place among the classes. It keeps the threshold, and knows no strangers.
template <std::signed_integral Integer>
auto quantize(const Classifier& classifier, const Dataset& data) {
    const Network& network = classifier.network();
    if (!network.is_plain())
        detail::fail(
            "quantize: the classifier has layers or sparse weights; train it with option: linear, or export "
            "it as it is");
    if (classifier.decision().point || !classifier.corrections().for_a_device().empty())
        detail::fail(
            "quantize: weights cannot hold an operating point or corrections; export the classifier as it "
            "is");
    Network::Plain plain = network.output();
    plain.set_threshold(classifier.decision().threshold);
    return quantize<Integer>(plain, data.view("quantize", plain.inputs()));
}

}  // namespace perceptron

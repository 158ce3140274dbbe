// Runs a classifier that `to_source` has written as constants, with no heap and no exceptions.
#pragma once

#include <string_view>

#include "../kernels/association.hpp"
#include "../kernels/ramps.hpp"
#include "../kernels/trees.hpp"
#include "../layers/random_units.hpp"
#include "../samples/hash.hpp"
#include "../workflows/bounds.hpp"
#include "../workflows/decision.hpp"
#include "files/blanks.hpp"
#include "table/fence.hpp"

namespace perceptron::device {

/// A cell of one row: a number, or the name of a category. NaN or "" is a missing value.
struct Reading {
    double number = std::numeric_limits<double>::quiet_NaN();
    std::string_view word{};

    constexpr Reading() = default;
    template <Arithmetic T>
    constexpr Reading(T value) : number(static_cast<double>(value)) {}         // NOLINT(*-explicit-*)
    Reading(char letter) = delete;                                             // write "M", not 'M'
    constexpr Reading(const char* name) : Reading(std::string_view(name)) {}   // NOLINT(*-explicit-*)
    constexpr Reading(std::string_view name) : word(detail::trimmed(name)) {}  // NOLINT(*-explicit-*)
};

struct Category {
    std::string_view name;
    bool numeric;
    double number;  ///< that its name spells
    int input;
};

/// As a `Column` of numbers or of categories. The inputs are numbered within the whole row.
struct Column {
    int place;   ///< among the training table's columns, not counting its label
    int input;   ///< of its number, which those of its codes follow; -1 for categories
    int gap;     ///< the input for a missing value, or -1
    int unseen;  ///< the input for a category that training never saw, or -1
    double fill;
    detail::Fence fence;
    std::span<const double> codes;
    std::span<const Category> categories;
};

/// The arrays of the layers and of the perceptron. Those of a layer that was dropped are empty.
struct Arrays {
    std::span<const std::string_view> classes{};
    std::span<const std::string_view> missing{};
    std::span<const Column> columns{};

    std::span<const int> chosen{};                                ///< the inputs that the layers read
    std::span<const double> median{}, slope{}, mean{}, factor{};  ///< of `Squash`
    std::span<const int> sources{};                               ///< of `Steps`
    std::span<const float> starts{}, slopes{};
    std::span<const double> centre{}, width{}, reach{};  ///< of `RandomUnits`; `width` is a factor
    std::span<const int> wires{};
    std::span<const float> wire_weights{}, unit_bias{};
    std::span<const kernels::Node<float>> nodes{};  ///< of `Conjunctions`
    std::span<const int> leaves{}, roots{}, depths{};

    std::span<const double> bias{};
    std::span<const double> input_weights{};  ///< classes x inputs
    std::span<const float> unit_weights{};    ///< units x classes

    Decision decision{};
    detail::Bounds bounds{};
    std::span<const std::uint64_t> corrected{};
    std::span<const int> corrected_to{};
};

/// `Used` of the training table's `Width` columns, its label aside, give the `Inputs`. The layers read `Read`
/// of those.
template <std::size_t Width, std::size_t Used, std::size_t Inputs, std::size_t Read, std::size_t Classes>
class Classifier {
public:
    constexpr explicit Classifier(const Arrays& arrays) : all_(arrays) {}

    /// The label, or "?" where `classify` gives nothing.
    template <std::size_t Size>
    std::string_view operator()(
        const Reading (&row)[Size]) const {  // NOLINT(*-c-arrays): it counts a braced list
        return name_of(classify(row));
    }
    template <std::convertible_to<Reading> T, std::size_t Size>
    std::string_view operator()(const std::array<T, Size>& row) const {
        return name_of(classify(row));
    }

    /// A place in `classes()`. Nothing if the row is empty or rejected, or has a word where a number belongs.
    template <std::size_t Size>
    std::optional<int> classify(const Reading (&row)[Size]) const {  // NOLINT(*-c-arrays)
        return classify(std::to_array(row));
    }
    template <std::convertible_to<Reading> T, std::size_t Size>
    std::optional<int> classify(const std::array<T, Size>& row) const {
        static_assert(Size == Width || Size == Used,
                      "a row has a cell for each column but the label, or for each that is used");
        if (std::all_of(row.begin(), row.end(),
                        [](const Reading& cell) { return cell.word.empty() && std::isnan(cell.number); }))
            return std::nullopt;
        std::array<double, Inputs> x{};
        std::uint64_t rare_hash = 0;
        for (std::size_t j = 0; j < Used; ++j) {
            const Column& column = all_.columns[j];
            const Reading& cell = row[Size == Used ? j : detail::extent(column.place)];
            const Category* category = category_of(column, cell);
            if (!encode(column, cell, category, x)) return std::nullopt;
            rare_hash += rare_hash_of(j, cell, category);
        }
        if (const std::optional<int> told = correction_of(x, rare_hash)) return told;
        if (all_.decision.wary() && all_.bounds.exceeded_by([&](int j) { return x[detail::extent(j)]; }))
            return std::nullopt;
        std::array<double, Classes> z{};
        return score(x, z) ? all_.decision(z) : std::nullopt;
    }

    constexpr std::span<const std::string_view> classes() const { return all_.classes; }

private:
    static constexpr Index chunk = 32;  ///< units at a time, so that the stack stays small

    std::string_view name_of(std::optional<int> label) const {
        return label ? all_.classes[detail::extent(*label)] : "?";
    }

    /// The very same goes before that in another letter case, with or without a final full stop, or as a
    /// float holds it.
    static const Category* category_of(const Column& column, const Reading& cell) {
        const auto same_letter = [](char a, char b) {
            return a == b || ((a ^ b) == ' ' && (a | ' ') >= 'a' && (a | ' ') <= 'z');
        };
        const auto bare = [](std::string_view word) {
            return std::string_view(word.data(),
                                    word.size() - (word.size() > 1 && word.back() == '.' ? 1 : 0));
        };
        const std::string_view word = bare(cell.word);
        const Category* found = nullptr;
        for (const Category& category : column.categories) {
            const std::string_view name = bare(category.name);
            if (word.empty() && !category.numeric) continue;
            if (word.empty() ? category.number == cell.number : category.name == cell.word) return &category;
            if (word.empty() ? static_cast<float>(category.number) == static_cast<float>(cell.number)
                             : std::equal(word.begin(), word.end(), name.begin(), name.end(), same_letter))
                found = &category;
        }
        return found;
    }

    bool is_missing(const Reading& cell) const {
        return cell.word.empty()
                   ? std::isnan(cell.number)
                   : std::find(all_.missing.begin(), all_.missing.end(), cell.word) != all_.missing.end();
    }

    /// Its part in `Dataset::rare_hashes`.
    std::uint64_t rare_hash_of(std::size_t j, const Reading& cell, const Category* category) const {
        const Column& column = all_.columns[j];
        const bool rare =
            category != nullptr ? category->input == column.unseen : column.input < 0 && !is_missing(cell);
        if (!rare) return 0;
        const Reading name = category != nullptr && category->numeric ? Reading(category->number) : cell;
        return detail::category_hash(static_cast<Index>(j), name.word, name.word.empty() ? name.number : 0);
    }

    bool encode(const Column& column, const Reading& cell, const Category* category,
                std::span<double> x) const {
        const auto set = [&](int input, double value) {
            if (input >= 0) x[detail::extent(input)] = value;
        };
        const bool missing = is_missing(cell);
        if (category != nullptr) return set(category->input, 1), true;
        set(column.input, column.fill);
        if (missing || column.input < 0) return set(missing ? column.gap : column.unseen, 1), true;
        const auto code = std::find_if(column.codes.begin(), column.codes.end(), [&](double value) {
            return static_cast<float>(value) == static_cast<float>(cell.number);
        });
        constexpr double most = std::numeric_limits<double>::max();
        if (code == column.codes.end()) set(column.input, column.fence(std::clamp(cell.number, -most, most)));
        if (code != column.codes.end())
            set(column.input + 1 + static_cast<int>(code - column.codes.begin()), 1);
        return cell.word.empty();
    }

    std::optional<int> correction_of(std::span<const double> x, std::uint64_t rare_hash) const {
        std::uint64_t hash = rare_hash;
        for (std::size_t j = 0; j < x.size() && !all_.corrected.empty(); ++j)
            hash += detail::rounded_hash(static_cast<Index>(j), x[j]);
        const auto found = std::lower_bound(all_.corrected.begin(), all_.corrected.end(), hash);
        if (found == all_.corrected.end() || *found != hash) return std::nullopt;
        return all_.corrected_to[detail::extent(found - all_.corrected.begin())];
    }

    /// Returns false on overflow.
    bool score(std::span<const double> x, std::span<double> z) const {
        std::copy(all_.bias.begin(), all_.bias.end(), z.begin());
        const kernels::Neurons<double> linear{all_.input_weights.data(), all_.bias.data(), Classes, Inputs,
                                              Inputs};
        if (!all_.input_weights.empty() && !detail::DenseRow<double>{x}.dot(linear, z)) return false;
        if constexpr (Read > 0) {
            std::array<double, Read> read{};
            for (std::size_t j = 0; j < Read; ++j) {
                read[j] = x[detail::extent(all_.chosen[j])];
                if (!all_.median.empty())
                    read[j] =
                        (std::asinh(std::clamp((read[j] - all_.median[j]) * all_.slope[j], -1e15, 1e15)) -
                         all_.mean[j]) *
                        all_.factor[j];
            }
            const std::array<float, Classes> sums = score_units(read);
            for (std::size_t k = 0; k < Classes; ++k) z[k] += static_cast<double>(sums[k]);
        }
        return detail::all_finite(z);
    }

    std::array<float, Classes> score_units(const std::array<double, Read>& read) const {
        std::array<float, Classes> sums{};
        const auto add = [&](Index unit, float value) {
            if (value != 0)
                kernels::Neuron<float>{sums.data(), 1, nullptr}.add(
                    value, all_.unit_weights.subspan(detail::extent(unit) * Classes, Classes));
        };
        std::array<float, Read> y{};
        std::array<float, Read * kernels::panel> panel{};  // of which this row is the first
        for (std::size_t j = 0; j < Read; ++j) {
            y[j] = static_cast<float>(read[j]);
            if (!all_.centre.empty())
                panel[j * kernels::panel] = static_cast<float>(
                    kernels::scaled(read[j], all_.centre[j], all_.width[j], all_.reach[j], all_.reach[j]));
        }
        std::array<float, chunk> units{};
        const Index steps = detail::size_of(all_.sources);
        const Index random = detail::size_of(all_.unit_bias);
        for (Index first = 0; first < steps; first += chunk) {
            const Index count = std::min(chunk, steps - first);
            kernels::ramps(y.data(), all_.sources.data() + first, all_.starts.data() + first,
                           all_.slopes.data() + first, count, units.data());
            for (Index i = 0; i < count; ++i) add(first + i, units[detail::extent(i)]);
        }
        for (Index first = 0; first < random; first += chunk) {
            const Index count = std::min(chunk, random - first);
            const kernels::Wiring<float> wiring{all_.wires.data() + first, all_.wire_weights.data() + first,
                                                all_.unit_bias.data() + first, random,
                                                detail::size_of(all_.wires) / random};
            if (!kernels::Associate<Relu>::run<1>(&wiring, 0, count, panel.data(), 1, units.data(), 0))
                sums[0] = std::numeric_limits<float>::infinity();
            for (Index i = 0; i < count; ++i) add(steps + first + i, units[detail::extent(i)]);
        }
        for (std::size_t tree = 0; tree < all_.roots.size(); ++tree) {
            int leaf = 0;
            kernels::walk<1, float>(
                {all_.nodes.data(), all_.leaves.data(), &all_.roots[tree], &all_.depths[tree], 1}, y.data(),
                0, 1, &leaf);
            add(steps + random + leaf, 1);
        }
        return sums;
    }

    const Arrays& all_;
};

}  // namespace perceptron::device

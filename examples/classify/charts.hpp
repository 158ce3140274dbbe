// The report's pictures, as inline SVG.
#pragma once

#include "console.hpp"

namespace classify {

inline std::string escaped(const std::string& text) {
    std::string result;
    for (const char c : printable(text))
        result += std::string_view("&<>\"'").find(c) != std::string_view::npos
                      ? "&#" + std::to_string(c) + ";"
                      : std::string{c};
    return result;
}

/// Neighbouring classes get hues far apart.
inline std::string colour(int label, int lightness) {
    return "hsl(" + std::to_string((215 + 170 * (label % 2) + 283 * (label / 2)) % 360) + ",65%," +
           std::to_string(lightness) + "%)";
}

inline std::string key(const std::string& paint, const std::string& name) {
    return "<span class=key><i style='background:" + paint + "'></i>" + escaped(name) + "</span> ";
}

inline std::string shaded_cell(const std::string& text, double strength, bool good) {
    return std::string("<td style='background:hsla(") + (good ? "215" : "25") + ",75%,55%," +
           fixed(0.65 * std::min(strength, 1.0), 2) + ")'>" + text + "</td>";
}

inline std::string heading_cell(const std::string& text) {
    return "<th>" + escaped(text) + "</th>";
}

/// A plot with two axes. Shapes are added in the data's own coordinates.
class Plot {
public:
    struct Axis {
        std::string title;
        double low;
        double high;
        bool powers = false;  ///< its coordinates are exponents of ten
    };

    Plot(Axis across, Axis up) : across_(std::move(across)), up_(std::move(up)) {}

    void line(const std::vector<double>& values, const std::string& paint, double first = 1,
              double step = 1) {
        std::string points;
        for (std::size_t i = 0; i < values.size(); ++i)
            points += x(first + step * static_cast<double>(i)) + "," + y(values[i]) + " ";
        shapes_ += "<polyline fill='none' stroke-width='2' stroke='" + paint + "' points='" + points + "'/>";
        if (!values.empty()) dot(first + step * static_cast<double>(values.size() - 1), values.back(), paint);
    }

    void dot(double a, double b, const std::string& paint, double radius = 3) {
        shapes_ += "<circle r='" + fixed(radius, 1) + "' stroke='white' stroke-width='.6' cx='" + x(a) +
                   "' cy='" + y(b) + "' fill='" + paint + "'/>";
    }

    void box(double left, double right, double bottom, double top, const std::string& paint) {
        shapes_ += "<path shape-rendering='crispEdges' fill='" + paint + "' d='M" + x(left) + " " +
                   y(bottom) + "H" + x(right) + "V" + y(top) + "H" + x(left) + "'/>";
    }

    std::string svg() const {
        std::string text = "<svg viewBox='0 0 520 350' role='img'>" + shapes_ +
                           "<path fill='none' stroke='#888' d='M56 10V305H505'/>";
        const auto label = [](const std::string& place, const std::string& anchor, const std::string& words) {
            return "<text " + place + " text-anchor='" + anchor + "'>" + words + "</text>";
        };
        for (const auto& [value, words] : ticks(across_))
            text += label("y='322' x='" + x(value) + "'", "middle", words);
        for (const auto& [value, words] : ticks(up_))
            text += label("x='50' dy='4' y='" + y(value) + "'", "end", words);
        text += label("x='280' y='344'", "middle", escaped(across_.title));
        return text + label("transform='translate(13 157) rotate(-90)'", "middle", escaped(up_.title)) +
               "</svg>";
    }

private:
    std::string x(double value) const {
        return fixed(56 + 449 * (value - across_.low) / (across_.high - across_.low), 1);
    }
    std::string y(double value) const {
        return fixed(305 - 295 * (value - up_.low) / (up_.high - up_.low), 1);
    }

    /// Round values, three to eight of them.
    static std::vector<std::pair<double, std::string>> ticks(const Axis& axis) {
        const double span = axis.high - axis.low;
        double step = std::pow(10, std::floor(std::log10(span / 1.6)));
        step *= span / step > 8 ? 2 : span / step < 4 ? 0.5 : 1;
        if (axis.powers) step = 1;
        std::vector<std::pair<double, std::string>> result;
        for (int i = 0; i < 10; ++i) {
            const double value = (std::ceil(axis.low / step) + i) * step;
            if (value <= axis.high)
                result.emplace_back(
                    value, (std::ostringstream() << (axis.powers ? std::pow(10, value) : value)).str());
        }
        return result;
    }

    Axis across_;
    Axis up_;
    std::string shapes_;
};

/// Of the share that was wrong in each epoch, in per cent.
inline std::string learning_curve(const std::vector<double>& mistakes) {
    double highest = 1;
    for (const double value : mistakes) highest = std::max(highest, value);
    Plot plot({"epoch", 0, std::max(4.0, static_cast<double>(mistakes.size()))},
              {"mistakes while training, %", 0, highest * 1.05});
    plot.line(mistakes, colour(0, 45));
    return plot.svg();
}

/// Recall and precision as the cut-off falls, against false accepts on a scale that shows the small rates.
inline std::string tradeoff_curve(const Tradeoff& tradeoff, const std::string& what,
                                  const Tradeoff::Point& reached) {
    const double least = std::floor(-std::log10(tradeoff.others() + 1));
    const auto across = [&](const Tradeoff::Point& point) {
        return std::max(least, std::log10(point.false_accepts));
    };
    std::array<std::vector<double>, 2> lines;
    constexpr int steps = 200;
    auto point = tradeoff.points().begin();
    for (int step = 0; step <= steps; ++step) {
        while (point + 1 != tradeoff.points().end() && across(point[1]) <= least * (steps - step) / steps)
            ++point;
        lines[0].push_back(100 * point->recall);
        lines[1].push_back(100 * point->precision);
    }
    Plot plot({"false accepts, %", least + 2, 2, true}, {"%", 0, 100});
    for (int k = 0; const auto& line : lines) plot.line(line, colour(k++, 45), least + 2, -least / steps);
    plot.dot(across(reached) + 2, 100 * reached.recall, "black");
    return plot.svg() + "<p>" + key(colour(0, 45), "recall") + key(colour(1, 45), "precision") +
           key("black", "this model's answers") + "for " + escaped(what);
}

/// How often what was given a probability came true, in up to ten groups.
inline std::string calibration_curve(const std::vector<std::pair<double, bool>>& forecasts,
                                     const std::string& what) {
    std::array<Eigen::Array3d, 10> groups;  // rows, the sum of their probabilities, how many came true
    groups.fill(Eigen::Array3d::Zero());
    for (const auto& [chance, happened] : forecasts)
        groups[static_cast<std::size_t>(std::min(10 * chance, 9.0))] +=
            Eigen::Array3d(1, chance, happened ? 1 : 0);
    Plot plot({"probability, %", 0, 100}, {"how often it was so, %", 0, 100});
    plot.line({0, 100}, "#ccc", 0, 100);
    for (const Eigen::Array3d& group : groups) {
        if (group[0] > 0)
            plot.dot(100 * group[1] / group[0], 100 * group[2] / group[0], colour(0, 45),
                     2 + std::log10(group[0]) * 1.5);
    }
    return plot.svg() + "<p>For " + escaped(what) +
           ". Honest probabilities lie on the line; a larger dot has more rows.";
}

/// For a model with two inputs: its answer everywhere, under some of the rows.
inline std::string decision_regions(const Classifier& classifier, const Dataset& data) {
    const Eigen::MatrixXd points =
        std::visit([](const auto& samples) { return Eigen::MatrixXd(samples); }, data.samples);
    const auto axis = [&](Index j) {
        const double low = points.col(j).minCoeff();
        const double high = points.col(j).maxCoeff();
        const double room = high > low ? (high - low) / 20 : std::max(1.0, std::abs(low));
        return Plot::Axis{classifier.encoding().input_name(j), low - room, high + room};
    };
    const Plot::Axis across = axis(0);
    const Plot::Axis up = axis(1);
    constexpr Index cells = 200;
    const auto at = [](const Plot::Axis& line, double cell) {
        return line.low + (line.high - line.low) * cell / cells;
    };
    Plot plot(across, up);
    for (int row = 0; row < cells; ++row) {
        Dataset::Dense strip(cells, 2);
        for (int cell = 0; cell < cells; ++cell) strip.row(cell) << at(across, cell + 0.5), at(up, row + 0.5);
        const std::vector<std::optional<int>> answers = classifier.classify({std::move(strip), {}, {}, {}});
        for (auto first = answers.begin(); first != answers.end();) {
            const std::optional<int> answer = *first;
            const auto last =
                std::find_if(first, answers.end(), [&](const auto& other) { return other != answer; });
            plot.box(at(across, static_cast<double>(first - answers.begin())),
                     at(across, static_cast<double>(last - answers.begin())), at(up, row), at(up, row + 1),
                     answer ? colour(*answer, 88) : "white");
            first = last;
        }
    }
    Random random{0};
    for (Index i = 0; i < points.rows(); ++i) {
        const int label = data.labels[static_cast<std::size_t>(i)];
        if (label >= 0 && random.below(data.labels.size()) < 800)
            plot.dot(points(i, 0), points(i, 1), colour(label, 42));
    }
    std::string text = plot.svg() + "<p>";
    const std::vector<std::string>& names = classifier.encoding().classes().names();
    for (std::size_t k = 0; k < std::min<std::size_t>(names.size(), 30); ++k)
        text += key(colour(static_cast<int>(k), 42), names[k]);
    return text;
}

}  // namespace classify

// classify predict
#pragma once

#include "console.hpp"

namespace classify {

/// A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe in front.
inline std::string csv_cell(const std::string& label) {
    std::string text = printable(label);
    const std::string_view start =
        std::string_view(text).substr(std::min(text.find_first_not_of(' '), text.size()));
    if (start.size() > 1 && std::string_view("=+-@").find(start[0]) != std::string_view::npos &&
        !parse_number(start))
        text.insert(0, "'");
    if (text.find_first_of(",;\"") == std::string::npos) return text;
    return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

class Prediction {
public:
    explicit Prediction(const Arguments& arguments)
        : arguments_(arguments), classifier_(load<Classifier>(open(arguments.model))) {
        for (const std::string& name : classifier_.encoding().classes().names())
            names_.push_back(arguments.probabilities || arguments.top > 0 ? csv_cell(name) : printable(name));
    }

    /// A table is read whole before anything is printed. Other files are answered piece by piece.
    void run() {
        if (arguments_.probabilities) {
            output_ = "prediction";
            for (const std::string& name : names_) output_ += "," + name;
            output_ += '\n';
        }
        for_each_piece(classifier_, arguments_.file, arguments_.table, [&](const Dataset& data) {
            classifier_.for_each_row(
                data, [&](Index row, std::optional<int> label, std::span<double> scores) {
                    write(label, {scores.data(), std::ssize(scores)}, data.is_empty(row));
                    if (arguments_.explain && !data.is_empty(row))
                        write(classifier_.explain(data, row), label.has_value());
                    output_ += '\n';
                    if (output_.size() > 1U << 16U) flush();
                });
            flush();
        });
    }

private:
    void write(std::optional<int> label, const Scores<double>& scores, bool empty) {
        const Index columns =
            arguments_.probabilities ? scores.size() : std::min(arguments_.top, scores.size());
        const bool blank = empty || (!label && arguments_.top > 0);
        if (arguments_.top == 0 || blank)
            output_ += label ? std::string_view(names_[static_cast<std::size_t>(*label)]) : "?";
        if (blank) {
            output_.append(static_cast<std::size_t>(arguments_.top > 0 ? 2 * columns - 1 : columns), ',');
        } else if (columns > 0) {
            Scores<double> chances = Softmax{}(scores, 0.0);
            for (Index place = 0; place < columns; ++place) {
                const Index k = arguments_.top == 0 ? place : place == 0 ? *label : Argmax{}(chances, 0.0);
                if (arguments_.top > 0)
                    output_.append(place > 0 ? "," : "").append(names_[static_cast<std::size_t>(k)]);
                std::array<char, 16> digits{','};
                output_.append(digits.data(),
                               std::to_chars(&digits[1], &digits.back(), std::exchange(chances[k], -1),
                                             std::chars_format::fixed, 6)
                                   .ptr);
            }
        }
    }

    /// The five largest parts, and what the others come to.
    void write(const Explanation& why, bool answered) {
        const auto amount = [](double effect) { return (effect < 0 ? " " : " +") + fixed(effect, 2); };
        output_ += !answered      ? "\trejected, as a stranger or as too close; "
                   : why.lead < 0 ? "\tby the cut-off alone; "
                                  : "\t";
        output_ +=
            printable(why.label) + " leads " + printable(why.rival) + " by " + fixed(why.lead, 2) + ":";
        std::optional<double> rest;
        std::string last;
        for (std::size_t shown = 0; const Explanation::Part& part : why.parts) {
            const std::string text =
                " " + printable(part.kind == Explanation::Part::word ? cite(part.name) : part.name) +
                amount(part.effect);
            if (part.kind == Explanation::Part::other) {
                last += (last.empty() ? "" : ",") + text;
            } else if (shown++ < 5) {
                output_ += text + ",";
            } else {
                rest = rest.value_or(0) + part.effect;
            }
        }
        output_ += (rest ? " (the rest)" + amount(*rest) + "," : "") + last;
    }

    void flush() {
        if (!(std::cout << output_).flush()) throw std::runtime_error("cannot write to standard output");
        output_.clear();
    }

    const Arguments& arguments_;
    const Classifier classifier_;
    std::vector<std::string> names_;
    std::string output_;
};

}  // namespace classify

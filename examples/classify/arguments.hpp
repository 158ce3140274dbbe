// The command line.
#pragma once

#include <perceptron/io/classifier.hpp>
#include <sstream>

namespace classify {

using namespace perceptron;

inline constexpr std::string_view usage = R"(usage:
  classify train FILE [OPTION...]           train, and measure the accuracy on rows held back
  classify predict MODEL FILE [OPTION...]   print one label a line; ? for a row that is empty or rejected
  classify evaluate MODEL FILE [OPTION...]  compare the predictions with the file's labels
  classify export MODEL --name NAME         print a C++ header that defines NAME::predict

FILE is a table (CSV and the like), a LIBSVM file, or fastText's "__label__x text" lines;
- is standard input. A model that reads only a text also takes plain lines.
A COLUMN is a name, or a number from 1. Lists are separated by commas.

train:
  --label COLUMN         the column to predict (default: the last)
  --ignore COLUMNS       columns that are not inputs
  --text COLUMNS         columns that hold categories, whatever they look like
  --words COLUMNS        columns that hold free text, whatever they look like
  --numeric COLUMNS      columns that hold quantities, even if they look like ids
  --model OUT            save the model
  --report OUT.html      write a page with the results
  --test FILE            measure on this file (default: hold back one row in four,
                         then train the saved model on all rows)
  --folds N              measure by N-fold cross-validation
  --linear               no layers (default: those that help on rows held back)
  --units N              N random units, and no other layer
  --balanced             give every class the same total weight
  --class-weights LIST   weights of classes, as in spam=5,ham=1
  --threshold T          reject a row unless the winner leads by more than T, in log-odds
  --recall CLASS=R       an operating point: accept at least this share of the class's rows,
  --precision CLASS=R    or be right for this share of the rows accepted as the class,
  --false-accepts CLASS=R  or accept at most this share of the other rows as the class;
                         without CLASS=, one cut-off for a claim of any class
  --stream               read a LIBSVM file piece by piece, in little memory (5 epochs)
  --textbook             the textbook algorithm: raw inputs, in order, last weights;
                         with two classes, the single output and the fixed increment
  --until-separated      train until no training row is wrong
  --epochs N             at most N epochs (default 1000)
  --rule delta|fixed     the modified delta rule (default), or the fixed increment
  --rate R               0 < R <= 1 (default 1)
  --margin M             also correct small leads (default 4)
  --keep last|best|average
  --seed N  --no-shuffle  --no-scale  --no-calibrate

predict:
  --probabilities        print CSV: the label, then each class's probability
  --top K                print CSV: the answer and the next likeliest labels, K in all, with probabilities
  --explain              after each label, the columns and words that decided
  --lines                each line is a text, even if the file looks like a table

any command:
  --threads N            at most N threads (default: one for each core); the results are the same

any command, if it cannot tell from the file:
  --separator C|tab|space  --decimal point|comma  --header yes|no
  --dates day-first|month-first|year-first
  --missing WORDS        more words for a missing value, besides empty, ?, NA and NaN
)";

/// A mistake on the command line.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Either rule, chosen at run time, so that the trainer is compiled once.
struct ChosenRule {
    double rate = 1;
    std::optional<bool> delta;  ///< empty for the model's own default

    double operator()(double shortfall, double squared_norm) const {
        return delta.value_or(true) ? ModifiedDelta{rate}(shortfall, squared_norm) : rate;
    }
};

struct Arguments {
    std::string command;
    std::string file;
    std::string model;
    std::string test;
    std::string report;
    std::string name;
    TableOptions table;
    Options training;
    ChosenRule rule;
    std::vector<std::string> class_weights;
    Choices choices;
    int folds = 0;
    int threads = 0;  ///< 0 for the default
    Index top = 0;
    bool textbook = false;
    bool stream = false;
    bool probabilities = false;
    bool explain = false;
};

/// Hands out the options by name, so that any left over are unknown.
class Words {
public:
    explicit Words(const std::vector<std::string>& given) {
        for (const std::string& word : given) {
            const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
            words_.push_back(word.substr(0, equals));
            if (equals != std::string::npos) words_.push_back(word.substr(equals + 1));
        }
    }

    bool flag(const std::string& name) { return std::erase(words_, name) > 0; }

    /// The first.
    std::optional<std::string> take(const std::string& name) {
        const auto found = std::find(words_.begin(), words_.end(), name);
        if (found == words_.end()) return std::nullopt;
        if (found + 1 == words_.end() || found[1].starts_with("--") || found[1].empty())
            throw UsageError(name + " needs a value");
        std::string text = found[1];
        words_.erase(found, found + 2);
        return text;
    }

    /// The last, if it is given more than once.
    std::optional<std::string> value(const std::string& name) {
        std::optional<std::string> last;
        while (auto next = take(name)) last = std::move(next);
        return last;
    }

    std::vector<std::string> list(const std::string& name) {
        std::vector<std::string> items;
        while (const auto text = take(name)) {
            std::istringstream stream(*text);
            Lines lines({stream, name});
            for (Records records(lines, ','); records.next();)
                items.insert(items.end(), records.cells().begin(), records.cells().end());
        }
        return items;
    }

    template <class T>
    void number(const std::string& name, T& result, T least) {
        const auto text = value(name);
        if (!text) return;
        const std::optional<T> parsed = parse_number<T>(*text);
        if (!parsed || *parsed < least) {
            throw UsageError(name + " needs a " + (std::integral<T> ? "whole " : "") +
                             "number >= " + Cell(least).text + ", not " + cite(*text));
        }
        result = *parsed;
    }

    template <class T>
    void choice(const std::string& name, T& result,
                const std::vector<std::pair<std::string, std::type_identity_t<T>>>& choices) {
        const auto text = value(name);
        if (!text) return;
        std::string names;
        for (const auto& [word, meaning] : choices) {
            if (word == *text) return static_cast<void>(result = meaning);
            names += " " + word;
        }
        throw UsageError(name + " needs one of" + names + ", not " + cite(*text));
    }

    /// What is left, which must be `count` words that are not options.
    std::vector<std::string> rest(const std::string& command, std::size_t count,
                                  const std::string& wanted) const {
        for (const std::string& word : words_) {
            if (word.size() > 1 && word[0] == '-') throw UsageError(command + " has no option " + cite(word));
        }
        if (words_.size() != count) throw UsageError(command + " needs " + wanted);
        return words_;
    }

private:
    std::vector<std::string> words_;
};

inline void parse_layout(Words& words, TableOptions& table) {
    if (const auto separator = words.value("--separator")) {
        const std::string text = *separator == "tab" || *separator == "\\t" ? "\t"
                                 : *separator == "space"                    ? " "
                                                                            : *separator;
        if (text.size() != 1 || text == "\"")
            throw UsageError("--separator needs one character, tab or space");
        table.separator = text[0];
    }
    words.choice("--decimal", table.decimal, {{"point", '.'}, {"comma", ','}, {".", '.'}, {",", ','}});
    words.choice("--header", table.header, {{"yes", true}, {"no", false}});
    words.choice("--dates", table.dates,
                 {{"day-first", DateOrder::day_first},
                  {"month-first", DateOrder::month_first},
                  {"year-first", DateOrder::year_first}});
    table.missing = words.list("--missing");
}

inline std::optional<Aim> parse_aim(Words& words) {
    std::optional<Aim> aim;
    for (const auto& [name, rate] : {std::pair("--recall", &Aim::recall),
                                     {"--precision", &Aim::precision},
                                     {"--false-accepts", &Aim::false_accepts}}) {
        const std::optional<std::string> text = words.take(name);
        if (!text) continue;
        if (aim || words.take(name))
            throw UsageError("give only one --recall, --precision or --false-accepts");
        const std::size_t equals = text->rfind('=');
        const bool per_cent = text->ends_with('%');
        const std::string number = text->substr(0, text->size() - (per_cent ? 1 : 0)).substr(equals + 1);
        aim = Aim{equals == std::string::npos ? "" : text->substr(0, equals)};
        const double value = (*aim).*rate = parse_number(number).value_or(0) / (per_cent ? 100 : 1);
        if (value <= 0 || value >= 1)
            throw UsageError(std::string(name) +
                             " needs CLASS=RATE with 0 < rate < 1, as in spam=0.9 or spam=90%, not " +
                             cite(*text));
    }
    return aim;
}

inline void parse_training(Words& words, Arguments& arguments) {
    const bool textbook = arguments.textbook = words.flag("--textbook");
    const bool separate = words.flag("--until-separated");
    arguments.stream = words.flag("--stream");
    if (separate && (textbook || arguments.stream))
        throw UsageError("--until-separated does not go with --textbook or --stream");
    Options& options = arguments.training = textbook   ? Options::textbook()
                                            : separate ? Options::until_separated()
                                                       : Options{};
    if (arguments.stream) options.epochs = 5;
    words.number("--epochs", options.epochs, 1);
    words.number<std::uint64_t>("--seed", options.seed, 0);
    words.number("--margin", options.margin, 0.0);
    words.choice("--keep", options.keep,
                 {{"last", Keep::last}, {"best", Keep::best}, {"average", Keep::average}});
    if (words.flag("--no-shuffle")) options.shuffle = false;
    if (words.flag("--no-scale")) options.scale = false;
    if (words.flag("--no-calibrate")) options.calibrate = false;
    options.balanced = words.flag("--balanced");
    arguments.class_weights = words.list("--class-weights");
    words.choice("--rule", arguments.rule.delta, {{"delta", true}, {"fixed", false}});
    words.number("--rate", arguments.rule.rate, 0.0);
    if (arguments.rule.rate == 0 || arguments.rule.rate > 1)
        throw UsageError("--rate must satisfy 0 < rate <= 1");
    words.number("--threshold", arguments.choices.threshold, 0.0);
    words.number<Index>("--units", arguments.choices.units, 1);
    arguments.choices.linear = words.flag("--linear");
    if (arguments.choices.linear && arguments.choices.units > 0)
        throw UsageError("give --linear or --units, not both");
    arguments.table.literal = textbook || separate;
    words.number("--folds", arguments.folds, 2);
    arguments.choices.aim = parse_aim(words);
    if (arguments.stream && (arguments.choices.units > 0 || arguments.folds > 0 || arguments.choices.aim))
        throw UsageError("--stream does not go with --units, --folds or an operating point");
}

inline Arguments parse_arguments(const std::vector<std::string>& given) {
    Arguments arguments;
    if (given.empty()) throw UsageError("give a command: train, predict, evaluate or export");
    const std::string& command = arguments.command = given[0];
    Words words({given.begin() + 1, given.end()});
    parse_layout(words, arguments.table);
    words.number("--threads", arguments.threads, 1);
    if (command == "train") {
        parse_training(words, arguments);
        arguments.table.label = words.value("--label").value_or("");
        arguments.table.ignore = words.list("--ignore");
        arguments.table.text = words.list("--text");
        arguments.table.words = words.list("--words");
        arguments.table.numeric = words.list("--numeric");
        arguments.model = words.value("--model").value_or("");
        arguments.report = words.value("--report").value_or("");
        arguments.test = words.value("--test").value_or("");
        if (!arguments.test.empty() && arguments.folds > 0)
            throw UsageError("give --test or --folds, not both");
        arguments.file = words.rest(command, 1, "one FILE")[0];
        if (arguments.model == "-" || arguments.report == "-")
            throw UsageError("--model and --report need the name of a file");
    } else if (command == "predict" || command == "evaluate") {
        arguments.probabilities = command == "predict" && words.flag("--probabilities");
        if (command == "predict") words.number<Index>("--top", arguments.top, 1);
        arguments.explain = command == "predict" && words.flag("--explain");
        if (int{arguments.top > 0} + int{arguments.probabilities} + int{arguments.explain} > 1)
            throw UsageError("give only one of --top, --probabilities and --explain");
        arguments.table.lines = words.flag("--lines");
        const std::vector<std::string> files = words.rest(command, 2, "a MODEL and a FILE");
        arguments.model = files[0];
        arguments.file = files[1];
    } else if (command == "export") {
        arguments.name = words.value("--name").value_or("model");
        arguments.model = words.rest(command, 1, "one MODEL")[0];
    } else {
        throw UsageError("there is no command " + cite(command) +
                         "; there are train, predict, evaluate and export");
    }
    if (arguments.file == "-" && (arguments.test == "-" || arguments.model == "-"))
        throw UsageError("only one file can be standard input");
    return arguments;
}

}  // namespace classify

// A libFuzzer target. READER in the environment picks table, libsvm, idx or model.
// Bad input may throw one of the library's two errors; anything else is a finding.

#include <perceptron/io/classifier.hpp>
#include <perceptron/io/idx.hpp>
#include <sstream>

using namespace perceptron;

namespace {

/// The file, encoded as it is learned from, must be read back as a later file.
void read_table(std::istream& first, std::istream& again) {
    const Table table(first);
    const Encoding encoding(table);
    encoding.encode(table);
    encoding.read(again);
    encoding.learned_from(table, {0}).encode(table);
}

/// As fastText's lines, and as a later file of a model that reads one text.
void read_text(std::istream& stream, std::istream& again) {
    static const Classifier spam = Classifier::train({"win a prize", "see you 你好"}, {"spam", "ham"});
    const Dataset data = spam.encoding().read(again);
    spam.strangers(data);
    if (data.rows() > 0) spam.explain(data, 0);
    Lines lines(stream);
    is_fasttext(lines);
    Words().fit(read_text_lines(lines).texts);
}

template <class Object>
Object unchecked(detail::Reader& reader) {
    Object object{Blank{}};
    object.fields(reader);
    return object;
}

/// Skips the checksum, which no mutation would get past, and uses what was loaded.
void read_model(const std::string& text, std::istream& stream) {
    using Model = MulticlassPerceptron<>;
    detail::Reader reader(stream);
    if (text.find("'classifier") != std::string::npos) {
        const auto classifier = unchecked<Classifier>(reader);
        const auto& columns = classifier.encoding().columns();
        std::vector<Cell> row;
        row.reserve(columns.size());
        for (const Column& column : columns)
            row.emplace_back(column.role == Role::date ? "2020-01-02 03:04" : "1");
        classifier.answer(row);
        classifier.explain(row);
        Classifier(classifier).correct(row, "new");
    } else if (text.find("'stream") != std::string::npos) {
        unchecked<Stream<Model>>(reader).model();
    } else if (text.find("'layered") != std::string::npos) {
        unchecked<Layered<Perceptron<float>>>(reader).predict({{0, 1}, {1, 1}});
    } else {
        unchecked<Perceptron<int>>(reader).predict({1, 1});
    }
    reader.finish();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {  // NOLINT(*-identifier-naming)
    static const std::string_view reader = std::getenv("READER") != nullptr ? std::getenv("READER") : "table";
    const std::string text(bytes, size);
    std::istringstream stream(text);
    std::istringstream again(text);
    try {
        if (reader == "table") read_table(stream, again);
        if (reader == "text") read_text(stream, again);
        if (reader == "idx") read_idx(stream);
        if (reader == "model") read_model(text, stream);
        if (reader == "libsvm") {
            detail::looks_like_libsvm(text);
            read_libsvm(stream);
            read_libsvm(again, LibsvmShape{5, 1});
        }
    } catch (const std::runtime_error&) {
        return 0;
    } catch (const std::invalid_argument&) {
        return 0;
    }
    return 0;
}

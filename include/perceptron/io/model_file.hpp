// Saves and loads models, layered models, streams and classifiers, exactly.
#pragma once

#include <ostream>

#include "../workflows/association.hpp"
#include "../workflows/stream.hpp"
#include "files/archive.hpp"
#include "files/atomic_file.hpp"

namespace perceptron {

/// It lists its fields once, for both writing and reading.
template <class Object>
concept Savable = std::constructible_from<Object, Blank> &&
                  requires(Object object, detail::Writer archive) { object.fields(archive); };

/// The text of the file that `save` writes.
template <Savable Object>
std::string to_text(const Object& object) {
    detail::Writer writer;
    const_cast<Object&>(object).fields(writer);  // NOLINT(*-const-cast): a writer changes nothing
    return writer.finish();
}

/// Replaces the file whole, or throws `std::runtime_error` and leaves it as it was. A new file that holds raw
/// samples, as a stream's does, is private to its owner.
template <Savable Object>
void save(const std::filesystem::path& path, const Object& object) {
    replace_file(
        path, to_text(object),
        requires { requires Object::holds_samples; } ? Readers::owner : Readers::usual);
}

template <Savable Object>
void save(std::ostream& stream, const Object& object) {
    const std::string text = to_text(object);
    if (!stream.write(text.data(), static_cast<std::streamsize>(text.size())).flush())
        detail::fail<std::runtime_error>("save: cannot write to the stream");
}

/// Throws `std::runtime_error`, naming the file, if it is cut short, damaged, newer, or of another type.
template <Savable Object>
Object load(Source source) {
    detail::Reader reader(std::move(source));
    try {
        Object object{Blank{}};
        object.fields(reader);
        reader.finish();
        return object;
    } catch (const std::invalid_argument& error) {
        reader.fail(error.what());
    }
}

}  // namespace perceptron

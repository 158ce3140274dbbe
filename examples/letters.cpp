// Learns to read noisy 5 x 7 letters with the m-class perceptron.

#include <array>
#include <iostream>
#include <perceptron/perceptron.hpp>
#include <random>
#include <string_view>

using namespace perceptron;

constexpr std::string_view names = "ABCDEJK";
constexpr std::size_t width = 5;
constexpr std::array<std::string_view, 7> font{
    ".###. ####. .###. ####. ##### ..### #...#",  //
    "#...# #...# #...# #...# #.... ...#. #..#.",  //
    "#...# #...# #.... #...# #.... ...#. #.#..",  //
    "##### ####. #.... #...# ####. ...#. ##...",  //
    "#...# #...# #.... #...# #.... ...#. #.#..",  //
    "#...# #...# #...# #...# #.... #..#. #..#.",  //
    "#...# ####. .###. ####. ##### .##.. #...#",
};

using Bitmap = std::array<float, width * font.size()>;

struct Letters {
    std::vector<Bitmap> bitmaps;
    std::vector<int> labels;
};

/// Bipolar pixels, of which one in ten is flipped.
Letters draw(std::size_t count, std::mt19937& engine) {
    Letters letters;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t label = i % names.size();
        Bitmap& bitmap = letters.bitmaps.emplace_back();
        for (std::size_t pixel = 0; pixel < bitmap.size(); ++pixel) {
            const bool ink = font[pixel / width][label * (width + 1) + pixel % width] == '#';
            bitmap[pixel] = ink != (engine() % 10 == 0) ? 1 : -1;
        }
        letters.labels.push_back(static_cast<int>(label));
    }
    return letters;
}

int main() {
    std::mt19937 engine(1);
    const Letters train = draw(1400, engine);
    const Letters test = draw(700, engine);

    MulticlassPerceptron<float> reader(Bitmap{}.size(), names.size());
    const Report report = reader.fit(train.bitmaps, train.labels);
    std::cout << "Trained on " << train.labels.size() << " noisy letters in " << report.epochs
              << " epochs. Some new ones:\n\n";

    for (std::size_t row = 0; row < font.size(); ++row) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            for (std::size_t column = 0; column < width; ++column)
                std::cout << (test.bitmaps[i][row * width + column] > 0 ? '#' : '.');
            std::cout << "    ";
        }
        std::cout << '\n';
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        std::cout << "  " << names[static_cast<std::size_t>(reader.predict(test.bitmaps[i]))] << "      ";
    }
    std::cout.precision(4);
    std::cout << "\n\naccuracy on " << test.labels.size()
              << " new letters: " << 100 * accuracy(test.labels, reader.predict(test.bitmaps)) << "%\n";
}

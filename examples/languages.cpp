// Names the language of a sentence: languages [SENTENCE...]

#include <iostream>
#include <perceptron/io/classifier.hpp>

int main(int count, char** values) {
    const std::vector<std::pair<std::string, std::string>> lessons{
        {"English",
         "The train leaves at seven. We would like a room with a view of the river. Where is the nearest "
         "shop? "
         "My sister has two children, and they are always hungry. I think that it will rain this evening."},
        {"Deutsch",
         "Der Zug fährt um sieben. Wir möchten ein Zimmer mit Blick auf den Fluss. Wo ist das nächste "
         "Geschäft? "
         "Meine Schwester hat zwei Kinder, und sie sind immer hungrig. Ich glaube, dass es heute Abend "
         "regnet."},
        {"français",
         "Le train part à sept heures. Nous voudrions une chambre avec vue sur la rivière. Où est le "
         "magasin? "
         "Ma sœur a deux enfants, et ils ont toujours faim. Je pense qu'il va pleuvoir ce soir."},
        {"español",
         "El tren sale a las siete. Queremos una habitación con vistas al río. ¿Dónde está la tienda más "
         "cercana? "
         "Mi hermana tiene dos hijos, y siempre tienen hambre. Creo que va a llover esta noche."},
        {"中文",
         "火车七点出发. 我们想要一个能看到河的房间. 最近的商店在哪里? 我姐姐有两个孩子，他们总是很饿. "
         "我想今天晚上会下雨."}};

    // Each sentence is a sample, just as it is written.
    std::vector<std::string> texts;
    std::vector<std::string> labels;
    for (const auto& [language, lesson] : lessons) {
        for (std::size_t start = 0, end = 0; start < lesson.size(); start = end) {
            end = lesson.find_first_of(".?", start) + 1;
            texts.push_back(lesson.substr(start, end - start));
            labels.push_back(language);
        }
    }
    const auto languages = perceptron::Classifier::train(texts, labels);

    std::vector<std::string> sentences(values + 1, values + count);
    if (sentences.empty())
        sentences = {"Is there a station near the hotel?", "Ich habe den Schlüssel nicht gefunden.",
                     "Nous avons perdu les clés de la voiture.", "No tengo tiempo para la cena.",
                     "他们的房间在哪里"};
    for (const std::string& sentence : sentences)
        std::cout << languages.predict({sentence}).value_or("?") << ": " << sentence << '\n';
}

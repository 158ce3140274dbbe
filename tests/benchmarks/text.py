"""classify beside tuned fastText, and beside tf-idf with LinearSVC, on each folder with a train.tsv and a test.tsv.

usage: text.py CLASSIFY FOLDER [PATTERN]

classify gets the files as they are. fastText gets them shuffled, in lower case and with the punctuation split off, as
its tutorial advises; that is done before the clock starts. Each rival trains, saves its model and is tested.
"""

import os
import pathlib
import pickle
import random
import re
import subprocess
import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from timing import typical


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def read(path):
    """The labels and the texts."""
    return zip(*(line.split("\t", 1) for line in path.read_text().split("\n")[1:] if line))


def write(name, lines):
    pathlib.Path(name).write_text("".join(line + "\n" for line in lines))


def compare(classify, train, test):
    def svm():
        groups = TfidfVectorizer(ngram_range=(1, 2)), TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
        (labels, texts), (truth, later) = read(train), read(test)
        model = make_pipeline(make_union(*(group.set_params(sublinear_tf=True) for group in groups)), LinearSVC())
        pathlib.Path("svm.pickle").write_bytes(pickle.dumps(model.fit(texts, labels)))
        return 100 * model.score(later, truth)

    def tidy(text):
        return re.sub(r"""([.!?,'/()"])""", r" \1 ", text.lower())

    def fast():
        run(*"fasttext supervised -input train.txt -output fast -epoch 25 -lr 0.5 -wordNgrams 2 -thread 1 -verbose 0".split())
        return 100 * float(run("fasttext", "test", "fast.bin", "test.txt").split()[3])

    def ours():
        printed = run(classify, "train", train, "--label", "label", "--test", test, "--model", "model")
        return float(re.search(r"accuracy: ([\d.]+)", printed)[1])

    for name, path in ("train.txt", train), ("test.txt", test):
        lines = [f"__label__{label} {tidy(text)}" for label, text in zip(*read(path))]
        random.Random(0).shuffle(lines)
        write(name, lines)
    _, texts = read(test)
    write("lines.txt", texts)
    write("tidy.txt", map(tidy, texts))
    accuracies, times = zip(typical(ours), typical(fast), typical(svm))
    prediction = typical(lambda: run("fasttext", "predict", "fast.bin", "tidy.txt"))[1]
    prediction /= typical(lambda: run(classify, "predict", "model", "lines.txt"))[1]
    return [*accuracies, times[0], times[1] / times[0], times[2] / times[0], prediction, os.path.getsize("model") / 1e6]


def show(name, row):
    print(f"| {name} |", "{:.1f} | {:.1f} | {:.1f} | {:.2f} | {:.0f}x | {:.0f}x | {:.0f}x | {:.1f} |".format(*row), flush=True)


print("| set | ours | fastText | SVM | training, s | over fastText | over the SVM | prediction over fastText | model, MB |")
print("|---" * 9 + "|")
results = []
for folder in sorted(pathlib.Path(sys.argv[2]).iterdir()):
    if re.search(sys.argv[3] if len(sys.argv) > 3 else "", folder.name):
        results.append(compare(sys.argv[1], folder / "train.tsv", folder / "test.tsv"))
        show(folder.name, results[-1])
means = np.mean(results, 0)
means[3:] = np.exp(np.log(np.array(results)[:, 3:]).mean(0))
show("**mean**", means)

"""One call on a Classifier, loading it, and classify predict from start to end, each beside a peer.

usage: calls.py CLASSIFY CALLS DATA

For tables the peer is LightGBM, through its C call for one row, on cells that are numbers already; its explanation is
TreeSHAP, timed on a batch. For text it is fastText, timed on many lines less the time that it takes to load.
"""

import ctypes
import pathlib
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import SGDClassifier
from timing import typical

classify, calls, data = sys.argv[1:]


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def seconds(job):
    return typical(job)[1]


def one_row(booster, x):
    library, config, length = lightgbm.basic._LIB, ctypes.c_void_p(), ctypes.c_int64()
    library.LGBM_BoosterPredictForMatSingleRowFastInit(booster._handle, 0, 0, -1, 1, x.shape[1], b"", ctypes.byref(config))
    chances, call = (ctypes.c_double * 1000)(), library.LGBM_BoosterPredictForMatSingleRowFast
    rows, length = [ctypes.c_void_p(row.ctypes.data) for row in x], ctypes.byref(length)
    return seconds(lambda: [call(config, row, length, chances) for row in rows]) / len(x)


def table_peer(path, label, header):
    def read():
        table = pd.read_csv(path, header=header)
        y = table.pop(table.columns[int(label) - 1]).factorize()[0]
        return np.ascontiguousarray(table.apply(lambda c: c if c.dtype.kind in "if" else c.factorize()[0]), float), y

    x, y = read()
    booster = lightgbm.LGBMClassifier(reg_lambda=1, n_jobs=1, verbose=-1).fit(x, y).booster_
    booster.save_model("lightgbm.txt")
    linear, few = SGDClassifier(max_iter=1).fit(x, y), x[:300]
    step = seconds(lambda: [linear.partial_fit(x[i : i + 1], y[i : i + 1]) for i in range(30)]) / 30
    return [one_row(booster, few)] * 2 + [
        seconds(lambda: booster.predict(few, pred_contrib=True)) / len(few),
        step,
        seconds(lambda: lightgbm.Booster(model_file="lightgbm.txt")),
        seconds(lambda: lightgbm.Booster(model_file="lightgbm.txt").predict(read()[0])),
    ]


def text_peer(path, _label, _header):
    lines = [line.split("\t", 1) for line in pathlib.Path(path).read_text().split("\n")[1:] if line]
    pathlib.Path("train.txt").write_text("".join(f"__label__{label} {text}\n" for label, text in lines))
    run(*"fasttext supervised -input train.txt -output fast -epoch 1 -wordNgrams 2 -thread 1 -verbose 0".split())
    times = []
    for repeats in 0, 1, 30:
        pathlib.Path("lines.txt").write_text("".join(text + "\n" for _, text in lines) * repeats)
        times.append(seconds(lambda: run("fasttext", "predict-prob", "fast.bin", "lines.txt")))
    return [(times[2] - times[0]) / 30 / len(lines)] * 2 + [None, None, times[0], times[1]]


print("| trained on | `predict` | `answer` | `explain` | `correct` | `load` | `classify predict` |\n" + "|---" * 7 + "|")
for name, label, header in [("tables/iris.csv", "5", None), ("tables/adult.data", "15", None), ("tables/optdigits.tra", "65", None),
                            ("real/credit_default.csv", "25", 0), ("text/sst2/train.tsv", "label", 0), ("text/banking77/train.tsv", "label", 0)]:
    path = f"{data}/{name}"
    run(classify, "train", path, "--label", label, "--model", "model")
    ours = [float(word) for word in run(calls, "model", path, label).split()]
    ours.append(seconds(lambda: run(classify, "predict", "model", path)))
    theirs = (text_peer if name.startswith("text") else table_peer)(path, label, header)
    cells = [(f"{own * 1e6:.3g} µs" if own < 1e-3 else f"{own * 1e3:.3g} ms") + (f", {other / own:.{int(other < 10 * own)}f}x" if other else "")
             for own, other in zip(ours, theirs)]
    print(f"| {name.split('/')[1].split('.')[0]} | {' | '.join(cells)} |", flush=True)

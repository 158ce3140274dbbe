"""Times one task with scikit-learn or pandas, on the files that the wide benchmark leaves, and prints the seconds."""

import os
import sys
import warnings

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, SplineTransformer, StandardScaler
from sklearn.svm import SVC
from timing import typical


def seconds(job):
    return typical(job)[1]


def data():
    values, labels = np.fromfile("values", np.float32), np.fromfile("labels", np.int32)
    if not os.path.exists("indices"):
        return values.reshape(len(labels), -1), labels
    starts = np.arange(len(labels) + 1, dtype=np.int32) * (len(values) // len(labels))
    return csr_matrix((values, np.fromfile("indices", np.int32), starts)), labels


def fit(model):
    x, y = data()
    return seconds(lambda: model.fit(x, y))


def held_out():
    """Prints the accuracy on the last rows, which it does not train on."""
    (x, y), tested, model = data(), int(sys.argv[2]), LogisticRegression()
    x = x.astype(sys.argv[3])
    train = x[:-tested], y[:-tested]
    time_taken = seconds(lambda: model.fit(*train))
    print(100 * model.score(x[-tested:], y[-tested:]))
    return time_taken


def separate():
    """The run with the fewest iterations that leaves no training error."""
    x, y = data()
    for iterations in range(1, 200):
        model = LogisticRegression(C=np.inf, tol=0, max_iter=iterations)
        if model.fit(x, y).score(x, y) == 1:
            return fit(model)
    sys.exit("L-BFGS did not separate the data")


def stream():
    x, y = data()
    classes = np.unique(y)

    def job():
        model = SGDClassifier(average=True)
        for first in range(0, len(y), 10000):
            model.partial_fit(x[first : first + 10000], y[first : first + 10000], classes=classes)

    return seconds(job)


def svc():
    model = SVC(C=10)
    training = fit(model)
    test = np.fromfile("test", np.float32).reshape(-1, 784)
    with open("svc_predict", "w") as file:
        print(seconds(lambda: model.predict(test)), file=file)
    return training


def transform(layer):
    """Shapes it, and gives the units of all the samples."""
    x, y = data()
    return seconds(lambda: getattr(layer.fit(x, y), "transform" if hasattr(layer, "transform") else "apply")(x))


def words():
    texts = open("texts").read().splitlines()
    groups = TfidfVectorizer(ngram_range=(1, 2)), TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    return seconds(lambda: [group.fit_transform(texts) for group in groups])


def pipeline():
    """What classify train does: measure on a quarter of the rows, then train on all."""
    table = pd.read_csv("table.csv", header=None)
    y = table.pop(table.columns[-1]).factorize()[0]
    x = pd.get_dummies(table).to_numpy(float)
    x_train, x_test, y_train, y_test = train_test_split(x, y, stratify=y, random_state=0)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(x_train, y_train).score(x_test, y_test)
    model.fit(x, y)


TASKS = {
    "logistic": lambda: fit(LogisticRegression()),
    "epoch": lambda: fit(Perceptron(max_iter=1, tol=None, shuffle=False)),
    "averaged": lambda: fit(SGDClassifier(average=True, max_iter=10, tol=None)),
    "held_out": held_out,
    "separate": separate,
    "stream": stream,
    "svc": svc,
    "read_csv": lambda: seconds(lambda: pd.read_csv("table.csv", header=None)),
    "quantiles": lambda: transform(QuantileTransformer(n_quantiles=100)),
    "splines": lambda: transform(SplineTransformer(n_knots=15, degree=1, knots="quantile")),
    "trees": lambda: transform(ExtraTreesClassifier(64, max_depth=10, bootstrap=True, max_samples=4096)),
    "waves": lambda: transform(RBFSampler(n_components=1024)),
    "words": words,
    "pipeline": lambda: seconds(pipeline),
}

warnings.simplefilter("ignore")
print(TASKS[sys.argv[1]]())

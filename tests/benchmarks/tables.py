"""classify beside pandas with LightGBM, and classify --linear beside logistic regression, on the public tables.

usage: tables.py CLASSIFY CALLS DATA [PATTERN]

Every fourth row of each file is the test file. classify gets both as they are, with only --label. For the peers, ids
are dropped and money, per cents and dates are made numbers; which column needs what is worked out before the clock
starts.
"""

import io
import re
import subprocess
import sys
import warnings

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from timing import typical

# The file, its label, and whether it has a header. A number is a place from 1.
TABLES = """real/audit.csv|Risk real/cicids_heartbleed.csv|YY real/cicids_sample.csv|53 real/clamp.csv|class
real/credit_default.csv|25 real/credit_scoring.csv|Status real/fb_live.csv|status_type real/german_credit.csv|default
real/hotel.csv|booking_status real/hr.csv|left real/kidney.csv|classification real/lendingclub.csv|Loan.Length
real/mammography.csv|7|bare real/marketing.csv|Response real/taxis.csv|payment real/telco.csv|Churn
tables/adult.data|15|bare tables/agaricus-lepiota.data|1|bare tables/bank.csv|y tables/banknote_authentication.csv|5|bare
tables/DSL-StrongPasswordData.csv|subject tables/iris.csv|5|bare tables/letter-recognition.data|1|bare
tables/optdigits.tra|65|bare tables/penguins.csv|species tables/sonar.csv|61|bare tables/titanic-train.csv|Survived
tables/wine.data|1|bare""".split()


def money(column):
    return pd.to_numeric(column.str.replace(r"[$%,\s]", "", regex=True), errors="coerce")


def kind_of(name, column):
    if pd.api.types.is_numeric_dtype(column):
        is_id = column.nunique() > len(column) / 2 and re.search(r"(^|_)id$|Id$|ID$", str(name))
        return "drop" if is_id or column.isna().all() else "number"
    if money(column).notna().sum() > 0.9 * column.notna().sum():
        return "money"
    if re.match(r"\d+[-/]\d+[-/]\d+", str(column.dropna().iloc[0])):
        return "date"
    return "drop" if column.nunique() > len(column) / 2 else "category"


def inputs_of(table, kinds, categories):
    columns = {}
    for place, (name, kind) in enumerate(kinds.items()):
        column = table[name]
        if kind == "date":
            moment = pd.to_datetime(column)
            parts = [(moment - pd.Timestamp(0)).dt.total_seconds(), moment.dt.weekday, moment.dt.month, moment.dt.hour]
            columns.update({f"{place}_{i}": part for i, part in enumerate(parts)})
        elif kind == "category":
            known = categories.setdefault(name, column.dropna().unique())
            columns[str(place)] = pd.Categorical(column.where(column.isin(known)), known)
        elif kind != "drop":
            is_text = not pd.api.types.is_numeric_dtype(column)
            columns[str(place)] = money(column) if is_text else column
    return pd.DataFrame(columns)


def quality(chances, classes, truth):
    """Accuracy in per cent, and log-loss with no probability below what six digits show."""
    own = np.array([row[classes.index(label)] if label in classes else 0 for row, label in zip(chances, truth)])
    return 100 * np.mean(np.array(classes)[chances.argmax(1)] == truth), -np.log(np.maximum(own, 5e-7)).mean()


def compare(classify, calls, path, label, header):
    lines = [line for line in open(path, "rb").read().splitlines(True) if line.strip()]
    lines[-1] = lines[-1].rstrip(b"\r\n") + b"\n"
    for name, tested in (("train.csv", False), ("test.csv", True)):
        with open(name, "wb") as file:
            file.writelines(lines[:header] + [line for i, line in enumerate(lines[header:]) if (i % 4 == 3) == tested])

    def read(name):
        table = pd.read_csv(name, sep=";" if b";" in lines[0] else ",", header=0 if header else None,
                            na_values=["?", "\t?"], skipinitialspace=True)
        labels = table.pop(table.columns[int(label) - 1] if label.isdigit() else label)
        known = labels.notna()
        return table[known], labels[known].astype(str).str.strip().str.removesuffix(".0").to_numpy(str), known.to_numpy()

    kinds = {name: kind_of(name, column) for name, column in read("train.csv")[0].items()}

    def boost():
        (table, y, _), (later, truth, known), categories = read("train.csv"), read("test.csv"), {}
        x, tests = inputs_of(table, kinds, categories), inputs_of(later, kinds, categories)
        model = lightgbm.LGBMClassifier(reg_lambda=1, n_jobs=1, verbose=-1).fit(x, y)
        model.booster_.save_model("lightgbm.txt")
        return model, model.predict_proba(tests), x, y, tests, truth, known

    (model, chances, x, y, tests, truth, known), their_time = typical(boost)
    their_prediction = typical(lambda: model.predict_proba(tests))[1]
    boosted = quality(chances, list(model.classes_), truth)

    numbers = [name for name in x if x[name].dtype != "category"]
    scaler = StandardScaler().fit(x[numbers]) if numbers else None

    def flat(part):
        scaled = [np.nan_to_num(scaler.transform(part[numbers]))] if numbers else []
        return np.hstack(scaled + [pd.get_dummies(part[name]).to_numpy(float) for name in x if name not in numbers])

    logistic = LogisticRegression().fit(flat(x), y)
    straight = quality(logistic.predict_proba(flat(tests)), list(logistic.classes_), truth)

    def ours(*options):
        def run(*words):
            return subprocess.run([classify, *words], check=True, capture_output=True, text=True).stdout

        seconds = typical(lambda: run("train", "train.csv", "--label", label, "--test", "test.csv", "--model", "model", *options))[1]
        answers = pd.read_csv(io.StringIO(run("predict", "model", "test.csv", "--probabilities")))
        classes = [name.removeprefix("'") if name.startswith("''") else name for name in answers.columns[1:]]
        return *quality(answers.iloc[:, 1:].to_numpy()[known], classes, truth), seconds

    linear, layered = ours("--linear")[:2], ours()
    our_prediction = float(subprocess.run([calls, "model", "test.csv"], check=True, capture_output=True).stdout)
    return [*layered[:2], *boosted, their_time / layered[2], their_prediction / our_prediction, *linear, *straight]


def show(name, row):
    pairs = [f"{row[i]:.1f} / {row[i + 1]:.3f}" for i in (0, 2, 6, 8)]
    print(f"| {name} | {pairs[0]} | {pairs[1]} | {row[4]:.1f}x | {row[5]:.1f}x | {pairs[2]} | {pairs[3]} |", flush=True)


warnings.simplefilter("ignore")
print("| table | default | LightGBM | training | prediction | `--linear` | logistic regression |\n|---|---|---|---|---|---|---|")
results = []
for file, label, *bare in (entry.split("|") for entry in TABLES):
    if re.search(sys.argv[4] if len(sys.argv) > 4 else "", file):
        results.append(compare(*sys.argv[1:3], f"{sys.argv[3]}/{file}", label, 0 if bare else 1))
        show(re.split("[/.]", file)[1], results[-1])
means = np.mean(results, 0)
means[4:6] = np.exp(np.log(np.array(results)[:, 4:6]).mean(0))
show("**mean**", means)
all_ = np.array(results)
print(f"\nAt worst, training is {all_[:, 4].min():.1f}x and prediction {all_[:, 5].min():.1f}x; the accuracy trails LightGBM's by "
      f"{(all_[:, 2] - all_[:, 0]).max():.1f} points, and with --linear logistic regression's by {(all_[:, 8] - all_[:, 6]).max():.1f}.")

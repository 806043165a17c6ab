"""Times `lockstep train` with no options beside LIBLINEAR's command and scikit-learn's solvers, and prints a table.

Run it with a Python that has scikit-learn, and LOCKSTEP_DATA set. Arguments name more launchers, such as an older release's.
"""

import gzip
import json
import lzma
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from sklearn.datasets import load_svmlight_files
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.preprocessing import StandardScaler

ROUNDS = 5
LAUNCHER = str(Path(__file__).resolve().parent.parent / "lockstep")
DATA = Path(os.environ["LOCKSTEP_DATA"])


def lines(name):
    with (lzma if name.endswith(".xz") else gzip).open(DATA / name, "rt") as text:
        return text.readlines()


def two_classes(rows, last_positive):
    return [("+1 " if float(label) <= last_positive else "-1 ") + rest for label, rest in (r.split(" ", 1) for r in rows)]


def corpora():
    """Each has its name, training rows and test rows. Covertype is judged on its training rows."""
    yield "Covertype", two_classes(lines("covtype.libsvm.binary.xz"), 1), None
    yield "a9a", lines("a9a.gz"), lines("a9a.t.gz")
    yield "Reuters", lines("reuters_moneyfx.train.gz"), lines("reuters_moneyfx.test.gz")
    news = two_classes(lines("news20.gz"), 10)
    yield "news20", [row for i, row in enumerate(news) if i % 7 != 6], news[6::7]


def mean_loss(scores, labels):
    return np.logaddexp(0, -labels * scores).mean()


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def lockstep(launcher, files):
    """Each side is a function that trains, and returns a function that gives the loss."""

    def train():
        test = ["--test", files[1]] if files[1] != files[0] else []
        report = json.loads(run(launcher, "train", files[0], "--json", *test))
        return lambda: report.get("test", report["train"])["loss"]

    return train


def liblinear(file, x_test, y_test):
    def loss():
        head, numbers = Path(file + ".model").read_text().split("\nw\n")
        weights = np.array(numbers.split(), float) * (1 if "label 1" in head else -1)
        return mean_loss(x_test[:, : len(weights) - 1] @ weights[:-1] + weights[-1], y_test)

    def train():
        run("liblinear-train", "-q", "-s", "0", "-B", "1", file, file + ".model")
        return loss

    return train


def sklearn(model, x, y, x_test, y_test):
    def train():
        model.fit(x, y)
        return lambda: mean_loss(model.decision_function(x_test), y_test)

    return train


def sides(files):
    x, y, x_test, y_test = load_svmlight_files(files, zero_based=False)
    for rows in x, x_test:
        rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    found = {launcher: lockstep(launcher, files) for launcher in [LAUNCHER, *sys.argv[1:]]}
    found["liblinear-train"] = liblinear(files[0], x_test, y_test)
    # Covertype's columns are far apart in size, so scikit-learn gets them standardised, outside the clock.
    if files[0] == files[1]:
        x = x_test = StandardScaler().fit_transform(x.toarray())
    models = {"lbfgs": LogisticRegression(), "SGDClassifier": SGDClassifier("log_loss", random_state=0)}
    if x.shape[1] < 1000:
        models["newton-cholesky"] = LogisticRegression(solver="newton-cholesky")
    return found | {name: sklearn(model, x, y, x_test, y_test) for name, model in models.items()}


def race(name, rivals):
    """They take turns, after one round that is not counted."""
    seconds, losses = {side: [] for side in rivals}, {}
    for _ in range(1 + ROUNDS):
        for side, train in rivals.items():
            start = time.perf_counter()
            losses[side] = train()
            seconds[side].append(time.perf_counter() - start)
    for side, (_, *times) in seconds.items():
        spread = f"{statistics.median(times):.2f} | {min(times):.2f}-{max(times):.2f}"
        print(f"| {name} | {side} | {spread} | {losses[side]():.5f} |", flush=True)


warnings.simplefilter("ignore")
print("| data | side | median, s | range | loss |\n|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as folder:
    for title, train_rows, test_rows in corpora():
        paths = [f"{folder}/train", f"{folder}/test" if test_rows else f"{folder}/train"]
        Path(paths[0]).write_text("".join(train_rows))
        if test_rows:
            Path(paths[1]).write_text("".join(test_rows))
        race(title, sides(paths))

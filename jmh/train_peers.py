"""Times `lockstep train` with no options beside LIBLINEAR's command and scikit-learn's solvers, and prints a table.

Run it with a Python that has scikit-learn, and LOCKSTEP_DATA set. Arguments name more launchers, such as an older release's.
With the one argument --classes, it trains on news20's twenty classes instead; with --kernel, a kernel on Covertype.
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
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from sklearn.datasets import dump_svmlight_file, load_svmlight_files
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

ROUNDS = 5
PENALTIES = 0.3, 1, 3, 10, 30, 100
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
    yield "news20", *holding_out(7, two_classes(lines("news20.gz"), 10))


def holding_out(every, rows):
    return [row for i, row in enumerate(rows, 1) if i % every], rows[every - 1 :: every]


def written(folder, train_rows, test_rows):
    paths = [f"{folder}/train", f"{folder}/test" if test_rows else f"{folder}/train"]
    Path(paths[0]).write_text("".join(train_rows))
    if test_rows:
        Path(paths[1]).write_text("".join(test_rows))
    return paths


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


def many_classes(files):
    """Each side gives its accuracy and log loss. scikit-learn has Lockstep's scale, outside the clock, and its best C for each."""
    x, y, x_test, y_test = load_svmlight_files(files, zero_based=False)
    scale = MaxAbsScaler().fit(x)
    x, x_test = scale.transform(x), scale.transform(x_test)
    for rows in x, x_test:
        rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    scaled = [file + ".scaled" for file in files]
    dump_svmlight_file(x, y, scaled[0], zero_based=False)
    dump_svmlight_file(x_test, y_test, scaled[1], zero_based=False)

    def ours():
        report = json.loads(run(LAUNCHER, "train", files[0], "--test", files[1], "--json"))
        return report["seconds"]["train"], lambda: (report["test"]["accuracy"], report["test"]["loss"])

    def judged(labels, chances):
        order = np.argsort(labels)
        return np.mean(labels[chances.argmax(1)] == y_test), log_loss(y_test, chances[:, order], labels=labels[order])

    def multinomial(c):
        start = time.perf_counter()
        model = LogisticRegression(C=c, max_iter=1000).fit(x, y)
        return time.perf_counter() - start, lambda: judged(model.classes_, model.predict_proba(x_test))

    def one_against_the_rest(c):
        def quality():
            run("liblinear-predict", "-b", "1", scaled[1], model, model + ".out")
            head, *rows = Path(model + ".out").read_text().splitlines()
            return judged(np.array(head.split()[1:], float), np.loadtxt(rows)[:, 1:])

        start, model = time.perf_counter(), f"{scaled[0]}.{c}"
        run("liblinear-train", "-q", "-s", "0", "-B", "1", "-c", str(c), scaled[0], model)
        return time.perf_counter() - start, quality

    rivals = {"lockstep train": ours}
    for name, fit in ("scikit-learn", multinomial), ("liblinear-train", one_against_the_rest):
        tried = {c: fit(c)[1]() for c in PENALTIES}
        for c in sorted({max(tried, key=lambda c: tried[c][0]), min(tried, key=lambda c: tried[c][1])}):
            rivals[f"{name}, C = {c}"] = partial(fit, c)
    ours()
    take_turns(rivals)


def take_turns(rivals):
    """Each gives its seconds, and a function for its accuracy and loss."""
    print("| side | median, s | range | accuracy | loss |\n|---|---|---|---|---|")
    rounds = [{side: train() for side, train in rivals.items()} for _ in range(ROUNDS)]
    for side in rivals:
        times, (accuracy, loss) = [one[side][0] for one in rounds], rounds[-1][side][1]()
        print(f"| {side} | {statistics.median(times):.2f} | {min(times):.2f}-{max(times):.2f} | {accuracy:.4f} | {loss:.4f} |")


def kernel(files):
    """scikit-learn has Lockstep's scale, outside the clock, and the bandwidth that Lockstep chose. Its mapped rows are floats."""
    x, y, x_test, y_test = load_svmlight_files(files, zero_based=False)
    x, x_test = x.toarray(), x_test.toarray()
    scale = StandardScaler().fit(x[:, :10])
    for rows in x, x_test:
        rows[:, :10] = scale.transform(rows[:, :10])
    x, x_test = x.astype(np.float32), x_test.astype(np.float32)

    def report(*options):
        return json.loads(run(LAUNCHER, "train", files[0], "--test", files[1], "--kernel", "rbf", "--json", *options))

    def ours(*options):
        found = report(*options)
        return found["seconds"]["train"], lambda: (found["test"]["accuracy"], found["test"]["loss"])

    def theirs(**options):
        def quality():
            scores = model.decision_function(sampler.transform(x_test))
            return np.mean(np.sign(scores) == y_test), mean_loss(scores, y_test)

        start = time.perf_counter()
        sampler = RBFSampler(gamma=0.5 / chosen["bandwidth"] ** 2, n_components=chosen["kernelFeatures"], random_state=0)
        model = SGDClassifier("log_loss", random_state=0, **options).fit(sampler.fit_transform(x), y)
        return time.perf_counter() - start, quality

    chosen = report()
    alike = {"penalty": None, "learning_rate": "constant", "eta0": chosen["step"], "average": True, "tol": None}
    take_turns(
        {
            "lockstep train": ours,
            "the same, given its bandwidth, step and passes": partial(
                ours, *(f"--{name}={chosen[name]}" for name in ("bandwidth", "step", "passes"))
            ),
            "scikit-learn, by default": theirs,
            "scikit-learn, averaged, with that step and passes": partial(theirs, max_iter=chosen["passes"], **alike),
        }
    )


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
with tempfile.TemporaryDirectory() as folder:
    if sys.argv[1:] == ["--classes"]:
        many_classes(written(folder, *holding_out(7, lines("news20.gz"))))
    elif sys.argv[1:] == ["--kernel"]:
        kernel(written(folder, *holding_out(5, two_classes(lines("covtype.libsvm.binary.xz"), 1))))
    else:
        print("| data | side | median, s | range | loss |\n|---|---|---|---|---|")
        for title, train_rows, test_rows in corpora():
            race(title, sides(written(folder, train_rows, test_rows)))

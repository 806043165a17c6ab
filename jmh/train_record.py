"""Records the trainer's losses and times, so that two versions of it can be compared.

    python jmh/train_record.py FOLDER real|awkward|tables [--seed N] [--only REGEX] CHECKOUT...

Each CHECKOUT is a built copy of Lockstep, and the last is compared with the first. FOLDER keeps the generated files and
scikit-learn's answers between runs. It needs a Python that has scikit-learn, and `real` needs LOCKSTEP_DATA.
"""

import argparse
import gzip
import json
import lzma
import os
import random
import re
import statistics
import subprocess
import time
import warnings
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).resolve().parent
TABLES, FOLDS = 300, 5
TESTED = {"a9a": ("a9a.gz", "a9a.t.gz"), "reuters": ("reuters_moneyfx.train.gz", "reuters_moneyfx.test.gz")}
COSTS = np.logspace(-4, 4, 17)

# Each data set is trained with these options. A set with no test file is cut five ways, and its loss is the mean of the five.
REAL = {
    "covtype": ["", "--stream", "--stream --threads 2", "--threads 2", "--loss hinge", "--l2 1e-4", "--intervals", "--kernel rbf"],
    "a9a": ["", "--l2 1e-4", "--l1 1e-4", "--loss hinge", "--loss hinge --l2 1e-4", "--adaptive", "--step 0.02", "--stream",
            "--stream --l1 1e-3", "--stream --richardson 2", "--class-weight balanced", "--kernel rbf", "--resume"],
    "reuters": ["", "--l2 1e-4", "--l1 1e-4", "--loss hinge", "--loss squared", "--adaptive", "--stream", "--resume"],
    "news2": ["", "--l2 1e-5", "--l1 1e-4", "--stream"],
    "news20": ["", "--l2 1e-4", "--stream"],
    "heart_scale": ["", "--loss hinge", "--kernel rbf", "--stream"],
    "breast-cancer": [""],
    "abalone": ["--loss squared", "--loss huber", "--loss softmax", "--loss squared --kernel rbf", "--loss squared --l1 0.01"],
    "cpusmall": ["--loss squared", "--loss huber", "--loss squared --accelerate", "--loss squared --kernel rbf", "--loss squared --stream"],
}  # fmt: skip


def lines(name):
    opener = lzma.open if name.endswith(".xz") else gzip.open if name.endswith(".gz") else open
    with opener(Path(os.environ["LOCKSTEP_DATA"]) / name, "rt") as text:
        return text.readlines()


def splits(data, seed):
    """Seed 0 is for tuning, so it leaves the published test files alone."""

    def cut(rows, every, first=0):
        random.Random(seed).shuffle(rows)
        return [row for i, row in enumerate(rows) if i % every != first], rows[first::every]

    if data in TESTED:
        return [tuple(map(lines, TESTED[data]))] if seed else [cut(lines(TESTED[data][0]), FOLDS, fold) for fold in range(FOLDS)]
    if data == "covtype":
        return [cut(lines("covtype.libsvm.binary.xz"), 5)]
    if data == "news20":
        return [cut(lines("news20.gz"), 7)]
    if data == "news2":
        return [cut([("1 " if int(y) <= 10 else "-1 ") + x for y, x in (row.split(" ", 1) for row in lines("news20.gz"))], 7)]
    cuts = [cut(lines(data + ".gz" * (data == "cpusmall")), FOLDS, fold) for fold in range(FOLDS)]
    if data == "abalone":
        # A softmax has no loss for an age that training never saw.
        ages = [{row.split()[0] for row in train} for train, _ in cuts]
        cuts = [(train, [row for row in test if row.split()[0] in seen]) for (train, test), seen in zip(cuts, ages)]
    return cuts


def files(folder, name, seed):
    data = f"{name}-{seed}"
    if not (folder / f"{data}.0.test").exists():
        for i, (train, test) in enumerate(splits(name, seed)):
            half = len(train) // 2
            for part, rows in ("train", train), ("first", train[:half]), ("second", train[half:]), ("test", test):
                (folder / f"{data}.{i}.{part}").write_text("".join(rows))
    return [str(test).removesuffix("test") for test in sorted(folder.glob(f"{data}.?.test"))]


def train(checkout, *arguments):
    """Returns the seconds of the whole process, and its report."""
    start = time.perf_counter()
    done = subprocess.run([f"{checkout}/lockstep", "train", "--json", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start, json.loads(done.stdout)


def run(checkout, stem, options, seed):
    """A given penalty is judged by the objective, and all else by the test loss."""
    if options == "--resume":
        train(checkout, seed, stem + "first", "--model", stem + "model")
        seconds, report = train(checkout, seed, stem + "second", "--test", stem + "test", "--resume", stem + "model")
    else:
        penalised = re.search("--l[12]", options)
        seconds, report = train(checkout, seed, stem + "train", "--test", stem + ("train" if penalised else "test"), *options.split())
        report["test"]["loss"] += report["penalty"] if penalised else 0
    return seconds, report["test"]["loss"], report["converged"]


def compare(cases, checkouts, rounds):
    """The checkouts take turns. Each round has its own seed, which moves a wide fit's loss by a few percent. A time is the median of all runs."""
    print("| data | options | " + "seconds | loss | " * len(checkouts) + "time ratio | loss ratio |")
    print("|---" * (4 + 2 * len(checkouts)) + "|")
    for name, options, stems in cases:
        turns = enumerate(stems * max(1, rounds // len(stems)))
        runs = [[run(checkout, stem, options, f"--seed={seed}") for checkout in checkouts] for seed, stem in turns]
        sides = [(statistics.median(r[0] for r in side), statistics.mean(r[1] for r in side), all(r[2] for r in side)) for side in zip(*runs)]
        cells = "".join(f"{seconds:.2f} | {loss:.5g}{'' if converged else ', not converged'} | " for seconds, loss, converged in sides)
        print(f"| {name} | {options} | {cells}{sides[-1][0] / sides[0][0]:.2f} | {sides[-1][1] / sides[0][1]:.4f} |", flush=True)


def awkward(folder):
    for source in sorted((HERE.parent / "src/test/resources/awkward").glob("*.*.train.gz")):
        kind, loss = source.name.split(".")[:2]
        for part in "train", "test":
            (folder / f"{kind}.{loss}.{part}").write_bytes(gzip.decompress(source.with_name(f"{kind}.{loss}.{part}.gz").read_bytes()))
        yield kind, f"--loss {loss}" + " --no-intercept" * (kind == "offset"), [f"{folder}/{kind}.{loss}."]


def draw(rng):
    """Returns a table's shape, and its training and test rows. A regression has one class."""
    classes = int(rng.choice([1, 2, 2, 2, 2, 3, 3, 5, 10, 20]))
    columns = int(min(np.exp(rng.uniform(np.log(2), np.log(100))), 1000 / classes - 1))
    rows = int(min(np.exp(rng.uniform(np.log(max(20, 8 * classes)), np.log(1.2e5))), 1e5, 4e6 / columns / classes))
    signal, correlation = rng.choice([0.3, 1, 2, 4, 10, 100]), rng.choice([0, 0, 0.5, 0.9])
    style, rare = rng.choice(["normal", "normal", "mixed", "skewed"]), classes > 1 and rows > 400 and rng.random() < 0.3
    total = rows + (40_000 if rare else 4000)
    x = np.sqrt(1 - correlation) * rng.normal(size=(total, columns)) + np.sqrt(correlation) * rng.normal(size=(total, 1))
    if style == "mixed":
        x[:, 1::2] = x[:, 1::2] > rng.uniform(0, 1.5, columns // 2)
    elif style == "skewed":
        x = np.exp(0.7 * x)
    weights = rng.normal(size=(columns, classes)) * (rng.random((columns, 1)) < rng.choice([0.3, 1]))
    weights[0] = rng.normal(size=classes)
    scores = (x - x.mean(0)) @ weights
    scores *= signal / (scores - (scores.mean(1, keepdims=True) if classes > 1 else 0)).std()
    scores += rng.normal(size=scores.shape) if classes == 1 else rng.gumbel(size=scores.shape)
    if rare:
        scores[:, 0] -= np.quantile(scores[:, 0] - scores[:, 1:].max(1), 1 - rng.uniform(10, 40) / rows)
    y = scores[:, 0] if classes == 1 else scores.argmax(1)
    x[:, ::2] = (x[:, ::2] + rng.choice([0, 0, 20])) * 10 ** rng.uniform(-2, 3, (columns + 1) // 2)
    tested = np.arange(rows, total)[np.isin(y[rows:], y[:rows]) | (classes == 1)]
    shape = f"{rows} x {columns}, {classes} classes, signal {signal:g}, correlation {correlation:g}, {style}" + ", rare" * int(rare)
    return shape, x[:rows], y[:rows], x[tested], y[tested]


def losses(model, x, y):
    """A class that the model never saw costs the same under every penalty."""
    scores = model.decision_function(x)
    logs = log_softmax(scores if scores.ndim > 1 else np.c_[0 * scores, scores], 1)
    return -(logs * (y[:, None] == model.classes_)).sum(1)


def ridge(x, y, x_test, y_test, regression):
    """The test loss of the ridge penalty that cross-validation chooses, on standardised columns."""
    scale = StandardScaler().fit(x)
    x, x_test = scale.transform(x), scale.transform(x_test)
    if regression:
        return np.mean((RidgeCV(1 / COSTS).fit(x, y).predict(x_test) - y_test) ** 2) / 2
    solver = "newton-cholesky" if x.shape[1] * len(set(y)) < 120 else "lbfgs"
    folds, sums = np.argsort(np.argsort(y, kind="stable")) % FOLDS, np.zeros(len(COSTS))
    for fold in range(FOLDS):
        model = LogisticRegression(solver=solver, warm_start=True, tol=1e-6, max_iter=300)
        for i, cost in enumerate(COSTS):
            sums[i] += losses(model.set_params(C=cost).fit(x[folds != fold], y[folds != fold]), x[folds == fold], y[folds == fold]).sum()
    return losses(LogisticRegression(C=COSTS[sums.argmin()], solver=solver, tol=1e-7, max_iter=2000).fit(x, y), x_test, y_test).mean()


def table(folder, seed, number):
    stem = folder / f"table-{seed}-{number}"
    if not stem.with_suffix(".json").exists():
        rng = np.random.default_rng([seed, number])
        while True:
            shape, x, y, x_test, y_test = draw(rng)
            regression = " 1 classes" in shape
            if regression or np.sort(np.bincount(y, minlength=2))[-2] >= 3:
                break
        for part, rows in (".train", np.c_[y, x]), (".test", np.c_[y_test, x_test]):
            rows.astype(">f8").tofile(stem.with_suffix(part))
        facts = {"shape": shape, "columns": x.shape[1], "regression": regression, "ridge": ridge(x, y, x_test, y_test, regression)}
        stem.with_suffix(".json").write_text(json.dumps(facts))
    return json.loads(stem.with_suffix(".json").read_text()) | {"stem": stem}


def tables(found, checkouts):
    """One JVM trains them all, each with two seeds."""
    jobs = "".join(f"{it['columns']} {it['regression']} {it['stem']}\n" for it in found)
    for checkout in checkouts:
        command = ["java", "--add-modules=jdk.incubator.vector", "-cp", f"{checkout}/cli/target/lockstep.jar", HERE / "TrainTables.java"]
        output = subprocess.run(command, input=jobs, check=True, stdout=subprocess.PIPE, text=True).stdout
        loss, other, seconds, converged = np.loadtxt(output.splitlines(), ndmin=2).T
        ratio, change = loss / [it["ridge"] for it in found], abs(other / loss - 1)
        print(f"{checkout}: {seconds.sum():.1f} s; {int(sum(1 - converged))} not converged; the seed changes a loss by at most {change.max():.3%}")
        for name, regression in ("classifiers", False), ("regressions", True):
            part = [i for i in np.argsort(-ratio) if found[i]["regression"] == regression]
            if part:
                mean = np.exp(np.log(ratio[part]).mean())
                print(f"  {len(part)} {name}: test loss over cross-validated ridge {mean:.3f}, and {sum(ratio[part] > 1.5)} over 1.5")
            for i in part[:5]:
                print(f"    {ratio[i]:.2f}  {found[i]['stem'].name}: {found[i]['shape']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["real", "awkward", "tables"])
    parser.add_argument("--seed", type=int, default=2, help="of the tables and cuts; the trainer's constants were chosen on others")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="")
    parser.add_argument("checkouts", nargs="+")
    given = parser.parse_intermixed_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if given.part == "tables":
        found = [table(given.folder, given.seed, number) for number in range(TABLES)]
        tables([it for it in found if re.search(given.only, it["shape"])], given.checkouts)
        return
    real = ((data, options, files(given.folder, data, given.seed)) for data in REAL for options in REAL[data])
    cases = real if given.part == "real" else awkward(given.folder)
    compare((case for case in cases if re.search(given.only, f"{case[0]} {case[1]}".strip())), given.checkouts, given.rounds)


warnings.simplefilter("ignore")
main()

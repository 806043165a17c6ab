"""Writes the figures of PERF.md and the README, and the chart, from a folder that run_all has filled.

    python3 jmh/perf_tables.py FOLDER

The text between <!-- NAME --> and <!-- end --> comes from the function of that name. Check the prose around it against the new figures.
"""

import re
import shutil
import sys
from pathlib import Path
from statistics import geometric_mean, median

ROOT = Path(__file__).resolve().parent.parent
FOLDER = Path(sys.argv[1])
BLAS, LOOPS = ("netlibVector", "openblas"), ("scalar", "textbook")


def read(name):
    return (FOLDER / name).read_text()


def tables(name):
    """Each Markdown table of a file, as a list of rows, the heading first."""
    blocks = re.findall(r"(?:^\|.*\n)+", read(name), re.MULTILINE)
    parsed = [[[cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()] for block in blocks]
    return [[heading, *rows] for heading, _, *rows in parsed]


def value(text):
    return float(text.split()[0].replace(",", ""))


def number(x):
    return f"{x:,.0f}" if x >= 100 else f"{x:.1f}" if x >= 10 else f"{x:.2f}"


def table(heading, rows):
    lines = ["| " + " | ".join(row) + " |" for row in [heading, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(heading), *lines[1:]])


class Run:
    """What `lockstep bench` printed on one JDK."""

    def __init__(self, name):
        self.cpu, self.jdk, self.bits = re.match(r"(.*), JDK ([\d.]+).*?(\d+) bits", read(name)).groups()
        times, ratios, targets, suites, latency = tables(name)
        self.times = {job: value(text) for job, text in (self.by_job(times) | {row[0]: row[1] for row in suites[1:]}).items()}
        self.ratios = self.by_job(ratios) | {row[0]: row[1] for row in targets[1:]}
        self.latency = {row[0]: row[1:] for row in latency[1:]}

    @staticmethod
    def by_job(grid):
        return {f"{row[0]}/{side}": text for row in grid[1:] for side, text in zip(grid[0][1:], row[1:]) if text}

    def fastest(self, group, sides):
        return min((self.times[f"{group}/{side}"] for side in sides if f"{group}/{side}" in self.times), default=None)


RUNS = Run("17.md"), Run("25.md")


def pair(figure):
    return " / ".join(number(figure(run)) for run in RUNS)


def compared(group, ours, *rivals):
    """Our time, and for each set of rivals the time of the fastest over ours."""

    def time(run):
        return run.times[f"{group}/{ours}"]

    return [pair(time), *(pair(lambda run: run.fastest(group, it) / time(run)) if RUNS[0].fastest(group, it) else "" for it in rivals)]


def setting():
    old, new = RUNS
    if (old.cpu, old.bits) != (new.cpu, new.bits):
        sys.exit(f"perf_tables: the runs are from two machines, {old.cpu} and {new.cpu}")
    return f"All figures are of commit {read('commit').strip()}, on an {old.cpu} with {old.bits}-bit vectors, and JDK {old.jdk} and {new.jdk}."


HEADLINES = [
    ("dense blocks of doubles in cache, d ≥ 256", "the best scalar Java loop", "dense, cache, double, d >= 256: scalar / Lockstep"),
    ("one dense step, d = 1,000", "the same", "dense-cache-double-logistic-1000-step/scalar"),
    ("one dense step, d = 54", "the same", "dense-cache-double-logistic-54-step/scalar"),
    ("`StepKernel` on many small models", "the same", "many models: faster loop / kernel"),
    ("sparse blocks", "the same", "sparse blocks: faster loop / Lockstep"),
    ("one sparse step", "the same", "one sparse step: faster loop / Lockstep"),
    ("dense blocks in cache", "the fastest BLAS", "dense, cache: netlib / Lockstep"),
    ("dense blocks from memory", "the same", "dense, stream: netlib / Lockstep"),
    ("one dense step, d = 54", "the same", "one step, d = 54: netlib / Lockstep"),
    ("scoring dense blocks", "the same", "scoring: dgemv / Lockstep"),
    ("sparse blocks", "scikit-learn", "sparse: scikit-learn / Lockstep"),
    ("`Trainer` in a warm JVM", "one fit of liblinear-java", "no options: one fit of liblinear-java / Lockstep"),
]


def summary(shown=str):
    rows = [[work, rival, *(shown(run.ratios[key]) for run in RUNS)] for work, rival, key in HEADLINES]
    return table(["work", "against", "JDK 17", "JDK 25"], rows)


def headlines():
    return summary(lambda text: number(value(text)))


def noise():
    intervals = (re.search(r"\((.*)-(.*)\)", text) for run in RUNS for key, text in run.ratios.items() if key.endswith("/scalar"))
    factor = median((value(it[2]) / value(it[1])) ** 0.5 for it in intervals)
    return f"The machine is noisy: the 95% interval of one cell's ratio is typically a factor of {factor:.1f} each way."


def dense():
    cells = {
        "in cache, d = 16": "cache-double-logistic-16",
        "in cache, 54": "cache-double-logistic-54",
        "in cache, 1,000": "cache-double-logistic-1000",
        "the same in floats": "cache-float-logistic-1000",
        "from memory, 54": "stream-double-logistic-54",
        "from memory, 1,000": "stream-double-logistic-1000",
        "the same from a buffer": "stream-double-logistic-1000-buffer",
        "one step, 54": "cache-double-logistic-54-step",
        "one step, 1,000": "cache-double-logistic-1000-step",
    }
    rows = [[name, *compared(f"dense-{cell}", "lockstep", LOOPS, BLAS, ["c"])] for name, cell in cells.items()]
    return table(["dense rows", "ns a row", "Java loop", "BLAS", "tuned C"], rows)


def sparse():
    sizes = {"d = 123": "123", "47,236": "47236", "2²⁰": "1048576"}
    cells = sizes | {"news20": "62062-news20"} | {f"one step, {name}": f"{d}-step" for name, d in sizes.items()}
    rows = [[name, *compared(f"sparse-stream-double-logistic-{cell}", "lockstep", LOOPS, ["c"])] for name, cell in cells.items()]
    return table(["sparse rows", "ns a row", "Java loop", "tuned C"], rows)


def models():
    rows = [
        [f"{count:,} of {d} features", *(it for ours in ("kernel", "lockstep") for it in compared(f"models/{d}/{count}", ours, LOOPS))]
        for count in (100, 20000)
        for d in (8, 32)
    ]
    return table(["models", "`StepKernel`, ns", "Java loop", "an `Sgd` each, ns", "Java loop"], rows)


def methods():
    cached, wide = "dense-cache-double", "sparse-stream-double"
    layouts = [f"{layout}/{side}" for layout in ("byFeature", "byClass") for side in BLAS]
    cells = [
        ("self-tuning, dense, 54", "a fixed step", f"online/{cached}-logistic-54-predictThenStep", "selfTuning", ["fixed"]),
        ("self-tuning, sparse, 47,236", "a fixed step", f"online/{wide}-logistic-47236-predictThenStep", "selfTuning", ["fixed"]),
        ("accelerated, dense, 50", "a plain step", f"accelerated/{cached}-squared-50", "accelerated", ["plain"]),
        ("accelerated, sparse, 47,236", "a plain step", f"accelerated/{wide}-squared-47236", "accelerated", ["plain"]),
        ("L1 and adaptive steps, 2²⁰", "a plain step", "click", "l1", ["plain"]),
        ("3 chains, dense, 54", "3 runs", f"bank/{cached}-logistic-54/3", "bank", ["separate"]),
        ("8 chains, dense, 54", "8 runs", f"bank/{cached}-logistic-54/8", "bank", ["separate"]),
        ("8 chains, from memory, 1,000", "8 runs", "bank/dense-stream-double-logistic-1000/8", "bank", ["separate"]),
        ("8 chains, sparse, 47,236", "8 runs", f"bank/{wide}-logistic-47236/8", "bank", ["separate"]),
        ("10 classes, dense, 784", "BLAS", f"softmax/{cached}-logistic-784", "byFeature/lockstep", layouts),
        ("20 classes, sparse, 62,061", "a Java loop", f"softmax/{wide}-logistic-62061/byFeature", "lockstep", ["scalar"]),
        ("1,024 RBF features of 54", "a loop that C2 vectorizes", "map", "block", ["byInput"]),
    ]
    rows = [[name, time, rival, ratio] for name, rival, *job in cells for time, ratio in [compared(*job)]]
    return table(["work, and d", "ns a row", "against", "its time over ours"], rows)


def latency():
    def row(d):
        percentiles = [" / ".join(it) for it in zip(*(run.latency[f"step/single/{d}/lockstep"] for run in RUNS))]
        return [f"{d:,}", *percentiles]

    return table(["ns a step, at d", "median", "p99", "p99.9", "maximum"], [row(54), row(1000)])


def cold():
    first, warming, warmed = (pair(lambda run: run.times[f"cold/{job}"]) for job in ("steps/54/cold", "warmUp/54", "steps/54/warmed"))
    return f"In a new JVM, the first 10,000 steps at d = 54 take {first} ms. `warmUp()` takes {warming} ms, and after it they take {warmed} ms."


def online():
    (_, *ours), (_, *theirs) = tables("online.md")[0], tables("online-vw.md")[0]
    streams = {mine[0]: [value(it) for it in (*mine[2:4], *peer[1:])] for mine, peer in zip(ours, theirs, strict=True)}
    real, generated = list(streams)[:8], [name for name in list(streams)[8:] if not name.startswith(("burst", "wild"))]
    means = [geometric_mean(column) for column in zip(*(streams[name] for name in generated))]
    rows = [*((name, streams[name]) for name in real), (f"{len(generated)} generated streams", means)]
    heading = ["stream", "self-tuning", "best step on raw columns", "Vowpal Wabbit", "with `--coin`"]
    return table(heading, [[name, *map(number, ratios)] for name, ratios in rows])


def clicks():
    """Each learner is at its best step. Vowpal Wabbit's L1 applies to the summed loss, so its 6 is our 2e-6 times three million events."""
    quality = [row for row in tables("clicks.md")[2][1:] if value(row[2]) in (0, 2e-6)]
    best = {name: min((row for row in quality if row[0] == name), key=lambda row: value(row[3]))[3:5] for name in ("l1", "plain")}
    best["vw"] = min((row for row in tables("clicks-vw.md")[0] if row[1] == "6"), key=lambda row: value(row[2]))[2:4]
    names = {"l1": "`l1` and `adaptive`", "plain": "a fixed step", "vw": "Vowpal Wabbit's `--ftrl`"}
    return table(["learner", "held-out loss", "non-zero weights"], [[names[it], best[it][0], f"{int(best[it][1]):,}"] for it in names])


def training():
    rows = tables("train.md")[0][1:]
    data = list(dict.fromkeys(row[0] for row in rows))
    found = {(row[0], Path(row[1]).name): f"{row[2]}; {row[4]}" for row in rows}
    sides = dict.fromkeys(side for _, side in found)
    return table(["seconds; loss", *data], [[f"`{side}`", *(found.get((it, side), "") for it in data)] for side in sides])


def races():
    parts = [(title, tables(name)[0][1:]) for title, name in (("news20, 20 classes", "classes.md"), ("Covertype, RBF features", "rbf.md"))]
    rows = [[title if i == 0 else "", *row[:2], *row[3:]] for title, part in parts for i, row in enumerate(part)]
    return table(["data", "trainer", "seconds", "accuracy", "loss"], rows)


def ridge():
    found = re.findall(r"(\d+ \w+): test loss over cross-validated ridge (\S+), and \d+ over 1.5\s+(\S+)", read("ridge.txt"))
    return table(["tables", "geometric mean", "worst"], found)


def threads():
    speedup = pair(lambda run: value(run.ratios["Covertype, 20 passes: one thread / two"]))
    rate = pair(lambda run: value(run.ratios["reader, MB/s"]))
    return f"Two threads make 20 passes over Covertype {speedup} times as fast as one. LIBSVM text is read at {rate} MB/s."


def spark():
    found = re.findall(r"benchmark: (.*): (\d+) iterations, median (\S+) s \((.*)\)", read("spark.txt"))
    return table(["solver", "iterations", "median, s", "range"], found)


def check():
    results = [line.split() for line in read("check.txt").splitlines()]
    groups = {"unchanged": [it for it in results if it[0] != it[1]], "15% slower": [it for it in results if it[0] == it[1]]}

    def row(name, part):
        verdicts, ratios = [it[2] for it in part], [float(it[3]) for it in part]
        counts = ", ".join(f"{verdicts.count(it)} {it}" for it in sorted(set(verdicts)))
        return [name, counts, f"{min(ratios):.2f} to {max(ratios):.2f}"]

    return table(["benchmarks", "verdicts", "ratios"], [row(*it) for it in groups.items()])


def filled(page):
    return re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->", lambda it: f"<!-- {it[1]} -->\n{globals()[it[1]]()}\n<!-- end -->", page, flags=re.DOTALL)


pages = {path: filled(path.read_text()) for path in (ROOT / "PERF.md", ROOT / "README.md")}
shutil.copy(FOLDER / "17" / "grid.svg", ROOT / "docs" / "figures")
for path, page in pages.items():
    path.write_text(page)

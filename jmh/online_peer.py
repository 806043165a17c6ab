"""Runs Vowpal Wabbit on the streams that OnlineStudy left in a folder, and prints its progressive loss over the best step's.

Run it with a Python that has conda-forge's vowpalwabbit, and name the folder.
"""

import math
import sys
from pathlib import Path

from vowpalwabbit import Workspace

FOLDER = Path(sys.argv[1])
SKIPPED = 20


def loss_of(loss, label, score):
    if loss == "squared":
        return (score - label) ** 2 / 2
    return max(-label * score, 0) + math.log1p(math.exp(-abs(score)))


def progressive(rows, loss, *flags):
    """With -p it writes each row's score before it learns the row."""
    scores = FOLDER / "scores"
    Workspace(arg_list=["--quiet", "-b", "22", "--loss_function", loss, "-d", str(rows), "-p", str(scores), *flags]).finish()
    with open(rows) as lines, open(scores) as predicted:
        losses = [loss_of(loss, float(line.split(" ", 1)[0]), float(score)) for line, score in zip(lines, predicted, strict=True)]
    return sum(losses[SKIPPED:]) / (len(losses) - SKIPPED)


print("| stream | default | --coin |\n|---|---|---|")
for entry in (FOLDER / "streams.tsv").read_text().splitlines():
    name, file, kind, best = entry.split("\t")
    ratios = [progressive(FOLDER / file, kind, *options) / float(best) for options in ([], ["--coin"])]
    print(f"| {name} | {ratios[0]:.3g} | {ratios[1]:.3g} |", flush=True)

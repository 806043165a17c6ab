"""Runs Vowpal Wabbit's --ftrl on the events that ClickStudy left in a folder, and prints a table.

Run it with a Python that has conda-forge's vowpalwabbit, and name the folder.
"""

import sys
import time
from pathlib import Path

from vowpalwabbit import Workspace

FOLDER = Path(sys.argv[1])
BITS = 20


def run(events, *flags):
    """Returns the workspace after one pass over a file, and the seconds that took. The first pass makes a binary cache."""
    common = ["--quiet", "--loss_function", "logistic", "-b", str(BITS), "--cache", "-d", str(FOLDER / events)]
    start = time.perf_counter()
    workspace = Workspace(arg_list=common + [str(flag) for flag in flags])
    return workspace, time.perf_counter() - start


run("clicks.train", "--ftrl")[0].finish()
print("| step | threshold | held-out loss | non-zeros | ns an event |\n|---|---|---|---|---|")
for step in (0.05, 0.1, 0.2):
    for threshold in (1.5, 3, 6):
        model = FOLDER / "clicks.vw"
        learner, seconds = run("clicks.train", "--ftrl", "--ftrl_alpha", step, "--ftrl_beta", 1, "--l1", threshold, "-f", model)
        nanos = 1e9 * seconds / learner.get_weighted_examples()
        weights = sum(learner.get_weight(j) != 0 for j in range(1 << BITS))
        learner.finish()
        judge, _ = run("clicks.test", "-t", "-i", model)
        loss = judge.get_sum_loss() / judge.get_weighted_examples()
        judge.finish()
        print(f"| {step} | {threshold} | {loss:.5f} | {weights} | {nanos:.0f} |", flush=True)

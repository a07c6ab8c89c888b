"""The default phase diagram's cost, and how often stopping a trial early changes its verdict.

python -m benchmarks.thresholds             the time alone, in a few seconds
python -m benchmarks.thresholds --verdicts  the same trials again, each run to its end
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core import sweep
from core.experiments.sweeps.boundary import fit_boundary, fit_constant
from core.experiments.sweeps.plan import Plan
from core.experiments.sweeps.running import run_sweep
from core.experiments.sweeps.sweep import RECOVERED, UNFINISHED, Sweep
from core.experiments.sweeps.workers import hire
from core.linalg.threads import CORES

FEW = {"rows": 3, "repeats": 2, "rank.from": 2, "rank.to": 8}
SMALL = {**FEW, "matrix.rows": 40, "rank.to": 4, "max_iter": 1500}
CASES: dict[str, dict[str, Any]] = {
    "The default, with 4 repeats": {"repeats": 4},
    "The same, with another seed": {"repeats": 4, "seed": 3},
    "200 x 200": {**FEW, "matrix.rows": 200},
    "With replacement": {**SMALL, "sampling": "with-replacement"},
    "Success below 0.01": {**FEW, "matrix.rows": 50, "success": 0.01},
    "SVP-NewtonD and SVP-Newton": {**SMALL, "solver": "svp-newtond", "rivals": ["svp-newton"]},
    "ALS, NIHT and auto": {**SMALL, "solver": "als", "rivals": ["niht", "auto"]},
    "Power law": {**SMALL, "sampling": "power-law"},
    "Condition number 10": {**SMALL, "matrix.condition": 10},
    "Noise 0.2": {**SMALL, "noise": "gaussian", "noise.level": 0.2},
    "Random measurements": {**SMALL, "subject": "sensing", "matrix.rows": 12},
}


def speed() -> None:
    for workers in dict.fromkeys([1, CORES]):
        sweep({"rows": 2, "repeats": 1, "seed": 1}, workers=workers)  # to warm the workers
        started = time.perf_counter()
        trials = sweep(workers=workers)
        print(
            f"The default diagram, {workers} workers: {time.perf_counter() - started:.1f} s for "
            f"{len(trials)} trials, which took {trials['seconds'].sum():.1f} s of processor time."
        )


def verdicts(names: list[str], workers: int = CORES) -> None:
    print("Case | trials | agree on success | and on why not | time against full runs")
    for name in names:
        early = run_sweep(Plan({"seed": 2} | CASES[name]), workers, None, None)
        full = Sweep(early.plan)
        with hire(workers, None) as crew:
            trials = {c: replace(early.trial(c), stops_early=False) for c in early.findings}
            futures = {cell: crew.submit(trial) for cell, trial in trials.items()}
            full.findings = {cell: future.result() for cell, future in futures.items()}
        tables = early.table(), full.table()
        said, true = (table["verdict"].to_numpy() for table in tables)
        same = np.count_nonzero((said == RECOVERED) == (true == RECOVERED))
        cost = tables[0]["seconds"].sum() / tables[1]["seconds"].sum()
        print(f"{name} | {len(said)} | {same} | {sum(said == true)} | {cost:.0%}", flush=True)


def limits(workers: int = CORES) -> None:
    for max_iter in 500, 4000, 20_000:
        done = run_sweep(Plan({"max_iter": max_iter}), workers, None, None)
        constant = fit_constant(done.plan, fit_boundary(done, "SVP"))
        share = (done.table()["verdict"] == UNFINISHED).mean()
        print(f"With {max_iter:,} iterations C = {constant:.3f}, and {share:.0%} run out of them.")


def main(data: Path | None = None, peers: Path | None = None) -> None:
    speed()
    limits()
    verdicts(list(CASES))


if __name__ == "__main__":
    (main if "--verdicts" in sys.argv else speed)()

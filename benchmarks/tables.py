"""Filling real tables, against extra trees: python -m benchmarks.tables FOLDER_OF_CSV_FILES

A fifth of the cells of each table's first 1,500 complete rows are hidden. Errors are in each
column's standard deviations, and times are CPU seconds.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

from core import complete
from core.arrays import Floats
from core.data.matrix_file import read_matrix
from core.linalg.threads import solving

from .harness import find, geometric_mean

ROWS, FEWEST_ROWS, HIDDEN = 1500, 20, 0.2
SMALL, REPEATS = 2500, 3  # a table with fewer cells is tried with this many masks


def extra_trees(holed: Floats) -> Floats:
    """A light missForest: 30 trees for each column, in three rounds."""
    imputer = IterativeImputer(ExtraTreesRegressor(30, random_state=0), max_iter=3)
    with warnings.catch_warnings(action="ignore"):  # that three rounds do not converge
        return np.asarray(imputer.fit_transform(holed))


def trial(truth: Floats, seed: int) -> dict[str, float]:
    hidden = np.random.default_rng(seed).random(truth.shape) < HIDDEN
    holed = np.where(hidden, np.nan, truth)

    def error(fills: Floats) -> float:
        return float(np.sqrt(np.mean(((fills - truth) / truth.std(axis=0))[hidden] ** 2)))

    started = time.process_time()
    rival = error(extra_trees(holed))
    between = time.process_time()
    result = complete(holed)
    rounded = result.to_frame().to_numpy()
    ended = time.process_time()
    rows, cols = np.nonzero(hidden)
    low, high = result.interval(rows, cols)
    own = error(result.to_array())
    return {
        "trees' error": rival,
        "of trees": own / rival,
        "rounded": error(np.where(np.isnan(rounded), result.to_array(), rounded)) / rival,
        "of means": own / error(np.nanmean(holed, axis=0)),
        "seconds": ended - between,
        "speed-up": (between - started) / (ended - between),
        "coverage": float(np.mean((low <= truth[hidden]) & (truth[hidden] <= high))),
    }


def compare(folder: Path) -> None:
    rows = {}
    with solving(1):
        trial(np.random.default_rng(0).lognormal(size=(60, 4)), 0)  # to load the kernels
        for path in sorted(folder.glob("*.csv")):
            truth = read_matrix(path).dropna().to_numpy()[:ROWS]
            if len(truth) >= FEWEST_ROWS:
                truth = truth[:, truth.std(axis=0) > 0]
                trials = [
                    trial(truth, seed) for seed in range(REPEATS if truth.size < SMALL else 1)
                ]
                rows[f"{path.stem} {len(truth)} x {truth.shape[1]}"] = pd.DataFrame(trials).mean()
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = [geometric_mean(list(table[name])) for name in table]
    print(table.round(3).to_string())


def main(data: Path | None, peers: Path) -> None:
    if example := find(data, "airquality.csv"):
        compare(example.parent)


if __name__ == "__main__":
    compare(Path(sys.argv[1]))

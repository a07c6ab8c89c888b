"""The Bayesian estimators against one that knows the rank, and regression on real data."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from core import complete, regress
from core.data.matrix_file import read_columns
from core.data.split import held_out
from core.running.scoring import rmse

from .harness import best_time, find

PRIORS = "inverse-gamma", "discrete", "gamma", "fixed"


def error_and_coverage(rank: int, seed: int, **options: Any) -> tuple[float, float]:
    rng = np.random.default_rng([seed, rank])
    truth = rng.standard_normal((200, rank)) @ rng.standard_normal((rank, 200))
    data = np.where(rng.random(truth.shape) < 0.3, truth + rng.standard_normal(truth.shape), np.nan)
    result = complete(data, options.pop("columns", 20), seed=seed, **options)
    low, high = result.interval(np.arange(200)[:, None], np.arange(200), 0.9)
    return rmse(result.to_array() - truth), float(np.mean((low <= truth) & (truth <= high)))


def priors() -> None:
    for rank in (2, 8):
        print(f"Rank {rank}, n = 200, 30% observed, unit noise, 10 seeds: RMSE, 90% coverage")
        entrants: dict[str, dict[str, Any]] = {
            "gibbs, fixed, at the true rank": {
                "solver": "gibbs",
                "prior": "fixed",
                "columns": rank,
            },
            **{
                f"{s}, {p}, K = 20": {"solver": s, "prior": p}
                for s in ("gibbs", "vb")
                for p in PRIORS
            },
        }
        oracle = 0.0
        for label, options in entrants.items():
            error, coverage = np.mean(
                [error_and_coverage(rank, seed, **options) for seed in range(10)], axis=0
            )
            oracle = oracle or error
            print(f"  {label}: {error:.3f} ({error / oracle - 1:+.1%}), {coverage:.3f}", flush=True)


def yeast(path: Path) -> None:
    x, y = (read_columns(path.with_name(f"yeast_{name}.csv")).to_numpy() for name in "XY")
    xc, yc = x - x.mean(axis=0), y - y.mean(axis=0)
    full = np.linalg.lstsq(xc, yc)[0]
    top = np.linalg.svd(xc @ full, full_matrices=False)[2][:3]
    gap = np.abs(regress(x, y, 3, "reduced-rank").coef - full @ top.T @ top).max()
    print(f"Yeast: rank 3 is within {gap:.0e} of its closed form. RMSE over ten 80/20 splits:")
    tests = [held_out(len(x), 0.2, np.random.default_rng(seed)) for seed in range(10)]
    for solver in (
        "auto",
        "ridge",
        "gibbs",
        "vb",
        "reduced-rank",
        "rank-selection",
        "least-squares",
    ):
        errors = [rmse(regress(x[~t], y[~t], solver=solver).predict(x[t]) - y[t]) for t in tests]
        print(f"  {solver}: {np.mean(errors):.4f}", flush=True)


def large_regression() -> None:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((600, 500))
    y = x @ rng.normal(0, 0.12, (500, 10)) @ rng.normal(0, 0.12, (10, 500)) + rng.normal(
        size=x.shape
    )
    print("Regression of 500 responses on 500 predictors, 600 rows, rank 10: seconds")
    for solver in ("auto", "ridge", "reduced-rank", "svp", "gibbs", "vb"):
        print(f"  {solver}: {best_time(partial(regress, x, y, solver=solver), 2):.2f}", flush=True)


def main(data: Path | None, peers: Path) -> None:
    priors()
    large_regression()
    if path := find(data, "yeast_X.csv"):
        yeast(path)

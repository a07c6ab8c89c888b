"""Ratings: accuracy and time against the peers, and a file of ten million."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core import LowRank, Ratings, fit_ratings, read_ratings
from core.data.split import split
from core.running.scoring import rmse

from .harness import ask_peer, best_time, find, in_new_process, peak_gigabytes

PEERS = [
    "Surprise SVD", "Surprise SVD++", "cmfrec", "cmfrec, implicit features",
    "myFM VB", "myFM Gibbs", "SMURFF",
]  # fmt: skip
SMURFF_RMSE = 0.907


def predict(train: Ratings, test: Ratings, *arguments: Any, **options: Any) -> Any:
    model = fit_ratings(train, *arguments, **options)
    return model.predictor.predict(*model.training.codes_of(test))


def ours(train: Ratings, test: Ratings, *arguments: Any, **options: Any) -> tuple[float, float]:
    """The RMSE, and the seconds from ratings in memory to predictions."""
    error = rmse(predict(train, test, *arguments, **options) - test.values)
    return error, best_time(lambda: predict(train, test, *arguments, **options), 3)


def theirs(
    peers: Path, name: str, train: Ratings, test: Ratings, repeats: int
) -> tuple[float, float]:
    arrays = {"rows": train.rows, "cols": train.cols, "values": train.values, "shape": train.shape}
    asked = {"test_rows": test.rows, "test_cols": test.cols, "peer": name, "repeats": repeats}
    answer = ask_peer(peers, "ratings_peer.py", **arrays, **asked)
    predictions = np.nan_to_num(answer["predictions"], nan=train.values.mean())
    return rmse(predictions.clip(train.values.min(), train.values.max()) - test.values), float(
        answer["seconds"]
    )


def accuracy(train: Ratings, test: Ratings) -> tuple[float, float]:
    """The default's RMSE, and the share of held-out ratings within its 90% intervals."""
    table = fit_ratings(train).table(test)
    return rmse(table["prediction"].to_numpy() - test.values), table["rating"].between(
        table["low"], table["high"]
    ).mean()


def movielens(path: Path, peers: Path) -> None:
    ratings = read_ratings(path)
    fifth = np.arange(len(ratings)) // 20_000  # the published splits are runs of lines
    splits = [(ratings.subset(fifth != part), ratings.subset(fifth == part)) for part in range(5)]
    print("MovieLens 100K, split u1: RMSE, seconds")
    train, test = splits[0]
    found = {name: theirs(peers, name, train, test, 1 if "++" in name else 3) for name in PEERS}
    for name, (error, seconds) in found.items():
        print(f"  {name}: {error:.4f}, {seconds:.2f}")
    sweeps = next(
        n
        for n in range(11, 200)
        if rmse(predict(train, test, max_iter=n) - test.values) < SMURFF_RMSE
    )
    races: dict[str, tuple[str, dict[str, Any]]] = {
        "auto": ("SMURFF", {}),
        f"auto, to pass {SMURFF_RMSE} ({sweeps} sweeps)": ("SMURFF", {"max_iter": sweeps}),
        "gibbs, rank 10, 20 + 180 sweeps": (
            "SMURFF",
            {"rank": 10, "solver": "gibbs", "burn_in": 20, "max_iter": 200},
        ),
        "vb, rank 10, 50 sweeps": (
            "myFM VB",
            {"rank": 10, "solver": "vb", "max_iter": 50, "tol": 0},
        ),
    }
    for label, (peer, options) in races.items():
        error, seconds = ours(train, test, **options)
        print(
            f"  {label}: {error:.4f}, {seconds:.3f} ({found[peer][1] / seconds:.1f}x {peer})",
            flush=True,
        )
    for number, pair in enumerate(splits, 1):
        print("  auto on u{}: {:.4f}, 90% intervals cover {:.3f}".format(number, *accuracy(*pair)))


def three_splits(name: str, path: Path, peers: Path) -> None:
    ratings = read_ratings(path)
    splits = [split(ratings, 0.2, np.random.default_rng(seed)) for seed in range(3)]
    print(f"{name}, mean of three 80/20 splits: RMSE, seconds")
    error, coverage = np.mean([accuracy(*pair) for pair in splits], axis=0)
    print(f"  auto: {error:.4f}, {ours(*splits[0])[1]:.2f}; 90% intervals cover {coverage:.3f}")
    for peer in PEERS:
        error, seconds = np.mean([theirs(peers, peer, *pair, 1) for pair in splits], axis=0)
        print(f"  {peer}: {error:.4f}, {seconds:.2f}", flush=True)


def write_ten_million(path: Path) -> None:
    """The size and unevenness of MovieLens 10M."""
    rng, (users, items) = np.random.default_rng(0), (70_000, 10_700)
    weights = [1 / (np.arange(count) + count / 30) for count in (users, items)]
    rows, cols = (rng.choice(len(w), 11_500_000, p=w / w.sum()) for w in weights)
    rows, cols = np.divmod(rng.permutation(np.unique(rows * items + cols))[:10_000_000], items)
    tastes = LowRank(rng.normal(0, 0.4, (users, 10)), rng.normal(0, 0.4, (items, 10))).predict(
        rows, cols
    )
    stars = 3.5 + rng.normal(0, 0.4, items)[cols] + tastes + rng.normal(0, 0.75, len(rows))
    columns = {"userId": rows, "movieId": cols, "rating": (2 * stars).round().clip(1, 10) / 2}
    pd.DataFrame(columns).to_csv(path, index=False)


def ten_million(path: Path) -> str:
    started = time.perf_counter()
    ratings = read_ratings(path)
    read = time.perf_counter()
    train, test = split(ratings, 0.02, np.random.default_rng(0))
    error = rmse(predict(train, test) - test.values)
    return (
        f"{len(ratings):,} generated ratings: read in {read - started:.1f} s, fitted in "
        f"{time.perf_counter() - read:.0f} s to RMSE {error:.3f}, in {peak_gigabytes():.2f} GB"
    )


def main(data: Path | None, peers: Path) -> None:
    if path := find(data, "u.data"):
        movielens(path, peers)
    for name, pattern in (("ml-latest-small", "ratings.csv"), ("MovieTweetings", "ratings.dat")):
        if path := find(data, f"{name.lower()}/{pattern}"):
            three_splits(name, path, peers)
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(write_ten_million, Path(folder, "ratings.csv"))
        print(in_new_process(ten_million, Path(folder, "ratings.csv")))

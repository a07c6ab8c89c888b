"""Top tens against irspack's EASE and iALS, and what ranking adds to the time of a fit."""

import time
from pathlib import Path

import numpy as np

from core import fit_ratings, read_ratings
from core.data.split import split
from core.ratings.ranking import ORDERS

from .harness import ask_peer, find, geometric_mean

SETS = {
    "MovieLens 100K": "u.data",
    "ml-latest-small": "ml-latest-small/ratings.csv",
    "MovieTweetings": "movietweetings/ratings.dat",
}
SPLIT_SEED = 1  # the model was designed on another split


def lead(name: str, path: Path, peers: Path) -> float:
    """Our NDCG@10 over the better peer's."""
    train, test = split(read_ratings(path), 0.2, np.random.default_rng(SPLIT_SEED))
    fit_ratings(train, max_iter=2).recommend({})  # compiling is not timed
    started = time.process_time()
    model = fit_ratings(train)
    fitted = time.process_time()
    assert model.choice_model
    print(
        f"{name}: ranking adds {(time.process_time() - fitted) / (fitted - started):.0%} CPU time"
    )
    ours = {by: model.ranking_quality(test, by) or {} for by in ORDERS}
    for by, label in ORDERS.items():
        print(f"  {label}: NDCG@10 {ours[by]['ndcg']:.4f}, recall@10 {ours[by]['recall']:.4f}")

    training, (rows, cols) = model.training, model.training.codes_of(test)
    wanted = (rows >= 0) & (cols >= 0) & (test.values >= training.liked_from)
    given = {key: getattr(training.ratings, key) for key in ("rows", "cols", "shape")}
    given |= {"liked": training.liked, "test_rows": rows[wanted], "test_cols": cols[wanted]}
    best = 0.0
    for peer in ("EASE", "iALS"):
        answer = ask_peer(peers, "ranking_peer.py", peer=peer, **given)
        best = max(best, float(answer["ndcg"]))
        print("  {}: {ndcg:.4f}, at {settings}".format(peer, **answer), flush=True)
    return ours["choice"]["ndcg"] / best


def main(data: Path | None, peers: Path) -> None:
    paths = {name: find(data, pattern) for name, pattern in SETS.items()}
    if leads := [lead(name, path, peers) for name, path in paths.items() if path]:
        each = ", ".join(f"{ratio - 1:+.1%}" for ratio in leads)
        print(f"Ahead of the better peer by {geometric_mean(leads) - 1:+.1%} ({each})")

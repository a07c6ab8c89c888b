"""Run by the peers' interpreter: irspack's NDCG@10, with its settings tuned on the test itself.

That flatters the peer, so that a lead over it is not owed to poor tuning.
"""

import sys
from functools import cache
from typing import Any

import irspack
import numpy as np
from scipy import sparse

# For each setting, the values to try in order, and the place to start.
GRIDS: dict[str, dict[str, tuple[list[Any], int]]] = {
    "EASE": {"reg": ([3, 10, 30, 100, 200, 400, 1000, 3000], 4), "input": (["rated", "liked"], 0)},
    "iALS": {
        "reg": ([3e-4, 1e-3, 3e-3, 6e-3, 0.01, 0.02, 0.04, 0.1, 0.3], 4),
        "n_components": ([1, 2, 4, 8, 16, 32, 64, 128], 5),
        "alpha0": ([0.01, 0.03, 0.1, 0.3, 1.0, 3.0], 3),
        "input": (["rated", "liked"], 0),
    },
}
KINDS = {"EASE": irspack.DenseSLIMRecommender, "iALS": irspack.IALSRecommender}


def main(source: str, target: str) -> None:
    data = dict(np.load(source))
    name, shape = str(data["peer"]), tuple(data["shape"])
    grid = GRIDS[name]

    def matrix(rows: Any, cols: Any) -> Any:
        return sparse.csr_matrix((np.ones(len(rows)), (rows, cols)), shape)

    rows, cols, liked = data["rows"], data["cols"], data["liked"]
    inputs = {"rated": matrix(rows, cols), "liked": matrix(rows[liked], cols[liked])}
    test = matrix(data["test_rows"], data["test_cols"])
    judge = irspack.Evaluator(test, cutoff=10, masked_interactions=inputs["rated"])

    @cache
    def trial(places: tuple[int, ...]) -> tuple[float, str]:
        settings = {key: grid[key][0][place] for key, place in zip(grid, places, strict=True)}
        described = str(settings)
        model = KINDS[name](inputs[settings.pop("input")], **settings).learn()
        return judge.get_score(model)["ndcg"], described

    best, before = tuple(start for _, start in grid.values()), None
    while best != before:  # climb, one setting at a time
        before = best
        for axis, (values, _) in enumerate(grid.values()):
            near = range(max(best[axis] - 1, 0), min(best[axis] + 2, len(values)))
            best = max(((*best[:axis], place, *best[axis + 1 :]) for place in near), key=trial)
    ndcg, settings = trial(best)
    np.savez(target, ndcg=ndcg, settings=settings)


if __name__ == "__main__":
    main(*sys.argv[1:])

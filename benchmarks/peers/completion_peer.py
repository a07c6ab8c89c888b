"""Run by the peers' interpreter: cmfrec's seconds to a relative error of 1e-4."""

import sys
import time
from functools import partial

import numpy as np
from cmfrec import CMF
from scipy import sparse

MOST_ITERATIONS, REPEATS = 60, 5


def main(source: str, target: str) -> None:
    data = np.load(source)
    left, right = data["left"], data["right"]
    matrix = sparse.coo_matrix(
        (data["values"], (data["rows"], data["cols"])), (len(left), len(right))
    )
    truth, best = left @ right.T, np.inf
    model = partial(
        CMF, k=left.shape[1], lambda_=1e-6, user_bias=False, item_bias=False, center=False,
        use_float=False, precompute_for_predictions=False,
    )  # fmt: skip
    for options in ({"use_cg": False}, {"use_cg": True}, {"use_cg": True, "finalize_chol": False}):
        for count in range(1, MOST_ITERATIONS):
            fitted = model(niter=count, **options).fit(matrix)
            if np.linalg.norm(fitted.A_ @ fitted.B_.T - truth) < 1e-4 * np.linalg.norm(truth):
                for _ in range(REPEATS):
                    started = time.perf_counter()
                    model(niter=count, **options).fit(matrix)
                    best = min(best, time.perf_counter() - started)
                break
    np.savez(target, seconds=best)


if __name__ == "__main__":
    main(*sys.argv[1:])

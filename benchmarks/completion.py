"""Exact completion: speed against the peers, how few samples do, finding the rank, and size."""

import time
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds

from core import LowRank, complete, start
from core.data.generated import Planted
from core.linalg.threads import solving
from core.problems.problem import degrees_of_freedom
from core.problems.sampling import Uniform

from .harness import ask_peer, best_time, geometric_mean, in_new_process, peak_gigabytes

TARGET = 1e-4
SQUARE = [(1000, 1000, 10), (2000, 2000, 10), (5000, 5000, 2)]
OTHERS = [(500, 4000, 5), (6000, 800, 8), (1500, 1500, 25), (3000, 2000, 1)]


def observe(truth: LowRank, density: float, rng: np.random.Generator, noise: float = 0) -> Any:
    rows, cols = (
        index.astype(np.int32) for index in Uniform(density=density).draw(truth.shape, rng)
    )
    values = truth.predict(rows, cols)
    if noise:
        values += noise * values.std() * rng.standard_normal(len(values))
    return sparse.coo_array((values, (rows, cols)), truth.shape)


def gaussian(m: int, n: int, rank: int, rng: np.random.Generator) -> LowRank:
    return LowRank(rng.standard_normal((m, rank)), rng.standard_normal((n, rank)))


def error(estimate: Any, truth: LowRank) -> float:
    return float((estimate - truth).norm() / truth.norm())


def ours(data: Any, truth: LowRank, solver: str) -> float:
    """Through `complete`, at the smallest iteration count that reaches the target."""
    steps = start(data, truth.rank, solver)
    needed = next(n for n, step in enumerate(steps, 1) if error(step.run.estimate, truth) < TARGET)
    return best_time(lambda: complete(data, truth.rank, solver, max_iter=needed))


def svp_on_svds(data: Any, rank: int) -> Any:
    """SVP as the paper does it, with a Lanczos SVD of the low-rank plus sparse matrix."""
    gradient, step = data.tocsr(), 0.75 * data.shape[0] * data.shape[1] / data.nnz
    (rows, cols), values = gradient.tocoo().coords, gradient.data.copy()
    left, right = np.zeros((data.shape[0], rank)), np.zeros((data.shape[1], rank))
    while True:
        fitted = np.einsum("ek,ek->e", left.take(rows, axis=0), right.take(cols, axis=0))
        gradient.data = step * (values - fitted)
        moved = LinearOperator(
            data.shape,
            partial(lambda a, b, x: a @ (b.T @ x) + gradient @ x, left, right),
            partial(lambda a, b, x: b @ (a.T @ x) + gradient.T @ x, left, right),
            dtype=np.float64,
        )
        u, singular, vt = svds(moved, rank)
        left, right = u * singular, np.ascontiguousarray(vt.T)
        yield LowRank(left, right)


def time_svp_on_svds(data: Any, rank: int, iterations: int) -> float:
    """With one BLAS thread or with all, whichever is faster."""

    def work() -> object:
        return list(islice(svp_on_svds(data, rank), iterations))

    with solving():
        serial = best_time(work, 3)
    return min(serial, best_time(work, 3))


def speed(peers: Path) -> None:
    print("Seconds to a relative error of 1e-4, at density 0.1")
    for cases in (SQUARE, OTHERS):
        auto_ratios, svp_ratios = [], []
        for m, n, rank in cases:
            truth = gaussian(m, n, rank, rng := np.random.default_rng(m + rank))
            data = observe(truth, 0.1, rng)
            arrays = {"rows": data.row, "cols": data.col, "values": data.data, **vars(truth)}
            peer = float(ask_peer(peers, "completion_peer.py", **arrays)["seconds"])
            auto_ratios.append(peer / (auto := ours(data, truth, "auto")))
            line = (
                f"  {m} x {n}, rank {rank}: auto {auto:.4f}, cmfrec {peer:.3f} ({peer / auto:.1f}x)"
            )
            if cases is SQUARE:
                steps = enumerate(svp_on_svds(data, rank), 1)
                needed = next(n for n, estimate in steps if error(estimate, truth) < TARGET)
                plain = time_svp_on_svds(data, rank, needed)
                svp_ratios.append(plain / (svp := ours(data, truth, "svp")))
                line += f"; SVP {svp:.4f}, on svds {plain:.3f} ({plain / svp:.1f}x)"
            print(line, flush=True)
        svp_mean = f", SVP {geometric_mean(svp_ratios):.1f}x" if svp_ratios else ""
        print(f"  geometric mean: auto {geometric_mean(auto_ratios):.1f}x{svp_mean}")


def few_samples() -> None:
    print("Recovered, of 10: n = 500, rank 10, more than 10 entries in each row and column")
    trials: list[tuple[str, dict[str, Any], list[float]]] = [
        ("auto", {}, [1.15, 1.3]),
        ("svp", {}, [1.5, 2]),
        ("svp", {"step": "paper"}, [3, 4, 5]),
    ]
    for solver, options, ratios in trials:
        for ratio in ratios:
            recovered = 0
            for seed in range(10):
                truth = gaussian(500, 500, 10, rng := np.random.default_rng([seed, 7]))
                density = ratio * degrees_of_freedom((500, 500), 10) / 500**2
                masks = (observe(truth, density, rng) for _ in count())
                data = next(
                    d
                    for d in masks
                    if min(np.bincount(i, minlength=500).min() for i in d.coords) > 10
                )
                result = complete(data, 10, solver, seconds=30, **options)
                recovered += error(result.run.estimate, truth) < TARGET
            print(
                f"  {solver} {options or ''} at {ratio} x the degrees of freedom: {recovered}",
                flush=True,
            )


def finding_the_rank() -> None:
    print("Rank found, of 10: n = 500, 10% noise, 6 x the degrees of freedom")
    for condition in (1, 5):
        found = dict.fromkeys([1, 2, 5, 10, 20], 0)
        for rank in found:
            for seed in range(10):
                rng = np.random.default_rng([seed, rank])
                truth = Planted(rows=500, columns=500, rank=rank, condition=condition).draw(rng)
                data = observe(truth, 6 * degrees_of_freedom((500, 500), rank) / 500**2, rng, 0.1)
                found[rank] += complete(data).rank == rank
        print(f"  condition number {condition}, by rank: {found}", flush=True)


def large(entries: int) -> str:
    truth = gaussian(100_000, 100_000, 10, rng := np.random.default_rng(0))
    data = observe(truth, entries / 1e10, rng)
    complete(data, 10, max_iter=1)
    started = time.perf_counter()
    result = complete(data, 10)
    seconds, each = time.perf_counter() - started, result.history["seconds"].diff().median()
    return (
        f"  {entries:,} entries: error {error(result.run.estimate, truth):.1e} in {seconds:.1f} s, "
        f"{each:.3f} s a step, {peak_gigabytes():.2f} GB with the making of the data"
    )


def main(data: Path | None, peers: Path) -> None:
    speed(peers)
    few_samples()
    finding_the_rank()
    print("100,000 x 100,000 at rank 10")
    for entries in (5_000_000, 10_000_000, 20_000_000):
        print(in_new_process(large, entries), flush=True)

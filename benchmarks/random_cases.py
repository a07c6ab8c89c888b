"""Random completion problems of every sort, on which the default is held against the others."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from core import complete
from core.arrays import Flags, Floats
from core.data.generated import Planted
from core.problems.damage import Blocks
from core.problems.problem import degrees_of_freedom
from core.problems.sampling import PowerLaw, Uniform

EXACT, MARGIN = 1e-4, 1.5
PATTERNS = ("uniform",) * 4 + ("power law", "band", "positive", "blocks", "all", "twice")
NOISES = ("none",) * 3 + ("gaussian",) * 3 + ("uneven", "heavy")


@dataclass(frozen=True)
class Case:
    label: str
    data: Any
    rank: int | None  # as it is given to the solvers
    truth: Floats
    scored: Flags  # entries whose row and column have more samples than the rank

    def error(self, estimate: Floats) -> float:
        """In the truth's standard deviations, so that a shift does not flatter it."""
        return float(np.sqrt(np.mean((estimate - self.truth)[self.scored] ** 2)) / self.truth.std())


@dataclass(frozen=True)
class Verdict:
    error: float
    unsure: bool
    rival: str  # the best of the others
    rival_error: float

    @property
    def keeps_up(self) -> bool:
        return self.error <= max(EXACT, MARGIN * self.rival_error)


def judge(case: Case, rivals: Iterable[str], iterations: int = 300) -> Verdict:
    """The default against the others, each of which has the same data and so many iterations."""
    results = {name: complete(case.data, case.rank, name, max_iter=iterations) for name in rivals}
    errors = {name: case.error(result.to_array()) for name, result in results.items()}
    best, default = min(errors, key=errors.__getitem__), complete(case.data, case.rank)
    return Verdict(case.error(default.to_array()), default.unsure, best, errors[best])


def draw_case(seed: int, longest: int = 150) -> Case:
    rng = np.random.default_rng([seed, 14])
    m, n = np.geomspace(20, longest, 50).astype(int)[rng.integers(50, size=2)].tolist()
    rank = int(rng.integers(1, min(8, min(m, n) // 5) + 1))
    condition, spikiness = rng.choice([1, 3, 20]), rng.choice([0, 0, 0, 0.4, 0.8])
    kind = Planted(rows=m, columns=n, rank=rank, condition=condition, spikiness=spikiness)
    signal, shift = kind.draw(rng).to_array(), rng.choice([0, 0, 0, 3, 100])
    rank += bool(shift)
    pattern, noise = rng.choice(PATTERNS), rng.choice(NOISES)
    plenty = rng.choice([1.5, 2, 3, 5, 8])  # samples for each degree of freedom
    density = min(0.9, plenty * degrees_of_freedom((m, n), rank) / (m * n))
    seen = _seen(pattern, signal, density, rng)
    level, wild = rng.choice([0.01, 0.1, 0.3]), rng.choice([0, 0, 0, 0, 0.02, 0.05])
    noisy = signal + level * _noise(noise, (m, n), rng)
    noisy += (rng.random((m, n)) < wild) * rng.normal(0, 10, (m, n))
    scale, given = 10 ** rng.uniform(-6, 6), rng.random() < 0.5
    rows, cols = np.tile(np.nonzero(seen), 2 if pattern == "twice" else 1)
    data = sparse.coo_array((scale * (noisy[rows, cols] + shift), (rows, cols)), (m, n))
    plenty = seen.sum() / degrees_of_freedom((m, n), rank)
    label = (
        f"{m} x {n}, rank {rank}{' given' if given else ''}, condition {condition}, spikiness "
        f"{spikiness}, shift {shift}, {pattern} at {plenty:.1f}"
        f", noise {noise} {level}, outliers {wild}"
    )
    scored = np.outer(seen.sum(axis=1) > rank, seen.sum(axis=0) > rank)
    return Case(label, data, rank if given else None, scale * (signal + shift), scored)


def _seen(pattern: str, signal: Floats, density: float, rng: Generator) -> Flags:
    m, n = signal.shape
    if pattern == "band":
        distances = np.abs(np.linspace(0, 1, m)[:, None] - np.linspace(0, 1, n))
        return np.asarray(distances <= np.quantile(distances, density))
    if pattern == "positive":
        return signal > 0
    seen = np.full((m, n), pattern == "all")
    schemes = {"power law": PowerLaw(density=density), "blocks": Blocks(count=8, size=0.25)}
    seen[schemes.get(pattern, Uniform(density=density)).draw((m, n), rng)] = True
    return seen


def _noise(kind: str, shape: tuple[int, int], rng: Generator) -> Floats:
    if kind == "heavy":
        return rng.standard_t(3, shape) / 3**0.5
    levels = np.where(rng.random((shape[0], 1)) < 0.1, 10, 1) if kind == "uneven" else 1
    return np.zeros(shape) if kind == "none" else np.asarray(levels * rng.standard_normal(shape))

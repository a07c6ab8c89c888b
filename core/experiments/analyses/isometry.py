"""How nearly an operator keeps the length of low-rank matrices."""

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Shape
from ...data.generated import Planted
from ...linalg.lowrank import LowRank
from ...linalg.maps import Sum
from ...linalg.svd import truncated_svd
from ...problems.operator import Operator
from ...problems.problem import Problem
from ...problems.sampling import Uniform

SPIKY = 1.5
SEARCH_STEPS = 25


def length_ratios(
    operator: Operator, rank: int, spikiness: float, count: int, rng: Generator
) -> Floats:
    """||A(X)||^2 / ||X||^2, over its mean for a typical X, for random X of this rank.

    The furthest from 1 is only a lower bound on the isometry constant, which is the worst case
    over all such matrices: random ones are far kinder.
    """
    m, n = operator.shape
    planted = Planted(rows=m, columns=n, rank=min(rank, m, n, 50), spikiness=spikiness)
    lengths = [np.linalg.norm(operator.forward(planted.draw(rng))) for _ in range(count)]
    ratios: Floats = np.square(lengths) / (operator.gain * m * n)
    return ratios


def worst_found(operator: Operator, rank: int, rng: Generator) -> float:
    """A better lower bound: climb to the matrices of this rank that A stretches most, and least.

    Each is a power iteration that keeps to the rank. Whatever it reaches is a real matrix, so the
    isometry constant is at least this.
    """
    (m, n), worst = operator.shape, 0.0
    rank = min(rank, m, n)
    for step in (10 / operator.gain, -0.9 * operator.safe_step):
        matrix, svd = LowRank(rng.normal(size=(m, rank)), rng.normal(size=(n, rank))), None
        for _ in range(SEARCH_STEPS):
            matrix = LowRank(matrix.left / matrix.norm(), matrix.right)
            measured = operator.forward(matrix)
            worst = max(worst, abs(float(measured @ measured) / operator.gain - 1))
            moved = Sum(matrix, step, operator.adjoint(measured))
            svd = truncated_svd(moved, rank, rng, start=svd)
            matrix = svd.top(rank).matrix()
    return worst


def sampled_entries(shape: Shape, count: int, rng: Generator) -> Operator:
    rows, cols = Uniform(density=min(1, count / (shape[0] * shape[1]))).draw(shape, rng)
    return Problem.from_entries(rows, cols, np.zeros(len(rows)), shape).operator


def compare(operator: Operator, rank: int, count: int, rng: Generator) -> dict[str, Floats]:
    """The operator against as many sampled entries, on incoherent and on spiky matrices."""
    entries = sampled_entries(operator.shape, operator.size, rng)
    return {
        f"{name}, {kind}": length_ratios(each, rank, spikiness, count, rng)
        for name, each in (("Random measurements", operator), ("Sampled entries", entries))
        for kind, spikiness in (("incoherent", 0.0), ("spiky", SPIKY))
    }

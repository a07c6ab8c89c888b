"""How nearly an operator keeps the length of low-rank matrices."""

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Shape
from ...data.generated import Planted
from ...problems.operator import Operator
from ...problems.problem import Problem
from ...problems.sampling import Uniform

SPIKY = 1.5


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


def sampled_entries(shape: Shape, count: int, rng: Generator) -> Operator:
    rows, cols = Uniform(density=min(1, count / (shape[0] * shape[1]))).draw(shape, rng)
    return Problem.from_entries(rows, cols, np.zeros(len(rows)), shape).operator


def compare(operator: Operator, rank: int, count: int, rng: Generator) -> dict[str, Floats]:
    """The operator against as many sampled entries, on incoherent and on spiky matrices."""
    entries = sampled_entries(operator.shape, operator.size, rng)
    return {
        f"{name}, {kind} matrices": length_ratios(each, rank, spikiness, count, rng)
        for name, each in (("Random measurements", operator), ("Sampled entries", entries))
        for kind, spikiness in (("incoherent", 0.0), ("spiky", SPIKY))
    }

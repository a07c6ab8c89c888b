"""Reasons to be unsure of a fit, each as a sentence."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ...estimates.held_out import HeldOut
from ...estimates.protocol import Estimate
from ...problems.columns import Columns
from ...problems.problem import Problem
from ...problems.subsets import pattern_of
from .state import PLENTY

PREDICTED = 1e-3  # an error, against that of column means, that counts as none
NOISY = 0.2  # and one that matters, far from the samples
FEW = 20  # held-out samples
PROBES = 5000
APART = 0.1  # a difference between two fits, against the pattern that they find
NOT_UNIQUE = "other fits of this rank match the samples just as exactly"
CLUSTERED = "the samples keep to bands or blocks, and say little of the error between them"


def doubts_about(held_out: HeldOut | None) -> list[str]:
    if held_out is None or held_out.count < FEW:
        return ["there are too few samples to check it by"]
    if min(held_out.ratio, held_out.median_ratio) > 0.9:
        return ["it predicts hardly better than column means"]
    return []


def doubts_about_blanks(
    problem: Problem, estimate: Estimate, others: Sequence[Estimate], rng: Generator
) -> list[str]:
    """Held-out samples lie where the samples do, and may be outliers, so they can flatter a fit.

    `others` are fits that did as well on them, each made without some of the samples.
    """
    rows, cols = (rng.choice(np.flatnonzero(each), PROBES) for each in problem.operator.degrees)
    own = estimate.predict(rows, cols)
    size = np.linalg.norm(own - Columns.of(problem).means[cols])
    gaps = [np.linalg.norm(other.predict(rows, cols) - own) for other in others]
    # With few samples to spare, one fit that strays shows that this one may have.
    is_scarce = problem.operator.size < PLENTY * problem.degrees_of_freedom(estimate.rank)
    if (max(gaps) if is_scarce else np.median(gaps)) > APART * size:
        return ["fits that predict the held-out samples equally well disagree about the blanks"]
    if _gives_up_a_line(problem, estimate, size / np.sqrt(PROBES)):
        return ["it takes most of some rows or columns for noise"]
    return []


def _gives_up_a_line(problem: Problem, estimate: Estimate, size: float) -> bool:
    """Whether it misses most of a line's samples by more than `size`: they may be real."""
    pattern = pattern_of(problem)
    is_far = np.abs(estimate.predict(pattern.rows, pattern.cols) - problem.measurements) > size
    sides = zip((pattern.rows, pattern.cols), problem.operator.degrees, strict=True)
    return any(
        (np.bincount(lines, is_far, len(counts)) > counts / 2 + np.sqrt(counts)).any()
        for lines, counts in sides
    )

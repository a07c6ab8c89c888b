"""Reasons to be unsure of a fit, each as a sentence."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ...estimates.held_out import HeldOut
from ...estimates.protocol import Estimate
from ...problems.columns import Columns
from ...problems.problem import Problem

PROBES = 5000
SLIGHT = 0.05  # of a column's standard deviation
FEW = 20  # held-out samples
CLUSTERED = "the samples keep to bands or blocks, and say little of the error between them"
NOT_UNIQUE = "other fits of this rank match the samples just as exactly"


def doubts_about(held_out: HeldOut | None) -> list[str]:
    if held_out is None or held_out.count < FEW:
        return ["there are too few samples to check it by"]
    if min(held_out.ratio, held_out.median_ratio) > 0.9:
        return ["it predicts hardly better than column means"]
    return []


def disagreement(
    problem: Problem,
    estimate: Estimate,
    others: Sequence[Estimate],
    held_out: HeldOut,
    rng: Generator,
) -> list[str]:
    """Held-out samples lie where the samples do. Elsewhere, fits that did as well may part ways."""
    rows, cols = (rng.choice(np.flatnonzero(each), PROBES) for each in problem.operator.degrees)
    own, units = estimate.predict(rows, cols), Columns.of(problem).spreads[cols]
    gaps = [np.mean(((other.predict(rows, cols) - own) / units) ** 2) for other in others]
    # The median error of a Gaussian is 0.67 of its root mean square.
    error = np.median(np.abs(held_out.scaled_errors[0])) / 0.67
    if np.sqrt(np.median(gaps)) > max(error, SLIGHT):
        return ["fits that predict the held-out samples equally well disagree about the blanks"]
    return []

"""Tells whether a table answers a planted problem, by the problem's own samples."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import rankdata

from ...arrays import Floats, Indices
from .planted import PlantedScene

MOST_SAMPLES = 2000  # of a problem, to know it by
RISK = 1e-6  # the most that we accept of a table fitting some problem by luck


@dataclass(frozen=True)
class Samples:
    """Some of what a student was given."""

    rows: Indices
    cols: Indices
    values: Floats

    @classmethod
    def of(cls, scene: PlantedScene) -> Self:
        (rows, cols), values = scene.entries, scene.values[1]
        some = np.random.default_rng(0).permutation(len(values))[:MOST_SAMPLES]
        return cls(rows[some], cols[some], values[some])

    def fit(self, answer: Floats, students: int) -> bool:
        return self.luck(answer) * students < RISK

    def luck(self, answer: Floats) -> float:
        """About the chance that an unrelated table agrees with these samples as well as this one.

        Agreement is the correlation of their ranks, which outlasts rounding, denoising and a few
        wild entries. Tables of rank one agree by luck most often. They are directions in d
        dimensions, one for each row and column, and two random directions have a cosine above c
        with a chance under (1 - c^2)^((d - 1) / 2).
        """
        theirs = answer[self.rows, self.cols]
        known = np.isfinite(theirs)
        ours, theirs = self.values[known], theirs[known]
        if len(np.unique(ours)) < 2 or len(np.unique(theirs)) < 2:
            return 1.0
        agreement = max(np.corrcoef(rankdata(ours), rankdata(theirs))[0, 1], 0)
        lines = _evenly_used(self.rows[known]) + _evenly_used(self.cols[known])
        dimensions = min(len(ours), lines - 1)
        # n ranks can fall in only n! orders, so even perfect agreement is finitely lucky.
        miss = max(1 - agreement**2, len(ours) ** -3.0)
        return float(miss ** ((dimensions - 1) / 2))


def _evenly_used(lines: Indices) -> float:
    """How many rows, or columns, would carry as much if each had the same number of samples."""
    counts = np.bincount(lines)
    return float(counts.sum() ** 2 / (counts**2).sum())

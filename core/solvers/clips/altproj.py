"""Robust PCA by alternating projections."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.random import Generator

from ...linalg.maps import Dense
from ...linalg.svd import truncated_svd
from ...problems.clip import ClipProblem
from ..base import FixedRankSolver, Step
from ..colours import Colour
from ..diagnostics import OF_CLIPS

NEGLIGIBLE = 0.05  # a stage ends once the falling part of the threshold is this share of the rest
LONGEST_STAGE = 30


@dataclass(frozen=True, kw_only=True)
class AltProj(FixedRankSolver):
    """Project onto the low-rank matrices and onto the sparse ones in turn, raising the rank.

    Update:   for j = 1, ..., k and t = 0, 1, ...: L <- P_j(F - S); S <- the entries of F - L that
              are larger than (s_{j+1} + s_j / 2^t) / sqrt(max(m, n)), where s holds the singular
              values of F - S.
    Cost:     O(m n k).
    Paper:    Netrapalli, Niranjan, Sanghavi, Anandkumar & Jain, Non-convex Robust PCA (2014).
              Departures: a missing entry counts as part of S and starts at its row's mean, and a
              stage ends when its threshold has stopped falling.
    """

    name = "altproj"
    label = "AltProj"
    colour = Colour.VERMILION
    handles = ("clips",)
    diagnostics = OF_CLIPS
    usual_iterations = 100

    def steps(self, problem: ClipProblem, rng: Generator) -> Iterator[Step]:
        data, scale = problem.to_array(), max(problem.shape) ** -0.5
        samples = np.count_nonzero(~np.isnan(data), axis=1, keepdims=True)
        sums = np.nansum(data, axis=1, keepdims=True)
        means = np.where(samples, sums / np.maximum(samples, 1), problem.measurements.mean())
        rest = np.where(np.isnan(data), means, data)  # F - S
        svd = truncated_svd(Dense(rest), self.rank + 1, rng)
        rest[np.abs(rest) > scale * svd.values[0]] = 0
        for rank in range(1, self.rank + 1):
            for halvings in count():
                svd = truncated_svd(Dense(rest), self.rank + 1, rng, start=svd)
                last, following = np.append(svd.values, 0)[rank - 1 : rank + 1]
                falling, estimate = last * 0.5**halvings, svd.top(rank).matrix()
                rest = estimate.to_array()
                np.copyto(rest, data, where=np.abs(data - rest) <= scale * (following + falling))
                is_over = falling <= NEGLIGIBLE * following or halvings >= LONGEST_STAGE
                done = is_over and rank == self.rank
                yield Step(estimate, finished=done, searching=not done)
                if is_over:
                    break

"""The default for clips."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...linalg.lowrank import LowRank
from ...problems.clip import ClipProblem
from ...video.fitting import MOST_RANK, rounds
from ...video.separator import ROUNDS
from ..base import Solver, Step
from ..colours import Colour
from ..diagnostics import OF_CLIPS

SETTLED = 0.1  # grey levels by which the background still moves in a round


@dataclass(frozen=True, kw_only=True)
class MaskedALS(Solver):
    """Find the objects, and fit the background with their pixels as missing entries.

    Update:   from the median, in turn: mark the connected regions that differ from L R^T by more
              than each pixel's own noise; take R from the leading singular vectors, with the marked
              entries filled in; fit L by least squares to the entries that are not marked.
              A region whose outline is in the background, and not in the frame, is put right.
    Cost:     O(m n k^2) for a round.
    Paper:    The idea is that of Zhou, Yang & Yu, Moving Object Detection by Detecting Contiguous
              Outliers in the Low-Rank Representation (2013), who use graph cuts and soft-impute.
    """

    name = "masked-als"
    label = "Masked ALS"
    colour = Colour.BLUE
    handles = ("clips",)
    diagnostics = OF_CLIPS
    usual_iterations = 10

    def steps(self, problem: ClipProblem, rng: Generator) -> Iterator[Step]:
        before = LowRank.zero(problem.shape)
        for number, each in enumerate(rounds(problem.frames, self.rank or MOST_RANK), 1):
            layers = each.background.layers
            left = np.ascontiguousarray(layers.reshape(len(layers), -1).T, float)
            estimate = LowRank(left, each.weights.astype(float))
            moved = (estimate - before).norm() / np.sqrt(np.prod(problem.shape))
            done = number >= ROUNDS and moved < SETTLED
            yield Step(before := estimate, finished=done, searching=not done)

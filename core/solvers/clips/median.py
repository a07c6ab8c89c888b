"""The simplest background there is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...linalg.lowrank import LowRank
from ...problems.clip import ClipProblem
from ...video.medians import quantile
from ..base import Solver, Step
from ..colours import Colour
from ..diagnostics import OF_CLIPS


@dataclass(frozen=True, kw_only=True)
class Median(Solver):
    """Take each pixel's median over the frames: a background of rank 1 that never changes.

    Update:   X_ij = the median of row i's samples, or of all samples if that row has none.
    Cost:     O(m n log n).
    """

    name = "median"
    label = "Median"
    colour = Colour.ORANGE
    handles = ("clips",)
    diagnostics = OF_CLIPS

    def steps(self, problem: ClipProblem, rng: Generator) -> Iterator[Step]:
        medians = quantile(problem.to_array().T)
        medians[np.isnan(medians)] = np.nanmedian(medians)
        yield Step(LowRank(medians[:, None], np.ones((problem.shape[1], 1))), finished=True)

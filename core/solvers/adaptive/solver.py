"""The default solver: alternating least squares that checks itself on held-out samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from numpy.random import Generator

from ...options import Option
from ...problems.problem import Problem
from ..base import LARGEST_RANK, Solver, Step
from ..colours import Colour
from ..diagnostics import NOISE_LEVEL, STRUCTURE
from .controller import Controller


@dataclass(frozen=True, kw_only=True)
class AdaptiveALS(Solver):
    """ALS that learns the noise and the rank, and checks its model on held-out samples.

    Model:    b = A(L R^T) + noise of variance s^2, and column l of a factor is N(0, g_l).
    Update:   ALS with the ridge s^2 / g_l, then new s^2 and g from the fit. As s^2 starts high
              and falls with the residual, this anneals: strong columns are found first, which is
              what recovers a matrix from barely more samples than it has degrees of freedom.
    Rank:     columns are added from the residual while they raise the evidence.
    Check:    an exact fit that predicts a few held-out samples ends the search. So does a residual
              that is plain Gaussian noise, if samples are plenty. Otherwise other models compete
              on held-out samples, and the winner is fitted to all of them.
    Cost:     as ALS for each sweep. A contest takes up to a few dozen fits.
    Paper:    none. It is variational Bayes with each row's variances worked out from its degree.
    """

    name = "adaptive-als"
    label = "Adaptive ALS"
    colour = Colour.BLUE
    diagnostics = (*STRUCTURE, NOISE_LEVEL)

    max_rank: Annotated[
        int, Option("Largest rank", "How far to look when no rank is given.", 1, LARGEST_RANK)
    ] = LARGEST_RANK
    other_models: Annotated[
        bool,
        Option("Try other models", "For outliers, uneven noise and columns in unlike units."),
    ] = True

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        return Controller(problem, self.rank, self.max_rank, self.other_models, rng).steps()

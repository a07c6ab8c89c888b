"""The options that Gibbs sampling and variational Bayes share, and where both start."""

import math
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.lowrank import LowRank
from ...options import Option
from ...problems.problem import Problem
from ..adaptive.solver import AdaptiveALS
from ..base import SMALLEST_NOISE, Sigma, Solver, spectral_estimate
from .priors import Fixed, Gamma, InverseGamma, Prior, SpikeAndSlab

USUAL_COLUMNS = 20
MOST_COLUMNS = 100
PILOT_SWEEPS = 60


@dataclass(frozen=True, eq=False)
class Start:
    matrix: LowRank
    noise: float  # the variance
    prior: Prior
    faint: float  # a column with a smaller gamma would be lost in the noise: it is switched off

    def details(self, precisions: Floats, noise: float) -> dict[str, float | list[float]]:
        return {"sigma": math.sqrt(noise), "gammas": (1 / precisions).tolist()}

    def everywhere(self, noise: float) -> LowRank:
        m, n = self.matrix.shape
        return LowRank(np.broadcast_to(noise, (m, 1)), np.broadcast_to(1.0, (n, 1)))

    def active(self, precisions: Floats, squares: Floats) -> int:
        """The columns that are switched on: neither faint in their prior, nor in themselves."""
        gammas = np.minimum(1 / precisions, squares / sum(self.matrix.shape))
        return int(np.count_nonzero(gammas > self.faint))


@dataclass(frozen=True, kw_only=True)
class BayesianSolver(Solver):
    """The measure is exp(-lambda RSS) times the prior, with lambda = temperature / (2 sigma^2)."""

    handles: ClassVar[tuple[str, ...]] = ("entries", "regression")

    prior: Annotated[
        Literal["inverse-gamma", "gamma", "discrete", "fixed"],
        Option("Prior", "The prior on each column's variance. All but fixed can find the rank."),
    ] = "inverse-gamma"
    sigma: Sigma = None
    temperature: Annotated[
        float,
        Option(
            "Temperature λ",
            "The weight of the data, in units of 1/(2σ²). 1 is the ordinary posterior; at any "
            "other, a noise level that is not given is estimated once, at the start.",
            0.05,
            4,
        ),
    ] = 1.0
    prior_scale: Annotated[
        float,
        Option("Prior scale", "Multiplies the variances that the prior expects.", 0.01, 100),
    ] = 1.0

    @property
    def learns_noise(self) -> bool:
        return self.sigma is None and self.temperature == 1

    def declines(self, problem: Problem) -> str | None:
        if (self.rank or 0) > MOST_COLUMNS:
            return f"{self.label} takes at most {MOST_COLUMNS} columns, not {self.rank}."
        return super().declines(problem)

    def start(self, problem: Problem, rng: Generator) -> Start:
        """A quick fit sets the scales. Spare columns start on its residual, switched on."""
        columns = self.rank or min(USUAL_COLUMNS, *problem.shape)
        fitted, noise = _pilot(problem, columns, rng)
        noise = noise if self.sigma is None else self.sigma**2
        noise = max(noise, SMALLEST_NOISE * problem.mean_square)
        # A column of variance gamma has a singular value near gamma sqrt(m n).
        per_gamma = math.sqrt(math.prod(problem.shape))
        edge = problem.noise_edge(math.sqrt(noise)) / problem.operator.gain / per_gamma
        gammas = fitted.svd().values / per_gamma
        # A fixed prior shares the signal among all the columns, and the others among the real ones.
        sharing = columns if self.prior == "fixed" else max(fitted.rank, 1)
        typical = max(float(np.linalg.norm(gammas)) / math.sqrt(sharing), edge)
        prior = self._prior(sum(problem.shape), self.prior_scale * typical, self.prior_scale * edge)
        matrix = fitted.svd().matrix()
        if spares := columns - fitted.rank:
            u, v = _directions(problem, fitted, spares, rng)
            # The discrete chain hardly ever switches a column off, so there they start off.
            gamma = prior.spike if isinstance(prior, SpikeAndSlab) else 0.7 * edge
            matrix += LowRank(*(side * math.sqrt(gamma * per_gamma) for side in (u, v)))
        return Start(matrix, noise, prior, 0.4 * edge)

    def _prior(self, size: int, typical: float, edge: float) -> Prior:
        """`typical` is a real column's gamma, and `edge` that of the noise's strongest."""
        # A spare column's gamma decays by 2 shape / D a sweep: keep that the same at every size.
        shape = 1 + size / 60
        priors: dict[str, Prior] = {
            "fixed": Fixed(size, typical),
            "inverse-gamma": InverseGamma(size, shape, rate=0.03 * edge * shape),
            "gamma": Gamma(size, beta=math.sqrt((size + 1) / (0.2 * edge))),
            "discrete": SpikeAndSlab(size, slab=typical, spike=0.1 * edge, chance=0.25),
        }
        return priors[self.prior]


def _pilot(problem: Problem, columns: int, rng: Generator) -> tuple[LowRank, float]:
    steps = AdaptiveALS(max_rank=columns).steps(problem, rng)
    for _, step in zip(range(PILOT_SWEEPS), steps, strict=False):
        if not step.searching:
            break
    assert isinstance(step.estimate, LowRank) and isinstance(step.details["sigma"], float)
    return step.estimate, step.details["sigma"] ** 2


def _directions(
    problem: Problem, fitted: LowRank, count: int, rng: Generator
) -> tuple[Floats, Floats]:
    svd = spectral_estimate(problem, problem.residual(fitted), count, rng).svd()
    return svd.u, svd.v


def column_squares(matrix: LowRank) -> Floats:
    """S for each column: its sum of squares over both factors."""
    return sum((np.einsum("ik,ik->k", f, f) for f in (matrix.left, matrix.right)), np.zeros(1))

"""The options that Gibbs sampling and variational Bayes share."""

import math
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator

from ...options import Option
from ...problems.problem import Problem
from ..base import SMALLEST_NOISE, Sigma, Solver, spectral_estimate
from .priors import Fixed, Gamma, InverseGamma, Prior, SpikeAndSlab
from .start import FAINT, Start, pilot, strongest_noise

USUAL_COLUMNS = 20
MOST_COLUMNS = 100
PRIORS: dict[str, type[Prior]] = {
    "inverse-gamma": InverseGamma,
    "gamma": Gamma,
    "discrete": SpikeAndSlab,
    "fixed": Fixed,
}


def _constant(label: str, meaning: str) -> Option:
    return Option(
        label, f"{meaning} By default it is set from the data.", high=1e100, positive=True
    )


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
    prior_shape: Annotated[
        float | None, _constant("Shape a", "Inverse-gamma prior: 1/γ is Gamma(a, rate b).")
    ] = None
    prior_rate: Annotated[float | None, _constant("Rate b", "Inverse-gamma prior: its rate.")] = (
        None
    )
    prior_beta: Annotated[float | None, _constant("β", "Gamma prior: γ has the rate β²/2.")] = None
    prior_slab: Annotated[
        float | None, _constant("Slab C", "Discrete prior: γ of a column that is on.")
    ] = None
    prior_spike: Annotated[
        float | None, _constant("Spike ε", "Discrete prior: γ of a column that is off.")
    ] = None
    prior_chance: Annotated[
        float | None,
        Option("Chance p", "Discrete prior: that a column is on. By default 0.25.", 0.001, 0.999),
    ] = None
    prior_gamma: Annotated[
        float | None, _constant("Variance γ", "Fixed prior: every column's variance.")
    ] = None

    @property
    def learns_noise(self) -> bool:
        # The gamma prior shrinks real columns by a multiple of the noise. Taking what that leaves
        # for more noise would shrink them again, until nothing is left.
        return self.sigma is None and self.temperature == 1 and self.prior != "gamma"

    def declines(self, problem: Problem) -> str | None:
        if (self.rank or 0) > MOST_COLUMNS:
            return f"{self.label} takes at most {MOST_COLUMNS} columns, not {self.rank}."
        for name, kind in PRIORS.items():
            for constant in kind.constants():
                if name != self.prior and self._given(constant):
                    return f"The {self.prior} prior has no {constant}: that is the {name} prior's."
        return super().declines(problem)

    def start(self, problem: Problem, rng: Generator) -> Start:
        """A quick fit sets the scales. Spare columns start on its residual, switched on."""
        columns = self.rank or min(USUAL_COLUMNS, *problem.shape)
        matrix, noise = pilot(problem, columns, rng)
        noise = noise if self.sigma is None else self.sigma**2
        noise = max(noise, SMALLEST_NOISE * problem.mean_square)
        # A column of variance gamma has a singular value near gamma sqrt(m n).
        per_gamma = math.sqrt(math.prod(problem.shape))
        edge = strongest_noise(problem, noise) / per_gamma
        # A fixed prior shares the signal among all the columns, and the others among the real ones.
        sharing = columns if self.prior == "fixed" else max(matrix.rank, 1)
        typical = max(matrix.norm() / per_gamma / math.sqrt(sharing), edge)
        prior = self._prior(sum(problem.shape), self.prior_scale * typical, self.prior_scale * edge)
        if spares := columns - matrix.rank:
            svd = spectral_estimate(problem, problem.residual(matrix), spares, rng).svd()
            # The discrete chain hardly ever switches a column off, so there they start off.
            gamma = prior.spike if isinstance(prior, SpikeAndSlab) else 0.7 * edge
            matrix += svd.with_values(np.full(spares, gamma * per_gamma)).matrix()
        return Start(matrix, noise, prior, FAINT * edge)

    def _prior(self, size: int, typical: float, edge: float) -> Prior:
        """`typical` is a real column's gamma, and `edge` that of the noise's strongest."""
        # A spare column's gamma decays by 2 shape / D a sweep: keep that the same at every size.
        shape = self.prior_shape or 1 + size / 60
        usual = {
            "gamma": typical,
            "shape": shape,
            "rate": 0.03 * edge * shape,
            "beta": math.sqrt((size + 1) / (0.2 * edge)),
            "slab": typical,
            "spike": 0.1 * edge,
            "chance": 0.25,
        }
        kind = PRIORS[self.prior]
        return kind(size, *(self._given(name) or usual[name] for name in kind.constants()))

    def _given(self, constant: str) -> float | None:
        value: float | None = getattr(self, f"prior_{constant}")
        return value

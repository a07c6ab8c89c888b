"""The four priors' laws for a column's variance, and what each does to spare columns."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from ...arrays import Floats
from ...estimates.posterior import Posterior
from ...scenes.matrices import PlantedScene
from ...solvers.bayes.model import BayesianSolver
from ...solvers.bayes.priors import Fixed, Gamma, InverseGamma, Prior, SpikeAndSlab, column_squares

SIDE, RANK, COLUMNS, SWEEPS = 80, 3, 10, 120
REAL_SIZE = RANK**-0.5  # the mean square in a true column, as the entries have mean square 1


def point_masses(prior: Prior) -> dict[float, float]:
    """The values that gamma can take, with their chances; none if it is continuous."""
    if isinstance(prior, SpikeAndSlab):
        return {prior.spike: 1 - prior.chance, prior.slab: prior.chance}
    return {prior.gamma: 1.0} if isinstance(prior, Fixed) else {}


def density(prior: Prior, gammas: Floats) -> Floats:
    """Of log10(gamma), as gamma is drawn on a logarithmic axis."""
    assert isinstance(prior, Gamma | InverseGamma)
    if isinstance(prior, Gamma):
        shape, scaled = (prior.size + 1) / 2, gammas * prior.beta**2 / 2
    else:
        shape, scaled = prior.shape, prior.rate / gammas
    return np.asarray(math.log(10) * np.exp(shape * np.log(scaled) - scaled - math.lgamma(shape)))


@dataclass(frozen=True, eq=False)
class Trial:
    prior: Prior
    sizes: Floats  # at each sweep, each column's mean square over both factors
    active: int  # columns that are switched on at the end
    error: float  # relative


def try_each_prior() -> dict[str, Trial]:
    """The Gibbs sampler on one small noisy matrix, with more columns than it needs."""
    scene = PlantedScene({
        "matrix.rows": SIDE, "matrix.rank": RANK, "sampling.density": 0.4,
        "noise": "gaussian", "noise.level": 0.5, "rank": COLUMNS, "max_iter": SWEEPS,
        "solver": "gibbs", "rivals": [], "gibbs.all_priors": True,
    })  # fmt: skip
    trials = {}
    for run in scene.runs(scored=False).values():
        solver = cast(BayesianSolver, run.solver)
        prior = solver.start(scene.problem, scene.random("solver")).prior
        squares = [column_squares(cast(Posterior, step.estimate).current) for step in run]
        error = np.linalg.norm(run.estimate.to_array() - scene.truth.to_array())
        trials[str(solver.prior)] = Trial(
            prior,
            np.array(squares) / prior.size,
            run.estimate.rank,
            float(error) / scene.truth.norm(),
        )
    return trials

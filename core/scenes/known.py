"""Scenes in which the truth is known, and is sampled and spoilt to make the problem."""

from functools import cached_property

from ..arrays import Floats
from ..linalg.lowrank import LowRank
from ..problems.noise import Bounded, Gaussian, HeavyTailed, NoNoise
from ..running.run import Scorer
from ..running.scoring import Truth, rmse, structure, together
from .solving import SolverScene

ADDITIVE_NOISES = (NoNoise, Gaussian, Bounded, HeavyTailed)


class KnownTruth(SolverScene):
    @cached_property
    def truth(self) -> LowRank | Floats:
        raise NotImplementedError

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        """The measurements without noise, and with."""
        raise NotImplementedError

    @property
    def noise_level(self) -> float | None:
        clean, noisy = self.values
        return rmse(noisy - clean)

    @cached_property
    def judge(self) -> Truth:
        return Truth(self.problem, self.truth)

    def scorer(self) -> Scorer:
        return together(self.judge.scorer(), structure)

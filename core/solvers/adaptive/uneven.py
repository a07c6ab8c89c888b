"""The sweep under noise that differs from row to row and column to column, and has heavy tails."""

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from ...arrays import Floats, Indices
from ...linalg.lowrank import LowRank
from ...problems.problem import Problem
from ...problems.subsets import pattern_of
from ...problems.weighted import WeightedEntries, flip
from .state import AdaptiveState

TAILS = np.array([1.5, 3.0, 6.0, 12.0, 50.0])  # Student's degrees of freedom
GROSS = 4.5  # mean residuals, at which a sample counts for half
ENOUGH = 1000  # samples, to choose the tail by


class UnevenNoise:
    """Sample (i, j) has Student's t noise of squared scale s^2 a_i b_j, learned by EM."""

    def __init__(self, problem: Problem, heavy_tails: bool) -> None:
        pattern = pattern_of(problem)
        self._lines = pattern.rows.astype(np.intp), pattern.cols.astype(np.intp)
        self._counts = problem.operator.degrees
        self._heavy_tails = heavy_tails
        self._scales = [np.ones(side) for side in problem.shape]
        self._trust = np.ones(problem.operator.size)  # each sample's: near 0 for an outlier

    def wary_precisions(self, squares: Floats) -> Floats:
        """One level for all, and Cauchy's weights, so that only gross outliers count for little."""
        self._trust = np.ones(len(squares))
        if self._heavy_tails:
            # The median would vanish once a plain background is fitted.
            gross = GROSS * np.sqrt(squares).mean()
            self._trust = 1 / (1 + squares / gross**2)
        return self._trust * float(self._trust.sum() / (self._trust @ squares))

    def precisions(self, squares: Floats) -> Floats:
        """Learn from each sample's expected squared residual, and say how much it should count."""
        for side, other in ((1, 0), (0, 1)):
            shares = self._trust * squares / self._scales[other][self._lines[other]]
            level, self._scales[side] = _pooled(self._lines[side], shares, self._counts[side])
        variances = level * self._scales[0][self._lines[0]] * self._scales[1][self._lines[1]]
        if self._heavy_tails:
            scaled = squares / variances
            tail = _likeliest_tail(scaled[:: 1 + len(scaled) // ENOUGH])
            self._trust = (tail + 1) / (tail + scaled)
        return np.asarray(self._trust / variances)


def _pooled(lines: Indices, squares: Floats, counts: Floats) -> tuple[float, Floats]:
    """The typical line's mean square, and each line's against it.

    Each is drawn towards the typical one, the more so the more their differences look like chance
    (Smyth, Linear Models and Empirical Bayes Methods, 2004).
    """
    sums, seen = np.bincount(lines, squares, len(counts)), counts > 0
    sizes = counts[seen]
    logs = np.log(sums[seen] / sizes) + 1 / sizes  # the logarithm of a mean square falls short
    centre = np.average(logs, weights=sizes)
    excess = np.average((logs - centre) ** 2 - 2 / sizes - 2 / sizes**2, weights=sizes)
    prior_count, typical = 1 + 2 / max(excess, 1e-3), float(np.exp(centre))
    return typical, (sums / typical + prior_count) / (counts + prior_count)


def _likeliest_tail(scaled: Floats) -> float:
    constants = gammaln((TAILS + 1) / 2) - gammaln(TAILS / 2) - np.log(TAILS) / 2
    costs = (TAILS + 1) / 2 * np.log1p(scaled / TAILS[:, None]).mean(axis=1)
    return float(TAILS[np.argmax(constants - costs)])


class UnevenState(AdaptiveState):
    """Before each sweep the samples are weighed anew. The columns may have centres, too.

    Signal that is not yet fitted looks just like uneven, heavy-tailed noise, and a noise model that
    learned it would hide it for good. Until it `learns_noise`, only gross outliers count less.
    """

    def __init__(self, problem: Problem, rng: Generator, centred: bool, heavy_tails: bool) -> None:
        super().__init__(problem, rng)
        self._samples, self._places = problem.measurements, pattern_of(problem)
        self._flipped = flip(self._places)
        self._model, self.learns_noise = UnevenNoise(problem, heavy_tails), False
        self.centres = np.zeros(problem.shape[1]) if centred else None
        self._weigh((self._samples - np.median(self._samples)) ** 2)
        self._measure()
        self.noise = max(self.noise, self.error**2 / len(self._samples))

    def start_from(self, matrix: LowRank) -> None:
        if self.centres is not None:  # they are the last column, as in `estimate`
            self.centres = matrix.right[:, -1]
            matrix = LowRank(matrix.left[:, :-1], matrix.right[:, :-1])
        super().start_from(matrix)
        self._weigh(self._misses() ** 2)

    @property
    def estimate(self) -> LowRank:
        if self.centres is None:
            return super().estimate
        ones = np.ones((self.problem.shape[0], 1))
        return super().estimate + LowRank(ones, self.centres[:, None])

    @property
    def is_exact(self) -> bool:
        return False  # some lines may be fitted exactly long before the others

    def sweep(self, caution: float) -> float:
        before = self.noise
        super().sweep(caution)
        (left, right), (left_doubt, right_doubt) = self.factors, self.variances
        doubts = LowRank(left**2, right_doubt) + LowRank(left_doubt, right**2)
        misses = self._misses()
        if self.centres is not None:
            sums = self.problem.operator.adjoint(misses).transposed_times(np.ones((len(left), 1)))
            shifts = sums[:, 0] / np.where(self.degrees[1] > 0, self.degrees[1], 1)
            self.centres, misses = self.centres + shifts, misses - shifts[self._places.cols]
        self._weigh(misses**2 + self.problem.operator.forward(doubts))
        return 1 - self.noise / before

    def _misses(self) -> Floats:
        return self._samples - self.problem.operator.forward(self.estimate)

    def _weigh(self, squares: Floats) -> None:
        squares = squares + self.least_noise
        if self.learns_noise:
            precisions = self._model.precisions(squares)
        else:
            precisions = self._model.wary_precisions(squares)
        self.noise = 1 / float(precisions.mean())
        values = self._samples
        if self.centres is not None:
            values = values - self.centres[self._places.cols]
        entries = WeightedEntries(self._places, precisions * self.noise, self._flipped)
        self.problem = Problem(entries, values)

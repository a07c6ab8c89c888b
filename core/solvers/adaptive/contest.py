"""Choosing among models by their errors on held-out samples."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats, Indices
from ...estimates.held_out import HeldOut
from ...linalg.lowrank import LowRank
from ...problems.columns import Columns
from ...problems.problem import Problem
from ...problems.subsets import Split, entries_of, pattern_of
from ..base import Step
from .candidates import Candidate
from .censored import Limit
from .state import BREAKDOWNS

MOST_FOLDS = 5
ENOUGH = 1000  # held-out samples, to choose by
FEWEST = 100  # and to report an error from
EXPLAINED = 0.5  # how well a limit must account for the blanks, to be believed
CLEARLY, BETTER = 2.5, 1.0  # standard errors: to put a model out, and to beat a simpler one


@dataclass(eq=False)
class Entrant:
    candidate: Candidate
    predictions: list[Floats] = field(default_factory=list)  # for each fold
    fits: list[Step] = field(default_factory=list)


class Contest:
    """Fold after fold, each model that is not yet clearly beaten is fitted afresh and scored."""

    def __init__(
        self, problem: Problem, candidates: list[Candidate], limit: Limit | None, rng: Generator
    ) -> None:
        self._problem, self._limit, self._rng = problem, limit, rng
        self.entrants = [Entrant(each, fits=[each.fit] if each.fit else []) for each in candidates]
        self._units = _units(problem)
        self._positions: Indices = np.zeros(0, np.intp)
        self._means: list[Floats] = []

    def run(self, folds: list[Indices]) -> Iterator[Candidate]:
        """Yields the one at work, after each of its steps."""
        for fold in folds[:MOST_FOLDS]:
            fold = np.sort(fold)
            split = Split.of(self._problem, fold)
            for entrant in self.entrants:
                yield from self._enter(entrant, split)
            self._positions = np.append(self._positions, fold)
            self._means.append(split.columns.means[split.cols])
            self.entrants = self._plausible(self._unbeaten(self.entrants, CLEARLY))
            if len(self._positions) >= (FEWEST if len(self.entrants) == 1 else ENOUGH):
                break

    @property
    def winner(self) -> Entrant:
        """The simplest of those that are about as good as the best."""
        close = self._unbeaten(self.entrants, BETTER)
        simplest = close[0].candidate.description  # which several starts may share
        starts = [each for each in close if each.candidate.description == simplest]
        return self._unbeaten(starts, 0)[0]

    def best_fit(self, entrant: Entrant) -> Step:
        """Of its fits, the closest to all the samples: another may have fallen into a trap."""
        return min(entrant.fits, key=self.misfit)

    def misfit(self, fit: Step) -> float:
        pattern = pattern_of(self._problem)
        misses = fit.estimate.predict(pattern.rows, pattern.cols) - self._problem.measurements
        return float(np.abs(misses / self._units[pattern.cols]).sum())

    def report(self, entrant: Entrant) -> HeldOut:
        rows, cols = entries_of(self._problem, self._positions)
        values = self._problem.measurements[self._positions]
        predictions, means = np.concatenate(entrant.predictions), np.concatenate(self._means)
        return HeldOut(rows, cols, values, predictions, means, self._units[cols])

    def _enter(self, entrant: Entrant, split: Split) -> Iterator[Candidate]:
        candidate = entrant.candidate
        if candidate.fit:
            entrant.fits = [candidate.fit]
        elif not (candidate.checks_itself and entrant.fits):
            problem = self._problem if candidate.checks_itself else split.training
            fit = Step(LowRank.zero(problem.shape))
            with suppress(*BREAKDOWNS):  # it is judged by as far as it got
                for fit in candidate.steps(problem, self._rng):  # noqa: B007
                    yield candidate
            entrant.fits.append(fit)
        predictions = entrant.fits[-1].estimate.predict(split.rows, split.cols)
        entrant.predictions.append(np.nan_to_num(predictions))

    def _plausible(self, entrants: list[Entrant]) -> list[Entrant]:
        """Held-out samples cannot judge the blanks. But once a fit shows why they are blank, by
        putting them short of a limit, the fits that do not are wrong."""
        if not self._limit:
            return entrants
        scores = [self._limit.explains(each.fits[-1].estimate) for each in entrants]
        if max(scores) < EXPLAINED:
            return entrants
        least = max(scores) * (1 + EXPLAINED) / 2
        return [each for each, score in zip(entrants, scores, strict=True) if score >= least]

    def _unbeaten(self, entrants: list[Entrant], margin: float) -> list[Entrant]:
        """Squared error is what counts. Where outliers blur it, Huber's loss decides."""
        errors = np.abs([self.report(each).scaled_errors[0] for each in entrants])
        kept = np.flatnonzero(_is_near_best(errors**2, max(margin, BETTER)))
        capped = np.minimum(errors[kept], 4 * np.median(errors, axis=1).min() + 1e-9)
        kept = kept[_is_near_best(capped * (2 * errors[kept] - capped), margin)]
        return [entrants[index] for index in kept]


def _units(problem: Problem) -> Floats:
    """Each column's spread. A few samples may have missed its rare values, and must not make every
    error in it look huge."""
    columns = Columns.of(problem)
    unseen = np.minimum(np.median(columns.spreads), np.abs(columns.means))
    chance = 0.9 ** problem.operator.degrees[1]  # of missing a tenth of the column
    return np.asarray(np.sqrt(columns.spreads**2 + chance * unseen**2))


def _is_near_best(losses: Floats, margin: float) -> Flags:
    """For each row, whether its mean is within `margin` standard errors of the least."""
    excess = losses - losses[np.argmin(losses.mean(axis=1))]
    if (count := losses.shape[1]) < 5:  # too few to tell by
        return np.ones(len(losses), bool)
    doubt = excess.std(axis=1) / np.sqrt(count)
    return np.asarray(excess.mean(axis=1) <= margin * doubt)

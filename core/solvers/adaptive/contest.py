"""Choosing among models by their errors on held-out samples."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats, Indices
from ...estimates.held_out import HeldOut
from ...problems.columns import column_means, column_spreads
from ...problems.problem import Problem
from ...problems.subsets import Split, entries_of, folds
from ..base import Step
from .candidates import Candidate

MOST_FOLDS = 5
ENOUGH = 1000  # held-out samples, to choose by
FEWEST = 100  # and to report an error from
CLEARLY = 2.5  # standard errors


@dataclass(eq=False)
class Entrant:
    candidate: Candidate
    predictions: list[Floats] = field(default_factory=list)  # for each fold
    fits: list[Step] = field(default_factory=list)


class Contest:
    """Fold after fold, each model that is not yet clearly beaten is fitted afresh and scored."""

    def __init__(self, problem: Problem, candidates: list[Candidate], rng: Generator) -> None:
        self._problem, self._rng = problem, rng
        self.entrants = [Entrant(each, fits=[each.fit] if each.fit else []) for each in candidates]
        self._units = column_spreads(problem)
        self._positions: Indices = np.zeros(0, np.intp)
        self._means: list[Floats] = []

    def run(self) -> Iterator[Candidate]:
        """Yields the one at work, after each of its steps."""
        for fold in folds(self._problem, self._rng)[:MOST_FOLDS]:
            fold = np.sort(fold)
            split = Split.of(self._problem, fold)
            for entrant in self.entrants:
                yield from self._enter(entrant, split)
            self._positions = np.append(self._positions, fold)
            self._means.append(column_means(split.training)[split.cols])
            self.entrants = self._unbeaten(CLEARLY)
            if len(self._positions) >= (FEWEST if len(self.entrants) == 1 else ENOUGH):
                break

    @property
    def winner(self) -> Entrant:
        """The simplest of those that are about as good as the best."""
        return self._unbeaten(0.5)[0]

    def report(self, entrant: Entrant) -> HeldOut:
        rows, cols = entries_of(self._problem, self._positions)
        values = self._problem.measurements[self._positions]
        predictions, means = np.concatenate(entrant.predictions), np.concatenate(self._means)
        return HeldOut(rows, cols, values, predictions, means, self._units[cols])

    def _enter(self, entrant: Entrant, split: Split) -> Iterator[Candidate]:
        candidate = entrant.candidate
        if not (candidate.checks_itself and entrant.fits):
            problem = self._problem if candidate.checks_itself else split.training
            for step in candidate.solver.steps(problem, self._rng):
                yield candidate
                if step.finished:
                    break
            entrant.fits.append(step)
        entrant.predictions.append(entrant.fits[-1].estimate.predict(split.rows, split.cols))

    def _unbeaten(self, margin: float) -> list[Entrant]:
        """Squared error is what counts. Where outliers blur it, Huber's loss decides."""
        errors = np.abs([self.report(each).scaled_errors[0] for each in self.entrants])
        kept = np.flatnonzero(_is_near_best(errors**2, CLEARLY))
        capped = np.minimum(errors[kept], 4 * np.median(errors, axis=1).min() + 1e-9)
        kept = kept[_is_near_best(capped * (2 * errors[kept] - capped), margin)]
        return [self.entrants[index] for index in kept]


def _is_near_best(losses: Floats, margin: float) -> Flags:
    """For each row, whether its mean is within `margin` standard errors of the least."""
    excess = losses - losses[np.argmin(losses.mean(axis=1))]
    count = losses.shape[1]
    doubt = excess.std(axis=1) / np.sqrt(count) if count > 4 else np.inf
    return np.asarray(excess.mean(axis=1) <= margin * doubt)

"""The solver for real tables: mixed units, skewed columns, and rows of several kinds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Indices
from ...estimates.held_out import HeldOut
from ...problems.entries import Entries
from ...problems.problem import Problem
from ..base import Solver, Step
from ..colours import Colour
from ..diagnostics import SPECTRUM, Diagnostic
from .estimate import TableFit
from .learning import COSTLIEST_ROW, Learner, row_cost
from .model import Guessed, TableModel

MOST_CELLS = 20_000_000
# A larger table is learnt from a sample of its rows, and the rest are filled as new rows are.
SAMPLE_ROWS, SAMPLE_COST = (2_000, 10_000), 10_000_000
COMPARISONS, FEWEST_DONORS = 1_500_000_000, 500  # of cells with those of possible neighbours
CELLS_IN_A_STEP = 500_000

HELD_OUT = Diagnostic(
    "Held-out error",
    "In columns' standard deviations",
    {"held_out_error": "Error"},
    from_zero=True,
    about="The error on known cells that were hidden. A column's mean scores about 1.",
)


@dataclass(frozen=True, kw_only=True)
class Mixture(Solver):
    """Blend mixtures of low-rank parts, weighing them by their errors on held-out cells.

    Problem:  each row is drawn from one of K Gaussians, of the columns or of their logarithms.
              Their covariances are shrunk or, on a wide table, of low rank plus diagonal.
    Update:   fit mixtures of several sizes by EM, each three times, without a third of the rows.
              Guess every known cell from the rest of its row, by the fit that never saw that row.
              Then give each column the blend of models that makes those guesses best. Each step
              adds some models; the last adds the most similar rows' values and errors.
    Cost:     O(m K (n^2 + gaps^3)) for a step of EM, or O(m K n k^2) with parts of rank k.
    Paper:    Ghahramani & Jordan, Supervised Learning from Incomplete Data via an EM Approach
              (1994); Ghahramani & Hinton, The EM Algorithm for Mixtures of Factor Analyzers
              (1996); Breiman, Stacked Regressions (1996). Rows are shared among the parts by
              Student's t, wild values are left out, and a cell that its row belies is not believed.
    """

    name = "mixture"
    label = "Mixtures"
    colour = Colour.CRIMSON
    handles: ClassVar[tuple[str, ...]] = ("tables",)
    diagnostics = HELD_OUT, SPECTRUM

    def declines(self, problem: Problem) -> str | None:
        if problem.shape[0] * problem.shape[1] > MOST_CELLS:
            return f"{self.label} can take tables of at most {MOST_CELLS:,} cells."
        return super().declines(problem)

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        table = _Table(problem, rng)
        if not table.modelled.any():
            yield table.step(None, "No column varies.", finished=True)
            return
        values, sample = table.values[:, table.modelled], table.sample
        rest = np.setdiff1d(np.arange(len(values)), sample)
        donors = max(COMPARISONS // values.size, FEWEST_DONORS)
        for stage in Learner(values[sample], self.rank, donors, rng).stages():
            table.write(sample, stage.guessed)
            yield table.step(stage.model, f"Added {stage.added}.")
        size = max(CELLS_IN_A_STEP // values.shape[1], 1)
        for start in range(0, len(rest), size):
            rows = rest[start : start + size]
            table.write(rows, stage.model.guess(values[rows]))
            yield table.step(stage.model, "Filling the other rows.", share_done=start / len(rest))
        learnt_from = f", learnt from {len(sample):,} of the rows" if len(rest) else ""
        note = f"A blend of {stage.model.count} models{learnt_from}."
        yield table.step(stage.model, note, finished=True)


class _Table:
    """The samples as an array, and the guesses so far."""

    def __init__(self, problem: Problem, rng: Generator) -> None:
        assert isinstance(problem.operator, Entries)
        self.problem, self.pattern = problem, problem.operator.pattern
        self.values = problem.to_array()
        lowest, highest = np.fmin.reduce(self.values), np.fmax.reduce(self.values)
        self.modelled = lowest < highest
        self.sample = _sample(self.values, rng)
        means = np.tile(np.nan_to_num(lowest), (len(self.values), 1))
        self.unit = np.ones(problem.shape[1])
        self.unit[self.modelled] = np.nanstd(self.values[:, self.modelled], axis=0)
        means[:, self.modelled] = np.nanmean(self.values[:, self.modelled], axis=0)
        self.guessed = Guessed(means, np.zeros(problem.shape), np.zeros(problem.shape, bool))

    def write(self, rows: Indices, new: Guessed) -> None:
        self.guessed = Guessed._make(array.copy() for array in self.guessed)  # steps keep theirs
        for array, values in zip(self.guessed, new, strict=True):
            array[np.ix_(rows, np.flatnonzero(self.modelled))] = values

    def step(
        self, model: TableModel | None, note: str, finished: bool = False, share_done: float = 0
    ) -> Step:
        fit = TableFit(*self.guessed, self.modelled, model)
        misses = self.problem.measurements - fit.predict(self.pattern.rows, self.pattern.cols)
        scaled = ((self.values - fit.means) / self.unit)[self.sample]
        return Step(
            fit,
            float(np.linalg.norm(misses)),
            {"held_out_error": float(np.sqrt(np.nanmean(scaled**2)))},
            note,
            finished=finished,
            searching=True,
            share_done=share_done,
            held_out=self._held_out(fit) if finished and model else None,
        )

    def _held_out(self, fit: TableFit) -> HeldOut:
        """Every known cell is one, but for the wild ones and those in constant columns."""
        values = np.where(fit.left_out(self.values) | ~self.modelled, np.nan, self.values)
        rows, cols = np.nonzero(~np.isnan(values))
        assert fit.model is not None
        centres, cells = fit.model.centres, (rows, np.cumsum(self.modelled)[cols] - 1)
        rivals = centres.guess(values[:, self.modelled])[cells]
        units = np.sqrt(centres.variances)[cells[1]]
        return HeldOut(rows, cols, values[rows, cols], fit.means[rows, cols], rivals, units)


def _sample(values: Floats, rng: Generator) -> Indices:
    """The rows to learn from. They favour rarely known columns, and hold each column's extremes."""
    known = ~np.isnan(values)
    size = int(np.clip(SAMPLE_COST / min(row_cost(values), COSTLIEST_ROW), *SAMPLE_ROWS))
    if len(values) <= size:
        return np.arange(len(values))
    rarity = (known / np.maximum(known.sum(axis=0), 1)).max(axis=1)
    chosen = np.argsort(-rarity / rng.exponential(size=len(values)))[:size]
    ends = np.where(known, values, np.inf).argmin(0), np.where(known, values, -np.inf).argmax(0)
    return np.unique(np.concatenate([chosen, *ends]))

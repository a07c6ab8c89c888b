"""Completing a matrix."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..arrays import Flags, Floats, Indices
from ..errors import InputError
from ..estimates.held_out import HeldOut
from ..estimates.moments import Moments, entries_at, interval
from ..estimates.posterior import Draws
from ..inputs import as_matrix, as_numbers, is_frame
from ..linalg.lowrank import LowRank
from ..linalg.svd import truncated_svd
from ..linalg.threads import solving
from ..problems.entries import Entries
from ..problems.gaps import Gaps
from ..problems.problem import Problem, check_inside
from ..problems.subsets import Split, folds, merge_repeats
from ..running.run import Run, Status
from ..running.scoring import Truth, structure, together
from ..seeds import stream
from ..solvers.mixture.estimate import samples_needed
from ..tables.filled import FilledTable
from .launch import SolverChoice, launch
from .result import Outcome

if TYPE_CHECKING:
    import pandas as pd

    from ..tables.frames import Frame


class Result(Outcome):
    """A completed matrix. Rows and columns go by position, from 0; text columns do not count."""

    def __init__(self, run: Run, frame: "Frame | None" = None) -> None:
        super().__init__(run)
        self._frame = frame
        self._table: FilledTable | None = None
        self._gaps_by_rank: dict[int, Gaps] = {}

    @property
    def labels(self) -> tuple[list[Any], list[Any]] | None:
        """Of the rows and the fitted columns, if the data came as a frame."""
        return (list(self._frame.index), list(self._frame.names)) if self._frame else None

    def predict(self, rows: ArrayLike, cols: ArrayLike) -> Floats:
        row_index, col_index = self._positions(rows, cols)
        values = self.run.estimate.predict(row_index.ravel(), col_index.ravel())
        return values.reshape(row_index.shape)

    def to_array(self) -> Floats:
        """The estimate of every entry, the observed ones included, as the model made it."""
        array = self.run.estimate.to_array()
        return self._frame.with_ids(array) if self._frame else array

    def to_frame(self) -> Any:
        """The caller's table with its gaps filled. Cells that nothing determines stay blank."""
        import pandas as pd

        table = self._filled()
        if self._frame:
            return self._frame.filled(table.values, table.is_fill)
        return pd.DataFrame(table.values, copy=True)

    def fills(self, level: float = 0.9) -> "pd.DataFrame":
        """A row for each filled cell, with the range in which its true value should fall."""
        return self._filled().fills(level)

    def column_errors(self) -> "pd.DataFrame":
        """A row for each column: its error on held-out cells, and that of its mean."""
        return self._filled().column_errors()

    def outliers(self) -> "pd.DataFrame":
        """A row for each known cell that looks wrong."""
        return self._filled().outliers()

    def filled_table(
        self, row_labels: Sequence[Any] | None = None, names: Sequence[Any] | None = None
    ) -> FilledTable:
        """What the four methods above report from, under these labels or else positions."""
        problem, (m, n) = self.run.problem, self.run.problem.shape
        labels = row_labels or range(m), names or range(n)
        held_out = partial(getattr, Result(self.run), "held_out")  # not self: no cycle to collect
        return FilledTable(problem.to_array(), self.run.estimate, self._gaps(), held_out, *labels)

    def _filled(self) -> FilledTable:
        if self._table is None or self._table.estimate is not self.run.estimate:
            self._table = self.filled_table(*self.labels or ())
        return self._table

    def interval(
        self, rows: ArrayLike, cols: ArrayLike, level: float = 0.9
    ) -> tuple[Floats, Floats]:
        """The lower and upper ends of intervals. A Bayesian solver's are for the noiseless
        entries. The default's are for measurements of them, and come from held-out samples."""
        row_index, col_index = self._positions(rows, cols)
        if self.run.step.held_out:
            lows, highs = self._filled().interval(level)
            return lows[row_index, col_index], highs[row_index, col_index]
        entries = entries_at(row_index.ravel(), col_index.ravel())
        low, high = interval(*Moments(entries)(self.run.estimate), level)
        return low.reshape(row_index.shape), high.reshape(row_index.shape)

    @property
    def factors(self) -> tuple[Floats, Floats]:
        """`left` and `right`, with orthogonal columns from the strongest to the weakest."""
        estimate = self.run.estimate
        if isinstance(estimate, Draws) and estimate.draws:  # their mean's, not the latest draw's
            lefts, rights = zip(*((each.left, each.right) for each in estimate.draws), strict=True)
            mean = LowRank(np.hstack(lefts) / len(lefts), np.hstack(rights))
            svd = truncated_svd(mean, max(self.rank, 1), stream(0, "factors"), tolerance=1e-9)
        else:
            svd = estimate.svd()
        balanced = svd.top(self.rank).matrix()
        return balanced.left, balanced.right

    @property
    def draws(self) -> tuple[LowRank, ...]:
        """The matrices that a Markov chain has kept. The estimate is their mean."""
        if not isinstance(self.run.estimate, Draws):
            raise InputError(f"Draws come from a sampler, such as gibbs, not from {self.solver}.")
        return self.run.estimate.draws

    @property
    def held_out(self) -> HeldOut | None:
        """How well it predicts samples that it was not shown, unless they are too few to tell."""
        return self.run.step.held_out or self._second_run

    @cached_property
    def _second_run(self) -> HeldOut | None:
        """For a solver that holds nothing out: the same again, without a tenth of the samples."""
        if not isinstance(self.run.problem.operator, Entries):
            return None
        problem = merge_repeats(self.run.problem)
        if problem.operator.size < 2:
            return None
        split = Split.of(problem, folds(problem, stream(0, "held out"))[0])
        estimate = Run(split.training, self.run.solver, limits=self.run.limits).finish().estimate
        return HeldOut.of(split, estimate)

    @property
    def unsure(self) -> bool:
        """Whether there is reason to distrust the blanks; `message` and `warnings` say which."""
        return bool(self.run.step.doubts or self.warnings) or self.status is not Status.CONVERGED

    def undetermined(self, rows: ArrayLike, cols: ArrayLike) -> Flags:
        """True where too few samples bear on an entry for any method to know it."""
        return self._gaps().undetermined(*self._positions(rows, cols))

    @property
    def warnings(self) -> list[str]:
        """What the samples cannot determine, in sentences."""
        return self._gaps().sentences

    def _gaps(self) -> Gaps:
        rank = samples_needed(self.run.estimate)
        if self.run.solver.is_own():  # whose iterate may have the samples put back, and full rank
            rank = min(rank, self.run.solver.rank or rank)
        if rank not in self._gaps_by_rank:
            self._gaps_by_rank[rank] = Gaps.of(self.run.problem, rank)
        return self._gaps_by_rank[rank]

    def _positions(self, rows: ArrayLike, cols: ArrayLike) -> tuple[Indices, Indices]:
        try:
            row_index, col_index = np.broadcast_arrays(rows, cols)
        except ValueError:
            raise InputError("There must be as many row numbers as column numbers.") from None
        (m, n), frame = self.run.problem.shape, self._frame
        check_inside(row_index, col_index, (m, len(frame.numeric) if frame else n))
        if frame:
            col_index = frame.among_fitted(col_index.astype(int))
        return row_index.astype(np.int32, copy=False), col_index.astype(np.int32, copy=False)


def complete(
    data: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    max_iter: int | None = None,
    tol: float | None = None,
    **options: Any,
) -> Result:
    """Fill in a matrix of low rank.

    `data` is an array or DataFrame with NaN for missing entries, or a SciPy sparse matrix whose
    stored entries are the observations. A frame's text, dates and ids are carried along, for
    `to_frame`. Without `rank`, it is found from the data.
    """
    with solving():
        return start(data, rank, solver, seed=seed, max_iter=max_iter, tol=tol, **options).go_on()


def start(
    data: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    truth: ArrayLike | LowRank | None = None,
    **options: Any,
) -> Result:
    """As `complete`, but take no step yet: iterate over the result to take them.

    Given `truth`, the history also records the errors, incoherence and singular values.
    """
    frame = None
    if is_frame(data):
        from ..tables.frames import Frame

        frame, data = Frame.split(data)
    problem, scorer = _problem(data), None
    if truth is not None:
        known = truth if isinstance(truth, LowRank) else as_matrix(truth, "The truth")
        if known.shape != problem.shape:
            raise InputError(f"The truth has shape {known.shape}, but the data {problem.shape}.")
        scorer = together(Truth(problem, known).scorer(), structure)
    return Result(launch(problem, rank, solver, seed, options, scorer=scorer), frame)


def _problem(data: Any) -> Problem:
    if isinstance(data, Problem):
        return data
    if not sparse.issparse(data):
        return Problem.from_array(as_matrix(data, "The data"))
    stored = cast(Any, data).tocoo(copy=False)
    if stored.ndim != 2:
        raise InputError(f"The data must have 2 dimensions, not {stored.ndim}.")
    rows, cols, values = stored.row, stored.col, as_numbers(stored.data, "The data")
    if np.isnan(values.min(initial=0)):
        known = ~np.isnan(values)
        rows, cols, values = rows[known], cols[known], values[known]
    return Problem.from_entries(rows, cols, values, stored.shape)

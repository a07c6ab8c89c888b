"""Smaller completion problems made from a larger one: for holding samples out, and for trials."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Indices
from ..linalg.kernels.sparse_kernels import copy_between, has_repeats
from ..linalg.sparse import Pattern
from .columns import Columns
from .entries import AllEntries, Entries
from .problem import Problem

HELD_OUT = 10  # a fold is one sample in this many
LARGEST_FOLD = 10_000

Element = TypeVar("Element", bound=np.generic)


def pattern_of(problem: Problem) -> Pattern:
    assert isinstance(problem.operator, Entries)
    return problem.operator.pattern


def merge_repeats(problem: Problem) -> Problem:
    """Each entry once, with the mean of its samples. A copy would vouch for its held-out twin."""
    if isinstance(problem.operator, AllEntries):
        return problem
    pattern = pattern_of(problem)
    if not has_repeats(pattern.offsets, pattern.cols):
        return problem
    is_first = np.ones(problem.operator.size + 1, bool)
    np.not_equal(pattern.cols[1:], pattern.cols[:-1], out=is_first[1:-1])
    is_first[pattern.offsets] = True
    bounds = np.flatnonzero(is_first)
    firsts = bounds[:-1]
    means = np.add.reduceat(problem.measurements, firsts) / np.diff(bounds)
    return Problem.from_entries(pattern.rows[firsts], pattern.cols[firsts], means, problem.shape)


def block(problem: Problem, rows: Flags, cols: Flags) -> Problem:
    """The submatrix of these rows and columns."""
    pattern = pattern_of(problem)
    inside = rows[pattern.rows] & cols[pattern.cols]
    places = rows.cumsum()[pattern.rows[inside]] - 1, cols.cumsum()[pattern.cols[inside]] - 1
    shape = int(rows.sum()), int(cols.sum())
    return Problem.from_entries(*places, problem.measurements[inside], shape)


def entries_of(problem: Problem, positions: Indices) -> tuple[Indices, Indices]:
    """The rows and columns of the samples at these positions among the measurements."""
    pattern = pattern_of(problem)
    return pattern.offsets.searchsorted(positions, "right") - 1, pattern.cols[positions]


@dataclass(frozen=True, eq=False)
class Split:
    """Samples to fit, and the rows, columns and values of those held out."""

    training: Problem
    rows: Indices
    cols: Indices
    values: Floats

    @classmethod
    def of(cls, problem: Problem, positions: Indices) -> Self:
        if not len(positions):
            return cls(problem, positions, positions, np.zeros(0))
        positions, pattern = np.sort(positions), pattern_of(problem)
        rows, cols = entries_of(problem, positions)
        offsets = pattern.offsets - positions.searchsorted(pattern.offsets)
        col_offsets = pattern.col_offsets - np.sort(cols).searchsorted(range(problem.shape[1] + 1))
        entries = Entries(Pattern(_without(pattern.cols, positions), offsets, col_offsets))
        values = problem.measurements
        return cls(Problem(entries, _without(values, positions)), rows, cols, values[positions])

    @cached_property
    def columns(self) -> Columns:
        """Of the samples to fit."""
        return Columns.of(self.training)


def _without(array: NDArray[Element], positions: Indices) -> NDArray[Element]:
    """As `np.delete` for sorted positions, but run by run, which is several times faster."""
    kept = np.empty(len(array) - len(positions), array.dtype)
    copy_between(array, positions.astype(np.int64), kept)
    return kept


def folds(problem: Problem, rng: Generator, bundle: int = 1) -> list[Indices]:
    """Positions to hold out in turn, in whole bundles. None is in two folds."""
    count = problem.operator.size // bundle
    size = min(-(-count // HELD_OUT), LARGEST_FOLD // bundle)
    order = random_positions(problem, min(count, HELD_OUT * size), rng, bundle)
    return [order[first : first + size * bundle] for first in range(0, len(order), size * bundle)]


def random_positions(problem: Problem, count: int, rng: Generator, bundle: int) -> Indices:
    """Those of so many bundles of samples."""
    firsts = bundle * rng.choice(problem.operator.size // bundle, count, replace=False)
    return (firsts[:, None] + np.arange(bundle)).ravel()

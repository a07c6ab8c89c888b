"""Learning a table's model in stages, each tested on rows that it never saw."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from . import families
from .blend import best_weights, blended
from .committee import Committee, Guesses
from .factors import FactorParts
from .mixtures import Kind, Mixtures
from .model import ColumnMeans, Guessed, TableModel
from .neighbours import Neighbours
from .scale import Scale
from .slips import Slips
from .wild import Fences

COSTLIEST_ROW = 25_000  # operations to condition a full covariance on a row; past it, use factors
FEW_ROWS = 4  # for each column: with fewer, factors are tried even on a narrow table
FOLDS, FOLDS_IF_TINY, TINY = 3, 5, 30  # five folds take twice as long, and seldom do better
FEW_AMOUNTS = 100  # and so they are with fewer rows than this, if every column is skewed
RANKS = 1, 3, 8, 20, 40
WIDEST_FOR_NEIGHBOURS = 300


class Stage(NamedTuple):
    added: str  # what has just joined the blend
    model: TableModel
    guessed: Guessed  # fills in the gaps, and held-out guesses at the known cells


def row_cost(table: Floats) -> float:
    """The operations that it takes to condition a full covariance on an average row."""
    return float(2 * table.shape[1] ** 2 + np.mean(np.isnan(table).sum(axis=1) ** 3.0))


class Learner:
    """Every column of the table must have two different values."""

    def __init__(self, table: Floats, rank: int | None, donors: int, rng: Generator) -> None:
        """At most `donors` of the rows may serve as neighbours."""
        self.rank, self.donors, self.rng = rank, donors, rng
        self.fences = Fences.of(table, rng)
        self.table = self.fences.without_wild(table)
        self.folds = rng.permutation(len(table)) % (FOLDS if len(table) > TINY else FOLDS_IF_TINY)
        self.linear, self.straight = Scale.linear(self.table), Scale.straightened(self.table)
        self.centres = ColumnMeans(
            self.linear.centre, self.linear.unit**2, (~np.isnan(self.table)).sum(axis=0)
        )
        # An error counts in its column's deviations and, so that Tuvalu matters beside China, a
        # little on the logarithmic scale too.
        self.importance = np.hypot(1 / self.linear.unit, self.straight.slope(self.table) / 4)
        self.committees: list[Committee[Any]] = []
        self.guesses: list[Guesses] = []

    def stages(self) -> Iterator[Stage]:
        """The last stage is the best. The table needs two rows or more."""
        m, n = self.table.shape
        scales = [self.linear, self.straight]
        is_narrow = self.rank is None and row_cost(self.table) <= COSTLIEST_ROW
        if is_narrow:
            yield from self._gaussians(scales)
        if not is_narrow or m < FEW_ROWS * n or m < 20:
            for scale in scales if self.straight.sign.any() else scales[:1]:
                yield from self._factors(scale, split=not is_narrow)
        elif m < FEW_AMOUNTS and (self.straight.sign > 0).all():
            yield from self._factors(self.straight, split=False)
        yield self._last_stage(self.rank is None and 1 < n <= WIDEST_FOR_NEIGHBOURS)

    def _gaussians(self, scales: list[Scale]) -> Iterator[Stage]:
        singles = [
            self._add("one Gaussian", scale, lambda rows, _: families.single_gaussians(rows))
            for scale in scales
        ]
        yield self._stage()
        if sizes := families.gaussian_sizes(self._fewest_rows):
            for whole in singles:
                self._split(whole, families.gaussian_mixtures, sizes)
            yield self._stage()

    def _factors(self, scale: Scale, split: bool) -> Iterator[Stage]:
        """Raise the rank while that helps, and then split the best fit into parts."""
        largest = max(min(self.table.shape[1] - 1, self._fewest_rows // 2), 1)
        ranks = [self.rank] if self.rank else [rank for rank in RANKS if rank <= largest]
        tried: list[tuple[float, int, Committee[FactorParts]]] = []
        for rank in ranks:
            committee = self._add_factors(scale, rank)
            misses = (self.guesses[-1].means[0] - self.table) * self.importance
            tried.append((float(np.nanmean(misses**2)), rank, committee))
            yield self._stage()
            if len(tried) > 1 and tried[-1][0] > 0.98 * tried[-2][0]:
                break
        # Parts need a lower rank than the whole, so the one before the last is split.
        _, rank, whole = tried[max(len(tried) - 2, 0)]
        if split and (sizes := families.factor_sizes(self._fewest_rows, rank)):
            self._split(whole, families.factor_mixtures, sizes)
            yield self._stage()

    def _add_factors(self, scale: Scale, rank: int) -> Committee[FactorParts]:
        return self._add(
            f"one part of rank {rank}",
            scale,
            lambda rows, _: families.single_factors(rows, rank, self.rng),
        )

    def _split(
        self,
        whole: Committee[Kind],
        fit: Callable[[Floats, Mixtures[Kind], tuple[int, ...], Generator], Mixtures[Kind]],
        sizes: tuple[int, ...],
    ) -> None:
        name = f"mixtures of up to {max(sizes)} parts"
        self._add(
            name, whole.scale, lambda rows, fold: fit(rows, whole.members[fold], sizes, self.rng)
        )

    def _add(
        self, name: str, scale: Scale, fit: Callable[[Floats, int], Mixtures[Kind]]
    ) -> Committee[Kind]:
        z = scale.forward(self.table)
        shown = [z[self.folds != fold] for fold in range(self.folds.max() + 1)]
        members = tuple(fit(rows, fold) for fold, rows in enumerate(shown))
        seen = np.nan_to_num([(np.fmin.reduce(rows), np.fmax.reduce(rows)) for rows in shown])
        committee = Committee(name, scale, members, seen)
        self.committees.append(committee)
        self.guesses.append(committee.guess(self.table, self.folds))
        return committee

    @property
    def _fewest_rows(self) -> int:
        return len(self.table) - int(np.count_nonzero(self.folds == 0))

    def _stage(self) -> Stage:
        guesses = self.centres.beside(self.table, self.guesses)
        weights = best_weights(self.table, guesses.means, self.importance)
        self.model = TableModel(self.fences, self.centres, tuple(self.committees), weights)
        return Stage(self.committees[-1].name, self.model, self.model.combine(guesses, None))

    def _last_stage(self, with_neighbours: bool) -> Stage:
        guesses = self.centres.beside(self.table, self.guesses)
        model, own = self.model, np.full(len(self.table), -1)
        if with_neighbours:
            donors = np.sort(self.rng.permutation(len(self.table))[: self.donors])
            own[donors] = np.arange(len(donors))
            so_far = blended(guesses.means, model.weights)[donors]
            neighbours = Neighbours.of(self.table[donors], so_far, self.straight)
            model = replace(model, neighbours=neighbours)
        if (near := model.near(self.table, guesses, own)) is not None:
            everything = np.concatenate([guesses.means, near])
            weights = best_weights(self.table, everything, self.importance)
            model = replace(model, final_weights=weights)
        first = model.combine(guesses, near)
        slips = Slips.of(self.table, first.means, first.deviations, self.linear.unit)
        model = replace(model, slips=slips)
        added = "similar rows" if with_neighbours else "a search for slips"
        return Stage(added, model, model.past_slips(self.table, first, self.folds, own))

"""What the samples cannot determine, whatever the algorithm."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Flags, Indices
from ..linalg.lowrank import LowRank
from ..seeds import stream
from .entries import AllEntries, Entries
from .problem import Problem
from .rigidity import free_play
from .subsets import merge_repeats

PROBES = 20_000


@dataclass(frozen=True, eq=False)
class Gaps:
    thin_rows: Flags  # fewer distinct samples than the rank
    thin_cols: Flags
    row_parts: Indices  # rows and columns that no chain of samples links have different parts
    col_parts: Indices
    play: LowRank  # a change that keeps the rank and every sample; at most 1 where it is nil
    sentences: list[str]

    @classmethod
    def of(cls, problem: Problem, rank: int, nouns: tuple[str, str] = ("row", "column")) -> Self:
        operator, (m, n) = problem.operator, problem.shape
        thin = [np.zeros(m, bool), np.zeros(n, bool)]
        parts = np.zeros(m + n, np.int32)
        samples, sentences, play = operator.size, [], LowRank.zero((m, n))
        if isinstance(operator, Entries) and not isinstance(operator, AllEntries):
            rows, cols, weights = operator.pattern.rows, operator.pattern.cols, 1 / operator.repeats
            samples = round(weights.sum())
            counts = [np.bincount(rows, weights, m).round(), np.bincount(cols, weights, n).round()]
            thin = [count < max(rank, 1) for count in counts]
            for count, noun in zip(counts, nouns, strict=True):
                sentences += _count(count == 0, noun, "no samples")
                sentences += _count(
                    (count > 0) & (count < rank), noun, f"fewer than {rank} samples"
                )
            graph = coo_array((weights, (rows, m + cols)), shape=(m + n, m + n))
            parts = connected_components(graph, directed=False)[1]
            if (islands := len(np.unique(parts[:m][counts[0] > 0]))) > 1:
                sentences.append(f"The samples fall into {islands:,} unconnected parts.")
            if rank > 1:  # for rank 1, a chain of samples is enough
                play = free_play(merge_repeats(problem), rank)
        if samples < (needed := problem.degrees_of_freedom(rank)):
            sentences.append(
                f"Rank {rank} has {needed:,} degrees of freedom, but there are only "
                f"{samples:,} samples."
            )
        gaps = cls(thin[0], thin[1], parts[:m], parts[m:], play, sentences)
        if samples >= needed and (share := gaps._loose_share()):
            sentences.append(
                f"The samples are linked too loosely to fix rank {rank}: about "
                f"{max(share, 0.01):.0%} of the entries could take other values."
            )
        return gaps

    def undetermined(self, rows: Indices, cols: Indices) -> Flags:
        return self._cut_off(rows, cols) | self._loose(rows, cols)

    def _cut_off(self, rows: Indices, cols: Indices) -> Flags:
        apart: Flags = self.row_parts[rows] != self.col_parts[cols]
        return apart | self.thin_rows[rows] | self.thin_cols[cols]

    def _loose(self, rows: Indices, cols: Indices) -> Flags:
        rows, cols = np.broadcast_arrays(rows, cols)
        return np.abs(self.play.predict(rows.ravel(), cols.ravel()).reshape(rows.shape)) > 1

    def _loose_share(self) -> float:
        """Of the entries, those that are undetermined for no simpler reason."""
        rows, cols = (
            stream(side, "gaps").integers(self.play.shape[side], size=PROBES) for side in (0, 1)
        )
        return float(np.mean(self._loose(rows, cols) & ~self._cut_off(rows, cols)))


def _count(flags: Flags, noun: str, what: str) -> list[str]:
    count = int(flags.sum())
    subject = f"1 {noun} has" if count == 1 else f"{count:,} {noun}s have"
    return [f"{subject} {what}."] if count else []

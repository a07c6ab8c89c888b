"""What some people chose, as sparse matrices with a row a person and a column an item."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Flags, Floats, Indices, Shape, Singles

BLOCK = 500_000  # scores held at once: the whole matrix is never dense


def marks(rows: Indices, cols: Indices, shape: Shape) -> csr_array:
    """A 1 at each pair. Those with a stranger's code, -1, are left out."""
    known = (rows >= 0) & (cols >= 0)
    places = rows[known].astype(np.int32), cols[known].astype(np.int32)
    return csr_array((np.ones(len(places[0]), np.float32), places), shape)


@dataclass(frozen=True, eq=False)
class Histories:
    chosen: csr_array  # rated, clicked or bought, whatever they then thought of it
    liked: csr_array

    @classmethod
    def of(cls, rows: Indices, cols: Indices, liked: Flags, shape: Shape) -> Self:
        return cls(marks(rows, cols, shape), marks(rows[liked], cols[liked], shape))

    @property
    def counts(self) -> Indices:
        return np.diff(self.chosen.indptr)

    def __getitem__(self, people: Indices | slice) -> "Histories":
        return Histories(self.chosen[people], self.liked[people])


def blocks(people: int, items: int) -> Iterator[slice]:
    """So many people at a time that their scores for all items are of a modest size."""
    size = max(BLOCK // items, 16)
    return (slice(start, start + size) for start in range(0, people, size))


def best_columns(scores: Floats | Singles, count: int) -> Indices:
    """Each row's highest scores, in falling order. Past its last finite score comes -1."""
    count = min(count, scores.shape[1])
    cols = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count], axis=1)
    cols = pick(cols, np.argsort(-pick(scores, cols), axis=1, kind="stable"))
    return np.where(pick(scores, cols) > -np.inf, cols, -1)


def pick(table: np.ndarray, cols: Indices) -> np.ndarray:
    """From each row of the table, the columns in the same row of `cols`."""
    return np.asarray(table[np.arange(len(table))[:, None], cols])

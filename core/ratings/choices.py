"""Who chose what, as low rank plus neighbours, and the clues that it gives to someone's next item.

With X the 0/1 matrix of choices and R a weight that falls with a user's activity, G = X^T R X
counts how often two items are chosen together. Its top eigenvectors V are the tastes. A history x
is filtered to x V diag(g / (g + ridge)) V^T, which is ridge regression of each item on all the
items. What the tastes leave of x G is the detail: sequels, and small circles of users.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.sparse import csc_array, csr_array

from ..arrays import Floats, Indices, Singles
from ..linalg.kernels.walk_kernel import WALKS, walk
from ..linalg.threads import spread
from .histories import Histories, best_columns, blocks, pick

RANK = 64
POWER_STEPS = 4
SHORTLIST = 100
LONGEST_WALK = 2_000_000  # entries for one person; past this, only some users are neighbours
RIDGES = {"broad": 3, "middling": 12, "fine": 48}  # each is the eigenvalue in this place
CLUES = (
    "first guess",
    "broad tastes",
    "fine tastes",
    "tastes of what was liked",
    "detail",
    "users who share rare items",
    "the closest users",
    "popularity",
    "leverage",
    "share who liked it",
    "first guess, by activity",
    "popularity, by activity",
)


@dataclass(frozen=True, eq=False)
class Choices:
    everyone: Histories
    tastes: Singles  # V: a row for each item
    strengths: Singles  # g, falling
    neighbours: Indices  # the users whom walks pass through

    @classmethod
    def fit(cls, everyone: Histories, rng: Generator) -> Self:
        counts, (users, _) = everyone.counts, everyone.chosen.shape
        weighted = csr_array(everyone.chosen * np.sqrt(_user_weights(counts), dtype="f")[:, None])
        popularity = everyone.chosen.sum(axis=0, dtype=float)
        steps = min(popularity @ popularity / users * counts.mean(), counts.sum())
        share = 1.0 if steps <= LONGEST_WALK else LONGEST_WALK / counts.sum()
        return cls(
            everyone, *_eigenvectors(weighted, rng), np.flatnonzero(rng.random(users) < share)
        )

    @cached_property
    def popularity(self) -> Floats:
        return np.asarray(self.everyone.chosen.sum(axis=0, dtype=float))

    def shortlist(
        self, people: Histories, barred: csr_array | None = None, length: int = SHORTLIST
    ) -> tuple[Indices, Floats]:
        """Likely new items for each person (-1 once there are no more), and the CLUES to each."""
        walks, profiles = self._walks(people.chosen), people.chosen @ self.tastes
        # The first guess carries the filter on into the detail, at the weakest taste's slope.
        # The walks hold all of x G, so its low-rank part comes off again.
        gains = self._gains("broad") + self._gains("middling")
        detail = float(gains[-1]) * self._detail_scale
        if len(self.neighbours) < len(self.everyone.counts):
            detail = 0.0  # a sample's errors are as large as the detail itself
        guesses = (profiles * (gains - detail * self.strengths)) @ self.tastes.T
        guesses += detail * walks[..., 0]
        guesses[people.counts == 0] = self.popularity
        guesses[people.chosen.nonzero()] = -np.inf
        usual = cols = best_columns(guesses, SHORTLIST)
        if barred is not None and (barred.nnz or length != SHORTLIST):
            allowed = guesses.copy()
            allowed[barred.nonzero()] = -np.inf
            cols = best_columns(allowed, length)

        # Each clue is measured against the person's usual shortlist, whatever is barred.
        def typical(table: Singles) -> Floats:
            sizes = np.where(usual >= 0, np.abs(pick(table, usual)), 0)
            count = np.maximum((usual >= 0).sum(axis=1), 1)
            return np.asarray(sizes.sum(axis=1) / count + 1e-12)[:, None]

        def log_share(table: Singles) -> Floats:
            return np.asarray(np.log(np.maximum(pick(table, cols), 0) / typical(table) + 0.1))

        directions = [
            profiles * self._gains("broad"),
            profiles * self._gains("fine"),
            (people.liked @ self.tastes) * self._gains("middling"),
            -profiles * self.strengths * self._detail_scale,
        ]
        filtered = self.tastes[cols] @ np.stack(directions, axis=2)
        filtered[..., -1] += pick(walks[..., 0], cols) * self._detail_scale
        first, of_items = log_share(guesses), self._item_clues[cols]
        activity = np.log((people.counts + 1) / (self.everyone.counts.mean() + 1))[:, None]
        clues = np.dstack([
            first,
            np.arcsinh(filtered / typical(guesses)[..., None]),
            log_share(walks[..., 1]),
            log_share(walks[..., 2]),
            of_items,
            first * activity,
            of_items[..., 0] * activity,
        ])  # fmt: skip
        return cols, clues

    def closest(self, liked: csr_array, cols: Indices) -> Indices:
        """For each person's items in `cols`, their liked item that is most like it; or else -1."""
        closest = np.full(cols.shape, -1)
        for person, among in enumerate(np.split(liked.indices, liked.indptr[1:-1])):
            if len(among):
                likeness = self._points[cols[person]] @ self._points[among].T
                closest[person] = np.where(likeness.max(axis=1) > 0, among[likeness.argmax(1)], -1)
        return closest

    @cached_property
    def _points(self) -> Singles:
        """Nearly of unit length, or the best-known item would be the reason for everything."""
        points = self.tastes * np.sqrt(self._gains("middling"))
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return np.asarray(points / (lengths + lengths.mean()))

    def _gains(self, kind: str) -> Singles:
        ridge = self.strengths[min(RIDGES[kind], len(self.strengths) - 1)]
        return np.asarray(self.strengths / (self.strengths + ridge))

    @cached_property
    def _detail_scale(self) -> float:
        """Fewer neighbours make the detail noisier, so it counts for less."""
        share = len(self.neighbours) / len(self.everyone.counts)
        return share / float(max(self.strengths[-1], 1e-3 * self.strengths[0]))

    @cached_property
    def _item_clues(self) -> Floats:
        likes, counts = self.everyone.liked.sum(axis=0, dtype=float), self.popularity
        liking = (likes + 5 * (likes.sum() + 1) / (counts.sum() + 1)) / (counts + 5)
        leverage = self.tastes**2 @ self._gains("middling")
        return np.column_stack([np.log1p(counts), leverage, np.log(liking)])

    @cached_property
    def _graph(self) -> tuple[np.ndarray, ...]:
        counts, by_user = self.everyone.counts, self.everyone.chosen[self.neighbours]
        by_item = csc_array(by_user)
        weights = _user_weights(counts)[self.neighbours] * len(counts) / len(self.neighbours)
        return *_pattern(by_user), *_pattern(by_item), weights, 1 / (self.popularity + 1)

    def _walks(self, chosen: csr_array) -> Singles:
        out = np.zeros((*chosen.shape, WALKS), np.float32)
        spread(walk, range(len(out) + 1), len(self._graph[1]), *_pattern(chosen), *self._graph, out)
        return out


def _pattern(matrix: csr_array | csc_array) -> tuple[Indices, Indices]:
    """In one pair of types, or the kernel would be compiled again for each."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)


def _user_weights(counts: Indices) -> Floats:
    """Someone who chooses everything says little. The mean keeps one click from saying too much."""
    return np.asarray(1 / (counts + counts.mean()))


def _eigenvectors(matrix: csr_array, rng: Generator) -> tuple[Singles, Singles]:
    """Of matrix^T matrix, roughly. Small eigenproblems stand in for QR, at a tenth of the cost."""
    parts = [matrix[block] for block in blocks(matrix.shape[0], RANK)]

    def times(block: Singles) -> Singles:
        total = np.zeros_like(block)
        for part in parts:
            total += part.T @ (part @ block)
        return total

    block: Singles = rng.standard_normal((matrix.shape[1], min(RANK, *matrix.shape)), np.float32)
    for _ in range(POWER_STEPS):
        block = times(block)
        squares, turn = _principal_axes(block, block)
        block = np.asarray(block @ (turn / np.sqrt(squares)))
    strengths, turn = _principal_axes(block, times(block))
    return block @ turn, strengths


def _principal_axes(left: Singles, right: Singles) -> tuple[Singles, Singles]:
    """The eigenvalues of left^T right that are more than rounding, falling, and their vectors."""
    pieces = blocks(*left.shape)
    gram = sum(np.matmul(left[piece].T, right[piece], dtype=float) for piece in pieces)
    squares, turn = np.linalg.eigh(gram)
    real = np.flatnonzero(squares > 1e-10 * squares[-1])[::-1]
    return squares[real].astype(np.float32), turn[:, real].astype(np.float32)

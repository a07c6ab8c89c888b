"""Guessing a cell from the rows most like its own: mixtures with a part for every row.

They catch what is too local for any mixture, such as repeated rows or towns that share a tax rate.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats, Indices, Singles
from ...linalg.kernels.compiled import kernel
from ...linalg.threads import spread
from .scale import Scale

NEAREST = 24
GUESSED_CELL = 0.25  # added to the difference from a neighbour's cell that was itself a gap


@dataclass(frozen=True, eq=False)
class Neighbours:
    scale: Scale
    relevance: Singles  # [j, c]: how much a difference in column c counts when guessing column j
    # These are columns x donors.
    places: Singles  # on the scale, with their gaps filled
    values: Floats  # NaN in the gaps
    errors: Floats  # value - the mixtures' held-out guess

    @classmethod
    def of(cls, table: Floats, guesses: Floats, scale: Scale) -> Self:
        z = scale.forward(np.where(np.isnan(table), guesses, table))
        # Columns count by how much they say of each other that the rest do not.
        relevance = np.abs(np.linalg.inv(z.T @ z / len(z) + np.eye(z.shape[1]) / 2)) ** 0.7
        np.fill_diagonal(relevance, 0)
        relevance /= relevance.sum(axis=1, keepdims=True) + 1e-30
        places = np.ascontiguousarray(z.T, np.float32)
        return cls(
            scale, relevance.astype(np.float32), places, table.T.copy(), (table - guesses).T.copy()
        )

    def guess(self, table: Floats, guesses: Floats, own: Indices) -> Floats:
        """Four guesses at each cell: the near and the nearest rows' values, and `guesses` corrected
        by their errors. Row i may not learn from donor `own[i]`, which is itself."""
        z = self.scale.forward(table).clip(-1e6, 1e6).astype(np.float32)
        found = np.stack([guesses] * 4)
        donors = self.relevance, self.places, self.values, self.errors
        spread(_average_nearest, range(len(table) + 1), self.values.size, z, own, *donors, found)
        return found


@kernel
def _average_nearest(
    z: Singles,
    own: Indices,
    relevance: Singles,
    places: Singles,
    values: Floats,
    errors: Floats,
    found: Floats,
    start: int,
    stop: int,
) -> None:
    n, donors = places.shape
    penalties = (np.isnan(values) * GUESSED_CELL).astype(np.float32)
    barred = np.where(np.isnan(values), np.inf, 0).astype(np.float32)
    differences, distances = np.empty_like(places), np.empty_like(places)
    nearest, how_far = np.empty(NEAREST, np.int64), np.empty(NEAREST, np.float32)
    for i in range(start, stop):
        for c in range(n):
            here = z[i, c]
            if np.isnan(here):
                differences[c] = 0
                continue
            for donor in range(donors):
                # The square root makes much of an exact match, and little of one large difference.
                differences[c, donor] = np.sqrt(abs(places[c, donor] - here)) + penalties[c, donor]
        np.dot(relevance, differences, distances)
        distances += barred
        if own[i] >= 0:
            distances[:, own[i]] = np.inf
        for j in range(n):
            count = _find_nearest(distances[j], nearest, how_far)
            if count == 0 or how_far[count - 1] == 0:  # nothing tells the donors apart
                continue
            for sharp in range(2):
                total = value = error = 0.0
                for place in range(count):
                    weight = ((how_far[0] + 1e-3) / (how_far[place] + 1e-3)) ** 3
                    if sharp:
                        weight = weight**4
                    total += weight
                    value += weight * values[j, nearest[place]]
                    error += weight * errors[j, nearest[place]]
                found[sharp, i, j] = value / total
                found[2 + sharp, i, j] += error / total


@kernel
def _find_nearest(distances: Singles, nearest: Indices, how_far: Singles) -> int:
    """Write the least finite distances and their places, in order, and count them."""
    count, limit = 0, np.float32(np.inf)
    for donor in range(len(distances)):
        distance = distances[donor]
        if distance < limit:
            count = min(count + 1, NEAREST)
            place = count - 1
            while place > 0 and how_far[place - 1] > distance:
                nearest[place], how_far[place] = nearest[place - 1], how_far[place - 1]
                place -= 1
            nearest[place], how_far[place] = donor, distance
            if count == NEAREST:
                limit = how_far[count - 1]
    return count

"""What is taken off ratings before a solver sees them, and put back afterwards."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Indices, Shape

SWEEPS = 15


@dataclass(frozen=True, eq=False)
class Baseline:
    """mean + user's bias + item's bias. A user or item with no ratings has no bias."""

    mean: float
    user_biases: Floats
    item_biases: Floats
    variances: tuple[Floats, Floats]  # of each user's and each item's bias
    noise: float  # the variance of what is left
    span: tuple[float, float] = (-math.inf, math.inf)  # predictions are clipped to it

    @classmethod
    def constant(cls, mean: float, shape: Shape) -> Self:
        zeros = np.zeros(shape[0]), np.zeros(shape[1])
        return cls(mean, *zeros, zeros, 0.0)

    @classmethod
    def fit(cls, rows: Indices, cols: Indices, values: Floats, shape: Shape) -> Self:
        """Ridge regression on users and items, with each ridge learned by MacKay's rule."""
        mean = float(values.mean())
        indices = [rows.astype(np.intp), cols.astype(np.intp)]
        counts = [np.bincount(index, minlength=n) for index, n in zip(indices, shape, strict=True)]
        biases, ridges, used = [np.zeros(side) for side in shape], [5.0, 5.0], [0.0, 0.0]
        residual = values - mean
        for _ in range(SWEEPS):
            for side in (1, 0):
                index, count, old = indices[side], counts[side], biases[side]
                sums = np.bincount(index, residual, len(old)) + count * old
                biases[side] = sums / (count + ridges[side])
                residual -= (biases[side] - old)[index]
                used[side] = float((count / (count + ridges[side])).sum())
                noise = float(residual @ residual) / max(len(values) - sum(used), 1)
                if spread := float(biases[side] @ biases[side]) / used[side]:
                    ridges[side] = min(max(noise / spread, 0.01), 1e6)
            mean += (shift := float(residual.mean()))
            residual -= shift
        variances = noise / (counts[0] + ridges[0]), noise / (counts[1] + ridges[1])
        return cls(mean, biases[0], biases[1], variances, noise)

    def offsets(self, rows: Indices, cols: Indices) -> Floats:
        """The code -1 stands for a stranger."""
        users, items = np.append(self.user_biases, 0.0), np.append(self.item_biases, 0.0)
        offsets: Floats = self.mean + users[rows] + items[cols]
        return offsets

    def restore(self, rows: Indices, cols: Indices, entries: Floats | float = 0.0) -> Floats:
        """Predicted ratings, from a solver's estimate of what the baseline leaves."""
        return np.clip(self.offsets(rows, cols) + entries, *self.span)

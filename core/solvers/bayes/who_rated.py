"""Who rated what is information: people who chose the same films tend to judge them alike."""

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.svd import truncated_svd
from ...problems.entries import Entries

FEATURES = 46
FIRST_PRECISION = 10.0
PRIOR_RATE = 0.1  # precisions are Gamma(1, rate), in units of the ratings' variance


def who_rated_features(entries: Entries, rng: Generator) -> list[Floats]:
    """For users, then items: where each lies in the pattern, its log count, and a constant."""
    counts = [np.maximum(degrees, 1) for degrees in entries.degrees]
    # Adding the mean count stops a few barely connected users from taking over the top vectors.
    by_user, by_item = ((count + count.mean()) ** -0.5 for count in counts)
    pattern = entries.adjoint(by_user[entries.pattern.rows] * by_item[entries.pattern.cols])
    count = min(FEATURES, *entries.shape)
    svd = truncated_svd(pattern, count, rng, tolerance=0.01).top(count)
    return [
        np.column_stack([
            _standardised(vectors * svd.values**2 / count[:, None] ** 0.25),
            _standardised(np.log(count)[:, None]) / 2,
            np.ones(len(count)),
        ])
        for vectors, count in zip((svd.u, svd.v), counts, strict=True)
    ]  # fmt: skip


def _standardised(block: Floats) -> Floats:
    """Centred, with rows of mean square length 1; all zero if it hardly varies."""
    centred: Floats = block - block.mean(axis=0)
    spread = np.linalg.norm(centred)
    varies = spread > 1e-9 * np.linalg.norm(block)
    return centred * (len(block) ** 0.5 / float(spread) if varies else 0.0)


class TasteModel:
    """The Bayesian regression of a factor on the features, one column at a time."""

    def __init__(self, features: Floats, columns: int) -> None:
        # With orthogonal features, every weight can be drawn on its own.
        sizes, rotation = np.linalg.eigh(features.T @ features)
        self._features, self._sizes = features @ rotation, np.maximum(sizes, 0)[:, None]
        self._weight_precisions = np.full(columns, FIRST_PRECISION)
        self.precisions = np.full(columns, FIRST_PRECISION)
        self.means = np.zeros((len(features), columns))

    def draw(self, factor: Floats, rng: Generator) -> None:
        """New prior `means` and `precisions` for the factor."""
        total = self._sizes * self.precisions + self._weight_precisions
        weights = self._features.T @ factor * (self.precisions / total)
        weights += rng.standard_normal(total.shape) / np.sqrt(total)
        self.means = self._features @ weights
        self.precisions = _draw_precisions(factor - self.means, rng)
        self._weight_precisions = _draw_precisions(weights, rng)


def _draw_precisions(deviations: Floats, rng: Generator) -> Floats:
    squares: Floats = np.einsum("ik,ik->k", deviations, deviations)
    return rng.gamma(1 + len(deviations) / 2, 1 / (PRIOR_RATE + squares / 2))

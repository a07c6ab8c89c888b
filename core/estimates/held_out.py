"""How well a method predicted samples that it was not shown."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Indices
from ..problems.subsets import Split
from .protocol import Estimate

ALIKE = 10  # if the columns' spreads differ more, one RMSE would speak only of the widest


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each array has an element for each held-out sample."""

    rows: Indices
    cols: Indices
    values: Floats
    predictions: Floats
    column_means: Floats  # the simplest rival's predictions
    units: Floats  # the standard deviation of the sample's column

    @classmethod
    def of(cls, split: Split, estimate: Estimate) -> Self:
        """For a fit of the split's training samples."""
        rows, cols = split.rows, split.cols
        means, spreads = split.columns.means, split.columns.spreads
        return cls(
            rows, cols, split.values, estimate.predict(rows, cols), means[cols], spreads[cols]
        )

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def rmse(self) -> float:
        return _root_mean_square(self.predictions - self.values)

    @property
    def column_means_rmse(self) -> float:
        return _root_mean_square(self.column_means - self.values)

    @property
    def ratio(self) -> float:
        """Its error over that of column means, with each column in its own standard deviations."""
        own, rival = map(_root_mean_square, self.scaled_errors)
        return _share(own, rival)

    @property
    def median_ratio(self) -> float:
        """The same for the median error, which outliers among the samples do not sway."""
        own, rival = (float(np.median(np.abs(errors))) for errors in self.scaled_errors)
        return _share(own, rival)

    @property
    def scaled_errors(self) -> tuple[Floats, Floats]:
        """Its own, and those of column means."""
        own, rival = self.predictions - self.values, self.column_means - self.values
        return own / self.units, rival / self.units

    def __str__(self) -> str:
        error = f"{self.rmse:.3g}, against {self.column_means_rmse:.3g} for column means"
        if self.units.max() > ALIKE * self.units.min():
            error = (
                f"{self.ratio:.2g} times that of column means, with each column in its own units"
            )
        sentence = f"On {self.count:,} held-out samples its error is {error}"
        if self.median_ratio < self.ratio / 2 and self.ratio > 0.1:
            return f"{sentence}; its median error is {self.median_ratio:.2g} of theirs."
        return f"{sentence}."


def _root_mean_square(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _share(own: float, rival: float) -> float:
    return own / rival if rival else 1.0

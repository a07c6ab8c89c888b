"""An estimate that is kept entry by entry, because it is not of low rank as a whole."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Shape, Singles
from ..linalg.lowrank import ThinSVD
from ..linalg.maps import Dense
from ..linalg.svd import truncated_svd

LEADING = 30


@dataclass(frozen=True, eq=False)
class FullMatrix:
    entries: Singles  # ample for a picture, and twice as many steps fit in a replay

    @property
    def shape(self) -> Shape:
        return self.entries.shape[0], self.entries.shape[1]

    @property
    def rank(self) -> int:
        """As for two factors, the largest rank that this form can hold."""
        return min(self.shape)

    @property
    def nbytes(self) -> int:
        return self.entries.nbytes

    def predict(self, rows: Indices, cols: Indices) -> Floats:
        return self.entries[rows, cols].astype(float)

    def to_array(self) -> Floats:
        return self.entries.astype(float)

    def svd(self) -> ThinSVD:
        """Only the leading triplets: all of them would cost more than a step of the solver."""
        rng = np.random.default_rng(0)
        return truncated_svd(Dense(self.to_array()), LEADING, rng).top(LEADING)

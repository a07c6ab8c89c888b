"""What every kind of estimate can do."""

from typing import Protocol

from ..arrays import Floats, Indices, Shape
from ..linalg.lowrank import ThinSVD


class Estimate(Protocol):
    """What a solver has so far."""

    @property
    def shape(self) -> Shape: ...

    @property
    def rank(self) -> int: ...

    @property
    def nbytes(self) -> int: ...

    def predict(self, rows: Indices, cols: Indices) -> Floats: ...

    def to_array(self) -> Floats: ...

    def svd(self) -> ThinSVD: ...

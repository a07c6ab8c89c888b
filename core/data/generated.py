"""Generated examples, whose truth is known."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..errors import InputError
from ..linalg.lowrank import LowRank, orthonormalise
from ..options import Configurable, Option
from ..problems.sampling import PowerLaw
from .ratings import Ratings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Planted(Configurable):
    """A random matrix of low rank whose entries have a root mean square of 1."""

    rows: Annotated[int, Option("Rows", "The matrix's height.", 2, 5000)] = 200
    columns: Annotated[int, Option("Columns", "The matrix's width.", 2, 5000)] = 200
    rank: Annotated[int, Option("True rank", "The planted matrix's rank.", 1, 50)] = 5
    condition: Annotated[
        float, Option("Condition number", "The largest singular value over the smallest.", 1, 1e4)
    ] = 1.0
    spikiness: Annotated[
        float,
        Option("Spikiness", "0 spreads the matrix evenly; more packs it into a few lines.", 0, 2),
    ] = 0.0

    def draw(self, rng: Generator) -> LowRank:
        if self.rank > min(self.rows, self.columns):
            raise InputError(f"A {self.rows} x {self.columns} matrix cannot have rank {self.rank}.")
        values = np.geomspace(self.condition, 1, self.rank)
        values *= np.sqrt(self.rows * self.columns) / np.linalg.norm(values)
        return LowRank(self._basis(self.rows, rng) * values, self._basis(self.columns, rng))

    def unit(self, matrix: LowRank) -> float:
        """The root mean square of a drawn matrix's entries."""
        return 1.0

    def _basis(self, size: int, rng: Generator) -> Floats:
        weights = rng.permutation(np.arange(1.0, size + 1) ** -self.spikiness)
        return orthonormalise(weights[:, None] * rng.standard_normal((size, self.rank)))[0]


@dataclass(frozen=True, kw_only=True)
class PlantedRegression(Configurable):
    """Correlated predictors, and responses that depend on them through a few factors."""

    rows: Annotated[int, Option("Rows", "How many observations there are.", 5, 2000)] = 80
    predictors: Annotated[int, Option("Predictors", "The columns of X.", 1, 200)] = 30
    responses: Annotated[int, Option("Responses", "The columns of Y.", 1, 100)] = 20
    rank: Annotated[int, Option("True rank", "The rank of the coefficients B.", 1, 20)] = 3
    noise: Annotated[float, Option("Noise, against the signal", "Its size in Y.", 0, 3)] = 0.7

    def draw(self, rng: Generator) -> tuple["pd.DataFrame", "pd.DataFrame", Floats]:
        """X, Y and B."""
        import pandas as pd

        x = rng.standard_normal((self.rows, self.predictors)) + rng.normal(0, 0.5, (self.rows, 1))
        left, right = (
            rng.standard_normal((n, self.rank)) for n in (self.predictors, self.responses)
        )
        b = left @ right.T
        b /= (x @ b).std()
        y = x @ b + rng.normal(0, self.noise, (self.rows, self.responses))
        names = [f"x{n + 1}" for n in range(len(b))], [f"y{n + 1}" for n in range(self.responses)]
        return pd.DataFrame(x, columns=names[0]), pd.DataFrame(y, columns=names[1]), b


def example_ratings(rng: Generator, users: int = 600, items: int = 400) -> Ratings:
    """Half-star ratings from four hidden tastes, biases and noise; a few items are popular."""
    rows, cols = PowerLaw(density=min(0.15, 60 / items), exponent=3.5).draw((users, items), rng)
    tastes = LowRank(rng.normal(0, 0.6, (users, 4)), rng.normal(0, 0.6, (items, 4)))
    biases = rng.normal(0, 0.35, users)[rows] + rng.normal(0, 0.45, items)[cols]
    stars = 3.4 + biases + tastes.predict(rows, cols) + rng.normal(0, 0.5, len(rows))
    return Ratings.from_columns(
        np.char.add("user ", (rows + 1).astype(str)),
        np.char.add("film ", (cols + 1).astype(str)),
        np.clip(np.round(2 * stars) / 2, 0.5, 5),
    )

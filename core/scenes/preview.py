"""The part of a scene's matrix that is worth looking at while it is being solved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices
from ..estimates.posterior import View
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank

CORNER = 100  # rows and columns of a large matrix


@dataclass(frozen=True)
class Film:
    """What a clip's preview has besides. Its pictures are strips, with one frame below another."""

    frames: int
    foreground: Callable[[Floats], Floats]  # from the strip of backgrounds
    matrix: Floats  # some of the pixels, with a column for each frame


@dataclass(frozen=True)
class Preview:
    shape: tuple[int, int]
    view: View  # an estimate's entries in that shape
    span: tuple[float, float]  # the values at the ends of the colour scale
    scale: Literal["tones", "signed", "ordered"]  # a picture's own, about zero, or low to high
    truth: Floats | None = None  # NaN where it is not known
    given: Floats | None = None  # NaN where it is missing
    titles: tuple[str, str, str] = ("Original", "Given", "Error")
    caption: str = ""
    labels: tuple[Sequence[str], Sequence[str]] | None = None  # of the rows, and the columns
    units: Floats | float = 1.0  # turns each column's values into the numbers that are written
    origins: Floats | float = 0.0  # and is then added to them
    error_range: float = 0.25  # as a share of the span
    through: Floats | None = None  # the view is of this matrix times the estimate
    scales: Floats | float = 1.0  # multiplies each column of the view, and so its spread
    finish: Callable[[Floats], Floats] = field(default=lambda values: values)
    levels: dict[str, float] = field(default_factory=dict)  # errors to compare with
    # If the view is a plain part of the matrix, that part's factors. A browser can multiply them.
    factors: Callable[[LowRank], LowRank] | None = None
    film: Film | None = None


def block(rows: Indices, cols: Indices) -> View:
    def view(matrix: Estimate) -> Floats:
        if isinstance(matrix, LowRank):
            return matrix.left[rows] @ matrix.right[cols].T
        entries = matrix.predict(np.repeat(rows, len(cols)), np.tile(cols, len(rows)))
        return entries.reshape(len(rows), len(cols))

    return view


def scattered(
    rows: Indices, cols: Indices, entry_rows: Indices, entry_cols: Indices, values: Floats
) -> Floats:
    """The entries that fall on these rows and columns, with NaN between."""
    grid, places = np.full((len(rows), len(cols)), np.nan), []
    for shown, index in ((rows, entry_rows), (cols, entry_cols)):
        place = np.full(max(shown.max(), index.max()) + 2, -1, np.int16)  # a stranger's -1 too
        place[shown] = np.arange(len(shown))
        places.append(place[index])
    inside = (places[0] >= 0) & (places[1] >= 0)
    grid[places[0][inside], places[1][inside]] = values[inside]
    return grid


def corner(shape: tuple[int, int]) -> tuple[Indices, Indices, str]:
    """The first rows and columns, and a caption if they are not all."""
    rows, cols = (np.arange(min(side, CORNER)) for side in shape)
    caption = f"The top left {len(rows)} × {len(cols)} of {shape[0]} × {shape[1]}."
    return rows, cols, caption if max(shape) > CORNER else ""

"""A picture as a matrix: a row for each row of pixels, holding all of its colours.

The colours thus share their left singular vectors, which is what handling them jointly means.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Indices
from .problem import Problem

WHITE = 255.0  # picture problems are in grey levels


@dataclass(frozen=True, eq=False)
class PictureProblem(Problem):
    channels: int = 1

    @classmethod
    def from_pixels(
        cls, rows: Indices, cols: Indices, values: Floats, shape: tuple[int, ...]
    ) -> Self:
        """From observed pixels; `values` has a row for each, and `shape` is the picture's."""
        channels = shape[2] if len(shape) == 3 else 1
        matrix_cols = (channels * cols[:, None] + np.arange(channels)).ravel()
        matrix_shape = shape[0], shape[1] * channels
        plain = Problem.from_entries(
            rows.repeat(channels), matrix_cols, values.ravel(), matrix_shape
        )
        return cls(plain.operator, plain.measurements, channels)


def as_matrix(picture: Floats) -> Floats:
    return picture.reshape(len(picture), -1)

"""A picture as a matrix: a row for each row of pixels, holding all of its colours.

The colours thus share their left singular vectors, which is what handling them jointly means.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Indices, Singles
from .entries import AllEntries, Entries
from .problem import Problem

WHITE = 255.0  # picture problems are in grey levels
WILDEST = 1e4  # beyond this a value is noise whatever its size, and float32 must hold its square

Tone = TypeVar("Tone", bound=np.generic)


@dataclass(frozen=True, eq=False)
class PictureProblem(Problem):
    channels: int = 1
    neighbours: tuple[np.ndarray, ...] = ()  # in a stack, other frames as pictures, nearest first

    @property
    def kinds(self) -> tuple[str, ...]:
        return "entries", "pictures"

    @property
    def bundle(self) -> int:
        return self.channels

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

    @classmethod
    def from_picture(
        cls, picture: Floats, known: Flags, neighbours: tuple[np.ndarray, ...] = ()
    ) -> Self:
        """From an H x W or H x W x 3 array, of which only the `known` pixels are read."""
        if known.all():
            plain = Problem.from_array(unfolded(picture))
            return cls(plain.operator, plain.measurements, picture.size // known.size, neighbours)
        rows, cols = np.nonzero(known)
        problem = cls.from_pixels(rows, cols, picture[known], picture.shape)
        return replace(problem, neighbours=neighbours)

    def pixels(self) -> tuple[Singles, Flags]:
        """The picture, H x W x C and 0 where unknown, and which pixels are known.

        A pixel that was observed more than once gets its mean.
        """
        shape = self.shape[0], self.shape[1] // self.channels, self.channels
        tones, known = np.clip(self.measurements, -WILDEST, WILDEST), np.ones(shape[:2], bool)
        if not isinstance(self.operator, AllEntries):
            size = self.shape[0] * self.shape[1]
            counts = np.bincount(self._positions, minlength=size)
            tones = np.bincount(self._positions, tones, size) / np.maximum(counts, 1)
            known = counts.reshape(shape)[..., 0] > 0
        return tones.reshape(shape).astype(np.float32), known

    def distance(self, matrix: NDArray[np.floating[Any]]) -> float:
        """||b - A(X)||, for an X that is held entry by entry."""
        everything = isinstance(self.operator, AllEntries)
        seen = matrix.ravel() if everything else matrix.take(self._positions)
        return float(np.linalg.norm(self.measurements - seen))

    @cached_property
    def _positions(self) -> Indices:
        assert isinstance(self.operator, Entries)
        return self.operator.pattern.rows * np.int64(self.shape[1]) + self.operator.pattern.cols


def unfolded(picture: NDArray[Tone]) -> NDArray[Tone]:
    return picture.reshape(len(picture), -1)

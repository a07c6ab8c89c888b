"""A clip as a matrix: a column for each frame, holding its red pixels, its green and its blue."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Shape, Singles
from .entries import AllEntries
from .picture import WILDEST
from .problem import Problem


@dataclass(frozen=True, eq=False)
class ClipProblem(Problem):
    frame_shape: Shape

    @property
    def kinds(self) -> tuple[str, ...]:
        return ("clips",)

    @classmethod
    def from_frames(cls, frames: Floats | Singles) -> Self:
        """From T x 3 x H x W grey levels, with NaN where a pixel is not known."""
        matrix = np.ascontiguousarray(frames.reshape(len(frames), -1).T, float)
        plain = Problem.from_array(matrix)
        return cls(plain.operator, plain.measurements, (frames.shape[2], frames.shape[3]))

    @property
    def is_whole(self) -> bool:
        return isinstance(self.operator, AllEntries)

    def to_array(self) -> Floats:
        return self.measurements.reshape(self.shape).copy() if self.is_whole else super().to_array()

    @cached_property
    def frames(self) -> Singles:
        return self.as_frames(self.to_array().clip(-WILDEST, WILDEST))

    def as_frames(self, matrix: Floats) -> Singles:
        return np.ascontiguousarray(matrix.T, np.float32).reshape(-1, 3, *self.frame_shape)

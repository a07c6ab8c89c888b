"""Cutting a large picture into overlapping tiles, and joining them again without seams."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter

from ..arrays import Flags, Floats
from .smooth_fill import smooth_fill

TILE = 1024  # the longest side of a tile
OVERLAP = 48
SAMPLE, SAMPLE_PIECE = 1024, 128  # sides, in pixels
BLOCK = 16  # pixels to one of the coarse copy
DEEP = 4  # blocks from the nearest known pixel


@dataclass(frozen=True)
class Tile:
    rows: slice
    cols: slice

    def of(self, picture: np.ndarray) -> np.ndarray:
        return picture[self.rows, self.cols]

    def faded_in(self, new: Floats, old: np.ndarray) -> Floats:
        """`new`, fading into the `old` tones of the tiles above and to the left of this one."""
        down, across = (
            np.clip((np.arange(side.stop - side.start) - 7.5) / (OVERLAP - 16), 0, 1)
            if side.start
            else np.ones(side.stop)
            for side in (self.rows, self.cols)
        )
        weights = np.outer(down, across)[..., None]
        return np.asarray(np.where(weights < 1, old + weights * (new - old), new))


def tiles(shape: tuple[int, ...]) -> list[Tile]:
    """In reading order, and about equal in size."""

    def spans(size: int) -> list[slice]:
        count = max(1, -(-(size - OVERLAP) // (TILE - OVERLAP)))
        starts = [(size - OVERLAP) * part // count for part in range(count + 1)]
        return [slice(starts[part], starts[part + 1] + OVERLAP) for part in range(count)]

    return [Tile(rows, cols) for rows in spans(shape[0]) for cols in spans(shape[1])]


def sample(picture: np.ndarray) -> np.ndarray:
    """Pieces from all over the picture, side by side: enough to tell what is wrong with it."""

    def kept(size: int) -> np.ndarray:
        if size <= SAMPLE:
            return np.arange(size)
        starts = np.linspace(0, size - SAMPLE_PIECE, SAMPLE // SAMPLE_PIECE).astype(int)
        return np.ravel(starts[:, None] + np.arange(SAMPLE_PIECE))

    return np.asarray(picture[np.ix_(kept(len(picture)), kept(picture.shape[1]))])


class DeepHoles:
    """A coarse fill for the middle of a huge hole, so that tiles within it agree on something."""

    def __init__(self, picture: np.ndarray, known: Flags) -> None:
        starts = np.arange(0, known.shape[1], BLOCK)
        sums, counts = [], []
        for top in range(0, len(known), BLOCK):  # in strips, to hold no copy of the picture
            seen = known[top : top + BLOCK]
            strip = np.where(seen[..., None], picture[top : top + BLOCK], 0)
            sums.append(np.add.reduceat(strip.sum(axis=0, dtype=float), starts))
            counts.append(np.add.reduceat(seen.sum(axis=0), starts))
        means = np.array(sums) / np.maximum(counts, 1)[..., None]
        self._tones = smooth_fill(means.astype(np.float32), np.array(counts) > 0)
        self._deep = ~maximum_filter(np.array(counts) > 0, 2 * DEEP + 1)

    def pin(self, tile: Tile, tones: Floats, known: Flags) -> tuple[Floats, Flags]:
        """The tile's tones and known pixels, with one pixel given in each of its deep blocks."""
        rows, cols = (
            np.arange(-(-side.start // BLOCK), -(-side.stop // BLOCK))
            for side in (tile.rows, tile.cols)
        )
        down, across = np.nonzero(self._deep[np.ix_(rows, cols)])
        rows, cols = rows[down], cols[across]
        pins = rows * BLOCK - tile.rows.start, cols * BLOCK - tile.cols.start
        tones, known = tones.copy(), known.copy()
        tones[pins], known[pins] = self._tones[rows, cols], True
        return tones, known

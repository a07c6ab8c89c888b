"""A low-rank step along time, for a frame of a stack.

The same small block of every aligned frame makes a matrix, with a column for each frame. Its rank
is 1 if the subject keeps still or fades, and rises as the subject changes. Cutting it at the noise
edge makes the frame a weighted sum of all frames, so what is left of the noise is white and known.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter, uniform_filter

from ...arrays import Floats, Singles
from ...pictures.noise_model import ramp
from .shrinkage import noise_edge

CELL = 8  # pixels a side; a block is 2 x 2 cells
KEPT = 1.0, 1.2  # times the noise edge: from a singular value that is dropped to one kept whole
SPOT = 1.5  # the blur, in pixels, through which a brief spot is sought
SIGNIFICANT = 3.5, 4.5  # standard deviations


def merged(frames: Sequence[Singles], variance: Singles) -> tuple[Singles, Singles]:
    """The first frame with less noise, and the share of its `variance` left at each pixel."""
    result, left = np.empty_like(frames[0]), np.empty_like(frames[0])
    for colour in range(result.shape[2]):
        planes = np.dstack([frame[..., colour] for frame in frames])
        weights = _weights(planes, variance[..., colour])
        removed = planes[..., 0] - np.einsum("ijt,ijt->ij", weights, planes)
        # A faint spot in one frame alone does not raise a whole block's rank. Give it back.
        spread = np.sqrt(uniform_filter(variance[..., colour], 3) / (4 * np.pi * SPOT**2))
        spots = ramp(np.abs(gaussian_filter(removed, SPOT)) / (spread + 1e-6), *SIGNIFICANT)
        spots = uniform_filter(maximum_filter(spots, 5), 3)
        weights *= 1 - spots[..., None]
        weights[..., 0] += spots
        result[..., colour] = planes[..., 0] - (1 - spots) * removed
        left[..., colour] = np.einsum("ijt,ijt->ij", weights, weights)
    return result, left


def _weights(planes: Singles, variance: Singles) -> Singles:
    """H x W x frames: how much of each frame goes into the first."""
    cells = _cells(planes)
    grams = _block_sums(cells.swapaxes(2, 3) @ cells)
    pixels = _block_sums(_cells(np.ones_like(planes[..., :1])).sum(axis=2))
    level = np.sqrt(_block_sums(_cells(variance[..., None]).sum(axis=2)) / pixels)
    edge = level * np.vectorize(noise_edge)(planes.shape[2], pixels)
    squares, vectors = np.linalg.eigh(grams)
    kept = ramp(np.sqrt(np.maximum(squares, 0)) / (edge + 1e-6), *KEPT)
    kept[..., -1] = 1  # what the frames share may be faint, and is for the patches to judge
    weights = np.einsum("ijtk,ijk->ijt", vectors, kept * vectors[:, :, 0]).astype(np.float32)
    # A block lies round a corner of the cells. Blending four of them leaves no seams.
    for axis, side in enumerate(variance.shape):
        corner, rest = np.divmod(np.arange(side), CELL)
        share = np.expand_dims((rest + 0.5).astype("f4") / CELL, (1 - axis, 2))
        weights = (1 - share) * weights.take(corner, axis) + share * weights.take(corner + 1, axis)
    return np.asarray(weights)


def _cells(planes: Singles) -> Floats:
    """Rows of cells x columns of cells x pixels x planes, with zeros beyond the picture."""
    margins = [(0, -side % CELL) for side in planes.shape[:2]]
    whole = np.pad(planes, [*margins, (0, 0)])
    rows, cols = len(whole) // CELL, whole.shape[1] // CELL
    cells = whole.reshape(rows, CELL, cols, CELL, -1).swapaxes(1, 2)
    return cells.astype(float, order="C").reshape(rows, cols, CELL**2, -1)


def _block_sums(cells: Floats) -> Floats:
    """Over the cells that meet at each corner."""
    wider = np.pad(cells, [(1, 1), (1, 1), *[(0, 0)] * (cells.ndim - 2)])
    return wider[1:, 1:] + wider[1:, :-1] + wider[:-1, 1:] + wider[:-1, :-1]

"""Estimating the level of white noise, even where most pixels are missing.

The picture is cut into small cells and a cubic surface is fitted to the known pixels of each.
What the fit leaves is noise and fine detail, so the quietest cells tell the level. A cell is
judged quiet by its neighbours: judging it by itself would favour cells whose noise is low by luck.
"""

import numpy as np
from scipy.ndimage import binary_dilation, correlate

from ..arrays import Flags, Floats, Shape
from ..problems.picture import WHITE
from .clipping import Tones, variance_left
from .colours import to_opponent
from .noise_model import ramp

KNOWN_PER_CELL = 24
QUIET_SHARE, FEWEST_QUIET = 0.08, 100  # of the cells
FINE_DETAIL = 0.25  # the energy of a texture's finest detail, against its cubic terms' excess
TEXTURED = 0.4, 0.8  # an excess of such a share of the rest is unlike white noise
# Every photograph has some grain, which is part of its look. Between these levels it comes to
# count as noise: if it is like white noise, and if it is like texture.
GRAIN, TEXTURE = (2.0, 4.0), (6.0, 12.0)


def above_grain(level: Floats | float) -> Floats:
    """The share of fine noise of this level that is taken out."""
    return ramp(level, *GRAIN)


def estimate_sigma(picture: Tones, known: Flags, clipped: bool) -> float:
    """The level before any clipping; 0 if the picture (H x W x C) is clean or too small to tell."""
    cell = _cell_shape(known)
    weights = _cells(known[..., None], cell).astype(float)
    tones = _cells(to_opponent(picture.astype(np.float32)), cell) * weights
    squares, freedom = _misfits(tones, weights, cell, degree=3)
    coarser, coarser_freedom = _misfits(tones, weights, cell, degree=2)
    # A drawing, a border or a burnt-out sky has no noise to measure, and nor have its edges.
    blank = (freedom > 0) & (squares.sum(axis=2) < 1e-3 * freedom)
    usable = (freedom > 0) & ~binary_dilation(blank, np.ones((3, 3), bool))
    if usable.sum() < max(4, 0.2 * np.count_nonzero(freedom)):
        return 0.0
    shares = usable.astype(float)
    if clipped:
        cut = _cells((picture <= 0) | (picture >= WHITE), cell) * weights
        cut = cut.sum(axis=2) / np.maximum(weights.sum(axis=2), 1)
        shares *= np.maximum(variance_left(cut).mean(axis=2), 1e-3)

    def level(channels: slice) -> tuple[float, float]:
        """With how much of it is believed to be noise."""
        fine, coarse = (each[..., channels].mean(axis=2) for each in (squares, coarser))
        quiet = _quiet_cells(fine, freedom, shares)
        rest = fine[quiet].sum() / (freedom * shares)[quiet].sum()
        # Noise is as strong in the cubic terms as in the rest; texture is far stronger there.
        terms = ((coarser_freedom - freedom) * shares)[quiet].sum()
        excess = (coarse - fine)[quiet].sum() / terms - rest if terms else 0.0
        doubt = 2 * rest * np.sqrt(2 / max(terms, 1))
        sigma = float(np.sqrt(max(rest - FINE_DETAIL * max(excess - doubt, 0), 0.45 * rest)))
        textured = ramp((excess - doubt) / max(rest, 1e-9), *TEXTURED)
        return sigma, float((1 - textured) * above_grain(sigma) + textured * ramp(sigma, *TEXTURE))

    brightness, belief = level(slice(0, 1))
    if picture.shape[2] == 1 or not brightness:
        return belief * brightness
    # Colour differences hold less detail, so they tell the level better, unless they are far
    # quieter than the brightness: then the noise is grey, or a JPEG has smoothed its colour.
    colour, colour_belief = level(slice(1, 3))
    share = float(ramp(colour / brightness, 0.5, 0.75))
    return share * colour_belief * colour + (1 - share) * belief * brightness


def _cell_shape(known: Flags) -> Shape:
    """Square, but long and thin in a thin picture."""
    side = min(int(np.ceil(np.sqrt(KNOWN_PER_CELL / known.mean()))), 24)
    width = min(side**2 // min(side, len(known)), known.shape[1])
    return min(side**2 // width, len(known)), width


def _cells(picture: np.ndarray, cell: Shape) -> np.ndarray:
    """Rows of cells x columns of cells x pixels x channels."""
    rows, cols = len(picture) // cell[0], picture.shape[1] // cell[1]
    blocks = picture[: rows * cell[0], : cols * cell[1]].reshape(rows, cell[0], cols, cell[1], -1)
    return blocks.swapaxes(1, 2).reshape(rows, cols, cell[0] * cell[1], -1)


def _misfits(tones: Floats, weights: Floats, cell: Shape, degree: int) -> tuple[Floats, Floats]:
    """For each cell, each channel's sum of squared residuals, and their degrees of freedom."""
    down, across = (np.linspace(-1, 1, side) for side in cell)
    terms = [
        np.outer(down**a, across**b).ravel()
        for a in range(min(degree + 1, cell[0]))
        for b in range(min(degree + 1 - a, cell[1]))
    ]
    basis, count = np.linalg.qr(np.transpose(terms))[0], len(terms)
    fit = basis.T @ tones
    partial = weights.min(axis=(2, 3)) == 0  # only there is the basis not orthonormal
    pairs = (basis[:, :, None] * basis[:, None]).reshape(len(basis), -1)
    normal = (weights[partial][..., 0] @ pairs).reshape(-1, count, count)
    fit[partial] = np.linalg.solve(normal + 1e-9 * np.eye(count), fit[partial])
    residuals = tones - basis @ fit * weights
    squares = np.einsum("ijpc,ijpc->ijc", residuals, residuals)
    return squares, np.maximum(weights.sum(axis=(2, 3)) - count, 0)


def _quiet_cells(squares: Floats, freedom: Floats, shares: Floats) -> Flags:
    """`shares` is how much of the noise's variance each cell has kept; 0 leaves the cell out."""
    usable, ring = shares > 0, np.ones((5, 5))
    ring[2, 2] = 0
    energy, room = (
        correlate(each, ring, mode="constant") for each in (squares * usable, freedom * shares)
    )
    loudness = np.where(usable, (energy + 1e-3) / (room + 1e-12), np.inf)
    count = min(max(FEWEST_QUIET, int(QUIET_SHARE * usable.sum())), int(usable.sum()))
    quiet = loudness <= np.partition(loudness, count - 1, axis=None)[count - 1]
    # A quiet neighbourhood can still hold an edge: leave out what noise would not explain.
    typical = np.median(squares[quiet] / (freedom * shares)[quiet])
    return np.asarray(quiet & (squares <= typical * (freedom + 6 * np.sqrt(2 * freedom) + 6)))

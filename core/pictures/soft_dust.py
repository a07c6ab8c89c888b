"""Finding dust that is out of focus: round, colourless spots on an even ground."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..arrays import Flags, Singles
from .smooth_fill import halved, smooth_fill

WIDTHS = 1.3, 1.85  # of the spots sought, as standard deviations; and so on in halved copies
HALVINGS = 3
RIM = 3.0  # widths from a spot's middle to clean ground
FAINTEST = 14  # grey levels
DEEPEST = 320  # grey levels, halved with the picture: blur makes a wide spot faint
UNEVEN = 0.12  # how much the ground may vary, as a share of the spot's depth
ALONE = 13  # times the size of the bumps nearby
AMONG_DUST = 5  # the same, for a deep spot in a picture that is known to be dusty
PLAIN = 40  # grey levels: only deeper spots show that a picture is dusty
NIGHT = 50  # grey levels: on darker ground a bright spot is a star, a lamp or a dyed cell
BARE = 3  # grey levels, by which even a bare ground varies
FEWEST = 10  # spots; fewer are taken for part of the picture
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_CIRCLE = np.array([np.sin(_ANGLES), np.cos(_ANGLES)])


class Spot(NamedTuple):
    row: float
    col: float
    radius: float
    depth: float  # in grey levels


def has_soft_dust(picture: Singles, known: Flags, sigma: float) -> bool:
    """Whether such spots lie all over a picture that is of something else."""
    if known.mean() < 0.8 or np.median(picture[known]) < NIGHT:
        return False
    spots = _spots(picture, known, sigma, ALONE)
    places = np.array([spot[:2] for spot in spots if spot.depth > PLAIN]).reshape(-1, 2)
    parts = np.unique(4 * places // known.shape, axis=0)
    if len(places) < FEWEST or len(parts) < 8:
        return False
    # On a bare ground, as with beads on a slide or dots on a cloth, the spots are the subject.
    ground = ndimage.median_filter(smooth_fill(picture, known)[::4, ::4].mean(axis=2), 7)
    shapes = np.abs(ground - ndimage.gaussian_filter(ground, 4))
    return bool(np.quantile(shapes, 0.95) > BARE + sigma / 3)


def find_soft_dust(picture: Singles, known: Flags, sigma: float) -> Flags:
    return known & _covered(_spots(picture, known, sigma, AMONG_DUST), known.shape)


def _spots(picture: Singles, known: Flags, sigma: float, alone: float) -> list[Spot]:
    picture, spots = smooth_fill(picture, known), list[Spot]()
    for halvings in range(HALVINGS + 1):
        zoom = 2**halvings
        for width in WIDTHS:
            for row, col, depth in _middles(picture, width, sigma / zoom, alone):
                down, across = (zoom * (place + 0.5) - 0.5 for place in (row, col))
                if depth * zoom <= DEEPEST:
                    spots.append(Spot(down, across, zoom * RIM * width, depth))
        picture = halved(picture, np.ones(picture.shape[:2], bool))[0]
    # A spot is found at several widths, and the narrowest that clears it is enough.
    taken, distinct = np.zeros_like(known), []
    for spot in spots:
        if not taken[
            min(round(spot.row), len(known) - 1), min(round(spot.col), known.shape[1] - 1)
        ]:
            distinct.append(spot)
            _mark(taken, spot)
    return distinct


def _middles(
    picture: Singles, width: float, sigma: float, alone: float
) -> Iterator[tuple[int, int, float]]:
    smooth = ndimage.gaussian_filter(picture, (0.5 * width, 0.5 * width, 0))
    grey = smooth.mean(axis=2)
    noise = sigma / (np.sqrt(np.pi) * width)  # what the smoothing leaves
    bumps = np.abs(
        ndimage.gaussian_filter(grey, width / 2) - ndimage.gaussian_filter(grey, 2 * width)
    )
    rows, cols = np.nonzero((bumps == ndimage.maximum_filter(bumps, 5)) & (bumps > FAINTEST / 3))
    middles = np.array([rows, cols])[..., None]

    def around(plane: Singles, widths: float) -> Singles:
        points = middles + widths * width * _CIRCLE[:, None]
        return np.asarray(ndimage.map_coordinates(plane, points, order=1, mode="mirror"))

    def unevenness(ring: Singles) -> Singles:
        """Apart from a slope."""
        level = ring - ring.mean(axis=1, keepdims=True)
        return np.asarray((level - level @ _CIRCLE.T @ _CIRCLE * 2 / len(_ANGLES)).std(axis=1))

    rim, beyond = around(grey, RIM), around(grey, 1.4 * RIM)
    ground = rim.mean(axis=1)
    depth = grey[rows, cols] - ground
    size, allowed = np.abs(depth), np.hypot(UNEVEN * depth, noise)
    grounds = np.transpose([around(plane, RIM).mean(axis=1) for plane in smooth.transpose(2, 0, 1)])
    # Dust hides what is behind it, so it has less colour than the ground, never more.
    tint = np.ptp(smooth[rows, cols], axis=1) - np.ptp(grounds, axis=1)
    nearby = (around(bumps, 1.5 * RIM) + around(bumps, 2 * RIM)).mean(axis=1) / 2
    found = (
        (size > FAINTEST + 8 * noise)
        & (bumps[rows, cols] > np.where(size > PLAIN, alone, ALONE) * nearby)
        & (np.maximum(unevenness(rim), unevenness(beyond) / 1.5) < allowed)
        & (np.abs(beyond.mean(axis=1) - ground) < allowed)
        & (unevenness(around(grey, 1)) < allowed)  # it is round
        & (tint < 0.1 * size + 3 * noise)
        & ((depth < 0) | (ground > NIGHT))
    )
    return zip(rows[found].tolist(), cols[found].tolist(), size[found].tolist(), strict=True)


def _covered(spots: list[Spot], shape: tuple[int, ...]) -> Flags:
    flags = np.zeros(shape, bool)
    for spot in spots:
        _mark(flags, spot)
    return flags


def _mark(flags: Flags, spot: Spot) -> None:
    top, left = (max(int(middle - spot.radius), 0) for middle in spot[:2])
    box = flags[top : int(spot.row + spot.radius) + 1, left : int(spot.col + spot.radius) + 1]
    rows, cols = np.indices(box.shape)
    box |= np.hypot(rows + top - spot.row, cols + left - spot.col) <= spot.radius

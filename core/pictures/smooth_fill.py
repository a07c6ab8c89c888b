"""A first guess at missing pixels: each becomes about the mean of its neighbours."""

import numpy as np
from scipy.ndimage import uniform_filter

from ..arrays import Flags, Singles

SWEEPS = 4


def halved(picture: Singles, known: Flags) -> tuple[Singles, Singles]:
    """The mean of the known pixels in each 2 x 2 block, and how many there are."""

    def sums(values: Singles) -> Singles:
        even = np.pad(values, [(0, len(known) % 2), (0, known.shape[1] % 2), (0, 0)], mode="edge")
        return even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]

    weights = known[..., None].astype(np.float32)
    counts = sums(weights)
    return sums(picture * weights) / counts.clip(min=1), counts[..., 0]


def doubled(small: Singles, shape: tuple[int, ...]) -> Singles:
    blocks = small.repeat(2, axis=0).repeat(2, axis=1)[: shape[0], : shape[1]]
    return np.asarray(uniform_filter(blocks, (3, 3, 1)), np.float32)


def smooth_fill(picture: Singles, known: Flags) -> Singles:
    """Fill a copy of half the size first, so that a wide hole takes no more sweeps than a dot."""
    if known.all() or not known.any():
        return picture
    small, counts = halved(picture, known)
    guess = doubled(smooth_fill(small, counts > 0), picture.shape)
    for _ in range(SWEEPS):
        guess = uniform_filter(np.where(known[..., None], picture, guess), (3, 3, 1))
    return np.where(known[..., None], picture, guess)

"""Each pixel's own noise: its variance in brightness, and in colour."""

from itertools import pairwise

import numpy as np

from ..arrays import Singles
from .detection import squares
from .medians import middle, quantile
from .regions import blur

LEAST_NOISE = 2.5, 1.5  # grey levels, in brightness and in colour: compression alone does as much
LIGHT_NOISE = 0.02, 0.01  # and these shares of the brightness, as light is never quite steady


def rough_noise(misfits: Singles, scene: Singles) -> Singles:
    """Before it is known where the objects are."""
    flat = misfits.reshape(len(misfits), 3, -1)
    zero = np.zeros_like(flat[0])
    sizes = quantile(np.stack([squares(each, zero) for each in flat]), 1 / 3)
    # Leaves differ from each frame to the next. Someone who stands still does not.
    changes = quantile(np.stack([squares(*pair) for pair in pairwise(flat)]), 1 / 3)
    # A third of a bell curve's squares are below 0.185 of its variance.
    variances = np.nan_to_num(np.fmin(sizes, changes)).reshape(2, *scene.shape[1:]) / 0.185
    counts = np.count_nonzero(~np.isnan(misfits[:, 0]), axis=0).astype(np.float32) - 1
    return smoothed_noise(variances * counts.clip(0), counts, scene)


def smoothed_noise(totals: Singles, counts: Singles, scene: Singles) -> Singles:
    """Variances from sums of squares, shared among neighbours and never too small."""
    counts = blur(counts.clip(0), 1)
    brightness, variances = scene.mean(axis=0), []
    for total, least, share in zip(totals, LEAST_NOISE, LIGHT_NOISE, strict=True):
        total = blur(total, 1)
        usual = middle((total / counts.clip(1)).ravel()[::7])
        variances.append((total + usual) / (counts + 1) + least**2 + (share * brightness) ** 2)
    return np.stack(variances).astype(np.float32)

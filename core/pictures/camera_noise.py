"""The level of a camera's noise, which its processing has turned from white to blotchy.

Demosaicing and JPEG take the noise out of the finest detail, where `noise_level` looks for it. It
is still there at a few pixels' scale, and three things tell it from texture there: its spectrum
levels off, it dies away in the finest detail, and all the picture's quiet parts have as much of it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn

from ..arrays import Flags, Singles
from .colours import to_opponent

BLOCK = 16
BAND = np.digitize(np.hypot(*np.ogrid[:BLOCK, :BLOCK]), [1.9, 3.7, 6.5, 11])  # of each cosine
FEWEST_BLOCKS, QUIET_SHARE = 400, 0.1
TONES = 20, 235  # nearer to black or white, clipping has flattened the noise
# The three signs, each a ratio that noise keeps below: for a camera, then for grain in a JPEG.
SIGNS = np.array([[1.7, 0.34, 1.6], [1.2, 0.75, 1.2]])
LEAST, LEAST_WITH_HOLES, MOST = 4.5, 12.0, 25.0  # grey levels; anything stronger is texture


def camera_sigma(picture: Singles, known: Flags, holes: bool) -> float:
    """The level of white noise that is as strong in the blotches; 0 if there are none."""
    if min(known.shape) < BLOCK:
        return 0.0
    usable = _blocks(known).all(axis=(2, 3))
    tones = _blocks(picture)[..., ::4, ::4].mean(axis=(3, 4))
    usable &= (tones.mean(axis=2) > TONES[0]) & (tones.max(axis=2) < TONES[1])
    if usable.sum() < FEWEST_BLOCKS:
        return 0.0
    power = dctn(_blocks(to_opponent(picture)[..., 0])[usable], axes=(1, 2), norm="ortho") ** 2
    bands = np.column_stack([power[:, band == BAND].mean(axis=1) for band in (1, 2, 3, 4)])
    loudness = bands @ [0.3, 0.7, 1, 0]
    quiet = loudness <= np.quantile(loudness, QUIET_SHARE)
    coarse, middle, _, fine = np.sqrt(np.median(bands[quiet], axis=0))
    quietest, quietish = np.sqrt(np.quantile(loudness, [0.02, 0.12]))
    if not (LEAST_WITH_HOLES if holes else LEAST) < coarse < MOST or not middle * quietest:
        return 0.0
    signs = np.array([coarse / middle, fine / middle, quietish / quietest])
    return float(coarse) if (signs < SIGNS).all(axis=1).any() else 0.0


def _blocks(array: np.ndarray) -> np.ndarray:
    """Rows of blocks x columns of blocks (x colours) x a block's pixels. They overlap by half."""
    return sliding_window_view(array, (BLOCK, BLOCK), (0, 1))[:: BLOCK // 2, :: BLOCK // 2]

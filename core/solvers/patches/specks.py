"""Finding dust and salt-and-pepper, so that they can be treated as missing pixels."""

import numpy as np
from scipy import ndimage

from ...arrays import Flags
from ...linalg.lanes import Singles
from ...problems.picture import WHITE
from .smooth_fill import smooth_fill

AROUND = np.ones((3, 3), bool)
JUMP = 50  # grey levels, beyond the noise
LARGEST_SPECK = 30  # pixels
FEWEST = 0.0005  # of the pixels: below this share, specks are taken for part of the picture


def has_specks(picture: Singles, known: Flags, sigma: float) -> bool:
    """Whether many small spots stand out with sharp edges, which nothing seen through a lens has.

    Print and line drawings are sharp too, but mostly in strokes rather than spots.
    """
    if _salt_and_pepper(picture, known, sigma).any():
        return True
    spots, outliers, jumps = _spots(picture, known, sigma)
    rim = ndimage.maximum_filter(jumps * ~outliers, 3)
    sharp = spots & (jumps > 1.5 * JUMP) & (rim < 0.15 * jumps + 3 * sigma)
    return bool(sharp.sum() > max(8, FEWEST * known.sum(), 0.3 * outliers.sum()))


def find_specks(picture: Singles, known: Flags, sigma: float) -> Flags:
    salt = _salt_and_pepper(picture, known, sigma)
    if salt.any():
        return salt
    spots = _spots(picture, known, sigma)[0]
    # With the worst out of the way, the medians are truer and reveal the rest.
    return spots | _spots(picture, known & ~spots, sigma)[0]


def _salt_and_pepper(picture: Singles, known: Flags, sigma: float) -> Flags:
    """Pixels thrown to pure black or white, if lone ones are common; otherwise none."""
    ends = [(picture == end) & known[..., None] for end in (0, WHITE)]
    extreme = ends[0] | ends[1]
    none = np.zeros_like(known)
    if extreme.sum() <= max(8, FEWEST * known.sum()):
        return none
    # Where one of them fills the neighbourhood, it is the picture's own black or white.
    seen = np.maximum(ndimage.uniform_filter(known.astype(np.float32), 7), 1e-3)[..., None]
    dark, light = (ndimage.uniform_filter(e.astype(np.float32), (7, 7, 1)) / seen for e in ends)
    suspects = (ends[0] & (dark - light < 0.45)) | (ends[1] & (light - dark < 0.45))
    trusted = known & ~suspects.any(axis=2)
    if not trusted.any():
        return none
    jumps = np.abs(picture - smooth_fill(picture, trusted))
    lone = np.zeros_like(extreme)
    for end in ends:
        lone |= end & (ndimage.uniform_filter(end.astype(np.float32), (3, 3, 1)) < 1.5 / 9)
    stark = suspects & (jumps > JUMP + 3 * sigma)
    if (lone & stark).any(axis=2).sum() <= max(8, FEWEST * known.sum(), 0.01 * stark.sum()):
        return none
    return np.asarray((suspects & (jumps > 2 * sigma + 2)).any(axis=2))


def _spots(picture: Singles, known: Flags, sigma: float) -> tuple[Flags, Flags, Singles]:
    """The outliers in small clumps, all the outliers, and each pixel's distance from its median."""
    filled = smooth_fill(picture, known)
    jumps = np.abs(filled - _median(filled)).max(axis=2)
    spread = _median(jumps[..., None])[..., 0]
    outliers = known & (jumps > JUMP / 2 + 2 * sigma + 3 * spread)
    clumps, _ = ndimage.label(outliers, AROUND)
    return outliers & (np.bincount(clumps.ravel()) <= LARGEST_SPECK)[clumps], outliers, jumps


def _median(picture: Singles) -> Singles:
    """Of seven pixels down, then of seven across: near the 7 x 7 median, and far quicker."""
    for axis in (0, 1):
        padded = np.pad(picture.swapaxes(0, axis), ((3, 3), (0, 0), (0, 0)), mode="reflect")
        rows = [padded[shift : len(padded) - 6 + shift] for shift in range(7)]
        for last in range(6, 2, -1):  # bubble the four largest to the end
            for i in range(last):
                rows[i : i + 2] = np.minimum(*rows[i : i + 2]), np.maximum(*rows[i : i + 2])
        picture = rows[3].swapaxes(0, axis)
    return picture

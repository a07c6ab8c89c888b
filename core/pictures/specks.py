"""Finding dust and salt-and-pepper, so that they can be treated as missing pixels."""

import numpy as np
from scipy import ndimage

from ..arrays import Flags, Singles
from ..problems.picture import WHITE
from .smooth_fill import smooth_fill

JUMP = 50  # grey levels, beyond the noise
WINDOWS = 5, 11  # sides of the medians that small and large specks stand out from
FEWEST = 0.0005  # of the pixels: below this share, specks are taken for part of the picture


def has_specks(picture: Singles, known: Flags, sigma: float) -> bool:
    """Whether many small spots stand out with sharp edges, which nothing seen through a lens has.

    Print and line drawings are sharp too, but mostly in strokes rather than spots.
    """
    if _has_salt_and_pepper(picture, known, sigma):
        return True
    for window in WINDOWS if known.mean() > 0.8 else ():
        spots, outliers, jumps = _spots(picture, known, sigma, window)
        rim = _largest_neighbour(jumps * ~outliers)
        sharp = spots & (jumps > 1.5 * JUMP) & (rim < 0.15 * jumps + 3 * sigma)
        if sharp.sum() > max(8, FEWEST * known.sum(), 0.3 * outliers.sum()) and _scattered(sharp):
            return True
    return False


def find_specks(picture: Singles, known: Flags, sigma: float) -> Flags:
    specks = np.zeros_like(known)
    if _has_salt_and_pepper(picture, known, sigma):
        specks = _salt_and_pepper(picture, known, sigma)
        if np.array_equal(specks, known):  # nothing would be left to repair them from
            return np.zeros_like(known)
        if not has_specks(picture, known & ~specks, sigma):
            return specks
    # With the worst out of the way, the medians are truer and reveal the rest.
    for window in (*WINDOWS[::-1], *WINDOWS) if known.mean() > 0.5 else ():
        specks |= _spots(picture, known & ~specks, sigma, window)[0]
    return specks


def _scattered(flags: Flags) -> bool:
    """Whether they turn up in most parts of the picture, as dust would."""
    rows, cols = np.nonzero(flags)
    return len(np.unique(6 * rows // len(flags) * 6 + 6 * cols // flags.shape[1])) > 20


def _has_salt_and_pepper(picture: Singles, known: Flags, sigma: float) -> bool:
    """Whether pure black or white pixels often stand alone, unlike all their neighbours."""
    enough = max(8, FEWEST * known.sum())
    surrounded = known & (ndimage.uniform_filter(known.astype(np.float32), 3) > 3.5 / 9)
    lone = np.zeros_like(known)
    for plane in picture.transpose(2, 0, 1):
        for tones in (plane, WHITE - plane):
            if np.any(pure := surrounded & (tones == WHITE)):
                lone |= pure & (_largest_neighbour(tones * known) < WHITE - JUMP - 3 * sigma)
    return bool(lone.sum() > enough)


def _salt_and_pepper(picture: Singles, known: Flags, sigma: float) -> Flags:
    ends = [(picture == end) & known[..., None] for end in (0, WHITE)]
    seen = np.maximum(ndimage.uniform_filter(known.astype(np.float32), 7), 1e-3)[..., None]
    dark, light = (ndimage.uniform_filter(e.astype(np.float32), (7, 7, 1)) / seen for e in ends)
    # Where one of them fills the neighbourhood, it is the picture's own black or white.
    suspects = (ends[0] & (dark - light < 0.45)) | (ends[1] & (light - dark < 0.45))
    whole = ends[0].all(axis=2) | ends[1].all(axis=2)
    if suspects[whole].sum() > 0.7 * suspects.sum():  # a pixel's colours were spoilt together
        suspects &= whole[..., None]
    jumps = np.abs(picture - smooth_fill(picture, known & ~suspects.any(axis=2)))
    return np.asarray((suspects & (jumps > 2 * sigma + 2)).any(axis=2))


def _spots(
    picture: Singles, known: Flags, sigma: float, window: int
) -> tuple[Flags, Flags, Singles]:
    """The outliers in small clumps, all the outliers, and each pixel's distance from its median."""
    planes = np.ascontiguousarray(smooth_fill(picture, known).transpose(2, 0, 1))
    jumps = np.max([np.abs(plane - _median(plane, window)) for plane in planes], axis=0)
    outliers = known & (jumps > JUMP / 2 + 2 * sigma + 3 * _median(jumps, window))
    clumps, _ = ndimage.label(outliers, np.ones((3, 3)))
    small = np.bincount(clumps.ravel()) <= 0.4 * window**2
    return outliers & small[clumps], outliers, jumps


def _largest_neighbour(plane: Singles) -> Singles:
    edged = np.pad(plane, 1)
    sides = np.maximum(edged[:, :-2], edged[:, 2:])
    threes = np.maximum(sides, edged[:, 1:-1])
    return np.maximum(np.maximum(threes[:-2], threes[2:]), sides[1:-1])


def _median(plane: Singles, window: int) -> Singles:
    """Along the columns and then the rows: near the median over a square, and far quicker."""
    for _ in range(2):
        edged = np.pad(plane, ((window // 2,) * 2, (0, 0)), mode="reflect")
        rows = [edged[shift : shift + len(plane)] for shift in range(window)]
        for last in range(window - 1, window // 2 - 1, -1):  # bubble the larger half to the end
            for i in range(last):
                rows[i : i + 2] = np.minimum(*rows[i : i + 2]), np.maximum(*rows[i : i + 2])
        plane = np.ascontiguousarray(rows[window // 2].T)
    return plane

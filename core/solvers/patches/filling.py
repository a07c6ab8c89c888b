"""The passes that fill in missing pixels."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import binary_erosion

from ...arrays import Flags, Singles
from ...pictures.smooth_fill import doubled, halved, smooth_fill
from .passes import Pass

PASSES = (Pass(10, 8, group=48), Pass(8, 7, group=48), Pass(6, 5, group=48))  # in rotation
TURNS = 21
FIRST_LEVEL, LAST_LEVEL = 40.0, 3.0  # a high cut carries edges into the holes, a low one detail
PULL, MOMENTUM = 1.4, 0.5  # both hurry the holes along
DOUBT = 0.8  # how far the noise, spread over all pixels, weakens the pull
AVERAGED = 3
REACH = 3  # pixels into a hole that the passes can carry an edge


def fill(
    picture: Singles, known: Flags, sigma: float, largest_rank: int, start: Singles
) -> Iterator[tuple[Singles, float]]:
    """After each pass, the picture and its groups' mean rank. Noise is taken out on the way."""
    estimate = before = start
    weights = known[..., None].astype(np.float32)
    recent: deque[Singles] = deque(maxlen=AVERAGED)
    share = float(known.mean())
    first, last = max(FIRST_LEVEL, sigma), max(LAST_LEVEL, 0.3 * sigma)
    for turn, level in enumerate(np.geomspace(first, last, TURNS).tolist()):
        ahead = estimate + MOMENTUM * (estimate - before)
        pull = PULL * level**2 / (level**2 + DOUBT * share * sigma**2)
        moved = ahead + pull * weights * (picture - ahead)
        before, each = estimate, PASSES[turn % len(PASSES)]
        only = None if sigma else ~known
        estimate, rank = each.apply(moved, estimate, [level**2], turn, largest_rank, only)
        recent.append(estimate)
        result = np.mean(recent, axis=0) if turn == TURNS - 1 else estimate
        yield (result if sigma else np.where(known[..., None], picture, result)), rank


def first_guess(picture: Singles, known: Flags, largest_rank: int) -> Singles:
    """A wide hole is narrow in a copy of half the size, so repair that first."""
    smooth = smooth_fill(picture, known)
    deep = binary_erosion(~known, np.ones((3, 3), bool), REACH)
    if not deep.any() or min(known.shape) < 64 or known.mean() < 0.4:
        return smooth
    small, counts = halved(picture, known)
    seen = counts > 1
    *_, (small, _) = fill(small, seen, 0, largest_rank, first_guess(small, seen, largest_rank))
    return np.where(known[..., None], picture, doubled(small, picture.shape))

"""The passes that take noise out."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from ...arrays import Flags, Singles
from ...pictures.clipping import ClippedNoise
from ...pictures.colours import from_opponent
from ...pictures.noise_model import TONES, NoiseModel, whiteness
from .along_time import merged
from .passes import Pass
from .whitening import Whitening

# Large patches first, which can be matched through heavy noise; then small ones, for the detail.
PASSES = (
    Pass(10, 8, together=False),
    Pass(9, 6, together=False),
    Pass(8, 6, together=False),
    Pass(7, 5, together=False),
    Pass(6, 5, together=False),
    Pass(6, 4),
    Pass(5, 4),
    Pass(4, 4),
)
FEEDBACK = 0.13  # of what has been taken out is put back before each pass
FIRST_CUT, LATER_CUT = 0.66, 0.39  # of the noise edge: the passes share the work
LEAST_LEFT = 0.1  # of the noise's variance is taken to be still there
AVERAGED = 3
# The level of noise that is not white is known only roughly, and the mean of the results for two
# levels is safer than either. The first pass is the result for a lower one, and gets this share.
DOUBT = 0.2
WORTH_MERGING = 0.7  # the most of the noise's variance that merging frames may leave


def denoise(
    frames: Sequence[Singles], known: Flags, noise: NoiseModel, largest_rank: int
) -> Iterator[tuple[Singles, float]]:
    """After each pass, the first frame and its groups' mean rank. Holes must hold a first guess.

    The other frames, aligned and nearest first, are merged with it. If that gains little, two
    lend their patches instead: they lie side by side with the first, as one picture.
    """
    whitening, width = Whitening(noise.spectrum, known.shape), known.shape[1]
    frames, variance = _whitened(frames, whitening, noise)
    noisy = estimate = np.hstack(frames)
    recent: deque[Singles] = deque(maxlen=AVERAGED)
    weights = np.ones((*noisy.shape[:2], 1), np.float32)
    weights[:, :width, 0] = known
    doubt = DOUBT * float(1 - whiteness(noise.spectrum[0]))
    for turn, each in enumerate(PASSES):
        removed = weights * (noisy - estimate)
        start = np.asarray(estimate + FEEDBACK * removed, np.float32)
        if turn == 0:
            guide, left = start[..., :1], FIRST_CUT**2 * variance
        else:
            if noise.clipped and turn == 1:
                shares = ClippedNoise(noise.sigma).variance_shares(from_opponent(estimate))
                variance = variance * shares.mean(axis=2, keepdims=True, dtype=np.float32)
            gone = ((1 - FEEDBACK) * removed) ** 2 + (1 - weights) * (0.7 * variance)
            guide, left = start, LATER_CUT**2 * (variance - gone)
        least = LEAST_LEFT * LATER_CUT**2 * variance
        estimate, rank = each.apply(
            start, guide, (left, least), turn, largest_rank, frames=len(frames)
        )
        recent.append(estimate[:, :width])
        result = recent[-1]
        if turn == 0:
            gentle = result
        elif each is PASSES[-1]:
            # The last passes err in different ways, so their mean is better than any of them.
            result = (1 - doubt) * np.mean(recent, axis=0) + doubt * gentle
        yield whitening.undo(result), rank


def _whitened(
    frames: Sequence[Singles], whitening: Whitening, noise: NoiseModel
) -> tuple[list[Singles], Singles]:
    """The frames to take patches from, and their noise's variance, side by side."""
    white = [whitening.apply(frame) for frame in frames]
    variances = [whitening.level**2 * _variance_shares(frame, noise) for frame in frames[:3]]
    if len(frames) > 1:
        together, left = merged(white, variances[0])
        if np.average(left, weights=variances[0]) < WORTH_MERGING:
            shares = _variance_shares(whitening.undo(together), noise)
            return [together], left * shares * np.float32(whitening.level**2)
    return white[:3], np.hstack(variances)


def _variance_shares(picture: Singles, noise: NoiseModel) -> Singles:
    """What multiplies the noise's variance at each pixel, going by the brightness round it."""
    tones = gaussian_filter(picture[..., 0], 1.5) / np.sqrt(picture.shape[2])
    return np.dstack([np.interp(tones, TONES, each**2) for each in noise.by_tone]).astype("f4")

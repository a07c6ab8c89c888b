"""Laying the other frames of a stack over one of them."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.fft import irfft2, next_fast_len, rfft2
from scipy.ndimage import fourier_shift, gaussian_filter

from ..arrays import Flags, Floats, Singles
from .smooth_fill import smooth_fill

MARGIN = 16  # pixels of mirror image, in which the ringing from a transform's edges dies away
FINEST, COARSEST = 1.0, 6.0  # blurs, in pixels: finer detail is noise, and coarser is vague


def aligned(frame: Singles, others: Iterable[np.ndarray], known: Flags) -> Iterator[Singles]:
    """Each of `others`, moved to fit `frame`. All have the same holes, which are filled first.

    A repeated frame is left out: its noise is the same, and would pass for detail.
    """
    target, met = _detail(smooth_fill(frame, known)), {hash(frame[known].tobytes())}
    for each in others:
        other = np.asarray(each, np.float32).reshape(frame.shape)
        if (name := hash(other[known].tobytes())) not in met:
            met.add(name)
            other = smooth_fill(other, known)
            yield _moved(other, _drift(target * _detail(other).conj(), known.shape))


def _detail(frame: Singles) -> np.ndarray:
    """The transform of the frame's middling detail, faded out towards the edges."""
    grey = frame.mean(axis=2)
    detail = gaussian_filter(grey, FINEST) - gaussian_filter(grey, COARSEST)
    down, across = (np.hanning(side + 2)[1:-1].astype("f4") ** 0.5 for side in grey.shape)
    return np.asarray(rfft2(detail * np.outer(down, across)))


def _drift(product: np.ndarray, shape: tuple[int, ...]) -> Floats:
    """Where two frames' correlation peaks, to a fraction of a pixel: down, and across."""
    likeness = irfft2(product, shape)
    peak = np.array(np.unravel_index(likeness.argmax(), shape))
    drift = (peak + np.array(shape) // 2) % shape - np.array(shape) // 2.0
    for axis, step in enumerate(np.eye(2, dtype=int)):  # the top of a parabola through three
        before, top, after = (likeness[tuple((peak + k * step) % shape)] for k in (-1, 0, 1))
        if 2 * top > before + after:
            drift[axis] += (after - before) / (2 * (2 * top - before - after))
    return np.asarray(drift)


def _moved(frame: Singles, drift: Floats) -> Singles:
    """By turning phases, which unlike interpolation neither blurs nor changes the noise."""
    reach, (height, width) = int(np.abs(drift).max()) + MARGIN, frame.shape[:2]
    sides = [next_fast_len(side + 2 * reach, real=True) for side in (height, width)]
    margins = (reach, sides[0] - height - reach), (reach, sides[1] - width - reach), (0, 0)
    waves = rfft2(np.pad(frame, margins, "reflect").transpose(2, 0, 1))
    planes = irfft2(fourier_shift(waves, (0, *drift), sides[1]), sides).transpose(1, 2, 0)
    return np.ascontiguousarray(planes[reach : reach + height, reach : reach + width], np.float32)

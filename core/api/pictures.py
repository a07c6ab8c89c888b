"""Restoring a picture or a stack of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Flags
from ..data.picture_details import Frame
from ..data.picture_file import Picture
from ..errors import InputError
from ..inputs import as_numbers
from ..pictures.levels import Levels, Span, nominal_span
from ..pictures.tiles import Tile
from ..problems.picture import WHITE
from ..progress import progress as progress_bar
from .launch import SolverChoice
from .restoration import Progress as Progress
from .restoration import Restoration

NEIGHBOURS = 12  # the frames of a stack that help with each one


def restore(
    image: ArrayLike,
    missing: ArrayLike | None = None,
    sigma: float | None = None,
    solver: SolverChoice = "auto",
    **options: Any,
) -> np.ndarray:
    """Denoise a picture and fill in its missing pixels. It comes back in its own type and units.

    `image` is H x W or H x W x 3, or a stack of either. A pixel is unknown where `missing` is
    true or `image` is NaN. `sigma` is the noise level in the image's units: None estimates it.
    """
    values = as_numbers(image, "The picture")
    is_stack = values.ndim == 4 or (values.ndim == 3 and values.shape[2] > 4)
    frames = values if is_stack else values[None]
    if frames.ndim < 3 or frames.shape[3:] not in ((), (3,)) or not values.size:
        raise InputError(
            f"A picture has shape H x W or H x W x 3, or is a stack of those, not {values.shape}."
        )
    whole_mask = missing is not None and np.shape(missing) in (values.shape, frames.shape[:3])
    masks = np.asarray(missing) if is_stack and whole_mask else [missing] * len(frames)
    gaps = np.isnan(frames) if frames.ndim == 3 else np.isnan(frames).any(axis=3)
    known = np.array([_known(mask, frames.shape[1:]) for mask in masks]) & ~gaps
    if known[np.nonzero(np.isinf(frames))[:3]].any():
        raise InputError("The picture has infinite values. Mark them as missing, or make them NaN.")
    kind = getattr(image, "dtype", None) or np.asarray(image).dtype
    if kind.kind in "iu":
        frames = np.nan_to_num(frames).astype(kind)
        span = nominal_span(np.concatenate(frames))
    else:  # what a mask hides may be any number
        hidden = ~(known if frames.ndim == 3 else known[..., None])
        span = nominal_span(np.concatenate(np.where(hidden, np.nan, frames)))
    if sigma is not None:
        sigma = _checked(sigma, span[1] - span[0], "the picture's units")
    results = np.zeros(frames.shape, kind if kind.kind in "iuf" else float)
    work = _frame_by_frame(list(results), list(frames), span, list(known), sigma, solver, options)
    with progress_bar("Restoring", on_terminal=False) as report:
        for progress in work:
            report(progress.share)
    return results.reshape(values.shape)


def restoring(
    picture: Picture,
    missing: Flags | None = None,
    sigma: float | None = None,
    solver: SolverChoice = "auto",
    *,
    window: Tile | None = None,
    spared: Flags | None = None,
    **options: Any,
) -> Iterator[Progress]:
    """As `restore`, with `sigma` in grey levels, and reporting after each pass over a tile.

    The first report comes before any pass. To cancel, stop iterating. With a `window`, only that
    part of the first frame is restored, as it would be in the whole. `spared` pixels are never
    taken for specks.
    """
    frames = picture.frames
    known = [_known(missing, picture.tones.shape)] * len(frames)
    if sigma is not None:
        sigma = _checked(sigma, WHITE, "grey levels") * Levels.across(picture.span).step
    shells = [picture.part(window).frames[0]] if window else frames
    results, tones = [np.zeros_like(each.tones) for each in shells], [each.tones for each in frames]
    for progress in _frame_by_frame(
        results, tones, picture.span, known, sigma, solver, options, window, spared
    ):
        yield progress
    restored = [Frame(result, each.alpha) for result, each in zip(results, shells, strict=True)]
    yield replace(progress, share=1.0, estimate=None, picture=picture.with_frames(restored))


def _frame_by_frame(
    results: Sequence[np.ndarray], frames: Sequence[np.ndarray], span: Span,
    known: Sequence[Flags], sigma: float | None, solver: SolverChoice, options: Mapping[str, Any],
    window: Tile | None = None, spared: Flags | None = None,
) -> Iterator[Progress]:  # fmt: skip
    """Each is measured on its own, since a stack may hold unlike channels or pages."""
    window = window or Tile(slice(None), slice(None))
    for place, result in enumerate(results):
        nearest = np.argsort(np.abs(np.arange(len(frames)) - place), stable=True)
        neighbours = [frames[near] for near in nearest[1 : NEIGHBOURS + 1]]
        work = Restoration(frames[place], span, known[place], sigma, solver, options, neighbours)
        for progress in work.passes(result, window, spared):
            yield replace(progress, share=(place + progress.share) / len(results))


def _known(missing: ArrayLike | None, shape: tuple[int, ...]) -> Flags:
    if missing is None:
        return np.ones(shape[:2], bool)
    mask = np.asarray(missing, bool)
    if mask.shape not in (shape, shape[:2]):
        raise InputError(f"The mask has shape {mask.shape}, but the picture {shape[:2]}.")
    return np.asarray(~np.atleast_3d(mask).any(axis=2))


def _checked(sigma: object, white: float, units: str) -> float:
    if isinstance(sigma, bool) or not isinstance(sigma, Real) or not 0 <= float(sigma) <= white:
        raise InputError(f"sigma must be a number from 0 to {white:g}, in {units}, not {sigma}.")
    return float(sigma)

"""Restoring a picture, tile by tile."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Flags, Floats
from ..data.picture_file import Picture
from ..errors import InputError
from ..estimates.protocol import Estimate
from ..inputs import as_numbers
from ..linalg.threads import solving
from ..options import declared
from ..pictures.diagnosis import Diagnosis, diagnose
from ..pictures.noise_model import NoiseModel
from ..pictures.tiles import DeepHoles, sample, tiles
from ..problems.picture import WHITE, PictureProblem
from ..running.run import Status
from ..solvers.base import Solver
from ..solvers.patches import Patches
from .launch import SolverChoice, launch, solver_kind

UNCHANGED = 1e-3  # grey levels: a smaller difference is a solver's rounding


@dataclass(frozen=True, eq=False)
class Progress:
    """How a restoration stands. Only the last one has the picture."""

    share: float  # of the work, from 0 to 1
    solver: str
    sigma: float  # in grey levels, as given or estimated; 0 for a clean picture
    specks: bool  # whether specks are being removed
    picture: Picture | None = None
    estimate: Estimate | None = None  # of the tile being worked on, once it has had a pass
    noise: NoiseModel | None = None  # as the option `noise`, it has a crop treated like the whole


def restore(
    image: ArrayLike,
    missing: ArrayLike | None = None,
    sigma: float | None = None,
    solver: SolverChoice = "auto",
    **options: Any,
) -> Floats:
    """Denoise a picture and fill in its missing pixels.

    `image` is H x W or H x W x 3, with 0 for black and 1 for white. A pixel is unknown where
    `missing` is true or `image` is NaN. `sigma` is the noise level in the same units: None
    estimates it, and 0 leaves the known pixels as they are.
    """
    values = as_numbers(image, "The picture")
    if values.ndim < 2 or values.shape[2:] not in ((), (3,)) or not values.size:
        raise InputError(f"A picture has shape H x W or H x W x 3, not {values.shape}.")
    known = _known(missing, values.shape) & ~np.isnan(np.atleast_3d(values)).any(axis=2)
    if known.any() and 2 < np.abs(values[known]).mean() < np.inf:
        raise InputError("A picture runs from 0 for black to 1 for white; divide this one by 255.")
    level = None if sigma is None else WHITE * _checked(sigma, 1, "the picture's units")
    result = np.zeros(values.shape)
    for _ in _restore_into(result, values, 1, known, level, solver, options):
        pass
    return result


def restoring(
    picture: Picture,
    missing: Flags | None = None,
    sigma: float | None = None,
    solver: SolverChoice = "auto",
    **options: Any,
) -> Iterator[Progress]:
    """As `restore`, with `sigma` in grey levels, and reporting after each pass over a tile.

    The first report comes before any pass. To cancel, stop iterating.
    """
    known = _known(missing, picture.tones.shape)
    level = None if sigma is None else _checked(sigma, WHITE, "grey levels")
    result, white = np.zeros_like(picture.tones), 2**picture.bits - 1
    for progress in _restore_into(result, picture.tones, white, known, level, solver, options):
        yield progress
    yield replace(progress, share=1.0, estimate=None, picture=Picture(result, picture.alpha))


def _restore_into(
    result: np.ndarray, picture: np.ndarray, white: int, known: Flags,
    sigma: float | None, solver: SolverChoice, options: dict[str, Any],
) -> Iterator[Progress]:  # fmt: skip
    result, picture, scale = np.atleast_3d(result), np.atleast_3d(picture), WHITE / white
    channels = picture.shape[2]
    if not known.any():
        raise InputError("Every pixel is missing, so there is nothing to restore the picture from.")
    if not any((known & (picture[..., c] != picture[..., 0])).any() for c in range(1, channels)):
        picture = picture[..., :1]  # grey saved as colour: its noise is the same in every channel
    kind = type(solver) if isinstance(solver, Solver) else solver_kind(solver, Patches)
    rank, seed = options.pop("rank", None), options.pop("seed", 0)
    options = {name: value for name, value in options.items() if value is not None}
    settings = (vars(solver) if isinstance(solver, Solver) else {}) | options
    sigma = settings.get("sigma") if sigma is None else sigma
    found = _diagnose(picture, scale, known, sigma, settings)
    # Every tile must be told the same. A whole-picture solver is better left to find its own
    # level, since whatever its rank cannot hold is noise to it.
    for_pictures = "pictures" in kind.handles
    shared = {"sigma": found.sigma, "specks": found.specks} if for_pictures else {"sigma": sigma}
    options = {"tol": 1e-4} | options | {k: v for k, v in shared.items() if k in declared(kind)}
    options.pop("noise", None)
    if issubclass(kind, Patches):
        options |= {"sigma": sigma, "noise": found.noise}
    keeps_known = not for_pictures and not found.sigma and (sigma == 0 or not known.all())
    parts = tiles(known.shape)
    holes = DeepHoles(picture, known) if len(parts) > 1 and not known.all() else None
    specks = found.specks and for_pictures
    progress = Progress(0.0, kind.name, found.sigma, specks, noise=found.noise)
    for done, tile in enumerate(parts):
        given, seen = tile.of(picture).astype(float), tile.of(known)
        tones, usable = holes.pin(tile, given, seen) if holes else (given, seen)
        with solving():
            problem = PictureProblem.from_picture(scale * tones, usable)
            run = launch(problem, rank, solver, seed, options, Patches)
        while run.status is Status.RUNNING:
            share = (done + run.step.share_done) / len(parts)
            estimate = run.estimate if run.iteration else None
            yield replace(progress, share=share, estimate=estimate)
            run.advance()
        new = run.estimate.to_array().reshape(given.shape) / scale
        same = seen[..., None] & (keeps_known | (np.abs(new - given) * scale < UNCHANGED))
        new = tile.faded_in(np.where(same, given, np.clip(new, 0, white)), tile.of(result))
        tile.of(result)[:] = new if result.dtype.kind == "f" else np.rint(new)


def _diagnose(
    picture: np.ndarray, scale: float, known: Flags, sigma: float | None, settings: dict[str, Any]
) -> Diagnosis:
    given = Patches(sigma=sigma, clipped=settings.get("clipped"), specks=settings.get("specks"))
    seen = sample(known)
    if not seen.any():
        noise = NoiseModel.white(given.sigma or 0.0, picture.shape[2], bool(given.clipped))
        return Diagnosis(noise, bool(given.specks))
    with solving():
        tones, _ = PictureProblem.from_picture(scale * sample(picture), seen).pixels()
        return diagnose(
            tones, seen, given.sigma, given.clipped, given.specks, settings.get("noise")
        )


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

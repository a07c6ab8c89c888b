"""Restoring one frame in its own units: find what is wrong with it, then go tile by tile."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Flags, Singles
from ..data.picture_file import Picture
from ..errors import InputError
from ..estimates.protocol import Estimate
from ..linalg.threads import solving
from ..options import declared
from ..pictures.diagnosis import Diagnosis, diagnose
from ..pictures.levels import Levels, Span, limits
from ..pictures.noise_level import GRAIN
from ..pictures.noise_model import NoiseModel
from ..pictures.smooth_fill import smooth_fill
from ..pictures.soft_dust import find_soft_dust, has_soft_dust
from ..pictures.specks import find_specks
from ..pictures.tiles import DeepHoles, Tile, sample, tiles
from ..problems.picture import WHITE, WILDEST, PictureProblem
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
    noise: NoiseModel  # as the solver sees it
    levels: Levels  # turns `noise` and `estimate` into the picture's own units
    picture: Picture | None = None
    estimate: Estimate | None = None  # of the tile being worked on, once it has had a pass
    dust: Flags | None = None  # that tile's pixels that were taken for specks


class Restoration:
    def __init__(
        self,
        tones: np.ndarray,
        span: Span,
        known: Flags,
        sigma: float | None,
        solver: SolverChoice,
        options: Mapping[str, Any],
        neighbours: Sequence[np.ndarray] = (),
    ) -> None:
        """`span` and `sigma` are in the units of `tones`. `neighbours` are frames of a stack."""
        tones = np.atleast_3d(tones)
        self.known = known = known & np.isfinite(tones).all(axis=2)
        if not known.any():
            raise InputError(
                "Every pixel is missing, so there is nothing to restore the picture from."
            )
        if not any(
            (known & (tones[..., c] != tones[..., 0])).any() for c in range(1, tones.shape[2])
        ):
            tones = tones[..., :1]  # grey saved as colour: its noise is the same in every channel
        self.tones, self._solver, self._neighbours = tones, solver, neighbours
        kind = type(solver) if isinstance(solver, Solver) else solver_kind(solver, Patches)
        options = {name: value for name, value in options.items() if value is not None}
        self._rank, self._seed = options.pop("rank", None), options.pop("seed", 0)
        settings = (vars(solver) if isinstance(solver, Solver) else {}) | options
        nominal = self.levels = Levels.across(span)
        if sigma is None and settings.get("sigma") is not None:
            sigma = nominal.step * settings["sigma"]
        by_patches = issubclass(kind, Patches)
        if by_patches:  # to a whole-picture solver, a shift would be one more rank
            self.levels = Levels.suiting(tones, known, span, sigma)
        level = None if sigma is None else min(sigma / self.levels.step, WHITE)
        # In a stack, or in faint measurements, round spots are more often the subject than dust.
        is_photograph = self.levels == nominal and not neighbours
        found, soft = self._diagnose(level, settings, by_patches and is_photograph)
        # Every tile must be told the same. A whole-picture solver is better left to find its own
        # level, since whatever its rank cannot hold is noise to it.
        for_pictures = "pictures" in kind.handles
        shared = {"sigma": found.sigma if for_pictures else level}
        self._options = (
            {"tol": 1e-4} | options | {k: v for k, v in shared.items() if k in declared(kind)}
        )
        if by_patches:
            self._options |= {"sigma": level, "noise": found.noise, "specks": False}
        finders = {find_soft_dust: soft, find_specks: found.specks}
        self._finders = [finder for finder, wanted in finders.items() if wanted and by_patches]
        self._keeps_known = (
            not for_pictures
            and found.sigma < GRAIN[1]
            and (sigma == 0 or (sigma is None and not known.all()))
        )
        noise = found.sigma * self.levels.step
        self._limits = limits(tones, known, span, noise)
        specks = bool(self._finders)
        self.start = Progress(
            0.0, kind.name, noise / nominal.step, specks, found.noise, self.levels
        )

    def _diagnose(
        self, sigma: float | None, settings: Mapping[str, Any], is_photograph: bool
    ) -> tuple[Diagnosis, bool]:
        """With whether to look for soft dust."""
        asked = {
            name: settings[name] for name in ("clipped", "specks", "strength") if name in settings
        }
        given = Patches(sigma=sigma, **asked)
        specks = bool(given.specks) if given.strength == 0 else given.specks
        seen = sample(self.known)
        if not seen.any():
            noise = NoiseModel.white(sigma or 0.0, self.tones.shape[2], bool(given.clipped))
            return Diagnosis(noise, bool(specks)), bool(specks)
        with solving():
            grey = self.levels.grey(sample(self.tones))
            tones, _ = PictureProblem.from_picture(grey, seen).pixels()
            others = self._beside([sample(each) for each in self._neighbours])
            found = diagnose(
                tones, seen, sigma, given.clipped, specks, settings.get("noise"), others
            )
            # A sigma of 0 asks that the picture be left alone, which is no time for guessing.
            if specks is None and is_photograph and sigma != 0:
                return found, has_soft_dust(tones, seen, found.sigma)
        return found, bool(specks)

    def passes(
        self,
        result: np.ndarray,
        window: Tile,
        spared: Flags | None = None,
    ) -> Iterator[Progress]:
        """Write the window's restored tones to `result`. `spared` pixels are never specks."""
        result, picture, known = np.atleast_3d(result), window.of(self.tones), window.of(self.known)
        if not known.any():
            raise InputError("All of this part is missing; preview one that has some picture left.")
        parts = tiles(known.shape)
        holes = DeepHoles(picture, known) if len(parts) > 1 and not known.all() else None
        for done, tile in enumerate(parts):
            given, seen = tile.of(picture).astype(float), tile.of(known)
            tones, usable = holes.pin(tile, given, seen) if holes else (given, seen)
            grey, dust = self.levels.grey(np.where(usable[..., None], tones, 0)), None
            with solving():
                if self._finders:
                    dust = seen & self._specks(grey.astype(np.float32), usable)
                    if spared is not None:
                        dust &= ~tile.of(window.of(spared))
                    usable = usable & ~dust
                others = self._beside([tile.of(window.of(each)) for each in self._neighbours])
                problem = PictureProblem.from_picture(grey, usable, others)
                run = launch(problem, self._rank, self._solver, self._seed, self._options, Patches)
            while run.status is Status.RUNNING:
                share = (done + run.step.share_done) / len(parts)
                estimate = run.estimate if run.iteration else None
                yield replace(self.start, share=share, estimate=estimate, dust=dust)
                run.advance()
            new = run.estimate.to_array().reshape(given.shape)
            same = seen[..., None] & (self._keeps_known | (np.abs(new - grey) < UNCHANGED))
            new = np.where(same, given, np.clip(self.levels.own(new), *self._limits))
            new = tile.faded_in(new, tile.of(result))
            tile.of(result)[:] = new if result.dtype.kind == "f" else np.rint(new)

    def _specks(self, grey: Singles, known: Flags) -> Flags:
        specks = np.zeros_like(known)
        for find in self._finders:
            specks |= find(grey, known & ~specks, self.start.noise.sigma)
        return specks

    def _beside(self, frames: Sequence[np.ndarray]) -> tuple[Singles, ...]:
        """In grey levels, with their gaps filled."""
        greys = []
        for frame in frames:
            grey = self.levels.grey(np.atleast_3d(frame)[..., : self.tones.shape[2]])
            if (seen := np.asarray(np.isfinite(grey).all(axis=2))).any():
                tones = np.nan_to_num(grey).clip(-WILDEST, WILDEST).astype(np.float32)
                greys.append(smooth_fill(tones, seen))
        return tuple(greys)

"""A clip, sampled and spoilt by noise, with a background to find. Errors are in grey levels."""

import io
from functools import cached_property, lru_cache
from typing import BinaryIO, NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Pixels, Singles
from ..data.clips.clip import Clip, Stack, reduced
from ..data.clips.drawn import TROUBLES, Drawn, street
from ..data.clips.reading import read_clip
from ..estimates.protocol import Estimate
from ..options import Option
from ..problems.clip import ClipProblem
from ..problems.noise import NOISES
from ..problems.picture import WHITE
from ..problems.sampling import Everything, Uniform
from ..running.run import Record, Run, Scorer
from ..running.scoring import structure, together
from ..seeds import stream
from ..video.alignment import Steadier
from ..video.detection import f_measure
from ..video.fitting import masks_given
from ..video.separator import reduction
from ..video.warping import STILL, rescaled, warped, warped_mask
from .base import Slot
from .preview import Film, Preview
from .solving import SolverScene

SOURCES = {"street": "A street, drawn by the lab", "upload": "Your own clip"}
FRAMES = 36
MOST_PIXELS = 160 * 120  # in a frame
MATRIX_ROWS = 240  # that are shown


class Footage(NamedTuple):
    """The frames that the solvers work on, and the warps that steady them."""

    pixels: list[Pixels]
    warps: list[Floats]
    caption: str


def _read_footage(file: BinaryIO, most_pixels: int) -> Footage:
    clip = read_clip(file)
    factor = reduction(clip.shape, most_pixels)
    # Frames are steadied at twice the size, where that can be had, as it is more exact.
    finer = 2 if factor > 1 else 1
    factor += factor % finer
    sample = clip.sample(FRAMES, factor // finer, hurry=True)
    steadier = Steadier.fit(sample)
    warps = [rescaled(steadier.warp_of(pixels), 1 / finer) for pixels in sample]
    sample = [reduced(pixels, finer) for pixels in sample]
    height, width = sample[0].shape[:2]
    return Footage(sample, warps, f"{len(sample)} of {clip.count:,} frames, at {width} × {height}.")


@lru_cache(4)
def _street(troubles: frozenset[str], most_pixels: int) -> tuple[Drawn, Footage]:
    """One copy for all users."""
    unit = int((most_pixels / 12) ** 0.5)
    drawn = street(troubles, FRAMES, (3 * unit, 4 * unit), stream(0, "street"))
    steadier = Steadier.fit(pixels := list(drawn.frames))
    warps = [steadier.warp_of(each) for each in pixels]
    return drawn, Footage(pixels, warps, "Drawn by the lab, so the truth is known.")


class VideoScene(SolverScene):
    page = "video"
    kinds = {"clips"}  # noqa: RUF012
    uploads = {"clip": Slot()}  # noqa: RUF012
    unit = "grey levels"
    samples_name = "Clip"

    def read_problem(self) -> None:
        form = self.form
        self.source = form.word("clip", "street", SOURCES, Option("Clip", ""))
        self.is_drawn = self.source != "upload"
        if self.is_drawn:
            option = Option("Troubles", "What makes this street hard to take apart.")
            self.troubles = form.words("troubles", ["light", "standing"], TROUBLES, option)
        steadying = Option("Steady the camera", "Align the frames first, for every algorithm.")
        self.steady = form.flag("steady", True, steadying)
        tenth = {"default": 0.1, "low": 0.02}
        self.sampling = form.choose(
            "sampling", "everything", (Everything, Uniform), "Sampling", density=tenth
        )
        level = {"default": 3.0, "high": 100, "label": "Noise, in grey levels"}
        usual = "gaussian" if self.is_drawn else "none"
        self.noise = form.choose("noise", usual, NOISES, "Noise", level=level)
        self.read_solvers("masked-als", rank=2)

    @property
    def _most_pixels(self) -> int:
        return min(MOST_PIXELS, self.capacity.pixels // FRAMES)

    @cached_property
    def _drawn(self) -> tuple[Drawn, Footage]:
        return _street(frozenset(self.troubles), self._most_pixels)

    @cached_property
    def footage(self) -> Footage:
        if self.is_drawn:
            footage = self._drawn[1]
        else:
            upload = self.upload("clip", "a clip")
            footage = upload.read(_read_footage, most_pixels=self._most_pixels)
        return footage if self.steady else footage._replace(warps=[STILL] * len(footage.warps))

    def whole_clip(self) -> Clip:
        """As it was given, with no noise or sampling. Each call makes a reader of its own."""
        if self.is_drawn:
            return Stack(FRAMES, self.footage.pixels.__getitem__, rate=8)
        return read_clip(io.BytesIO(self.upload("clip", "a clip").data))

    def _steadied(self, clip: Pixels | list[Pixels]) -> Singles:
        return np.stack([warped(*pair) for pair in zip(clip, self.footage.warps, strict=True)])

    @cached_property
    def problem(self) -> ClipProblem:
        frames = self._steadied(self.footage.pixels).transpose(0, 2, 3, 1)
        pixels = frames.reshape(-1, 3)
        seen = self.sampling.positions((len(frames), frames[0].size // 3), self.random("sampling"))
        given = np.full(pixels.shape, np.nan)
        seen = seen[~np.isnan(pixels[seen, 0])]
        given[seen] = self.noise.apply(pixels[seen].astype(float), (0, WHITE), self.random("noise"))
        return ClipProblem.from_frames(given.reshape(frames.shape).transpose(0, 3, 1, 2))

    @cached_property
    def truth(self) -> tuple[Singles, Flags]:
        """The backgrounds, with NaN beyond a shaken frame's edge, and the masks."""
        drawn, shape = self._drawn[0], self.problem.frame_shape
        pairs = zip(drawn.masks, self.footage.warps, strict=True)
        masks = np.stack([warped_mask(mask, warp, shape) for mask, warp in pairs])
        return self._steadied(drawn.backgrounds), masks

    def scorer(self) -> Scorer:
        if not self.is_drawn:
            return structure
        problem, (truth, true_masks) = self.problem, self.truth
        is_known = ~np.isnan(truth)

        def score(estimate: Estimate) -> Record:
            backgrounds = problem.as_frames(estimate.to_array())
            return {
                "truth_rmse": float(np.square(backgrounds - truth).mean(where=is_known)) ** 0.5,
                "f_measure": f_measure(masks_given(problem.frames, backgrounds), true_masks),
            }

        return together(score, structure)

    def ending(self, run: Run) -> str:
        moved = sum(warp is not STILL for warp in self.footage.warps)
        steadied = f" The camera shook, and {moved} frames were moved to match." if moved else ""
        return f"{run.message} The background has rank {run.estimate.rank}.{steadied}"

    def preview(self) -> Preview:
        problem, frames = self.problem, self.problem.frames
        count, _, height, width = frames.shape

        def strip(clip: Singles) -> Floats:
            return np.asarray(clip.transpose(0, 2, 3, 1).reshape(-1, width, 3))

        def foreground(backgrounds: Floats) -> Floats:
            behind = backgrounds.reshape(count, height, width, 3).transpose(0, 3, 1, 2)
            masks = masks_given(frames, np.ascontiguousarray(behind, np.float32))
            return strip(np.where(masks[:, None], frames, np.float32(0)))

        # Down each column of a frame in turn, so that a passing object is a slanting streak.
        pixels = frames.transpose(3, 2, 0, 1)[:: max(1, width // 8)].reshape(-1, count, 3)
        matrix = pixels[:: max(1, len(pixels) // MATRIX_ROWS)].astype(float)
        return Preview(
            (height, width),
            lambda estimate: strip(problem.as_frames(estimate.to_array())),
            (0, WHITE),
            "tones",
            given=strip(frames),
            titles=("", "Clip", ""),
            caption=self.footage.caption,
            film=Film(count, foreground, matrix),
        )

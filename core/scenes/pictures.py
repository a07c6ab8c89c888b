"""A picture, sampled and spoilt by noise. Errors are in grey levels."""

from functools import cache, cached_property
from typing import BinaryIO

import numpy as np

from ..arrays import Floats
from ..data import gallery
from ..data.picture_file import Picture, read_picture
from ..errors import InputError
from ..estimates.protocol import Estimate
from ..options import Option
from ..pictures.levels import Span
from ..problems.camera import CameraNoise
from ..problems.damage import Blocks, Scratches, Text
from ..problems.noise import NOISES
from ..problems.picture import WHITE, PictureProblem, unfolded
from ..problems.sampling import Everything, PowerLaw, Uniform, WithReplacement
from ..running.run import Run
from ..running.scoring import picture_scores, rmse
from .base import Slot
from .known import KnownTruth
from .picture_advice import advice
from .preview import Preview
from .sweep_axis import SweepAxis

SAMPLINGS = (Everything, Uniform, WithReplacement, PowerLaw, Blocks, Scratches, Text)


def read_reduced(
    file: BinaryIO, most_pixels: int, file_pixels: int
) -> tuple[Picture, tuple[int, int]]:
    """The picture at no more than this size, and the size that it had."""
    picture = read_picture(file, file_pixels, every_frame=False)
    return picture.reduced(most_pixels), picture.size


@cache
def _built_in(name: str) -> Floats:
    """One copy for all users."""
    return WHITE * gallery.built_in(name).values()


def _damaged(problem: PictureProblem) -> Floats:
    """What the solver is given, with NaN for the missing pixels."""
    tones, known = problem.pixels()
    given = np.where(known[..., None], tones, np.nan)
    return given if problem.channels > 1 else given[..., 0]


def picture_preview(
    problem: PictureProblem, original: Floats | None = None, caption: str = ""
) -> Preview:
    shape = (given := _damaged(problem)).shape
    return Preview(
        (shape[0], shape[1]),
        lambda matrix: matrix.to_array().reshape(shape),
        (0, WHITE),
        "tones",
        original,
        given.astype(np.float16),  # it is only looked at
        ("Original", "Damaged", "Error"),
        caption,
        factors=lambda matrix: matrix,
    )


class PictureScene(KnownTruth):
    page = "images"
    kinds = {"entries", "pictures"}  # noqa: RUF012
    nouns = "pixel row", "colour column"
    uploads = {"picture": Slot(settings=("spot in upload",))}  # noqa: RUF012
    unit, white = "grey levels", WHITE
    sweep_axis = SweepAxis("A picture", "truth_rmse", "RMSE, grey levels")
    tolerance = 1e-5

    def read_problem(self) -> None:
        form = self.form
        pictures = gallery.LABELS | {"upload": "Your own picture"}
        self.source = form.word("picture", "mondrian", pictures, Option("Picture", ""))
        self.sampling = form.choose("sampling", "uniform", SAMPLINGS, "Sampling")
        level = {"default": 25.0, "high": 100, "label": "Noise, in grey levels"}
        self.noise = form.choose("noise", "gaussian", (*NOISES, CameraNoise), "Noise", level=level)
        self.read_solvers("adaptive-als", rank=12)

    @cached_property
    def picture(self) -> Picture:
        return self._loaded[0]

    @cached_property
    def _loaded(self) -> tuple[Picture, tuple[int, int]]:
        if self.source != "upload":
            return (picture := gallery.built_in(self.source)), picture.size
        upload = self.upload("picture", "a picture")
        room = self.capacity
        picture, size = upload.read(
            read_reduced, most_pixels=room.pixels, file_pixels=room.file_pixels
        )
        if max(picture.size) > 20_000:
            raise InputError("The picture is too long and thin: a side can have 20,000 pixels.")
        return picture, size

    @property
    def reduction(self) -> str:
        picture, size = self._loaded
        words = "Reduced from {} × {} to {} × {} pixels."
        return words.format(*size, *picture.size) if size != picture.size else ""

    @property
    def _span(self) -> Span:
        """Measurements are spread from black to white, if they would otherwise not be seen."""
        return self.picture.span if self.picture.bits == 8 else self.picture.visible_span

    @cached_property
    def original(self) -> Floats:
        own = self.source == "upload"
        return WHITE * self.picture.on_white(self._span) if own else _built_in(self.source)

    @cached_property
    def truth(self) -> Floats:
        return unfolded(self.original)

    @cached_property
    def _observed(self) -> tuple[PictureProblem, float]:
        pixels = self.sampling.draw(self.picture.size[::-1], self.random("sampling"))
        clean = self.original[pixels]
        whole = isinstance(self.noise, CameraNoise)
        noisy = self.noise.apply(
            self.original if whole else clean, (0, WHITE), self.random("noise")
        )
        noisy = noisy[pixels] if whole else noisy
        return PictureProblem.from_pixels(*pixels, noisy, self.original.shape), rmse(noisy - clean)

    @cached_property
    def problem(self) -> PictureProblem:
        return self._observed[0]

    @property
    def noise_level(self) -> float:
        return self._observed[1]

    def ending(self, run: Run) -> str:
        result = run.estimate.to_array().reshape(self.original.shape)
        verdict = advice(run.solver, self.problem, result, self.original) or super().ending(run)
        return f"{verdict} As it would be saved: {picture_scores(result, self.original)}."

    def damaged(self) -> Floats:
        return _damaged(self.problem)

    def preview(self) -> Preview:
        return picture_preview(self.problem, self.original, self.reduction)

    def as_picture(self, estimate: Estimate) -> Picture:
        """A transparent picture is solved as it looks on white, so the white is taken out again."""
        values = estimate.to_array().reshape(self.original.shape) / WHITE
        if self.picture.alpha is not None:
            values = 1 - (1 - values) / np.maximum(self.picture.cover(), 1 / 255)
        return Picture.from_values(values, self.picture.alpha)

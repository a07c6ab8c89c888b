"""The solver: it diagnoses the picture, chooses the passes, and turns each into a step."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter

from ...arrays import Flags, Singles
from ...estimates.full import FullMatrix
from ...options import Option
from ...pictures.aligning import aligned
from ...pictures.clipping import ClippedNoise
from ...pictures.colours import from_opponent, given_back, to_opponent
from ...pictures.diagnosis import Diagnosis, diagnose
from ...pictures.noise_model import NoiseModel
from ...pictures.smooth_fill import smooth_fill
from ...pictures.specks import find_specks
from ...problems.picture import PictureProblem, unfolded
from ..base import Sigma, Solver, Step
from ..colours import Colour
from ..diagnostics import (
    INCOHERENCE,
    ITERATE_RANK,
    LEVERAGE,
    SPECTRUM,
    Diagnostic,
)
from . import denoising, filling
from .passes import GROUP
from .whole_picture import fill_if_low_rank

MOSTLY_KNOWN = 0.75
# Matching passes over patches with outliers, which already undoes some of clipping's bias.
BIAS_LEFT = 0.8
GROUP_RANK = Diagnostic(
    "Rank of a group",
    "Mean",
    {"group_rank": "Rank"},
    from_zero=True,
    about="How many layers a group of similar patches keeps, on average.",
)


@dataclass(frozen=True, kw_only=True)
class Patches(Solver):
    """A photograph is not of low rank, but a stack of its similar patches is.

    Problem:  for each key patch, stack the patches most like it as the rows of Y_g; find a picture
              near the observed pixels whose stacks are all of low rank.
    Update:   Z <- X + delta P_Omega(b - X); lower each singular value s of Z's stacks to
              (s + sqrt(s^2 - c^2)) / 2, or to 0 below the cut c; X <- the mean of the patches over
              each pixel. The cut follows the noise that is left or, to fill holes, falls steadily.
    Cost:     O(pixels), with a 64 x 64 eigenproblem at most for every 16 to 64 pixels.
    Paper:    Gu, Zhang, Zuo & Feng, Weighted Nuclear Norm Minimization (2014). Departures: the
              cut is a share of the noise's largest singular value; patches shrink from pass to
              pass and are matched afresh; the last passes are averaged; and colour, missing
              pixels, clipping, specks and noise that is not white are handled.
    """

    name = "patches"
    label = "Patch groups"
    colour = Colour.CRIMSON
    diagnostics = SPECTRUM, GROUP_RANK, INCOHERENCE, ITERATE_RANK, LEVERAGE
    handles = ("pictures",)
    usual_iterations = 50

    rank: Annotated[int | None, Option("Rank", "The largest rank of a group of patches.", 1)] = None
    sigma: Sigma = None
    clipped: Annotated[
        bool | None, Option("Clipped noise", "Whether the noise was cut off at black and white.")
    ] = None
    specks: Annotated[
        bool | None, Option("Remove specks", "Whether to find and repair dust and salt and pepper.")
    ] = None
    strength: Annotated[
        float, Option("Strength", "How much noise to take out: 0 is none, 1 what was found.", 0, 3)
    ] = 1.0
    colour_strength: Annotated[
        float, Option("Colour strength", "Multiplies the strength for blotches of colour.", 0, 3)
    ] = 1.0
    noise: NoiseModel | None = field(default=None, repr=False)  # if measured on a larger picture

    def steps(self, problem: PictureProblem, rng: Generator) -> Iterator[Step]:
        picture, known = problem.pixels()
        found = diagnose(
            picture, known, self.sigma, self.clipped, self.specks, self.noise, problem.neighbours
        )
        specks = find_specks(picture, known, found.sigma) if found.specks else np.zeros_like(known)
        known = known & ~specks
        note = self._note(found, int(specks.sum()))
        if not found.sigma and not known.all():
            picture, known = fill_if_low_rank(picture, known, rng)
        others = aligned(picture, problem.neighbours, known) if problem.neighbours else ()
        for estimate, rank, done in self._passes(picture, known, found.noise, others):
            matrix = FullMatrix(unfolded(estimate))
            details = {"sigma": found.sigma, "group_rank": rank}
            error, last = problem.distance(matrix.entries), done == 1
            yield Step(
                matrix, error, details, note, finished=last, searching=not last, share_done=done
            )

    def _passes(
        self, picture: Singles, known: Flags, noise: NoiseModel, neighbours: Iterable[Singles]
    ) -> Iterator[tuple[Singles, float, float]]:
        """After each pass: the picture, its groups' mean rank, and the share of passes done."""
        strengths = self.strength * np.array([1, *[self.colour_strength] * (picture.shape[2] - 1)])
        # Above 1 the cut is raised. Below 1, some of the noise is put back: too low a cut would
        # leave it in patches.
        raised = noise.scaled(np.maximum(strengths, 1) * (self.strength > 0))
        sigma, rank = raised.sigma, self.rank or GROUP
        # Among few holes it is better and quicker to denoise first, and then fill only the holes.
        known_nearby = uniform_filter(known.astype(np.float32), 9)[known].mean()
        denoise_first = sigma > 0 and known_nearby >= MOSTLY_KNOWN
        total = len(denoising.PASSES) * denoise_first + filling.TURNS * (not known.all())

        def passes(tones: Singles) -> Iterator[tuple[Singles, float]]:
            if denoise_first:
                frames = [smooth_fill(tones, known), *map(to_opponent, neighbours)]
                for tones, mean_rank in denoising.denoise(frames, known, raised, rank):
                    yield tones, mean_rank
            if not known.all():
                yield from filling.fill(
                    tones, known, 0 if denoise_first else sigma, rank,
                    filling.first_guess(tones, known, rank),
                )  # fmt: skip

        if not total:
            yield picture, 0.0, 1.0
        for done, (tones, mean_rank) in enumerate(passes(to_opponent(picture)), 1):
            estimate = from_opponent(tones)
            if not sigma:
                estimate = np.where(known[..., None], picture, estimate)
            elif noise.clipped:
                bias = estimate - ClippedNoise(noise.sigma).true_tones(estimate)
                estimate = (estimate - BIAS_LEFT * bias).astype(np.float32)
            if strengths.min() < 1:
                removed = np.where(known[..., None], picture - estimate, 0)
                estimate = estimate + given_back(removed, self.strength, self.colour_strength)
            yield estimate, mean_rank, done / total

    def _note(self, found: Diagnosis, specks: int) -> str:
        sentences = []
        if self.sigma is None and found.sigma:
            sentences.append(f"The noise level is about {found.sigma:.1f} grey levels.")
        elif self.sigma is None:
            sentences.append("No noise was found; to smooth the picture anyway, give its level.")
        if specks:
            sentences.append(f"{specks:,} pixels were taken for specks.")
        return " ".join(sentences)

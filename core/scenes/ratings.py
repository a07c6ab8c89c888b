"""Ratings, split into training and held-out ones. Noise and sampling touch the former only."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..api.ratings import RatingsResult
from ..data.generated import example_ratings
from ..data.ratings import Ratings
from ..data.ratings_file import read_ratings
from ..data.split import HELD_OUT, split
from ..errors import InputError
from ..options import Option
from ..problems.noise import SaltAndPepper
from ..problems.ratings import RatingsProblem
from ..problems.sampling import Everything, PowerLaw, Uniform
from ..ratings.training import Preparation, Training, overlap_warning
from ..running.run import Run, Scorer
from ..running.scoring import rmse, structure, together
from ..seeds import stream
from ..solvers.bayes.ratings import RatingsGibbs
from .base import Slot
from .known import ADDITIVE_NOISES
from .preview import Preview, block, scattered
from .solving import SolverScene
from .sweep_axis import SweepAxis
from .tables import RatingsFile

SOURCES = {"example": "Generated example", "upload": "Your own file", "movielens": "MovieLens"}
HIDING = Option("Share held out", "These ratings are hidden, and used only to score.", 0, 0.9)
BUSIEST = 44  # users and items in the preview


class RatingsScene(SolverScene):
    page = "ratings"
    kinds = {"entries", "ratings"}  # noqa: RUF012
    nouns = "user", "item"
    uploads = {  # noqa: RUF012
        "ratings": Slot(settings=("file.*", "picks from upload*"), files=("test", "titles")),
        "test": Slot(settings=("test.*",)),
        "titles": Slot(),
        "movielens": Slot(settings=("picks from movielens*",)),
    }
    unit, samples_name = "rating points", "Training"
    sweep_axis = SweepAxis("Ratings", "held_out_rmse", "Held-out RMSE")
    tolerance = 1e-5
    file: RatingsFile | None = None
    test_file: RatingsFile | None = None

    def read_problem(self) -> None:
        form = self.form
        self.source = form.word("data", "example", SOURCES, Option("Ratings", ""))
        if self.source == "upload":
            self._read_files()
        self.has_test_file = self.test_file is not None
        self.share = 0.0 if self.has_test_file else form.number("held_out", HELD_OUT, HIDING)
        self.read_solvers("gibbs-ratings", rank=5)
        self.preparation = form.build(Preparation, "")
        kept = {"default": 0.5, "label": "Share kept", "help": "Of the training ratings."}
        samplings = Everything, Uniform, PowerLaw
        self.sampling = form.choose("sampling", "everything", samplings, "Sampling", density=kept)
        level = {"default": 0.15, "high": 1, "label": "Noise, as a share of the range"}
        noises = (*ADDITIVE_NOISES, SaltAndPepper)
        self.noise = form.choose("noise", "none", noises, "Noise", level=level)

    def _read_files(self) -> None:
        self.file = RatingsFile(self, "ratings", "a file of ratings")
        if "titles" in self.files:
            self.file.titles = self.upload("titles", "")
        if "test" in self.files:
            self.test_file = RatingsFile(self, "test", "", "test", "the test file")
            self.test_file.training = self.file

    @cached_property
    def ratings(self) -> Ratings:
        if self.file:
            return self.file.read()
        if self.source == "example":
            return example_ratings(stream(0, "example"))
        upload = self.upload("movielens", "a MovieLens zip, or download one,")
        return upload.read(read_ratings, capacity=self.capacity)

    @cached_property
    def parts(self) -> tuple[Ratings, Ratings]:
        """The training ratings as they came, and the held-out ones."""
        if self.test_file:
            return self.ratings, self.test_file.read()
        return split(self.ratings, self.share, self.random("split"))

    @cached_property
    def training(self) -> Training:
        clean = Training(self.parts[0], self.preparation)
        ratings, (low, high) = clean.ratings, clean.span
        rng = self.random("sampling")
        ratings = ratings.subset(
            self.sampling.select(ratings.rows, ratings.cols, ratings.shape, rng)
        )
        if self.noise.name == "none":
            same = self.sampling.name == "everything"
            return clean if same else Training(ratings, self.preparation, clean.span)
        shares = (ratings.values - low) / (high - low or 1.0)
        values = low + (high - low) * self.noise.apply(shares, (0, 1), self.random("noise"))
        return Training(replace(ratings, values=values), self.preparation, clean.span)

    @cached_property
    def problem(self) -> RatingsProblem:
        return self.training.problem

    @property
    def warnings(self) -> list[str]:
        """About a test file."""
        test = self.parts[1]
        overlap = self.training.overlap(test) if self.has_test_file else 0
        return [overlap_warning(overlap, test)] if overlap else []

    def model(self, run: Run | None) -> RatingsResult:
        """Whatever was held out or sampled away is still never recommended. Clicks need no run."""
        run = run or Run(self.problem, RatingsGibbs(), seed=self.seed).finish()
        return RatingsResult(run, self.training, self._unfitted(), self.seed)

    def _unfitted(self) -> Ratings:
        given, test = self.parts
        if len(self.training.ratings) == len(given):
            return test
        users = np.concatenate([part.users[part.rows] for part in self.parts])
        items = np.concatenate([part.items[part.cols] for part in self.parts])
        return Ratings.from_columns(users, items)

    def scorer(self) -> Scorer:
        if self.ratings.implicit:
            raise InputError(
                "These data say only who chose what, so there is no rating to predict. The Ratings "
                "page and the ratings command recommend from them."
            )
        return together(self.training.scorer(self.parts[1]), structure)

    def preview(self) -> Preview:
        return ratings_preview(self.training, self.parts[1])


def ratings_preview(training: Training, test: Ratings) -> Preview:
    ratings, counts = training.ratings, training.problem.operator.degrees
    rows, cols = (np.argsort(-count, kind="stable")[:BUSIEST] for count in counts)
    # Kindest users and best-liked items first, so that the pattern can be seen.
    rows = rows[np.argsort(-training.biases.user_biases[rows])]
    cols = cols[np.argsort(-training.biases.item_biases[cols])]
    titles = [ratings.titles.get(item, item) for item in ratings.items[cols]]
    offsets, codes = training.baseline.offsets(rows[:, None], cols), training.codes_of(test)
    mean = np.full(len(test), training.biases.mean)
    guesses = {"Mean": mean, "Biases": training.biases.restore(*codes)} if len(test) else {}
    return Preview(
        (len(rows), len(cols)),
        block(rows, cols),
        training.span,
        "ordered",
        scattered(rows, cols, *codes, test.values) if len(test) else None,
        scattered(rows, cols, ratings.rows, ratings.cols, ratings.values),
        ("Held out", "Training", "Held-out error"),
        f"The {len(rows)} busiest users (rows) and {len(cols)} items. Point at a cell.",
        labels=(list(ratings.users[rows]), titles),
        error_range=0.5,
        finish=lambda values: np.clip(values + offsets, *training.baseline.span),
        levels={name: rmse(test.values - guess) for name, guess in guesses.items()},
    )

"""Fitting ratings, and predicting by the file's own ids."""

from pathlib import Path
from typing import Any

from ..data.ratings import Ratings
from ..data.reading import RatingsReading
from ..errors import InputError
from ..inputs import as_pandas
from ..linalg.threads import solving
from ..options import declared
from ..ratings import model_file
from ..ratings.model import LoadedModel, RatingsModel
from ..ratings.predictor import Predictor
from ..ratings.training import Preparation, Training
from ..running.run import Run
from ..solvers.bayes.ratings import RatingsGibbs
from .launch import SolverChoice, launch
from .result import Outcome

TOLERANCE = 1e-5  # ratings are noisy: finer steps than this change no prediction


class RatingsResult(Outcome, RatingsModel):
    """A fitted model, which follows its run if that goes on."""

    def __init__(
        self, run: Run, training: Training, also_rated: Ratings | None = None, seed: int = 0
    ) -> None:
        Outcome.__init__(self, run)
        RatingsModel.__init__(self, training, also_rated, seed)

    @property
    def predictor(self) -> Predictor:
        return Predictor(self.training, self.run.estimate)


def load_model(path: str | Path) -> LoadedModel:
    """Read a ratings model that `save` wrote. The file holds only numbers and text."""
    return LoadedModel(model_file.load(path))


def fit_ratings(
    ratings: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    also_rated: Any = None,
    **options: Any,
) -> RatingsResult:
    """Fit ratings: what `read_ratings` returns, or a DataFrame of users, items and ratings.

    `also_rated`, such as a test set, are not fitted but are never recommended to their users.
    """
    with solving():
        return start_ratings(ratings, rank, solver, seed, options, also_rated).go_on()


def start_ratings(
    ratings: Any,
    rank: int | None,
    solver: SolverChoice,
    seed: int,
    options: dict[str, Any],
    also_rated: Any = None,
) -> RatingsResult:
    if not isinstance(ratings, Ratings):
        if not hasattr(ratings, "columns"):
            raise InputError("The ratings must come from read_ratings, or be a DataFrame.")
        reading = {name: options.pop(name) for name in declared(RatingsReading) if name in options}
        ratings = Ratings.from_frame(as_pandas(ratings), **reading)
    if also_rated is not None and not isinstance(also_rated, Ratings):
        raise InputError("also_rated must come from read_ratings, or Ratings.from_frame.")
    options = {"tol": TOLERANCE} | options
    preparation = Preparation(**{k: options.pop(k) for k in declared(Preparation) if k in options})
    training = Training(ratings, preparation)
    run = launch(training.problem, rank, solver, seed, options, auto=RatingsGibbs)
    return RatingsResult(run, training, also_rated, seed)

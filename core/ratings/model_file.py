"""A fitted model on disk: a NumPy zip of plain numbers and one JSON text. Loading runs nothing."""

import io
import json
import math
import zipfile
import zlib
from dataclasses import asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ..data.ratings import Ratings
from ..errors import InputError
from ..estimates.posterior import Draws, Gaussians, Posterior
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank
from ..problems.problem import check_inside
from .choice_model import ChoiceModel
from .choices import CLUES, Choices
from .predictor import Predictor
from .training import Preparation, Training

FORMAT, VERSION = "Low-Rank Lab ratings model", 1
Arrays = dict[str, Any]
_DAMAGE = (
    ValueError, KeyError, TypeError, IndexError, AttributeError, EOFError, RuntimeError,
    zipfile.BadZipFile, zlib.error,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Saved:
    predictor: Predictor
    choice_model: ChoiceModel
    also_rated: Ratings | None
    solver: str
    seed: int


def check_draws(most_draws: int | None) -> None:
    if most_draws is not None and (not isinstance(most_draws, Integral) or most_draws < 2):
        raise InputError(f"At least 2 draws must be kept, not {most_draws}.")


def to_bytes(saved: Saved) -> bytes:
    training, choices = saved.predictor.training, saved.choice_model.choices
    header = {
        "format": FORMAT,
        "version": VERSION,
        "solver": saved.solver,
        "seed": int(saved.seed),
        "rank": saved.predictor.estimate.rank,
        "preparation": asdict(training.preparation),
        "span": training.span,
    }
    arrays = _estimate_arrays(saved.predictor)
    arrays["weights"] = saved.choice_model.weights
    arrays |= {name: getattr(choices, name) for name in ("tastes", "strengths", "neighbours")}
    for name, ratings in (("ratings", training.ratings), ("also_rated", saved.also_rated)):
        if ratings is not None:
            arrays |= {f"{name}.{key}": getattr(ratings, key) for key in ("rows", "cols", "values")}
            header[name] = {
                "users": ratings.users.tolist(),
                "items": ratings.items.tolist(),
                "titles": dict(ratings.titles),
                "implicit": ratings.implicit,
            }
    file = io.BytesIO()
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(file, **arrays)
    return file.getvalue()


def _estimate_arrays(predictor: Predictor) -> Arrays:
    estimate = predictor.estimate
    arrays: Arrays = {
        "left": np.array([matrix.left for matrix in predictor.matrices]),
        "right": np.array([matrix.right for matrix in predictor.matrices]),
    }
    if isinstance(estimate, Posterior):
        arrays |= {"noise.left": estimate.noise.left, "noise.right": estimate.noise.right}
    if isinstance(estimate, Gaussians):
        arrays["covariances.left"] = estimate.left_covariances
        arrays["covariances.right"] = estimate.right_covariances
    return arrays


def load(path: str | Path) -> Saved:
    with Path(path).open("rb") as file:
        try:
            with np.load(file, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if (header["format"], header["version"]) == (FORMAT, VERSION):
                    return _saved(header, dict(arrays))
                version = int(header["version"])
        except _DAMAGE as error:
            raise InputError(f"{path} is not a saved ratings model, or is damaged.") from error
    raise InputError(f"{path} is a model of version {version}; this program reads {VERSION}.")


def _saved(header: dict[str, Any], arrays: Arrays) -> Saved:
    """The kernels trust their indices and shapes, so all are checked here."""
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("a value is not finite")
    ratings = _ratings(header, arrays, "ratings")
    low, high = map(float, header["span"])
    training = Training(ratings, Preparation(**header["preparation"]), (low, high))
    users, items = training.ratings.shape
    strengths, neighbours = _shaped(arrays["strengths"], None), arrays["neighbours"]
    check_inside(neighbours, neighbours, (users, users))
    tastes = _shaped(arrays["tastes"], items, len(strengths))
    choices = Choices(training.histories, tastes.astype("f"), strengths.astype("f"), neighbours)
    return Saved(
        Predictor(training, _estimate(arrays, int(header["rank"]), users, items)),
        ChoiceModel(choices, _shaped(arrays["weights"], len(CLUES))),
        _ratings(header, arrays, "also_rated") if "also_rated" in header else None,
        str(header["solver"]),
        int(header["seed"]),
    )


def _ratings(header: dict[str, Any], arrays: Arrays, name: str) -> Ratings:
    import pandas as pd

    users, items = (pd.Index(list(map(str, header[name][key]))) for key in ("users", "items"))
    rows, cols, values = (arrays[f"{name}.{key}"] for key in ("rows", "cols", "values"))
    check_inside(rows, cols, (len(users), len(items)))
    if not (users.is_unique and items.is_unique and rows.shape == cols.shape):
        raise ValueError("the ids do not fit together")
    titles = {item: str(title) for item, title in header[name]["titles"].items()}
    implicit = bool(header[name]["implicit"])
    return Ratings(
        rows, cols, _shaped(values, *rows.shape), users, items, titles, implicit=implicit
    )


def _estimate(arrays: Arrays, rank: int, users: int, items: int) -> Estimate:
    def sides(name: str, width: int) -> tuple[Any, Any]:
        left, right = arrays[f"{name}.left"], arrays[f"{name}.right"]
        return _shaped(left, users, width), _shaped(right, items, width)

    count, _, columns = arrays["left"].shape
    lefts = _shaped(arrays["left"], count, users, columns)
    matrices = tuple(map(LowRank, lefts, _shaped(arrays["right"], count, items, columns)))
    if "noise.left" not in arrays:
        return matrices[0]
    noise = LowRank(*sides("noise", 1))
    if "covariances.left" not in arrays:
        return Draws(matrices[-1], rank, noise, matrices)
    return Gaussians(matrices[0], rank, noise, *sides("covariances", math.comb(columns + 1, 2)))


def _shaped(array: Any, *shape: int | None) -> Any:
    """The array as floats, if it has this shape; None stands for any length."""
    if any(want not in (None, have) for want, have in zip(shape, array.shape, strict=True)):
        raise ValueError("an array has the wrong shape")
    return np.ascontiguousarray(array, float)

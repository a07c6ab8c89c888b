"""The stage for each kind of scene."""

from functools import singledispatch

import numpy as np

from core.arrays import Floats, Indices
from core.estimates.moments import everything
from core.estimates.posterior import View
from core.linalg.lowrank import LowRank
from core.problems.picture import WHITE
from core.running.scoring import rmse
from core.scenes.base import Scene
from core.scenes.matrices import MatrixScene, numbered_from_one
from core.scenes.pictures import PictureScene
from core.scenes.ratings import RatingsScene
from core.scenes.regression import RegressionScene
from core.scenes.sensing import SensingScene

from .panels import Grid, Look
from .stage import Stage

CORNER = 100  # rows and columns of a matrix that are shown
BUSIEST = 44  # users and items


@singledispatch
def stage_for(scene: Scene) -> Stage:
    raise NotImplementedError


@stage_for.register
def _picture(scene: PictureScene) -> Stage:
    shape = scene.original.shape
    return Stage(
        Grid((shape[0], shape[1]), scene.reduction),
        lambda matrix: matrix.to_array().reshape(shape),
        Look(0, WHITE),
        "grey levels",
        scene.original,
        scene.damaged().astype(np.float16),  # it is only looked at
        ("Original", "Damaged", "Error"),
    )


@stage_for.register
def _ratings(scene: RatingsScene) -> Stage:
    training, test = scene.training, scene.parts[1]
    ratings, counts = training.ratings, scene.problem.operator.degrees
    rows, cols = (np.argsort(-count, kind="stable")[:BUSIEST] for count in counts)
    # Kindest users and best-liked items first, so that the pattern can be seen.
    rows = rows[np.argsort(-training.biases.user_biases[rows])]
    cols = cols[np.argsort(-training.biases.item_biases[cols])]
    titles = [ratings.titles.get(item, item) for item in ratings.items[cols]]
    caption = f"The {len(rows)} busiest users (rows) and {len(cols)} items. Point at a cell."
    offsets, codes = training.baseline.offsets(rows[:, None], cols), training.codes_of(test)
    mean = np.full(len(test), training.biases.mean)
    guesses = {"Mean": mean, "Biases": training.biases.restore(*codes)}
    return Stage(
        Grid((len(rows), len(cols)), caption, (list(ratings.users[rows]), titles)),
        _block(rows, cols),
        Look(*training.span, "Viridis"),
        "rating points",
        _scatter(rows, cols, *codes, test.values) if len(test) else None,
        _scatter(rows, cols, ratings.rows, ratings.cols, ratings.values),
        ("Held out", "Training", "Held-out error"),
        error_range=0.5,
        finish=lambda values: np.clip(values + offsets, *training.baseline.span),
        levels={name: rmse(test.values - guess) for name, guess in guesses.items() if len(test)},
    )


@stage_for.register
def _matrix(scene: MatrixScene) -> Stage:
    (m, n), values = scene.problem.shape, scene.values[1]
    rows, cols = np.arange(min(m, CORNER)), np.arange(min(n, CORNER))
    caption = f"The top left {len(rows)} × {len(cols)} of {m} × {n}." * (max(m, n) > CORNER)
    view, given = _block(rows, cols), _scatter(rows, cols, *scene.entries, values)
    if scene.is_planted:
        labels = [str(i + 1) for i in rows], [str(j + 1) for j in cols]
        grid = Grid(given.shape, caption, labels)
        titles = "Truth", "Samples", "Error"
        return Stage(grid, view, Look(-3, 3, "RdBu_r"), "", view(scene.truth), given, titles, 1 / 6)
    table = numbered_from_one(scene.table)
    labels = [str(name) for name in table.index[rows]], [str(name) for name in table.columns[cols]]
    caption += " Colours and errors are in units of each column's size." * scene.evens
    low, high = np.percentile(values, [1, 99])
    look = Look(low, high, "Viridis")
    return Stage(
        Grid(given.shape, caption, labels, scene.known[3][cols]), view, look, "", given=given
    )


@stage_for.register
def _sensing(scene: SensingScene) -> Stage:
    problem, truth = scene.problem, scene.truth
    planted = isinstance(truth, LowRank)
    caption = (
        f"d = {problem.operator.size:,} measurements, against {scene.freedom:,} degrees of "
        f"freedom and {problem.shape[0] * problem.shape[1]:,} entries."
    )
    return Stage(
        Grid(problem.shape, caption),
        everything,
        Look(-3, 3, "RdBu_r") if planted else Look(0, 1),
        "" if planted else "of white",
        truth.to_array() if isinstance(truth, LowRank) else truth,
        problem.operator.adjoint(problem.measurements).times(np.eye(problem.shape[1])),
        ("Original", "A*(b)", "Error"),
    )


@stage_for.register
def _regression(scene: RegressionScene) -> Stage:
    design, truth = scene.design, scene.data[2]
    through, responses = design.to_coefficients[:CORNER], design.responses[:CORNER]
    sizes = np.linalg.norm(through, axis=1, keepdims=True)
    caption = "Coefficients: a row for each predictor, a column for each response."
    if truth is None:  # predictors come in any units, so show the effect of a typical change
        through = through / np.where(sizes > 0, sizes, 1.0) if scene.standardise else through
        caption += " Per standard deviation of the predictor." * scene.standardise
    ridge = scene.problem.operator.row_weights[:, None]
    rough = through @ (scene.problem.reachable * ridge / (ridge**2 + 0.1 * (ridge**2).mean()))
    reach = float(np.percentile(np.abs(rough if truth is None else truth), 99)) or 1.0
    return Stage(
        Grid((len(through), len(responses)), caption, (design.predictors[:CORNER], responses)),
        lambda matrix: matrix.to_array()[:, :CORNER],
        Look(-reach, reach, "RdBu_r"),
        "",
        None if truth is None else truth[:CORNER, :CORNER],
        titles=("True B", "", "Error"),
        through=through,
        levels={"Mean": rmse(scene.test[1])} if scene.hidden.any() else {},
    )


def _block(rows: Indices, cols: Indices) -> View:
    return lambda matrix: matrix.left[rows] @ matrix.right[cols].T


def _scatter(
    rows: Indices, cols: Indices, entry_rows: Indices, entry_cols: Indices, values: Floats
) -> Floats:
    """The entries that fall on these rows and columns, with NaN between."""
    block, places = np.full((len(rows), len(cols)), np.nan), []
    for shown, index in ((rows, entry_rows), (cols, entry_cols)):
        place = np.full(max(shown.max(), index.max()) + 2, -1, np.int16)  # a stranger's -1 too
        place[shown] = np.arange(len(shown))
        places.append(place[index])
    inside = (places[0] >= 0) & (places[1] >= 0)
    block[places[0][inside], places[1][inside]] = values[inside]
    return block

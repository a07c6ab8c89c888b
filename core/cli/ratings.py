"""Fit a file of ratings, score it on held-out ones, and recommend."""

import json
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..api.ratings import RatingsResult, start_ratings
from ..data.ratings import Ratings
from ..data.ratings_file import read_ratings
from ..data.reading import RatingsReading
from ..data.split import HELD_OUT, split
from ..errors import InputError
from ..ratings.model_file import check_draws
from ..ratings.ranking import Order, check_request
from ..ratings.training import Preparation, overlap_warning
from ..running.scoring import rmse
from ..seeds import stream
from .flags import (
    add_reading_flags,
    add_solver_flags,
    as_lines,
    given,
    progress,
    read_as_flagged,
    tell,
)
from .output import check_output, check_outputs, write_table
from .recommend import add_ranking_flags, write_everyones


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--test", type=Path, metavar="FILE", help="by default, a random 20%% of FILE"
    )
    parser.add_argument("--titles", type=Path, metavar="FILE", help="each item's id and title")
    parser.add_argument("--predictions", type=Path, metavar="CSV", help="write the held-out ones")
    parser.add_argument("--top", type=Path, metavar="CSV", help="write everyone's top ten")
    parser.add_argument("--save", type=Path, metavar="NPZ", help="write the model, for `recommend`")
    parser.add_argument("--most-draws", type=int, metavar="N", help="for a smaller saved model")
    add_ranking_flags(parser)
    parser.add_argument("--json", action="store_true", help="report as JSON")
    add_solver_flags(parser, {"entries", "ratings"}, Preparation)
    add_reading_flags(parser, RatingsReading)
    add_reading_flags(parser, RatingsReading, "test")


def execute(arguments: Namespace) -> None:
    inputs = arguments.file, arguments.test, arguments.titles
    check_outputs([arguments.predictions, arguments.top], *inputs)
    check_output(arguments.save, *inputs, endings=[".npz"])
    check_draws(arguments.most_draws)
    ratings, given_test = _read(arguments)
    check_request(ratings, arguments.count, arguments.by)
    if arguments.predictions and ratings.implicit:
        raise InputError("These data have no ratings to predict. --top writes recommendations.")

    started = time.perf_counter()
    if given_test:
        train, test = ratings, given_test
    else:
        train, test = split(ratings, HELD_OUT, stream(arguments.seed, "split"))
    result = _fit(train, test, arguments)
    facts = {
        "ratings": len(ratings),
        "users": ratings.shape[0],
        "items": ratings.shape[1],
        "held_out": len(test),
        **_errors(result, test),
        "fit_seconds": time.perf_counter() - started,
        **_top_tens(result, test, arguments.by),
        "overlap": (overlap := result.training.overlap(test)),
        "solver": result.solver,
        "rank": result.rank,
        "status": result.status.value,
    }

    if arguments.predictions:
        write_table(arguments.predictions, result.table(test))
    if (arguments.top or arguments.save) and len(train) < len(ratings):
        result = _fit(ratings, None, arguments)  # what is kept should learn from every rating
    if arguments.top:
        write_everyones(result, arguments.top, arguments)
    if arguments.save:
        result.save(arguments.save, arguments.most_draws)
    for sentence in ratings.report.sentences() if ratings.report else []:
        tell(sentence)
    if overlap:
        tell(overlap_warning(overlap, test))
    print(json.dumps(facts) if arguments.json else as_lines(_worth_printing(facts, ratings)))


def _read(arguments: Namespace) -> tuple[Ratings, Ratings | None]:
    ratings = read_as_flagged(read_ratings, arguments.file, arguments, titles=arguments.titles)
    if not arguments.test:
        return ratings, None
    alike = {"titles": ratings.titles, "implicit": ratings.implicit}
    test = read_as_flagged(read_ratings, arguments.test, arguments, "test", arguments.file, **alike)
    return ratings, test


def _fit(train: Ratings, test: Ratings | None, arguments: Namespace) -> RatingsResult:
    options = given(arguments)
    rank = options.pop("rank", None)
    result = start_ratings(train, rank, arguments.solver, arguments.seed, options, test)
    run = result.run
    with progress("Fitting") as report:
        for _ in result:
            report(run.iteration / (run.limits.max_iter or run.solver.usual_iterations))
    return result


def _errors(result: RatingsResult, test: Ratings) -> dict[str, float | None]:
    if test.implicit or not len(test):
        return {"rmse": None, "baseline_rmse": None}
    codes = result.training.codes_of(test)
    return {
        "rmse": rmse(result.predictor.predict(*codes) - test.values),
        "baseline_rmse": rmse(result.training.biases.restore(*codes) - test.values),
    }


def _top_tens(result: RatingsResult, test: Ratings, by: Order) -> dict[str, float | None]:
    ours, theirs = (result.ranking_quality(test, order) or {} for order in (by, "most-liked"))
    return {
        "ndcg": ours.get("ndcg"),
        "most_liked_ndcg": theirs.get("ndcg"),
        "recall": ours.get("recall"),
        "most_liked_recall": theirs.get("recall"),
        "liked_from": result.training.liked_from,
    }


def _worth_printing(facts: dict[str, Any], ratings: Ratings) -> dict[str, Any]:
    needless = {"rmse", "baseline_rmse", "liked_from", "solver", "rank", "status"}
    return {
        f"{name}@10" if name.endswith(("ndcg", "recall")) else name: value
        for name, value in facts.items()
        if not (ratings.implicit and name in needless)
    }

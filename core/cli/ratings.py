"""Fit a file of ratings, and report the error on held-out ones."""

import json
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.ratings import start_ratings
from ..data.ratings_file import read_ratings
from ..data.reading import RatingsReading
from ..data.split import HELD_OUT, split
from ..ratings.training import Preparation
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
from .output import check_output, write_table


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--test", type=Path, metavar="FILE", help="by default, a random 20%% of FILE"
    )
    parser.add_argument("--titles", type=Path, metavar="FILE", help="each item's id and title")
    parser.add_argument("--predictions", type=Path, metavar="CSV", help="write the held-out ones")
    parser.add_argument("--json", action="store_true", help="report as JSON")
    add_solver_flags(parser, {"entries", "ratings"}, Preparation)
    add_reading_flags(parser, RatingsReading)
    add_reading_flags(parser, RatingsReading, "test")


def execute(arguments: Namespace) -> None:
    check_output(arguments.predictions, arguments.file, arguments.test, arguments.titles)
    options, given_test = given(arguments), None
    ratings = read_as_flagged(read_ratings, arguments.file, arguments, titles=arguments.titles)
    if arguments.test:
        alike = {"titles": ratings.titles, "implicit": ratings.implicit}
        given_test = read_as_flagged(
            read_ratings, arguments.test, arguments, "test", arguments.file, **alike
        )
    started = time.perf_counter()
    train, test = (
        (ratings, given_test)
        if given_test
        else split(ratings, HELD_OUT, stream(arguments.seed, "split"))
    )
    result = start_ratings(
        train, options.pop("rank", None), arguments.solver, arguments.seed, options
    )
    run = result.run
    with progress("Fitting") as report:
        for _ in result:
            report(run.iteration / (run.limits.max_iter or run.solver.usual_iterations))
    codes = result.training.codes_of(test)
    predictions = result.predict_codes(*codes)
    seconds = time.perf_counter() - started
    baseline = result.training.biases.restore(*codes)
    facts = {
        "ratings": len(ratings),
        "users": ratings.shape[0],
        "items": ratings.shape[1],
        "held_out": len(test),
        "rmse": rmse(predictions - test.values) if len(test) else None,
        "baseline_rmse": rmse(baseline - test.values) if len(test) else None,
        "solver": result.solver,
        "rank": result.rank,
        "status": result.status.value,
        "fit_seconds": seconds,
    }
    if arguments.predictions:
        write_table(arguments.predictions, result.table(test))
    for sentence in ratings.report.sentences() if ratings.report else []:
        tell(sentence)
    print(json.dumps(facts) if arguments.json else as_lines(facts))

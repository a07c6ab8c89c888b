"""Regress many responses on many predictors."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.reading import MatrixReading, split_list
from ..data.split import HELD_OUT
from ..errors import InputError
from ..options import declared
from ..regression.design import Preparation
from ..running.run import Limits
from .flags import add_reading_flags, add_solver_flags, as_lines, given, read_as_flagged, tell
from .output import check_outputs, write_table

if TYPE_CHECKING:
    from ..regression.observations import Observations

MOST_PRINTED = 30  # responses


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("x", type=Path, metavar="TABLE", help="the predictors, or everything")
    parser.add_argument("y", type=Path, metavar="RESPONSES", nargs="?", help="a second table")
    for name in ("responses", "predictors"):
        parser.add_argument(f"--{name}", metavar="A,B", help="column names; by default, the rest")
    parser.add_argument("--id", metavar="COLUMN", help="match rows by it; none pairs them in order")
    parser.add_argument("--out", type=Path, metavar="CSV", help="write the coefficients")
    parser.add_argument(
        "--predictions", type=Path, metavar="CSV", help="write true and predicted values, by id"
    )
    parser.add_argument(
        "--no-intercept", action="store_const", const="false", dest="option_intercept"
    )
    parser.add_argument("--json", action="store_true", help="report as JSON")
    add_solver_flags(parser, {"regression"}, Preparation)
    add_reading_flags(parser, MatrixReading)
    add_reading_flags(parser, MatrixReading, "responses")


def execute(arguments: Namespace) -> None:
    from ..api.regression import start_regression

    check_outputs([arguments.out, arguments.predictions], arguments.x, arguments.y)
    data, options = _read(arguments), given(arguments)
    rank = options.pop("rank", None)
    if "seconds" in options:  # there are two fits
        options["seconds"] = declared(Limits)["seconds"].check(options["seconds"]) / 2
    # The coefficients use every row; the errors come from a second fit without some.
    result, tested = (
        start_regression(data, rank, arguments.solver, arguments.seed, share, options).go_on()
        for share in (0.0, HELD_OUT)
    )
    if arguments.out:
        write_table(arguments.out, result.table(), index=True)
    if arguments.predictions:
        write_table(arguments.predictions, tested.predictions(), index=True)
    for sentence in result.study.notes:
        tell(sentence)
    facts = {
        "rows": int(result.study.used.sum()),
        "predictors": len(data.predictors),
        "responses": len(data.responses),
        **tested.study.overall_errors(tested.coef),
        "solver": result.solver,
        "rank": result.rank,
        "status": (tested if tested.run.can_go_on else result).status.value,
    }
    each = tested.errors() if tested.study.hidden.any() else None
    if arguments.json:
        by_response = None if each is None else json.loads(each.to_json(orient="index"))
        print(json.dumps(facts | {"by_response": by_response}))
        return
    print(as_lines(facts))
    if each is not None:
        print("", each.to_string(max_rows=MOST_PRINTED, float_format="{:.4g}".format), sep="\n")


def _read(arguments: Namespace) -> "Observations":
    from ..data.matrix_file import read_labelled
    from ..regression.columns import Columns
    from ..regression.matching import match_rows
    from ..regression.observations import Observations

    if not arguments.y and not arguments.responses:
        raise InputError("Give a second table, or name the response columns with --responses.")
    tables = [read_as_flagged(read_labelled, arguments.x, arguments)]
    if arguments.y:
        second = "responses", arguments.x
        tables.append(read_as_flagged(read_labelled, arguments.y, arguments, *second))
    columns = [Columns.of_file(table) for table in tables]
    match = match_rows(columns[0], columns[-1], arguments.id)
    named = (
        split_list(text) if text else None for text in (arguments.predictors, arguments.responses)
    )
    data = Observations.of(columns[0], columns[-1], match, *named)
    for path, table in zip((arguments.x, arguments.y), tables, strict=False):
        for sentence in table.sentences():
            tell(f"{path.name}: {sentence}")
    return data

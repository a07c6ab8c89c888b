"""Regress many responses on many predictors."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.regression import Design, numeric_columns, regress, usable_columns
from ..data.reading import MatrixReading
from ..data.split import HELD_OUT, held_out
from ..errors import InputError
from ..running.scoring import rmse
from ..seeds import stream
from .flags import add_reading_flags, add_solver_flags, as_lines, given, read_as_flagged
from .output import check_output, write_table


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("x", type=Path, metavar="TABLE", help="the predictors, or everything")
    parser.add_argument("y", type=Path, metavar="RESPONSES", nargs="?", help="row for row")
    for name in ("responses", "predictors"):
        parser.add_argument(f"--{name}", metavar="A,B", help="column names; by default, the rest")
    parser.add_argument("--out", type=Path, metavar="CSV", help="write the coefficients")
    parser.add_argument("--no-intercept", action="store_true")
    parser.add_argument("--json", action="store_true", help="report as JSON")
    add_solver_flags(parser, {"regression"})
    add_reading_flags(parser, MatrixReading)
    add_reading_flags(parser, MatrixReading, "responses")


def execute(arguments: Namespace) -> None:
    from ..data.matrix_file import read_columns

    check_output(arguments.out, arguments.x, arguments.y)
    if not arguments.y and not arguments.responses:
        raise InputError("Give a second table, or name the response columns with --responses.")
    first = second = read_as_flagged(read_columns, arguments.x, arguments)
    if arguments.y:
        second = read_as_flagged(read_columns, arguments.y, arguments, "responses", arguments.x)
    responses = _names(arguments.responses) or usable_columns(second)
    rest = [name for name in usable_columns(first) if first is not second or name not in responses]
    x = numeric_columns(first, _names(arguments.predictors) or rest)
    y = numeric_columns(second, responses)
    Design.checked(x, y)
    options = given(arguments) | {"seed": arguments.seed, "intercept": not arguments.no_intercept}
    result, error = regress(x, y, solver=arguments.solver, **options), None
    # The coefficients use every row; the error comes from a second fit without some.
    if (test := held_out(len(x), HELD_OUT, stream(arguments.seed, "split"))).any():
        fitted = regress(x[~test], y[~test], solver=arguments.solver, **options)
        error = rmse(fitted.predict(x[test]) - y[test].to_numpy())
    if arguments.out:
        write_table(arguments.out, result.table(), index=True)
    sizes = {"rows": len(x), "predictors": x.shape[1], "responses": y.shape[1]}
    facts = {**sizes, "rmse": error, "solver": result.solver, "rank": result.rank}
    print(json.dumps(facts) if arguments.json else as_lines(facts))


def _names(text: str | None) -> list[str]:
    return [name.strip() for name in text.split(",")] if text else []

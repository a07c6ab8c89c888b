"""Denoise a picture and fill in its missing pixels."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..api.pictures import Progress, restoring
from ..data.picture_file import Picture, picture_format, read_mask, read_picture
from ..options import declared
from ..solvers.patches import Patches
from .flags import add_solver_flags, given, progress, tell
from .output import check_output, write_whole


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT", help="its ending gives the format")
    parser.add_argument("--missing", type=Path, metavar="MASK", help="white where pixels are lost")
    parser.add_argument("--fill-transparent", action="store_true", help="treat those as missing")
    add_solver_flags(parser, {"entries", "pictures"})


def execute(arguments: Namespace) -> None:
    check_picture_output(arguments.output, arguments.input, arguments.missing)
    picture, options = read_picture(arguments.input), given(arguments)
    missing = read_mask(arguments.missing, picture) if arguments.missing else None
    if arguments.fill_transparent:
        missing = picture.transparent() | (False if missing is None else missing)
        picture = replace(picture, alpha=None)
    sigma = declared(Patches)["sigma"].check(options.pop("sigma", None))
    passes = restoring(picture, missing, sigma, arguments.solver, seed=arguments.seed, **options)
    restore_to(arguments.output, picture, passes)


def check_picture_output(path: Path, *inputs: Path | None) -> None:
    picture_format(path.suffix)
    check_output(path, *inputs, endings=[path.suffix.lower()])


def restore_to(output: Path, picture: Picture, passes: Iterator[Progress]) -> None:
    picture.reduced(1).encode(output.suffix)  # refuse a bad format before the work
    with progress("Restoring") as report:
        for state in passes:
            report(state.share)
    assert state.picture
    write_whole(output, state.picture.encode(output.suffix))
    tell(f"Restored by {state.solver}, for noise of {state.sigma:.1f} grey levels.")

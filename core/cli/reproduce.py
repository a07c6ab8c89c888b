"""Compute the papers' figures."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..data.movielens import cached
from ..errors import InputError
from ..experiments.papers import FIGURES
from ..experiments.papers.figure import Figure, NeedsMovieLens, Point, Setup
from ..experiments.sweeps.workers import hire
from ..linalg.threads import CORES
from ..scenes.upload import read_file
from .flags import tell
from .output import check_output, write_table, write_whole


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "figures", nargs="*", metavar="FIGURE", help=f"by default all: {', '.join(FIGURES)}"
    )
    parser.add_argument("--size", choices=["quick", "paper"], default="quick")
    parser.add_argument(
        "--movielens",
        type=Path,
        action="append",
        metavar="ZIP",
        help="may be repeated; by default, the editions that the app has downloaded",
    )
    parser.add_argument("--out", type=Path, metavar="CSV", help="write every point")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the figures as a web page")


def execute(arguments: Namespace) -> None:
    import pandas as pd

    for name in set(arguments.figures) - FIGURES.keys():
        raise InputError(f"There is no figure {name}. Choose from {', '.join(FIGURES)}.")
    paths = arguments.movielens or cached()
    check_output(arguments.out, *paths)
    check_output(arguments.html, *paths, endings=(".html", ".htm"))
    movielens = {path.name: read_file(path) for path in paths}
    with hire(CORES, None) as workers:
        setup = Setup(arguments.size == "paper", movielens, workers)
        found = {name: _print(FIGURES[name], setup) for name in arguments.figures or FIGURES}
    if arguments.out:
        rows = [{"figure": name, **vars(point)} for name in found for point in found[name]]
        write_table(arguments.out, pd.DataFrame(rows))
    if arguments.html:
        from ..export.single import figures_html

        computed = [(FIGURES[name], points) for name, points in found.items() if points]
        write_whole(arguments.html, figures_html(computed).encode())


def _print(figure: Figure, setup: Setup) -> list[Point]:
    """Compute a figure and print it as a table; give its points."""
    import pandas as pd

    tell(f"Computing {figure.name}")
    print(f"{figure.name}: {figure.title}. {figure.y}, against {figure.x}.\n{figure.about}")
    try:
        points = [point for point in figure.compute(setup) if point]
    except NeedsMovieLens as error:
        print(f"Skipped. {error}\n")
        return []
    table: dict[str, dict[object, str]] = {}
    for point in points:
        note = f" ({point.note})" if point.note else ""
        table.setdefault(point.series, {})[point.x] = f"{point.y:.3g}{note}"
    print(pd.DataFrame(table).fillna("").to_string())
    print(*figure.conclusions(points), "", sep="\n", flush=True)
    return points

"""Sweep the number of samples, to find how few are enough."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..experiments.sweeps.boundary import fit_boundary, fit_constant
from ..experiments.sweeps.plan import Plan
from ..experiments.sweeps.running import run_sweep
from ..experiments.sweeps.sweep import Sweep
from ..linalg.threads import CORES
from ..scenes.upload import read_files
from .flags import pairs, progress, tell
from .output import check_output, check_outputs, write_table, write_whole

FIGURE_ENDINGS = ".svg", ".pdf", ".png"


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="KEY=VALUE",
        help="as in the Thresholds page's address, such as against=size solver=als repeats=10",
    )
    parser.add_argument("--picture", type=Path, metavar="FILE", help="sweep your own picture")
    parser.add_argument("--ratings", type=Path, metavar="FILE", help="sweep your own ratings")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("threshold.csv"),
        metavar="CSV",
        help="a row for each trial (default: threshold.csv). CSV.trials keeps them, for resuming",
    )
    parser.add_argument(
        "--figure",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="draw the diagram as .svg, .pdf or .png; may be repeated",
    )
    parser.add_argument("--workers", type=int, default=CORES, help="by default, all cores")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")


def execute(arguments: Namespace) -> None:
    check_output(arguments.out, arguments.picture, arguments.ratings)
    inputs = arguments.picture, arguments.ratings, arguments.out
    check_outputs(arguments.figure, *inputs, endings=FIGURE_ENDINGS)
    for path in arguments.figure:
        if not path.suffix:
            raise InputError(f"{path} must end in {' or '.join(FIGURE_ENDINGS)}.")
    settings, files = pairs(arguments.settings), {}
    if arguments.picture:
        settings = {"subject": "images", "picture": "upload"} | settings
        files = {"picture": arguments.picture}
    elif arguments.ratings:
        settings = {"subject": "ratings", "data": "upload"} | settings
        files = {"ratings": arguments.ratings}
    plan = Plan(settings, read_files(files))
    sweep = sweep_plan(plan, arguments.out, arguments.workers, arguments.scheduler)
    for path in arguments.figure:
        from ..plots.phase import phase_diagram

        write_whole(path, phase_diagram(sweep.table()).to_bytes(path.suffix[1:].lower()))


def sweep_plan(
    plan: Plan, out: Path | None, workers: int = CORES, scheduler: str | None = None
) -> Sweep:
    with progress("Sweeping") as report:
        where = workers, scheduler, f"{out}.trials" if out else None
        sweep = run_sweep(plan, *where, announce=tell, progress=report)
    table = sweep.table()
    if out:
        write_table(out, table)
    if plan.measure != "success":
        x = plan.x_key.removeprefix("sampling.")
        by = ["solver", plan.against] if plan.planted else ["solver"]
        print(
            table.pivot_table(plan.measure, x, by, "median").to_string(float_format="{:.4g}".format)
        )
        return sweep
    for solver in plan.scene.solvers:
        boundary = fit_boundary(sweep, solver)
        print(f"{solver}: where half the trials succeed, with a 90% band")
        for y, low, middle, high in zip(plan.ys, *vars(boundary).values(), strict=True):
            found = (
                f"{middle:.4g}  ({low:.4g} to {high:.4g})" if middle > 0 else "outside the range"
            )
            print(f"  {plan.against} {y:<6g} {found}")
        if plan.has_law:
            print(f"  p = C k log(n) / n with C = {fit_constant(plan, boundary):.3g}")
    return sweep

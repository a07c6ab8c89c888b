"""Run a scene file, or a page's scene, and print how each solver ended."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.result import curves
from ..errors import InputError
from ..scenes import SCENES
from ..scenes.repair import Repair
from ..scenes.running import load, race
from ..scenes.scene_file import SavedScene
from .flags import pairs
from .image import restore_to
from .output import check_output, write_table
from .threshold import sweep_scene


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE", help=f"a scene file, or {', '.join(SCENES)}")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="as in a page's address")
    parser.add_argument("--curves", type=Path, metavar="CSV", help="write every iteration")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="a repair's picture, or a sweep's trials"
    )


def execute(arguments: Namespace) -> None:
    check_output(arguments.curves, Path(arguments.scene))
    saved = load(arguments.scene, pairs(arguments.settings), {})
    wanted, other = ("curves", "out") if saved.page in SCENES else ("out", "curves")
    if getattr(arguments, other):
        raise InputError(f"A {saved.page} scene takes --{wanted}, not --{other}.")
    if saved.page == "repair":
        _repair(saved, arguments.out)
    elif saved.page == "thresholds":
        sweep_scene(saved, arguments.out)
    else:
        _race(saved, arguments.curves)


def _repair(saved: SavedScene, out: Path | None) -> None:
    if not out:
        raise InputError("Name the repaired picture with --out.")
    repair = Repair(saved.settings, saved.files)
    repair.form.check()
    restore_to(out, repair.picture, repair.whole(repair.marked))


def _race(saved: SavedScene, out: Path | None) -> None:
    results = race(saved)
    for label, result in results.items():
        print(f"{label}: {result.message}")
        for record in result.run.records.after(result.run.iteration - 1):
            print(*(f"  {key} {value:.6g}" for key, value in record.items() if "rmse" in key))
    if out:
        table = curves({label: result.run for label, result in results.items()})
        write_table(out, table)

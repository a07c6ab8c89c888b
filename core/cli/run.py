"""Run a scene file, or a page's scene, and print how each solver ended."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.result import curves
from ..catalogue.running import load
from ..errors import InputError
from ..experiments.sweeps.plan import Plan
from ..export.parts import sweep_parts
from ..export.single import one_file, scene_html
from ..running.run import Run
from ..scenes import SCENES, SolverScene
from ..scenes.repair import Repair
from .flags import pairs
from .image import check_picture_output, restore_to
from .output import check_output, write_table, write_whole
from .threshold import sweep_plan


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE", help=f"a scene file, or {', '.join(SCENES)}")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="as in a page's address")
    parser.add_argument("--curves", type=Path, metavar="CSV", help="write every iteration")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="a repair's picture, or a sweep's trials"
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="write the player, or the figures, as a web page"
    )


def execute(arguments: Namespace) -> None:
    source, out = Path(arguments.scene), arguments.out
    scene = load(arguments.scene, pairs(arguments.settings), {}).open()
    wanted, other = ("curves", "out") if isinstance(scene, SolverScene) else ("out", "curves")
    if getattr(arguments, other):
        raise InputError(f"A {scene.page} scene takes --{wanted}, not --{other}.")
    html = arguments.html
    check_output(html, source, endings=(".html", ".htm"))
    match scene:
        case SolverScene():
            check_output(arguments.curves, source)
            runs = _finish_runs(scene, arguments.curves, replay=bool(html))
            if html:
                write_whole(html, scene_html(scene, runs).encode())
        case Plan():
            check_output(out, source)
            sweep = sweep_plan(scene, out)
            if html:
                write_whole(html, one_file(scene, sweep_parts(sweep)).encode())
        case Repair():
            if not out:
                raise InputError("Name the repaired picture with --out.")
            check_picture_output(out, source)
            restore_to(out, scene.picture, scene.passes())


def _finish_runs(scene: SolverScene, out: Path | None, replay: bool) -> dict[str, Run]:
    runs = scene.runs(replay=replay)
    for label, run in runs.items():
        print(f"{label}: {run.finish().message}")
        scores = run.result_record().items()
        print(*(f"  {key} {value:.6g}" for key, value in scores if "rmse" in key))
    if out:
        write_table(out, curves(runs))
    return runs

"""Run a scene file, or a page's scene, and print how each solver ended."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.result import curves
from ..catalogue.running import load
from ..errors import InputError
from ..experiments.sweeps.plan import Plan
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
    from ..export.link import Link
    from ..export.parts import repair_parts, sweep_parts
    from ..export.single import link_html, one_file

    source, out, html = Path(arguments.scene), arguments.out, arguments.html
    saved = load(arguments.scene, pairs(arguments.settings), {})
    link = Link.read(saved.page, saved.settings, saved.files)
    scene = link.scene
    wanted, other = ("curves", "out") if isinstance(scene, SolverScene) else ("out", "curves")
    if getattr(arguments, other):
        raise InputError(f"A {scene.page} scene takes --{wanted}, not --{other}.")
    check_output(html, source, getattr(arguments, wanted), endings=(".html", ".htm"))
    match scene:
        case SolverScene():
            check_output(arguments.curves, source)
            runs = _finish_runs(scene, arguments.curves, replay=bool(html))
            page = html and link_html(link, runs)
        case Plan():
            check_output(out, source)
            sweep = sweep_plan(scene, out)
            page = html and one_file(link, sweep_parts(sweep))
        case Repair() if out:
            check_picture_output(out, source)
            repaired = restore_to(out, scene.picture, scene.passes())
            page = html and one_file(link, repair_parts(scene.given, repaired))
        case _:
            if not html:
                raise InputError("Name the repaired picture with --out.")
            page = link_html(link)
    if html:
        write_whole(html, page.encode())


def _finish_runs(scene: SolverScene, out: Path | None, replay: bool) -> dict[str, Run]:
    runs = scene.runs(replay=replay)
    for label, run in runs.items():
        print(f"{label}: {run.finish().message}")
        scores = run.result_record().items()
        print(*(f"  {key} {value:.6g}" for key, value in scores if "rmse" in key))
    if out:
        write_table(out, curves(runs))
    return runs

"""Run a scene file, or a page's scene, and print how each solver ended."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.result import curves
from ..scenes import SCENES
from ..scenes.running import run_scene
from .flags import check_output, pairs


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE", help=f"a scene file, or {', '.join(SCENES)}")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="as in a page's address")
    parser.add_argument("--curves", type=Path, metavar="CSV", help="write every iteration")


def execute(arguments: Namespace) -> None:
    from ..data.export import csv_bytes

    check_output(arguments.curves, Path(arguments.scene))
    results = run_scene(arguments.scene, pairs(arguments.settings))
    for label, result in results.items():
        print(f"{label}: {result.message}")
        for record in result.run.records.after(result.run.iteration - 1):
            print(*(f"  {key} {value:.6g}" for key, value in record.items() if "rmse" in key))
    if arguments.curves:
        table = curves({label: result.run for label, result in results.items()})
        arguments.curves.write_bytes(csv_bytes(table, index=False))

"""Denoise a picture, or a folder of them, and fill in missing pixels."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from ..api.albums import restoring_files
from ..api.pictures import Progress, restoring
from ..data.picture_file import ENDINGS, Picture, picture_format, read_mask, read_picture
from ..errors import InputError
from ..options import declared
from ..solvers.patches import Patches
from .flags import add_solver_flags, given, progress, tell
from .output import check_output, write_whole


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a picture, or a folder of them")
    parser.add_argument(
        "output",
        type=Path,
        metavar="OUT",
        help="a file, whose ending gives the format, or a folder",
    )
    parser.add_argument("--missing", type=Path, metavar="MASK", help="white where pixels are lost")
    parser.add_argument("--fill-transparent", action="store_true", help="treat those as missing")
    add_solver_flags(parser, {"entries", "pictures"})


def execute(arguments: Namespace) -> None:
    if arguments.input.is_dir():
        _restore_folder(arguments)
    else:
        check_picture_output(arguments.output, arguments.input, arguments.missing)
        restore_to(arguments.output, *_begin(arguments.input, arguments))


def _begin(path: Path, arguments: Namespace) -> tuple[Picture, Iterator[Progress]]:
    picture, options = read_picture(path), given(arguments)
    missing = read_mask(arguments.missing, picture) if arguments.missing else None
    if arguments.fill_transparent:
        missing = picture.transparent() | (False if missing is None else missing)
        picture = picture.opaque()
    fields = declared(Patches)
    options |= {name: fields[name].check(options[name]) for name in options.keys() & fields.keys()}
    sigma = options.pop("sigma", None)
    passes = restoring(picture, missing, sigma, arguments.solver, seed=arguments.seed, **options)
    return picture, passes


def _restore_folder(arguments: Namespace) -> None:
    folder, out, mask = arguments.input, arguments.output, arguments.missing
    endings = {ending for each in ENDINGS.values() for ending in each}
    try:
        files = [
            path for path in sorted(folder.iterdir()) if path.is_file() and path.name[0] != "."
        ]
        if mask:
            files = [path for path in files if not path.samefile(mask)]
        paths = [path for path in files if path.suffix.lower() in endings]
        if not paths:
            raise InputError(f"{folder} has no pictures.")
        if out.is_file() or (out.exists() and out.samefile(folder)):
            raise InputError(f"{out} must be a folder, and not the one that holds the originals.")
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be used: {error.strerror}.") from error
    if skipped := [path.name for path in files if path not in paths]:
        tell(f"Not named as pictures, so left out: {', '.join(skipped)}.")
    failed, names = 0, [path.name for path in paths]
    with progress("Restoring") as report:
        for each in restoring_files(names, lambda place: _begin(paths[place], arguments)[1]):
            report(each.share)
            fault = each.fault
            if each.data:
                try:
                    check_picture_output(out / each.name, *paths, mask)
                    write_whole(out / each.name, each.data)
                except InputError as error:
                    fault = str(error)
            if each.data or fault:
                failed += bool(fault)
                tell(f"{each.place + 1} of {len(paths)}, {names[each.place]}: {fault or 'done.'}")
    if failed:
        raise InputError(f"{failed} of {len(paths)} pictures could not be restored.")


def check_picture_output(path: Path, *inputs: Path | None) -> None:
    picture_format(path.suffix)
    check_output(path, *inputs, endings=[path.suffix.lower()])


def restore_to(output: Path, picture: Picture, passes: Iterator[Progress]) -> Picture:
    picture.check_fits(output.suffix)  # before the work
    with progress("Restoring") as report:
        for state in passes:
            report(state.share)
    assert state.picture
    write_whole(output, state.picture.encode(output.suffix))
    frames = f" {len(picture.frames):,} frames" if picture.later else ""
    noise = picture.amount(state.sigma)
    tell(f"Restored{frames} by {state.solver}, for noise of {noise}.")
    return state.picture

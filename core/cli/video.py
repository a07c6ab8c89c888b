"""Separate a clip into its empty scene, its foreground and its masks."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ..api.video import EMPTY_SCENE, FILMS, Separating
from ..data.clips.clip import Clip
from ..data.clips.reading import open_clip
from ..data.clips.writing import usual_ending
from ..errors import InputError
from ..files import whole_file
from ..linalg.threads import solving
from .flags import progress, tell
from .output import check_output, write_whole


def declare(parser: ArgumentParser) -> None:
    kinds = "MP4, MOV, WebM, GIF, a TIFF stack, or a zip or folder of frames"
    parser.add_argument("input", type=Path, metavar="IN", help=kinds)
    parser.add_argument("output", type=Path, metavar="OUT_FOLDER", help="it is made if need be")
    parser.add_argument("--tiff", action="store_true", help="write exact TIFF stacks, not MP4")


def execute(arguments: Namespace) -> None:
    source, folder = arguments.input, arguments.output
    if folder.is_file() or (folder.exists() and source.exists() and folder.samefile(source)):
        raise InputError(f"{folder} must be a folder, and not the one that holds the frames.")
    with ExitStack() as stack:
        clip = stack.enter_context(open_clip(source))
        if not folder.exists():
            folder.mkdir(parents=True)
            stack.callback(_remove_if_empty, folder)
        _separate(clip, source, folder, ".tif" if arguments.tiff else usual_ending())


def _separate(clip: Clip, source: Path, folder: Path, ending: str) -> None:
    films, picture = {name: folder / (name + ending) for name in FILMS}, folder / EMPTY_SCENE
    for path in picture, *films.values():
        check_output(path, source, endings=[path.suffix])
    height, width = clip.shape
    tell(f"Learning the background of {clip.count:,} frames of {width} x {height}.")
    with solving(), ExitStack() as stack, progress("Separating") as report:
        work, told = Separating(clip), 0
        files = {name: stack.enter_context(whole_file(path)) for name, path in films.items()}
        for share in stack.enter_context(closing(work.write(files, ending))):
            report(share)
            if not sys.stderr.isatty() and (tenths := int(10 * share)) > told:  # a log has no bar
                tell(f"{10 * (told := tenths)}%")
        write_whole(picture, work.empty_scene().encode())
    names = ", ".join(path.name for path in (picture, *films.values()))
    tell(f"The background has rank {work.rank}. {folder} has {names}.")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()

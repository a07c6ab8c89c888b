"""Write the lessons as a static course, for any web host."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..linalg.threads import CORES
from .flags import tell
from .output import check_folder, write_folder


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="new, empty, or an earlier site"
    )
    parser.add_argument(
        "--only", nargs="+", metavar="NAME", help="these lessons, by file name; * matches anything"
    )
    parser.add_argument("--title", default="Low-Rank Lab", help="of the course")
    parser.add_argument(
        "--workers", type=int, default=CORES, help="for sweeps; by default, all cores"
    )


def execute(arguments: Namespace) -> None:
    from ..course.reading import read_lessons
    from ..export.recording import SERVED_BYTES
    from ..export.site import INDEX, chosen_from, site_files
    from ..export.studio import Studio

    lessons, faults = read_lessons()
    if faults:
        raise InputError(" ".join(faults))
    chosen = chosen_from(lessons, arguments.only or ["*"])
    check_folder(arguments.folder)
    files = site_files(chosen, arguments.title, Studio(SERVED_BYTES, arguments.workers), tell)
    contents = {name: text.encode() for name, text in files.items()}
    write_folder(arguments.folder, contents)
    megabytes = sum(map(len, contents.values())) / 1e6
    print(f"Wrote {len(contents)} files, {megabytes:.0f} MB. Open {arguments.folder / INDEX}")

"""Restoring several picture files, of which a bad one does not stop the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ..data.picture_file import ENDINGS, Picture
from ..errors import InputError
from .pictures import Progress


@dataclass(frozen=True)
class Outcome:
    """How the work on several files stands. Each file's last report has `data` or a `fault`."""

    share: float  # of all the files
    place: int
    name: str  # for the restored file
    data: bytes | None = None
    fault: str = ""


def restoring_files(
    names: Sequence[str], restore: Callable[[int], Iterator[Progress]]
) -> Iterator[Outcome]:
    """`restore` reads the file at a place in `names`, and restores it."""
    taken: set[str] = set()
    for place, name in enumerate(names):
        end = (place + 1) / len(names)
        try:
            for progress in restore(place):
                yield Outcome((place + progress.share) / len(names), place, name)
            assert progress.picture
            new = _free_name(name, progress.picture, taken)
            outcome = Outcome(end, place, new, progress.picture.encode(PurePath(new).suffix))
        except InputError as error:
            outcome = Outcome(end, place, name, fault=str(error))
        yield outcome


def name_for(name: str, picture: Picture) -> str:
    """The file's own name, with the ending put right if it belies the content."""
    path, ending = PurePath(name.replace("\\", "/")), picture.endings[0]
    fits = any(path.suffix.lower() in each and ending in each for each in ENDINGS.values())
    return path.name if fits else path.stem + ending


def _free_name(name: str, picture: Picture, taken: set[str]) -> str:
    path, count = PurePath(name_for(name, picture)), 1
    free = path.name
    while free.casefold() in taken:
        free = f"{path.stem} {(count := count + 1)}{path.suffix}"
    taken.add(free.casefold())
    return free

"""Downloading MovieLens, which may not be passed on and so does not come with the project."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..capacity import ALONE, Capacity
from ..errors import InputError

HOME = "https://files.grouplens.org/datasets/movielens/"
MIRROR_VARIABLE = "LOWRANK_LAB_MOVIELENS"
TERMS = (
    "MovieLens belongs to GroupLens Research, University of Minnesota. Credit them (Harper & "
    "Konstan, 2015) and imply no endorsement. Commercial use needs their permission, as does "
    "passing on the 100K, 1M and 10M sets. The README in each zip has the full terms."
)


@dataclass(frozen=True)
class Edition:
    label: str
    ratings: int  # roughly
    file: str
    sha256: str

    @property
    def path(self) -> Path:
        """Where it is kept once downloaded."""
        import pooch

        return (
            Path(os.environ.get("LOWRANK_LAB_CACHE") or pooch.os_cache("lowrank-lab")) / self.file
        )

    def download(self, report: Callable[[float], object] = lambda share: None) -> Path:
        """Fetch it unless it is cached, and verify it. `report` is told the share done."""
        import pooch

        address = os.environ.get(MIRROR_VARIABLE, HOME).rstrip("/") + "/" + self.file
        fetch = pooch.HTTPDownloader(progressbar=_Progress(report), chunk_size=1 << 18, timeout=15)
        advice = (
            f"Get {HOME}{self.file} yourself, and upload the zip as it is, "
            f"or set {MIRROR_VARIABLE} to the address of a mirror."
        )
        try:
            pooch.retrieve(address, self.sha256, self.file, self.path.parent, downloader=fetch)
        except OSError as error:
            raise InputError(f"MovieLens could not be downloaded. {advice}") from error
        except ValueError as error:
            raise InputError(
                f"The download's checksum is not the published one. {advice}"
            ) from error
        return self.path


class _Progress:
    """The part of a tqdm bar that Pooch uses."""

    def __init__(self, report: Callable[[float], object]) -> None:
        self._report, self._done, self.total = report, 0, 0

    def update(self, count: int) -> None:
        self._done += count
        self._report(min(self._done / self.total, 1.0) if self.total else 0.0)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        self._report(1.0)


EDITIONS = {
    "latest-small": Edition(
        "latest-small: 100,000 ratings",
        100_000,
        "ml-latest-small.zip",
        "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
    ),
    "100k": Edition(
        "100K: 100,000 ratings",
        100_000,
        "ml-100k.zip",
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
    ),
    "1m": Edition(
        "1M: a million ratings",
        1_000_000,
        "ml-1m.zip",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    ),
    "10m": Edition(
        "10M: ten million ratings",
        10_000_000,
        "ml-10m.zip",
        "813c411ccb6122564edfe752e7f80c4dcc5aa25fa94c93622f6877a7ba252862",
    ),
}


def editions(capacity: Capacity) -> list[Edition]:
    """Those that are small enough for this capacity."""
    return [edition for edition in EDITIONS.values() if edition.ratings <= capacity.values]


def cached(capacity: Capacity = ALONE) -> list[Path]:
    return [edition.path for edition in editions(capacity) if edition.path.exists()]

"""Scene files: a zip of `scene.json` and the uploads. Nothing in one is ever executed."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED

from ..capacity import ALONE, Capacity
from ..errors import InputError
from ..scenes import Scene
from ..scenes.tables import share_reading
from ..scenes.upload import Upload
from . import KINDS

FORMAT, VERSION = "lowrank-lab scene", 1
SUFFIX = ".lowrank"
MOST_SETTINGS_BYTES = 1_000_000


@dataclass(frozen=True)
class SavedScene:
    page: str
    settings: Mapping[str, Any]
    files: Mapping[str, Upload]

    def open(self) -> Scene:
        """The scene, unless one of its settings is refused."""
        scene = KINDS[self.page](self.settings, self.files)
        scene.form.check()
        return scene

    def encode(self) -> bytes:
        names = {role: file.name for role, file in self.files.items()}
        contents = {"format": FORMAT, "version": VERSION, "page": self.page}
        description = json.dumps(contents | {"settings": self.settings, "files": names}, indent=1)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("scene.json", description)
            for role, file in self.files.items():
                archive.writestr(f"files/{role}", file.data)
        return buffer.getvalue()


def decode(data: bytes, capacity: Capacity = ALONE) -> SavedScene:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(archive, capacity.upload_megabytes)
    except InputError:
        raise
    except (
        zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
        LookupError, TypeError, ValueError, AttributeError,
    ) as error:  # fmt: skip
        raise InputError("This is not a scene file, or it is damaged.") from error


def _read(archive: zipfile.ZipFile, megabytes: int) -> SavedScene:
    if sum(entry.file_size for entry in archive.infolist()) > megabytes * 10**6:
        raise InputError(f"The scene unpacks to more than the limit of {megabytes:,} MB.")
    if {entry.compress_type for entry in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
        raise ValueError  # the other methods unpack without regard to the stated size
    with archive.open("scene.json") as file:
        description = json.loads(file.read(MOST_SETTINGS_BYTES))
    if description["format"] != FORMAT or description["version"] < 1:
        raise ValueError
    if description["version"] > VERSION:
        raise InputError(
            f"This scene has format version {description['version']}, and this Low-Rank Lab reads "
            f"up to version {VERSION}. Update Low-Rank Lab to open it."
        )
    files = {}
    for role in KINDS[description["page"]].uploads:
        if role in description["files"]:
            entry = archive.getinfo(f"files/{role}")
            with archive.open(entry) as file:  # never past its stated size, whatever it holds
                files[role] = Upload(
                    str(description["files"][role]), file.read(entry.file_size + 1)
                )
    settings = dict(description["settings"])
    if "test" in files and settings.get("data") == "upload":
        settings = share_reading(settings, "test")
    if settings.get("data") == "tables":
        settings = share_reading(settings, "responses_file")
    return SavedScene(description["page"], settings, files)

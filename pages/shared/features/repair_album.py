"""Several pictures on the Repair page: any one can be previewed, and all repaired alike."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from core.api.albums import Outcome, restoring_files
from core.api.pictures import Progress
from core.scenes.repair import ALBUM, PAINTING, Repair
from core.scenes.upload import Upload

from ..state.settings import Settings
from ..ui.downloads import download
from ..ui.jobs import Job, follow
from ..ui.messages import complain
from ..ui.page import Page
from .repair import UNPAINTED

WORK = "repair album"


@dataclass(frozen=True)
class Album:
    files: tuple[Upload, ...]
    shown: int = 0
    paintings: Mapping[int, Any] = field(default_factory=dict)  # as each was left


class Batch:
    def __init__(self) -> None:
        self.job: Job[Outcome] | None = None

    def begin(self, repair: Repair, album: Album) -> None:
        def restore(place: int) -> Iterator[Progress]:
            file = album.files[place]
            # An upload remembers its picture, so the others are read from copies that are dropped.
            files = (
                repair.files if place == album.shown else {"picture": Upload(file.name, file.data)}
            )
            return repair.varied(files).passes(album.paintings.get(place, UNPAINTED)["strokes"])

        self.job = Job(restoring_files([file.name for file in album.files], restore))

    def stop(self) -> None:
        if self.job:
            self.job.stopped, self.job = True, None


def take_pictures(page: Page[Repair]) -> None:
    settings, most, arrived = page.settings, page.scene.capacity.upload_megabytes, list[Upload]()

    def take(file: Upload) -> None:
        if sum(len(each.data) for each in [*arrived, file]) > most * 1e6:
            settings.complaints.append(f"{file.name} is left out: together they pass {most:,} MB.")
            return
        arrived.append(file)
        if len(arrived) == 1:
            settings.put("picture", file)
            settings.notes.pop(ALBUM, None)
        else:
            settings.notes[ALBUM] = Album(tuple(arrived))

    label = "Your picture, or several: PNG, JPEG, WebP, TIFF or HEIC"
    page.controls.inbox("picture", label, take, many=True)
    if album := page.notes.get(ALBUM):
        # Numbered, since two may have one name.
        names = [f"{place}. {file.name}" for place, file in enumerate(album.files, 1)]
        key = page.desk.views.key(
            WORK, names[album.shown], partial(_turn_to, settings, names), names
        )
        st.selectbox("Picture to preview", names, album.shown, key=key)
    page.controls.held("picture")


def _turn_to(settings: Settings, names: list[str], name: str) -> None:
    if ALBUM in settings.notes:
        album = replace(_with_painting(settings), shown=names.index(name))
        settings.put("picture", album.files[album.shown])
        settings.notes |= {ALBUM: album, PAINTING: album.paintings.get(album.shown, UNPAINTED)}


def _with_painting(settings: Settings) -> Album:
    album: Album = settings.notes[ALBUM]
    painting = settings.notes.get(PAINTING, UNPAINTED)
    return replace(album, paintings={**album.paintings, album.shown: painting})


def show_album(page: Page[Repair]) -> None:
    if not page.notes.get(ALBUM):
        page.desk.drop(WORK)
        return
    album, repair = _with_painting(page.settings), page.scene
    strokes = {k: each["strokes"] for k, each in album.paintings.items() if each["strokes"]}
    masks = [file.digest for role, file in repair.files.items() if role != "picture"]
    identity = repr([repair.form.values, [file.digest for file in album.files], strokes, masks])
    batch, count = page.desk.work(WORK, identity, Batch), len(album.files)
    if not (job := batch.job):
        st.button(
            f"Repair the {count} files", type="primary", on_click=batch.begin, args=(repair, album)
        )
        return
    finished = job.finished

    def draw() -> None:
        if not finished:
            share, place = (job.items[-1].share, job.items[-1].place) if job.items else (0.0, 0)
            st.progress(share, f"Repairing {place + 1} of {count}")
        for each in [each for each in job.items if each.fault]:
            complain(f"{each.name} is left out. {each.fault}")

    follow(job, draw)
    if not finished:
        st.button("Cancel", key="cancel the album", on_click=batch.stop)
    elif done := {each.name: each.data for each in job.items if each.data}:
        download(f"Download {len(done)} of {count} as a zip", "repaired.zip", lambda: _zipped(done))


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()

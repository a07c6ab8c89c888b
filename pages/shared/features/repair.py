"""The Repair page: the brush, the preview and the export."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st
from PIL import Image

from core.api.pictures import Progress
from core.data.picture_file import Picture
from core.scenes.repair import PAINTING, Repair, Stroke
from core.scenes.upload import Upload

from ..player.panels import data_uri
from ..ui.components import mount
from ..ui.downloads import download
from ..ui.jobs import Job, follow
from ..ui.page import Page

UNPAINTED: dict[str, Any] = {"strokes": [], "spot": None}


def _uri(picture: Picture) -> str:
    tones = Picture.from_values(picture.on_white()).tones
    return data_uri(Image.fromarray(tones), exact=False, quality=95)


class Bench:
    """The work on one picture. It is told what to do by `update`, and keeps only the results."""

    def __init__(self, repair: Repair) -> None:
        self.repair = repair
        self.export: Job[Progress] | None = None
        self.preview: Job[tuple[str, Progress]] = Job(iter(()))
        self._shown_pixels = 3 * repair.capacity.pixels
        self.overview = _uri(repair.given.reduced(self._shown_pixels))
        self._damage: object = None  # what the results were made from
        self._spot: object = None

    def update(self, repair: Repair, strokes: list[Stroke], spot: list[float] | None) -> None:
        if (damage := (repair.identity, strokes)) != self._damage:
            marks = Picture(repair.marked * np.uint8(255)).reduced(self._shown_pixels).tones
            self.marked = data_uri(Image.fromarray(marks > 0), exact=True)
            self.repair, self.missing = repair, repair.missing(strokes)
            self._cancel()
        elif spot == self._spot:
            return
        self._damage, self._spot, self.window = damage, spot, repair.window(spot)
        self._before = _uri(Picture(self.window.of(repair.given.tones)))
        self.preview.stop()
        passes = repair.preview(self.missing, self.window)
        self.preview = Job(each and (_uri(each[0]), each[1]) for each in passes)
        self.preview.worker.renew()

    def stop(self) -> None:
        self.preview.stop()
        self._cancel()

    @property
    def latest(self) -> tuple[str, Progress] | None:
        return self.preview.items[-1] if self.preview.items else None

    @property
    def previews_all(self) -> bool:
        return self.window.of(self.missing).shape == self.missing.shape

    def show_comparison(self) -> None:
        def draw() -> None:
            after, progress = self.latest or (None, None)
            mount("compare", "compare", {"before": self._before, "after": after})
            if self.preview.finished:
                st.markdown(self._describe(progress))
            else:
                st.progress(progress.share if progress else 0.0, self._describe(progress))

        follow(self.preview, draw, seconds=0.3)

    def _describe(self, progress: Progress | None) -> str:
        part = "" if self.previews_all else " This is the framed part, at true pixels."
        if not progress:
            return f"Working.{part}"
        noise = f"noise of {progress.sigma:.0f} grey levels" if progress.sigma else "no noise"
        how = "Found" if self.repair.sigma is None else "Assumed"
        return f"{how} {noise}{', and specks' if progress.specks else ''}.{part}"

    def show_export(self) -> None:
        last = self.latest[1] if self.previews_all and self.latest else None
        if self.export and self.export.items:
            last = self.export.items[-1]
        if last and (picture := last.picture):
            download("Download at full size", "repaired.png", picture.encode)
        elif self.export and not self.export.finished:
            job = self.export
            follow(job, lambda: st.progress(job.items[-1].share if job.items else 0.0, "Repairing"))
            st.button("Cancel", on_click=self._cancel)
        elif self.previews_all:
            st.button("Download at full size", disabled=True, key="not yet")
        else:
            if self.export:
                follow(self.export, lambda: None)  # it failed, and this says why
            st.button(
                "Repair all {} × {} pixels".format(*self.repair.given.size),
                type="primary",
                on_click=self._begin,
            )

    def files(self) -> dict[str, Upload]:
        """For a scene file, in which all that has been painted becomes the mask."""
        mask = Upload("mask.png", Picture(self.missing * np.uint8(255)).encode())
        return self.repair.files | {"mask": mask}

    def _begin(self) -> None:
        self.export = Job(replace(each, estimate=None) for each in self.repair.whole(self.missing))

    def _cancel(self) -> None:
        if self.export:
            self.export.stopped, self.export = True, None


def bench_of(page: Page[Repair]) -> Bench:
    repair, painting = page.scene, page.notes.get(PAINTING, UNPAINTED)
    picture = repair.files.get("picture")
    bench = page.desk.work(repair.page, picture and picture.digest, lambda: Bench(repair))
    bench.update(repair, painting["strokes"], painting["spot"])
    return bench


def show_brush(page: Page[Repair], bench: Bench) -> None:
    painting, rows, cols = page.notes.get(PAINTING, UNPAINTED), bench.window.rows, bench.window.cols
    picture = bench.repair.files.get("picture")
    key = page.notes.key(PAINTING, painting, picture and picture.digest, part="edit")
    data = {
        "id": key,
        "picture": bench.overview,
        "size": bench.repair.given.size,
        "marked": bench.marked,
        "window": None if bench.previews_all else [cols.start, rows.start, cols.stop, rows.stop],
    }
    mount("brush", key, data | painting, on_edit_change=lambda: None)

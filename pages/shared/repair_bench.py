"""The Repair page's state: the picture, what has been painted on it, and the work under way."""

import uuid
from dataclasses import replace

import numpy as np
import streamlit as st
from PIL import Image

from core.api.pictures import Progress
from core.capacity import capacity
from core.data.picture_file import Picture
from core.scenes.repair import Repair, Stroke
from core.scenes.upload import Upload

from .components import mount
from .jobs import Job, follow
from .panels import data_uri
from .takeaway import download


def _uri(picture: Picture) -> str:
    tones = Picture.from_values(picture.on_white()).tones
    return data_uri(Image.fromarray(tones), exact=False, quality=95)


class Bench:
    def __init__(self, repair: Repair) -> None:
        self.id, self.repair = uuid.uuid4().hex, repair
        self.strokes: list[Stroke] = []
        self.spot: list[float] | None = None
        self.export: Job[Progress] | None = None
        self._overview = _uri(repair.given.reduced(3 * capacity().pixels))
        self.refresh()

    def refresh(self, *, damage_changed: bool = True) -> None:
        repair = self.repair
        if damage_changed:
            marks = Picture(repair.marked * np.uint8(255)).reduced(3 * capacity().pixels).tones
            self._marked = data_uri(Image.fromarray(marks > 0), exact=True)
            self.missing = repair.missing(self.strokes)
            self._cancel()
        self.window = repair.window(self.spot)
        self._before = _uri(Picture(self.window.of(repair.given.tones)))
        if old := getattr(self, "preview", None):
            old.stopped = True
        passes = repair.preview(self.missing, self.window)
        self.preview = Job(each and (_uri(each[0]), each[1]) for each in passes)
        self.preview.worker.renew()

    @property
    def latest(self) -> tuple[str, Progress] | None:
        return self.preview.items[-1] if self.preview.items else None

    @property
    def previews_all(self) -> bool:
        return self.window.of(self.missing).shape == self.missing.shape

    def show_brush(self) -> None:
        def changed() -> None:
            told = st.session_state["brush"]["edit"]
            if told and told["id"] == self.id:
                repainted = told["strokes"] != self.strokes
                self.strokes, self.spot = told["strokes"], told["spot"]
                self.refresh(damage_changed=repainted)

        rows, cols = self.window.rows, self.window.cols
        data = {
            "id": self.id,
            "picture": self._overview,
            "size": self.repair.given.size,
            "marked": self._marked,
            "strokes": self.strokes,
            "spot": self.spot,
            "window": None if self.previews_all else [cols.start, rows.start, cols.stop, rows.stop],
        }
        mount("brush", "brush", data, on_edit_change=changed)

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
        return f"{how} {noise}{', and specks' * progress.specks}.{part}"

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


def bench_of(repair: Repair) -> Bench:
    """The session's bench. Painting survives a change of settings, but not of picture."""
    bench: Bench | None = st.session_state.get("bench")
    if bench is None or bench.repair.files.get("picture") is not repair.files.get("picture"):
        bench = st.session_state["bench"] = Bench(repair)
    elif (bench.repair.form.values, bench.repair.files) != (repair.form.values, repair.files):
        bench.repair = repair
        bench.refresh()
    return bench

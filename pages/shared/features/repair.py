"""The Repair page: the brush, the preview and the export."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from core.api.pictures import Progress
from core.arrays import Flags
from core.data.picture_file import Picture
from core.display.repairs import before_and_after, picture_uri
from core.export.document import Part
from core.export.packs import Pack
from core.export.parts import words
from core.pictures.levels import Span
from core.scenes.repair import PAINTING, PREVIEW, Draft, Repair, Stroke
from core.scenes.upload import Upload

from ..ui.components import mount
from ..ui.downloads import download, download_later
from ..ui.jobs import Job, follow
from ..ui.page import Page
from ..ui.takeaway import WEB_PAGE, download_html
from .repair_views import mask_uri, show_noise

UNPAINTED: dict[str, Any] = {"strokes": [], "spot": None}
FULL_SIZE = "Download at full size"
ON_SPECKS = " Specks are marked in blue: erase any that belong."
CONTRAST = "Show with more contrast"


class Preview:
    """The work on one part at full strength. Only its latest draft is kept."""

    def __init__(self, drafts: Iterator[Draft], first: Draft | None = None) -> None:
        """`first` stands in until there has been a pass."""
        self._drafts = kept = deque([first], maxlen=1)

        def work() -> Iterator[None]:
            for draft in drafts:
                before = kept[0].picture if kept[0] else None
                kept.append(replace(draft, picture=draft.picture or before))
                yield None

        self.job: Job[None] = Job(work())

    @property
    def latest(self) -> Draft | None:
        return self._drafts[0]


class Bench:
    """The work on one picture. It is told what to do by `update`, and keeps only the results."""

    def __init__(self, repair: Repair) -> None:
        self.repair, self.span = repair, (0.0, 0.0)
        self.export: Job[Progress] | None = None
        self._previews: dict[str, Preview] = {}  # by strength; the one in use is last
        self._shown_pixels = 3 * repair.capacity.pixels
        # What the results were made from:
        self._damage: object = None
        self._part: object = None
        self._drawn: tuple[object, dict[str, Any]] = None, {}

    def update(
        self, repair: Repair, strokes: list[Stroke], spot: list[float] | None, span: Span
    ) -> None:
        if span != self.span:
            self.overview = picture_uri(repair.given.reduced(self._shown_pixels), span)
        damage = repair.varied(strength=1, colour_strength=1).identity, strokes
        if damage != self._damage:
            self.marked = mask_uri(repair.marked, self._shown_pixels)
            self.missing, self.spared = repair.missing(strokes), repair.spared(strokes)
        if damage != self._damage or repair.identity != self.repair.identity:
            self._cancel()
        if (damage, spot) != self._part:
            self._stop_previews()
            self._previews = {}
        self.repair, self.strokes, self.span = repair, strokes, span
        self._damage, self._part, self.window = damage, (damage, spot), repair.window(spot)
        self._preview_at(repair.at_full_strength())

    def _preview_at(self, strong: Repair) -> None:
        """The usual strength is kept beside the one in use, so that going back takes no time."""
        self._stop_previews()
        latest = self.preview.latest if self._previews else None
        stand_in = latest and replace(
            latest, progress=replace(latest.progress, share=0, picture=None)
        )
        preview = self._previews.pop(strong.identity, None) or Preview(
            strong.drafts(self.strokes, self.window), stand_in
        )
        usual = strong.varied(strength=1.0, colour_strength=1.0).identity
        self._previews = {key: each for key, each in self._previews.items() if key == usual}
        self._previews[strong.identity] = preview
        preview.job.stopped = False
        preview.job.worker.renew()

    def _stop_previews(self) -> None:
        for preview in self._previews.values():
            preview.job.stop()

    def stop(self) -> None:
        self._stop_previews()
        self._cancel()

    @property
    def preview(self) -> Preview:
        return next(reversed(self._previews.values()))

    @property
    def draft(self) -> Draft | None:
        latest = self.preview.latest
        return latest and self.repair.weakened(latest, self.missing, self.window)

    @property
    def frames_all(self) -> bool:
        return self.window.of(self.missing).shape == self.missing.shape

    def images(self) -> dict[str, Any]:
        """For the comparison, with the words beneath it."""
        source = self.preview.latest, self.repair.identity, self.span, self._part
        if source != self._drawn[0]:
            draft, before = self.draft, self.repair.given.part(self.window)
            after, dust = (draft.picture, draft.progress.dust) if draft else (None, None)
            self._drawn = (
                source,
                {
                    **before_and_after(before, after, self.span),
                    "specks": mask_uri(dust, PREVIEW**2)
                    if dust is not None and dust.any()
                    else None,
                    "words": self._describe(draft.progress if draft else None),
                },
            )
        return self._drawn[1]

    def offer_web_page(self, page: Page[Repair]) -> None:
        """The comparison as it is on the page, once it is finished."""

        def parts() -> list[Part]:
            images = self.images()  # a file has no brush, so it has no marked specks to speak of
            said = images["words"].replace(ON_SPECKS, "")
            return [Part("compare", Pack.of(images)), words(said)]

        if self.preview.job.finished:
            download_html("repair", page, parts)
        else:
            download_later(WEB_PAGE)

    def show_comparison(self) -> None:
        def draw() -> None:
            images, latest = self.images(), self.preview.latest
            mount("compare", "compare", images)
            if self.preview.job.finished:
                st.markdown(images["words"])
            else:
                st.progress(latest.progress.share if latest else 0.0, images["words"])

        follow(self.preview.job, draw, seconds=0.3)

    def _describe(self, progress: Progress | None) -> str:
        given = self.repair.given
        part = "" if self.frames_all else " This is the framed part, at true pixels."
        if given.later:
            part += f" The first of {len(given.frames):,} frames is shown."
        if not progress:
            return f"Working.{part}"
        noise = f"noise of {given.amount(progress.sigma)}" if progress.sigma else "no noise"
        how = "Found" if self.repair.sigma is None else "Assumed"
        specks = ON_SPECKS if progress.specks else ""
        return f"{how} {noise}.{specks}{part}"

    def show_noise(self) -> None:
        latest = self.preview.latest
        if latest and latest.progress.sigma and self.repair.sigma is None:
            show_noise(latest.progress, self.repair.given)

    def show_export(self, page: Page[Repair]) -> None:
        given, latest = self.repair.given, self.preview.latest
        previews_all = self.frames_all and not given.later
        ending = page.notes.one_of("Save as", self.repair.picture.endings)
        if self._exported or (previews_all and latest and latest.progress.picture):
            file = self.repair.files.get("picture")
            name = f"{PurePath(file.name).stem}-repaired" if file else "repaired"
            download(FULL_SIZE, name + ending, lambda: self._result().encode(ending))
        elif self.export and not self.export.finished:
            job = self.export
            follow(job, lambda: st.progress(job.items[-1].share if job.items else 0.0, "Repairing"))
            st.button("Cancel", on_click=self._cancel)
        elif previews_all:
            download_later(FULL_SIZE)
        else:
            if self.export:
                follow(self.export, lambda: None)  # it failed, and this says why
            size = "{} × {} pixels".format(*given.size)
            what = f"{len(given.frames):,} frames" if given.later else size
            st.button(f"Repair all {what}", type="primary", on_click=self._begin)

    @property
    def _exported(self) -> Picture | None:
        return self.export.items[-1].picture if self.export and self.export.items else None

    def _result(self) -> Picture:
        result = self._exported or ((draft := self.draft) and draft.picture)
        assert result
        return result

    def files(self) -> dict[str, Upload]:
        """For a scene file, in which all that has been painted becomes the mask."""

        def as_file(role: str, mask: Flags) -> dict[str, Upload]:
            return {role: Upload(f"{role}.png", Picture(mask * np.uint8(255)).encode())}

        files = self.repair.files | as_file("mask", self.missing)
        return files | as_file("spared", self.spared) if self.spared.any() else files

    def _begin(self) -> None:
        passes = self.repair.passes(self.strokes)
        self.export = Job(replace(each, estimate=None, dust=None) for each in passes)

    def _cancel(self) -> None:
        if self.export:
            self.export.stopped, self.export = True, None


def bench_of(page: Page[Repair]) -> Bench:
    repair, painting = page.scene, page.notes.get(PAINTING, UNPAINTED)
    picture = repair.files.get("picture")
    bench = page.desk.work(repair.page, picture and picture.digest, lambda: Bench(repair))
    span = repair.given.visible_span if page.notes.get(CONTRAST, True) else repair.given.span
    bench.update(repair, painting["strokes"], painting["spot"], span)
    return bench


def show_brush(page: Page[Repair], bench: Bench) -> None:
    painting, rows, cols = page.notes.get(PAINTING, UNPAINTED), bench.window.rows, bench.window.cols
    picture, given = bench.repair.files.get("picture"), bench.repair.given
    key = page.notes.key(PAINTING, painting, picture and picture.digest, part="edit")
    data = {
        "id": key,
        "picture": bench.overview,
        "size": given.size,
        "marked": bench.marked,
        "specks": bench.images()["specks"],
        "window": None if bench.frames_all else [cols.start, rows.start, cols.stop, rows.stop],
    }
    mount("brush", key, data | painting, on_edit_change=lambda: None)
    if given.visible_span != given.span:
        words = "The picture is dark or flat. This changes how it is shown, not the file."
        page.notes.value(st.toggle, CONTRAST, True, help=words)

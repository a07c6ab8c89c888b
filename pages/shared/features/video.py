"""The Video page's downloads: the whole clip, at full size."""

import io
from collections.abc import Iterator
from functools import partial

import streamlit as st

from core.api.video import EMPTY_SCENE, FILMS, Separating
from core.data.clips.writing import usual_ending
from core.errors import InputError
from core.scenes.video import VideoScene

from ..ui.downloads import download
from ..ui.jobs import Job, follow
from ..ui.solver_page import SolverPage

CLASS_PIXELS = 300_000_000  # in all the frames together: a minute of 480 x 360
LABELS = "Download the empty scene", "Download the foreground", "Download the masks"


class WholeClip:
    def __init__(self) -> None:
        self.job: Job[float] | None = None
        self.files: dict[str, bytes] = {}

    def begin(self, scene: VideoScene) -> None:
        self.job = Job(_separating(scene, self.files))

    def stop(self) -> None:
        if self.job:
            self.job.stopped, self.job = True, None


def _separating(scene: VideoScene, files: dict[str, bytes]) -> Iterator[float]:
    clip, ending = scene.whole_clip(), usual_ending()
    if scene.capacity.shared and clip.count * clip.shape[0] * clip.shape[1] > CLASS_PIXELS:
        raise InputError(
            f"In a class, the frames together can have {CLASS_PIXELS:,} pixels. Run the lab on "
            "your own computer for this clip."
        )
    work, films = Separating(clip), {name: io.BytesIO() for name in FILMS}
    yield from work.write(films, ending)
    files[EMPTY_SCENE] = work.empty_scene().encode()
    files |= {name + ending: film.getvalue() for name, film in films.items()}


def offer_files(page: SolverPage[VideoScene]) -> None:
    scene = page.scene
    identity = repr(scene.troubles) if scene.is_drawn else scene.files["clip"].digest
    whole = page.desk.work("whole clip", identity, WholeClip)
    if not (job := whole.job):
        about = "Every frame at full size, by Masked ALS, with no noise or sampling added."
        st.button("Separate the whole clip", help=about, on_click=whole.begin, args=(scene,))
        return
    finished = job.finished

    def draw() -> None:
        if not finished:
            words = "Separating" if job.items else "Learning the background"
            st.progress(job.items[-1] if job.items else 0.0, words)

    follow(job, draw)
    if not finished:
        st.button("Cancel", key="cancel the clip", on_click=whole.stop)
    elif job.succeeded:
        for label, name in zip(LABELS, whole.files, strict=True):
            download(label, name, partial(whole.files.__getitem__, name))

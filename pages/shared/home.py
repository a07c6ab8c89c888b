"""The home page: a first demonstration, and the lessons."""

import streamlit as st

from core.capacity import capacity
from core.errors import InputError
from core.scenes import PictureScene
from core.scenes.scene_file import decode

from .lessons import read_lessons
from .page import PAGES, complain, start_page
from .player import playback_of, show_player
from .settings import settings_of


def show_home() -> None:
    start_page("Home")
    lessons, faults = read_lessons()

    with st.sidebar:
        st.markdown("**Lessons**")
        with st.container(gap=None):
            for number, lesson in enumerate(lessons.values(), start=1):
                lesson.link(f"{number}\\. {lesson.title}")
        for fault in faults:
            complain(fault)
        if file := st.file_uploader(
            "Open a scene file", max_upload_size=capacity().upload_megabytes
        ):
            try:
                saved = decode(file.getvalue())
            except InputError as error:
                complain(error)
            else:
                settings_of(saved.page).open(saved.settings, saved.files)
                st.switch_page(PAGES[saved.page])

    st.markdown(
        "Seven pixels in ten are missing and the rest are noisy. The picture comes back because, "
        "as a matrix, it has **low rank**."
    )
    show_player(playback_of(PictureScene({"solver": "svp", "rank": 12}), "home"))

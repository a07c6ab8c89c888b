"""The home page: a first demonstration, and the lessons."""

import streamlit as st

from core.catalogue import KINDS
from core.catalogue.scene_file import decode
from core.errors import InputError
from core.scenes.pictures import PictureScene

from ..paths import PAGES
from ..server.sessions import current_desk
from ..server.streamlit_internals import release_uploads
from ..state.desk import Desk
from ..state.lessons import read_lessons
from ..ui.messages import complain
from ..ui.page import link_to_lesson, start_page
from ..ui.player_view import playback_of, show_player

HOME = "home"


def show_home() -> None:
    desk = current_desk()
    desk.views.collect()
    desk.address.visited(HOME)
    desk.address.write(desk.mark())
    start_page("Home")
    lessons, faults = read_lessons()

    with st.sidebar:
        st.markdown("**Lessons**")
        with st.container(gap=None):
            for number, lesson in enumerate(lessons.values(), start=1):
                link_to_lesson(lesson, f"{number}\\. {lesson.title}")
        for fault in faults:
            complain(fault)
        _offer_to_open(desk)

    st.markdown(
        "Seven pixels in ten are missing and the rest are noisy. The picture comes back because, "
        "as a matrix, it has **low rank**."
    )
    scene = PictureScene({"solver": "svp", "rank": 12}, capacity=desk.capacity)
    show_player(playback_of(desk, HOME, scene))


def _offer_to_open(desk: Desk) -> None:
    file = st.file_uploader("Open a scene file", max_upload_size=desk.capacity.upload_megabytes)
    if not file:
        return
    try:
        saved = decode(file.getvalue(), desk.capacity)
    except InputError as error:
        complain(error)
    else:
        desk.settings(KINDS[saved.page]).open(saved.settings, saved.files)
        release_uploads([file])
        st.switch_page(PAGES[saved.page])

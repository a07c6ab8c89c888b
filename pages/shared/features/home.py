"""The home page: a first demonstration, the course, and the glossary."""

import streamlit as st

from core.catalogue import KINDS
from core.catalogue.scene_file import decode
from core.course.lesson import Place
from core.course.prose import glossary_html, to_html
from core.course.reading import read_lessons
from core.course.welcome import LEGEND, WELCOME
from core.errors import InputError
from core.scenes.pictures import PictureScene
from core.scenes.upload import Upload

from ..paths import PAGES
from ..server.sessions import current_desk
from ..state.desk import Desk
from ..ui.controls import inbox
from ..ui.lesson_view import link_to, list_lessons, show_prose
from ..ui.messages import complain
from ..ui.page import start_page
from ..ui.player_view import playback_of, show_player
from ..ui.shortcuts import shortcuts

HOME = "home"


def show_home() -> None:
    desk = current_desk()
    desk.views.collect()
    offered: list[Upload] = desk.work(HOME + " inbox", None, list)
    fault = _open(desk, offered.pop()) if offered else None
    desk.address.visited(HOME)
    desk.address.write(desk.mark())
    start_page("Home")
    shortcuts().page_link(PAGES["repair"], label="Repair your own photo")
    lessons, faults = read_lessons()

    with st.container(key="welcome", horizontal=True, vertical_alignment="center"):
        show_prose("welcome-words", to_html(WELCOME))
        link_to(Place(next(iter(lessons.values()))), "Start the course")
    with st.container(gap="xsmall"):  # always there, as a new element would rebuild the player
        for each in filter(None, [fault, *faults]):
            complain(each)
    scene = PictureScene({"solver": "svp", "rank": 12}, capacity=desk.capacity)
    show_player(playback_of(desk, HOME, scene))
    show_prose("legend", to_html(LEGEND))
    with st.sidebar:
        list_lessons("course")
        inbox(desk.views, HOME, "Open a scene file", offered.append, desk.capacity.upload_megabytes)
    with st.expander("Glossary"):
        show_prose("glossary", glossary_html())


def _open(desk: Desk, file: Upload) -> InputError:
    """Go to the scene's page, which ends this run; or give the reason why not."""
    try:
        saved = decode(file.data, desk.capacity)
        desk.settings(KINDS[saved.page]).open(saved.settings, saved.files)
        st.switch_page(PAGES[saved.page])
    except InputError as error:
        return error

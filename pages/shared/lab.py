"""The course that every scene's page takes: settings, controls, then the player or a message."""

import inspect
from collections.abc import Callable
from typing import Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.running.run import Run
from core.scenes import Scene

from .controls import Controls
from .lessons import show_lesson_panel
from .page import complain, say, start_page
from .playback import Playback
from .player import playback_of, show_player
from .settings import Reading, Settings, settings_of
from .takeaway import pick_run, show_takeaway

NOTATION = (
    r"$\mathcal A$ takes the measurements $b$; for samples it is $P_\Omega$, which keeps the "
    r"observed entries, a share $p$ of all. $P_k$ keeps the top $k$ singular values, and $D_\tau$ "
    r"lowers each by $\tau$. With the iterate's SVD $U S V^\top$, the paper's incoherence is "
    r"$\sqrt m \max |U_{il}|$, and the leverage coherence is $\frac mk \max_i \|U_i\|^2$."
)
Tabs = dict[str, Callable[[], None]]
SceneKind = TypeVar("SceneKind", bound=Scene)


def open_page(page: str, reader: Callable[..., Reading]) -> tuple[Reading, Controls]:
    """What `reader` makes of the page's settings and uploads, and the controls for them."""
    start_page(page.title())
    settings = settings_of(page)
    reading = settings.read(reader)
    if settings.lesson:
        show_lesson_panel(settings.lesson)
    return reading, Controls(settings, reading.form)


def introduce(settings: Settings, watch_for: str) -> DeltaGenerator:
    """The place for messages. It is always there, as a new element would rebuild the player."""
    settings.offer_reset()
    notices, lesson = st.container(gap="xsmall"), settings.lesson
    with notices:
        st.markdown(f"**{lesson.title}.** {lesson.question}" if lesson else watch_for)
        settings.show_complaints()
    return notices


class Lab(Generic[SceneKind]):
    def __init__(self, kind: type[SceneKind]) -> None:
        self.scene, self.controls = open_page(kind.page, kind)
        self.settings = self.controls.settings

    def open(self, details: str) -> None:
        st.session_state[self._details_key] = details

    def play(self, watch_for: str) -> Playback:
        """Draw the controls that are left, and the player. On bad input the page ends here."""
        with st.sidebar:
            self.controls.fold("More settings", "*")
        with introduce(self.settings, watch_for):
            try:
                with st.spinner("Preparing the data"):
                    playback = playback_of(self.scene, self.scene.page)
            except InputError as error:
                complain(error)
                st.stop()
            self.scene = playback.scene  # type: ignore[assignment]  # the same, with its data
            for reason in self.scene.declined.values():
                say(reason)
        show_player(
            playback,
            veiled=self.settings.veiled,
            paused=self.settings.waiting,
            awaited=bool(self._opened),
        )
        return playback

    def details(self, playback: Playback, contents: Tabs, revealing: Tabs | None = None) -> None:
        """A row of things to open beneath the player. Only the open one is worked out.

        Those that are `revealing` show the original, so a link that veils it leaves them out.
        """
        shown = {} if self.settings.veiled else revealing or {}
        contents = (
            shown
            | contents
            | {
                "The mathematics": self._mathematics,
                "Take it away": lambda: show_takeaway(playback, self.settings),
            }
        )
        if self._opened not in (None, *contents):
            st.session_state[self._details_key] = None
        opened = st.pills(
            "More",
            list(contents),
            key=self._details_key,
            label_visibility="collapsed",
            persist_state="session",
        )
        if opened:
            try:
                contents[opened]()
            except InputError as error:
                complain(error)

    @property
    def _details_key(self) -> str:
        return f"{self.scene.page} details"

    @property
    def _opened(self) -> str | None:
        return st.session_state.get(self._details_key)

    def _mathematics(self) -> None:
        for kind in dict.fromkeys(type(solver) for solver in self.scene.solvers.values()):
            st.markdown(f"**{kind.label}.** {kind.summary()}")
            st.latex(kind.formula)
            if details := inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[2]:
                st.code(details, language=None)
        st.caption(NOTATION)


def finished_run(playback: Playback) -> Run | None:
    """Once all have ended, the run that the user picks."""
    if not playback.finished:
        st.caption("This appears when the run has ended.")
        return None
    return pick_run(playback)

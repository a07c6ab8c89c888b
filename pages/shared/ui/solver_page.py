"""A page on which solvers race: its controls, the player, and tabs beneath."""

from collections.abc import Callable
from functools import partial
from typing import Self, TypeVar

import streamlit as st

from core.course.mathematics import mathematics_of
from core.display.views import offered
from core.errors import InputError
from core.running.run import Run
from core.scenes import SolverScene
from core.solvers.base import Solver

from ..player.playback import Playback
from .downloads import keep_presses
from .lesson_view import show_prose
from .messages import complain, say
from .page import Page
from .player_view import pinned_playback, playback_of, show_player
from .takeaway import show_takeaway
from .view import show_view

MATHEMATICS = "The mathematics"
Racing = TypeVar("Racing", bound=SolverScene)


class SolverPage(Page[Racing]):
    playback: Playback
    pinned: Playback | None

    def play(self, watch_for: str) -> None:
        """Draw the controls that are left, and the player. On bad input the page ends here."""
        self.prepare(watch_for)
        self.show_player()

    def prepare(self, watch_for: str) -> None:
        """The first half of `play`, for a page that puts something above its player."""
        with st.sidebar:
            self.controls.fold("More settings", "*")
        with self.preparing(watch_for):
            with st.spinner("Preparing the data"):
                self.pinned = pinned_playback(self.desk, self.settings)
                self.playback = playback_of(self.desk, self.scene.page, self.scene)
            self.scene = self.playback.scene  # type: ignore[assignment]  # the same, with its data
            for reason in self.scene.declined.values():
                say(reason)

    def show_player(self) -> None:
        """A lesson's view of the runs takes the player's place once they have ended."""
        if self.lesson_view and self.playback.finished:
            show_view(self.lesson_view, self.scene, self.playback)
        else:
            show_player(self.playback, self.settings, self.pinned)

    def tabs(
        self,
        contents: dict[str, Callable[[Self], None]],
        revealing: dict[str, Callable[[Self], None]] | None = None,
    ) -> None:
        """A row of things to open beneath the player. Only the open one is worked out.

        Those that are `revealing` show the original, so a link that veils it leaves them out.
        """
        settings = self.settings
        contents = ({} if settings.veiled else revealing or {}) | contents
        for title, name in offered(self.scene, veiled=settings.veiled).items():
            if name != self.lesson_view:
                contents[title] = partial(_named_view, name)
        contents.setdefault(MATHEMATICS, mathematics)
        contents["Take it away"] = lambda page: show_takeaway(page, page.playback)
        if opened := self.pick_tab(list(contents)):
            try:
                contents[opened](self)
            except InputError as error:
                complain(error)

    def pick_tab(self, names: list[str]) -> str | None:
        """The one that is open, if any."""
        opened = self.settings.tab if self.settings.tab in names else None
        report = partial(setattr, self.settings, "tab")
        key = self.desk.views.key(f"{self.scene.page} tab", opened, report, names)
        st.pills("More", names, default=opened, key=key, label_visibility="collapsed")
        return opened

    def finished_run(self) -> Run | None:
        """Once all have ended, the run that the user picks."""
        if not self.playback.finished:
            st.caption("This appears when the run has ended.")
            keep_presses()
            return None
        runs = self.playback.runs
        if len(runs) == 1:
            return next(iter(runs.values()))
        return runs[self.notes.one_of("From the run of", list(runs), width=320)]


def _named_view(name: str, page: SolverPage[Racing]) -> None:
    show_view(name, page.scene, page.playback)


def mathematics(page: SolverPage[Racing], *others: type[Solver]) -> None:
    show_prose("mathematics", mathematics_of(page.scene, *others))

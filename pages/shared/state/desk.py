"""All that one browser tab has: each page's settings, and the work that was begun from them."""

import secrets
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from core.capacity import Capacity
from core.scenes.base import Scene

from .address import MINE, Address, Query, split_mine
from .settings import AnyScene, Settings
from .views import Views

Work = TypeVar("Work")
LOST = "This address was made with an upload, which a link cannot carry. Upload the file again."
MOST_DOWNLOADS = 4


class Desk:
    def __init__(self, session: str, browser: str, capacity: Capacity) -> None:
        """Only a tab of the same `browser` may take over its uploads."""
        self.id, self.session, self.browser = secrets.token_hex(4), session, browser
        self.capacity = capacity
        self.pages: dict[str, Settings] = {}
        self.views, self.address = Views(), Address()
        self.works: dict[str, tuple[Hashable, object]] = {}  # the least recently used first
        self.downloads: deque[Any] = deque(maxlen=MOST_DOWNLOADS)  # made, and perhaps not fetched
        self.answers: dict[str, dict[str, Any]] = {}  # each download button's, to its last press
        self._ids = {self.id}  # with those of the desks that it took over

    def settings(self, kind: type[Scene]) -> Settings:
        return self.pages.setdefault(kind.page, Settings(kind))

    def read(self, kind: type[AnyScene]) -> AnyScene:
        """Take in what the user has done, and give the scene that comes of it."""
        settings = self.settings(kind)
        self.views.collect()
        if given := self.address.visited(kind.page):
            self._follow(settings, given)
        scene = settings.read(kind, self.capacity)
        self.address.write(settings.link(scene.form) | self.mark(settings.files_stamp))
        return scene

    def _follow(self, settings: Settings, given: dict[str, Any]) -> None:
        desk, stamp = split_mine(given.pop(MINE, None))
        settings.revisit(given, stamp)
        if stamp and desk not in self._ids and not settings.files:
            settings.complaints.append(LOST)

    def mark(self, stamp: str = "") -> Query:
        """For the address, if a reload would otherwise lose something."""
        if not any(page.has_own for page in self.pages.values()):
            return {}
        return {MINE: [f"{self.id}.{stamp}".rstrip(".")]}

    def take_over(self, other: "Desk") -> None:
        self.pages = {page: settings.copy() for page, settings in other.pages.items()}
        self._ids |= other._ids

    def work(self, name: str, identity: Hashable, begin: Callable[[], Work]) -> Work:
        """The work under this name, begun again if what it was begun from has changed."""
        if name in self.works and self.works[name][0] != identity:
            self.drop(name)  # first, so that both are never in memory
        work = self.works.pop(name)[1] if name in self.works else begin()
        self.works[name] = identity, work
        return cast(Work, work)

    def drop(self, name: str) -> None:
        _, work = self.works.pop(name, (None, None))
        if stop := getattr(work, "stop", None):
            stop()

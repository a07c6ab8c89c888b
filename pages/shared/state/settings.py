"""The one owner of all that the user has chosen on a page.

Widgets (`views`) and the address (`address`) are copies. Each may report a change to the owner,
and is otherwise only ever made afresh from it. The scene, and so the run and every download, is
read from the owner on each rerun.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from typing import Any, Self, TypeVar

from core.capacity import Capacity
from core.catalogue.pin import Pin, take_pin
from core.course.lesson import LESSON, STEP, Place
from core.course.reading import find_place
from core.errors import InputError
from core.scenes.base import Scene, Slot
from core.scenes.form import Form
from core.scenes.upload import Upload, stamp_of

HIDE, VEIL, CHART = "hide", "veil", "chart"  # they change what is shown, not what is run
LONGEST_IN_LINK = 1000  # characters of one setting; servers refuse very long addresses
AnyScene = TypeVar("AnyScene", bound=Scene)


@dataclass
class Settings:
    kind: type[Scene]
    chosen: dict[str, Any] = field(default_factory=dict)  # the rest follow their defaults
    files: dict[str, Upload] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)  # made by the user, but no part of the run
    tab: str | None = None  # the one that is open beneath the player
    hidden: list[str] = field(default_factory=list)  # controls, or "all"
    veiled: bool = False  # the original waits for Reveal
    chart: str = ""  # how the title of the player's largest chart starts, if not as the lesson says
    pin: Pin | None = None  # a run to compare with
    place: Place | None = None  # in a lesson
    waiting: bool = False  # a lesson does not start until the class has made its prediction
    came_from: tuple[str, str] | None = None  # a page to go back to, and the link's words
    complaints: list[str] = field(default_factory=list)  # they stand until the next change
    _unchecked: bool = False  # `chosen` has come from outside

    def choose(self, key: str, value: Any) -> None:
        self.chosen[key], self.waiting, self.complaints = value, False, []

    def forget(self, keys: Iterable[str]) -> None:
        """These follow their defaults again."""
        for key in keys:
            self.chosen.pop(key, None)

    def pin_run(self) -> None:
        """Keep the run of the present settings on show, beside the next."""
        self.pin = Pin({**self.chosen}, {**self.files})

    def unpin(self) -> None:
        self.pin = None

    def put(self, role: str, file: Upload | None) -> None:
        """Add, replace or remove a file. What belonged to the one before goes with it."""
        slot, old = self.kind.uploads[role], self.files.pop(role, None)
        if old and file and old.digest == file.digest:
            file = old if old.name == file.name else file
        elif old or slot.has_example:
            self._forget([slot])
            for other in slot.files:
                self.put(other, None)
        if file:
            self.files[role] = file
        self.complaints = []

    def open(self, given: Mapping[str, Any], files: Mapping[str, Upload] | None = None) -> None:
        """Start again from a link's, a lesson's or a scene file's settings.

        Without `files` the uploads stay, and so does how they are read unless `given` says.
        """
        if files is not None:
            self._forget(self.kind.uploads.values())
            self.files = dict(files)
        chosen = {key: value for key, value in self.chosen.items() if self.belongs_to_file(key)}
        given, self.place, self.complaints = dict(given), None, []
        if LESSON in given:
            try:
                self.place = find_place(given.pop(LESSON), given.pop(STEP, 1), self.kind.page)
            except InputError as error:
                self.complaints.append(str(error))
        self.chosen = {**chosen, **self._of_lesson, **given}
        hidden = self.chosen.pop(HIDE, [])
        self.hidden = hidden.split(",") if isinstance(hidden, str) else list(hidden)
        self.veiled = str(self.chosen.pop(VEIL, "")).lower() in ("true", "1")
        self.chart = str(self.chosen.pop(CHART, ""))
        self.pin = take_pin(self.chosen, self.files, self.pin)
        self.waiting, self.came_from = bool(self.place), None
        self._unchecked = True

    def switch_to(self, given: Mapping[str, Any]) -> None:
        """Change all the settings at once. The user's pin stays, and a lesson's goes with it."""
        pin = None if self.place else self.pin
        self.open(given)
        self.pin = pin

    def try_change(self, change: int | None) -> None:
        """Make one of the step's suggested changes, with the step's own run pinned; or none."""
        if self.place:
            step, shown = self.place.step, {HIDE: self.hidden, VEIL: self.veiled, CHART: self.chart}
            self.open(self.place.link | step.settings_with(change) | shown)
            self.pin = None if change is None else Pin({**step.settings}, {**self.files})
            self.waiting = False

    def revisit(self, given: Mapping[str, Any], stamp: str) -> None:
        """Open an address that was written when the files had this stamp."""
        own = {key: value for key, value in self.chosen.items() if self.belongs_to_file(key)}
        if stamp == self.files_stamp:  # it says how they were read, as far as that fits in one
            self.forget([key for key, value in own.items() if _fits_in_link(key, value)])
        else:  # how other files were read says nothing of these
            given = {key: text for key, text in given.items() if not self.belongs_to_file(key)}
        self.open(given)

    def read(self, kind: type[AnyScene], capacity: Capacity) -> AnyScene:
        scene = kind(self.chosen, self.files, capacity=capacity)
        if self.pin:
            self.pin.form = kind(self.pin.chosen, self.pin.files, capacity=capacity).form
        if self._unchecked:
            self._check(scene.form)
        return scene

    def _check(self, form: Form) -> None:
        idle = [key for key in self.chosen if key not in form.fields and self.belongs_to_file(key)]
        faults = form.complaints([*self._of_lesson, *idle])
        if self.pin:
            faults += self.pin.complaints(form)
        if faults:
            self.complaints.append(" ".join([*faults, "Defaults are used instead."]))
        # A setting that a link merely repeats should go on following the others.
        changed = {k: value for k, value in form.values.items() if value != form.fields[k].default}
        self.chosen, self._unchecked = {key: self.chosen[key] for key in idle} | changed, False

    def link(self, form: Form) -> dict[str, list[str]]:
        """Every setting as text, but for a very long one that is of use only with its file."""
        cleared = {key: ["auto"] for key in self._of_lesson if key in form.values}
        pinned = self.pin.link(form, self.files) if self.pin else {}
        link = {
            key: texts
            for key, texts in (cleared | form.as_link() | pinned).items()
            if _fits_in_link(key, texts) or not (key in pinned or self.belongs_to_file(key))
        }
        shown = {
            VEIL: "true" if self.veiled else "",
            HIDE: ",".join(self.hidden),
            CHART: self.chart,
            **(self.place.link if self.place else {}),
        }
        return link | {key: [text] for key, text in shown.items() if text}

    def shows(self, key: str) -> bool:
        return not {"all", key, key.partition(".")[0]} & set(self.hidden)

    def belongs_to_file(self, key: str) -> bool:
        """To one that is here."""
        return _belongs(key, (self.kind.uploads[role] for role in self.files))

    @property
    def files_stamp(self) -> str:
        return stamp_of(self.files)

    @property
    def has_own(self) -> bool:
        """Whether there is anything that an address cannot hold."""
        return bool(self.files or self.notes or (self.pin and self.pin.files))

    def copy(self) -> Self:
        return replace(self, chosen={**self.chosen}, files={**self.files}, notes={**self.notes})

    @property
    def _of_lesson(self) -> Mapping[str, Any]:
        return self.place.step.settings if self.place else {}

    def _forget(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            for store in self.chosen, self.notes:
                for key in [key for key in store if _belongs(key, [slot])]:
                    del store[key]


def _fits_in_link(key: str, value: object) -> bool:
    texts = value if isinstance(value, list) else [value]
    return sum(len(f"&{key}={text}") for text in texts) <= LONGEST_IN_LINK


def _belongs(key: str, slots: Iterable[Slot]) -> bool:
    return any(fnmatch(key, pattern) for slot in slots for pattern in slot.settings)

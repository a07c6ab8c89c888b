"""The settings of a run that is kept on show, to compare the next one with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..scenes.form import Form
from ..scenes.upload import Upload, stamp_of

PIN = "pin"  # in an address. With pin.KEY=VALUE, the pinned run differs from the page's in KEY
SAME_FILES = "true"  # or else the stamp of the pinned run's own


@dataclass
class Pin:
    chosen: dict[str, Any]
    files: dict[str, Upload]
    form: Form = field(default_factory=lambda: Form({}))  # as it was last read

    def complaints(self, form: Form) -> list[str]:
        """About a link's own settings for it. The page's `form` answers for the rest."""
        excused = {key for key, value in self.chosen.items() if form.given.get(key) == value}
        return [
            f"In the pinned run: {each}"
            for each in self.form.complaints(excused)
            if each not in form.refusals.values()
        ]

    def link(self, form: Form, files: Mapping[str, Upload]) -> dict[str, list[str]]:
        """How it differs from the run that has this form and these files."""
        ours, theirs = (
            {key: ["auto"] for key in each.values} | each.as_link() for each in (self.form, form)
        )
        stamp = stamp_of(self.files)
        own_files = stamp and stamp != stamp_of(files)
        return {PIN: [stamp if own_files else SAME_FILES]} | {
            f"{PIN}.{key}": texts for key, texts in ours.items() if texts != theirs.get(key)
        }


def take_pin(given: dict[str, Any], files: Mapping[str, Upload], held: Pin | None) -> Pin | None:
    """The pin that a link describes. Its parameters are taken out of `given`.

    No link can carry files, so one that was pinned with others needs the pin that is `held`.
    """
    keys = [key for key in given if key.partition(".")[0] == PIN]
    own = {key.removeprefix(f"{PIN}."): given.pop(key) for key in keys}
    stamp = str(own.pop(PIN, SAME_FILES)).lower()
    if keys and stamp == SAME_FILES:
        return Pin(given | own, dict(files))
    return Pin(given | own, held.files) if held and stamp == stamp_of(held.files) else None

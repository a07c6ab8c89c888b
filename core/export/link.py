"""A scene with all else that a page's address can say: its lesson, its pin, and how it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from ..catalogue.pin import take_pin
from ..course.lesson import LESSON, STEP, Place
from ..course.reading import SCENES, find_place, largest_chart
from ..display.views import VIEWS
from ..errors import InputError
from ..scenes import Scene, SolverScene
from ..scenes.matrices import TinyScene
from ..scenes.upload import Upload


@dataclass(frozen=True)
class Link:
    scene: Scene
    pinned: Scene | None = None  # to compare with
    place: Place | None = None
    veiled: bool = False
    presenting: bool = False
    chart: str = ""  # how the title of the largest chart starts, if not as the lesson says
    waiting: bool = False  # for a prediction, and then for Play

    @classmethod
    def read(cls, page: str, settings: Mapping[str, Any], files: Mapping[str, Upload]) -> Self:
        given = dict(settings)
        place = find_place(given.pop(LESSON), given.pop(STEP, 1), page) if LESSON in given else None
        return cls._of(page, given, files, place)

    @classmethod
    def of_step(cls, place: Place, change: int | None = None) -> Self:
        """As in the app, a change plays at once, with the step's own run pinned beside it."""
        link = cls._of(place.step.page, {}, {}, place)
        if change is None:
            return link
        changed = cls._of(place.step.page, place.step.changes[change].settings, {}, place)
        return replace(changed, pinned=link.scene, waiting=False)

    @classmethod
    def _of(
        cls, page: str, given: Mapping[str, Any], files: Mapping[str, Upload], place: Place | None
    ) -> Self:
        of_lesson = place.step.settings if place else {}
        settings = {**of_lesson, **given}
        settings.pop("hide", None)  # an exported page has no controls
        veiled, presenting = (_is_on(settings.pop(key, "")) for key in ("veil", "present"))
        chart, pin = str(settings.pop("chart", "")), take_pin(settings, files, None)
        scene = SCENES[page](settings, files)
        pinned = SCENES[page](pin.chosen, pin.files) if pin else None
        refusals = pinned.form.refusals.values() if pinned else ()
        for complaint in *scene.form.complaints(of_lesson), *refusals:
            raise InputError(complaint)
        return cls(scene, pinned, place, veiled, presenting, chart, waiting=bool(place))

    @property
    def view(self) -> str:
        """The name of the view that takes the player's place, if one does."""
        name = self.place.step.view if self.place else ""
        if name and VIEWS[name].suits(self.scene):
            return name
        return "svp-step" if isinstance(self.scene, TinyScene) else ""

    @property
    def has_player(self) -> bool:
        return isinstance(self.scene, SolverScene) and not self.view

    @property
    def withholds(self) -> bool:
        """Whether it is a finished result, which would give the step's answer away."""
        is_result = VIEWS[self.view].needs_runs if self.view else not self.has_player
        return self.waiting and is_result

    def player_options(self) -> dict[str, Any]:
        return {
            "veiled": self.veiled,
            "paused": self.waiting,
            "chart": largest_chart(self.chart, self.place),
        }


def _is_on(value: object) -> bool:
    return str(value).lower() in ("true", "1")

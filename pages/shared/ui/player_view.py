"""Putting the player on a page."""

from typing import Any

from core.course.reading import largest_chart
from core.display.charts import charts_for, lanes_for
from core.display.comparison import differences
from core.errors import InputError
from core.scenes import SolverScene

from ..player.playback import Playback
from ..server.cpu_queue import GATE
from ..server.routes import PLAYBACKS
from ..server.sessions import current_desk
from ..state.desk import Desk
from ..state.settings import Settings
from .components import mount
from .messages import say

PINNED = "pinned"  # a desk has one such run, whichever page it is on
WAITING = "Starting. The very first run also compiles the kernels, which takes a few seconds."


def playback_of(desk: Desk, page: str, scene: SolverScene) -> Playback:
    """The one that is under way on this page, if nothing has changed."""
    others = [name for name in _playbacks(desk) if name not in (page, PINNED)]
    while len(others) >= scene.capacity.playbacks:  # a page's run can always be made again
        desk.drop(others.pop(0))
    return _playback(desk, page, scene)


def pinned_playback(desk: Desk, settings: Settings) -> Playback | None:
    """Ask for it before the page's own, while the run that has just been pinned is still there."""
    if pin := settings.pin:
        scene = settings.kind(pin.chosen, pin.files, capacity=desk.capacity)
        assert isinstance(scene, SolverScene)
        try:
            return _playback(desk, PINNED, scene)
        except InputError as error:
            settings.pin = None
            say(f"The pinned run cannot be shown. {error}")
    desk.drop(PINNED)
    return None


def _playbacks(desk: Desk) -> dict[str, Playback]:
    return {name: work for name, (_, work) in desk.works.items() if isinstance(work, Playback)}


def _playback(desk: Desk, name: str, scene: SolverScene) -> Playback:
    """A run that is both pinned and playing is made only once."""

    def begin() -> Playback:
        same = (each for each in _playbacks(desk).values() if each.scene.identity == scene.identity)
        return next(same, None) or Playback(scene)

    with GATE.ahead():
        playback = desk.work(name, scene.identity, begin)
    PLAYBACKS[playback.id] = playback
    return playback


def show_player(
    playback: Playback, settings: Settings | None = None, pinned: Playback | None = None
) -> None:
    """While a tab is open beneath it, the page reruns when the runs have ended, or go on again."""
    show = _runs_of(playback) | {"milestones": playback.milestones, "waiting": WAITING}
    show["presenting"], actions = current_desk().address.presenting, {}
    if pinned:
        show["pinned"] = _runs_of(pinned) | {"changes": differences(pinned.scene, playback.scene)}
    if settings:
        show |= {
            "veiled": settings.veiled,
            "paused": settings.waiting,
            "awaited": bool(settings.tab or (settings.place and settings.place.step.view)),
            "chart": largest_chart(settings.chart, settings.place),
            "canPin": "all" not in settings.hidden,
        }
        actions = {"on_pin_change": settings.pin_run, "on_unpin_change": settings.unpin}
    mount("player", "player", show, on_ended_change=lambda: None, **actions)


def _runs_of(playback: Playback) -> dict[str, Any]:
    return {
        "id": playback.id,
        "lanes": lanes_for(playback.runs),
        "charts": charts_for(playback.scene, playback.stage.preview.levels),
        "stills": playback.stills,
    }

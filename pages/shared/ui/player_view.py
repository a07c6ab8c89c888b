"""Putting the player on a page."""

from core.display.charts import charts_for, lanes_for
from core.scenes import SolverScene

from ..player.playback import Playback
from ..server.cpu_queue import GATE
from ..server.routes import PLAYBACKS
from ..state.desk import Desk
from .components import mount

WAITING = "Starting. The very first run also compiles the kernels, which takes a few seconds."


def playback_of(desk: Desk, page: str, scene: SolverScene) -> Playback:
    """The one that is under way on this page, if nothing has changed."""
    others = [
        name
        for name, (_, work) in desk.works.items()
        if isinstance(work, Playback) and name != page
    ]
    while len(others) >= scene.capacity.playbacks:  # a page's run can always be made again
        desk.drop(others.pop(0))
    with GATE.ahead():
        playback = desk.work(page, scene.identity, lambda: Playback(scene))
    PLAYBACKS[playback.id] = playback
    return playback


def show_player(
    playback: Playback, *, veiled: bool = False, paused: bool = False, awaited: bool = False
) -> None:
    """If the result is `awaited`, the page reruns when the runs have ended, or go on again."""
    show = {
        "id": playback.id,
        "lanes": lanes_for(playback.runs),
        "charts": charts_for(playback.scene, playback.stage.preview.levels),
        "stills": playback.stills,
        "veiled": veiled,
        "paused": paused,
        "awaited": awaited,
        "milestones": playback.milestones,
        "waiting": WAITING,
    }
    mount("player", "player", show, on_ended_change=lambda: None)

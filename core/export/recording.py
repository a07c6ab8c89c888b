"""A race as the player takes it when there is no server to ask."""

import json
from collections.abc import Mapping
from typing import Any

from ..display.charts import charts_for, lanes_for
from ..display.factors import Factoring
from ..display.frames import Ending, Frames, early_ones_first, rounded
from ..display.stage import Stage
from ..running.run import CAN_GO_ON, Run
from ..running.scoring import structure
from ..scenes import SolverScene
from .packs import Pack

Message = dict[str, Any]
# Before base 64, which adds a third. With Plotly's 2 MB, a file then stays under 10 MB.
FILE_BYTES = 5_400_000
SERVED_BYTES = 2_000_000  # for a run that a whole class fetches, from a site or from the app
LEAST_FRAME_BYTES = 1_000_000  # however large the still pictures are
MOST_ROWS = 10_000  # of scores, in all runs together
REPLAY_SECONDS = 30  # for working a run's iterates out again, past which only its last is shown


def endings_of(scene: SolverScene, runs: Mapping[str, Run]) -> dict[str, Ending]:
    """Of runs as they stand, whether or not they kept their iterates."""
    room = 10**6 * scene.capacity.replay_megabytes // len(runs)
    whole = {
        label: run if run.replay.at(0) else run.replayed(room, REPLAY_SECONDS, structure)
        for label, run in runs.items()
    }
    return {label: Ending.of(scene, run) for label, run in whole.items()}


def record(scene: SolverScene, endings: Mapping[str, Ending], most_bytes: int = FILE_BYTES) -> Pack:
    """The runs share the bytes. One that is too long for its share keeps only some iterates."""
    stage = Stage(scene.preview(), scene.unit)
    factoring, stills = Factoring(stage, scene.problem.shape), stage.encoded_stills()
    runs = {label: ending.run for label, ending in endings.items()}
    factored = any(factoring.panels(run.step.estimate) for run in runs.values())
    fixed = 3 * len(json.dumps([stills, factored and factoring.basis])) // 4
    share = max(most_bytes - fixed, LEAST_FRAME_BYTES) // len(runs)
    lanes = [
        _lane(ending, Frames(stage, factoring), share, MOST_ROWS // len(runs))
        for ending in endings.values()
    ]
    drawn = [frame for lane in lanes for frame in (*lane["frames"], lane["best"]) if frame]
    basis = factoring.basis if any("factors" in frame["panels"][0] for frame in drawn) else None
    return Pack.of({
        "lanes": lanes_for(runs),
        "charts": charts_for(scene, stage.preview.levels),
        "stills": stills,
        "waiting": "",
        "recording": {"basis": basis, "lanes": lanes},
    })  # fmt: skip


def _lane(ending: Ending, frames: Frames, most_bytes: int, most_rows: int) -> Message:
    run, news = ending.run, ending.news()
    reel = frames.reel(run, most_bytes)
    needed = {frame["iteration"] for frame in reel}
    needed |= {row["iteration"] for row in early_ones_first(news["rows"], most_rows)}
    rows = [
        {key: rounded(value) for key, value in row.items()}
        for row in news["rows"]
        if row["iteration"] in needed
    ]
    best = news["result"] and frames.frame(run, news["result"]["iteration"], run.estimate)
    news |= {"rows": rows, "canGoOn": False, "message": ending.message.replace(CAN_GO_ON, "")}
    return {"news": news, "frames": reel, "best": best}

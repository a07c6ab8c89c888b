import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from core.catalogue import KINDS
from pages.shared.player.animation import GAP, HEADING, SIDE, STRIP, animate
from pages.shared.player.playback import Playback
from tests.pages.test_playback import finished


def frames_of(page, settings, **options):
    playback = finished(Playback(KINDS[page](settings)))
    reached = [run.iteration for run in playback.runs.values()]
    shown = playback.shown({"lane": 0, "iteration": reached[0], "reached": reached})
    gif = Image.open(io.BytesIO(animate(shown, playback, **options)))
    frames = [gif.seek(n) or np.asarray(gif.convert("RGB"), float) for n in range(gif.n_frames)]
    return playback, frames


def test_the_gif_has_the_truth_and_a_growing_error_curve_for_each_run():
    settings = {"matrix.rows": 40, "sampling.density": 0.7, "rivals": ["als"], "max_iter": 5}
    playback, frames = frames_of("matrices", settings)
    truth = playback.stage.stills[0].image().resize((SIDE, SIDE), Image.Resampling.NEAREST)
    assert np.abs(frames[0][HEADING : HEADING + SIDE, GAP : GAP + SIDE] - truth).mean() < 8
    for run in playback.runs.values():
        ink = ImageColor.getrgb(run.solver.colour)
        amounts = [(np.abs(frame[-STRIP:] - ink).max(axis=2) < 30).sum() for frame in frames]
        assert amounts == sorted(set(amounts)) and len(amounts) == 5

    _, veiled = frames_of("matrices", settings, veiled=True)
    assert veiled[0].shape[1] == frames[0].shape[1] - SIDE - GAP


@pytest.mark.parametrize("page", ["regression", "tables"])
def test_a_run_of_one_step_or_without_a_truth_has_a_gif_too(page):
    _, frames = frames_of(page, {"solver": "svp", "rivals": [], "max_iter": 1})
    assert len(frames) == 1 and frames[0][-STRIP:].std() > 10

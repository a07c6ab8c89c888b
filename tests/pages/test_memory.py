import gc
import time
import weakref

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core.capacity import ALONE
from core.scenes import SCENES
from core.scenes.pictures import PictureScene
from core.scenes.upload import Upload
from pages.shared.paths import PAGES, ROOT
from pages.shared.player.playback import Playback
from pages.shared.server.sessions import shed
from pages.shared.server.weight import weight
from pages.shared.state.desk import Desk
from tests.pages.test_playback import finished, first_run


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("page", SCENES)
def test_a_replaced_run_is_freed_without_the_garbage_collector(page, no_collector):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(PAGES[page])
    app.query_params["max_iter"] = "2"
    first = weakref.ref(app.run().session_state["desk"].works[page][1].scene)
    next(box for box in app.number_input if box.label == "Seed").set_value(1).run()
    assert not app.exception
    for _ in range(600):  # its worker may be in the middle of a step
        if first() is not None:
            time.sleep(0.05)
    assert first() is None


def test_a_runs_weight_counts_its_data_and_the_iterates_that_it_keeps():
    playback = finished(Playback(PictureScene({"solver": "vb", "max_iter": 10, "tol": 0})))
    kept = sum(step.estimate.nbytes for step in first_run(playback).replay.after(0))
    assert kept + playback.scene.original.nbytes < weight(playback) < kept + 60e6


def desk_with(run_megabytes, upload_megabytes):
    desk = Desk("", "", ALONE)
    desk.work("images", None, lambda: np.ones(run_megabytes * 10**6, "u1"))
    if upload_megabytes:
        desk.settings(PictureScene).put("picture", Upload("p", bytes(upload_megabytes * 10**6)))
    return desk


def test_abandoned_tabs_are_bounded_by_bytes_and_uploads_go_last():
    desks = [desk_with(4, 3), desk_with(4, 0), desk_with(4, 3), desk_with(4, 0)]
    assert not shed(desks, 30) and all(desk.works for desk in desks)
    assert not shed(desks, 11) and [bool(desk.works) for desk in desks] == [0, 0, 0, 1]
    assert shed(desks, 4) == [desks[0]] and not desks[3].works

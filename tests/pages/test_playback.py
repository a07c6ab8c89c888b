import io
import threading
import time

import pytest
from PIL import Image

from core.capacity import CLASS
from core.scenes import SCENES, MatrixScene
from core.scenes.upload import Upload
from core.solvers.svp import SVP
from pages.shared import worker
from pages.shared.animation import animate
from pages.shared.gate import Gate
from pages.shared.playback import Playback

ENDLESS = {"rivals": [], "solver": "gibbs", "max_iter": 20_000, "matrix.rows": 60}


def ask(playback, **changes):
    lanes = len(playback.lanes)
    request = {
        "playing": True,
        "until": 0,
        "goOn": 0,
        "axis": "iteration",
        "have": [0] * lanes,
        "want": None,
    }
    return playback.answer(request | changes)


def settle(playback):
    while playback.worker.busy:
        time.sleep(0.005)
    return playback.lanes[0].iteration


def test_pause_stops_the_solver_and_step_takes_one_iteration():
    playback = Playback(MatrixScene(ENDLESS))
    ask(playback, playing=False)
    paused = settle(playback)
    ask(playback, playing=False, until=paused + 1)
    assert settle(playback) == paused + 1


def test_a_run_is_suspended_when_nobody_asks_and_resumes_with_its_history(monkeypatch):
    monkeypatch.setattr(worker, "LEASE", 0.2)
    playback = Playback(MatrixScene(ENDLESS))
    suspended = settle(playback)
    rows = ask(playback)["lanes"][0]["rows"]
    assert [row["iteration"] for row in rows[:suspended]] == list(range(1, suspended + 1))
    assert suspended < settle(playback) < 20_000


@pytest.mark.parametrize("page", SCENES)
def test_every_page_gives_frames_and_an_animation(page):
    playback = Playback(SCENES[page]({"max_iter": 4, "rivals": []}))
    while not playback.finished and not playback.worker.failure:
        reply = ask(playback)
        settle(playback)
    reply = ask(playback, want={"lane": 0, "iteration": 3, "main": "estimate", "key": ""})
    assert reply["lanes"][0]["canGoOn"] and reply["frame"]["iteration"] == 3
    assert reply["frame"]["panels"][0]["image"].startswith("data:image/")
    assert Image.open(io.BytesIO(animate(playback.lanes[0], playback.stage))).n_frames == 4
    ask(playback, goOn=1, have=[4])
    assert settle(playback) > 4


def test_the_gate_serves_in_order_of_arrival():
    gate, served, threads = Gate(1), [], []

    def queue(number):
        with gate.turn():
            served.append(number)

    with gate.turn():
        for number in range(5):
            threads.append(threading.Thread(target=queue, args=(number,)))
            threads[-1].start()
            while len(gate._waiting) <= number:
                time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert served == [0, 1, 2, 3, 4]


def test_one_solver_failing_leaves_the_others_to_finish(monkeypatch):
    def fail(*_):
        raise MemoryError
        yield

    monkeypatch.setattr(SVP, "steps", fail)
    playback = Playback(MatrixScene({"rivals": ["als"], "matrix.rows": 60, "matrix.rank": 1}))
    while not playback.finished:
        ask(playback)
        settle(playback)
    svp, als = ask(playback)["lanes"]
    assert (svp["status"], als["status"]) == ("failed", "converged") and "memory" in svp["message"]


def test_a_class_shares_the_runs_of_one_link_but_never_those_of_an_upload():
    def opened(settings, files=None):
        playback = Playback(MatrixScene(settings, files, room=CLASS))
        while not playback.finished:
            ask(playback)
            settle(playback)
        return playback

    link = {"rivals": [], "max_iter": 3}
    first, second, other = opened(link), opened(link), opened(link | {"seed": 1})
    assert first.lanes == second.lanes != other.lanes
    first.scene.remember("marks", list)
    assert not second.scene.remembered
    ask(first, goOn=1, have=[3])
    assert settle(first) == 6 and ask(second)["lanes"][0]["status"] == "iteration limit"
    own = {"data": "upload"}, {"table": Upload("t.csv", b"1,2\n2,4\n3,\n")}
    assert opened(*own).lanes != opened(*own).lanes

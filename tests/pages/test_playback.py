import io
import subprocess
import sys
import threading
import time
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from core.api.result import curves
from core.capacity import ALONE, CLASS
from core.scenes import SCENES
from core.scenes.matrices import MatrixScene
from core.scenes.upload import Upload
from core.solvers.svp import SVP
from pages.shared.player.animation import animate
from pages.shared.player.playback import Playback
from pages.shared.server import worker
from pages.shared.server.cpu_queue import Gate
from pages.shared.ui.script import script, script_with_files

ENDLESS = {"rivals": [], "solver": "gibbs", "max_iter": 20_000, "matrix.rows": 60}
FACTORED = "images", "matrices", "sensing"


def ask(playback, **changes):
    lanes = len(playback.runs)
    request = {
        "playing": True,
        "until": 0,
        "goOn": 0,
        "axis": "iteration",
        "have": [0] * lanes,
        "want": None,
    }
    return playback.answer(request | changes)


def first_run(playback):
    return next(iter(playback.runs.values()))


def finished(playback):
    while not playback.finished:
        ask(playback)
        settle(playback)
    return playback


def told(iteration, result=False):
    return {"lane": 0, "iteration": iteration, "result": result, "reached": [iteration]}


def settle(playback):
    while playback.worker.busy:
        time.sleep(0.005)
    return first_run(playback).iteration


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
    panel = reply["frame"]["panels"][0]
    assert "factors" in panel if page in FACTORED else panel["image"].startswith("data:image/")
    assert Image.open(io.BytesIO(animate(playback.shown(told(4)), playback))).n_frames == 4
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


def in_class(settings, files=None):
    return finished(Playback(MatrixScene(settings, files, capacity=CLASS)))


def test_a_class_shares_the_runs_of_one_link_but_never_those_of_an_upload():
    link = {"rivals": [], "max_iter": 3}
    first, second, other = in_class(link), in_class(link), in_class(link | {"seed": 1})
    assert first.runs == second.runs != other.runs
    assert first.remember("marks", list) is not second.remember("marks", list)
    own = {"data": "upload"}, {"table": Upload("t.csv", b"1,2\n2,4\n3,\n")}
    assert in_class(*own).runs != in_class(*own).runs


def test_one_students_going_on_changes_nothing_for_another():
    link = {"rivals": [], "max_iter": 3}
    first, second = in_class(link), in_class(link)
    before = ask(second), curves(second.runs), first_run(second).estimate, script(second)
    ask(first, goOn=1, have=[3])
    assert settle(first) == 6 and ask(first)["lanes"][0]["status"] == "iteration limit"
    for viewer in second, in_class(link):
        assert ask(viewer) == before[0] and curves(viewer.runs).equals(before[1])
        assert first_run(viewer).estimate is before[2] and script(viewer) == before[3]
    ask(second, goOn=1, have=[3])
    assert finished(second).runs == first.runs


def test_a_diverged_run_ends_on_its_best_iterate():
    settings = {"svp.step": "paper", "sampling.density": 0.2, "rank": 4, "rivals": []}
    playback = finished(Playback(MatrixScene(settings)))
    run, (news,) = first_run(playback), ask(playback)["lanes"]
    best = min(news["rows"], key=lambda row: row["observed_rmse"])
    assert (
        news["result"] == best != news["rows"][-1] and f"number {best['iteration']}" in run.message
    )
    assert playback.shown(told(run.iteration, result=True)).estimate is run.estimate

    def picture(iteration, result):
        want = told(iteration, result) | {"main": "estimate", "key": ""}
        return ask(playback, want=want)["frame"]["panels"]

    assert picture(run.iteration, True) == picture(best["iteration"], False)


def test_an_iterate_that_was_shown_and_then_thinned_out_is_made_again():
    settings = {"rivals": [], "max_iter": 40, "tol": 0}
    small = replace(ALONE, replay_megabytes=0.1)
    thinned, whole = (finished(Playback(MatrixScene(settings, capacity=c))) for c in (small, ALONE))
    assert first_run(thinned).replay.at(30)[0] != 30
    arrays = [each.shown(told(30)).estimate.to_array() for each in (thinned, whole)]
    assert np.array_equal(*arrays)


def test_the_python_for_a_run_gives_its_numbers_from_any_folder_and_after_going_on(tmp_path):
    lines = b"".join(b"u%d,i%d,%d\n" % (n % 9, n % 7, n % 5 + 1) for n in range(60))
    files = {"ratings": Upload("../my: ratings.csv", b"user,item,rating\n" + lines)}
    settings = {"data": "upload", "rivals": ["als"], "rank": 2, "seed": 3, "max_iter": 3}
    playback = finished(Playback(SCENES["ratings"](settings, files)))
    ask(playback, goOn=1, have=[3, 3])
    zipfile.ZipFile(io.BytesIO(script_with_files(finished(playback)))).extractall(tmp_path / "run")
    command = [sys.executable, "run/run.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    for run in playback.runs.values():
        assert run.iteration == 6 and repr(run.result_record()["held_out_rmse"]) in printed.stdout

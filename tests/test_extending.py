"""The manual's two walk-throughs, followed to the letter in a copy of the project."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHECK = """
import time
from streamlit.testing.v1 import AppTest
from core import run_scene
from core.catalogue.scene_file import SavedScene, decode
from core.cli import main
from core.display.charts import charts_for, lanes_for

def opened(script, page, **query):
    app = AppTest.from_file("app.py", default_timeout=200).switch_page(f"pages/{script}")
    app.query_params.update(query)
    assert not app.run().exception
    playback = app.session_state["desk"].works[page][1]
    want = {"lane": 0, "iteration": 9, "main": "estimate", "key": ""}
    request = {"playing": 1, "until": 0, "goOn": 0, "axis": "", "have": [0], "want": want}
    while not playback.finished:
        playback.answer(request)
        time.sleep(0.05)
    return app, playback, playback.answer(request)

app, playback, reply = opened("4_Matrices.py", "matrices", solver="jitter", rivals="", max_iter="9")
assert "Noise variance" in [slider.label for slider in app.slider]
assert reply["lanes"][0]["message"].startswith("Finished its 9 iterations")
assert "Posterior s.d." in [panel["title"] for panel in reply["frame"]["panels"]]
assert charts_for(playback.scene, {})[1]["title"] == "Coverage"
assert reply["lanes"][0]["rows"][-1]["coverage"]
assert lanes_for(playback.runs)[0]["colour"] == "#CC22AA"

app, playback, reply = opened("20_Times.py", "times", size="12")
assert "Times" in [link.proto.label for link in app.get("page_link")] and app.slider[0].value == 12
assert reply["frame"]["panels"] and playback.runs["ALS"].result_record()["truth_rmse"] < 0.01
assert decode(SavedScene("times", {"size": 8}, {}).encode()).open().size == 8
assert run_scene("times")["ALS"].rank == 1
assert main(["run", "times", "solver=jitter", "max_iter=2"]) == 0
"""


def test_a_new_solver_and_a_new_page_each_take_their_own_files_and_one_line(tmp_path):
    for folder in "core", "pages", "assets":
        shutil.copytree(ROOT / folder, tmp_path / folder)  # with the compiled kernels
    shutil.copy(ROOT / "app.py", tmp_path)
    manual = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    files = re.findall(r"```py\n# (\S+)\n(.*?)```", manual, re.DOTALL)
    lines = re.findall(r'Add the line `(".*",)` to the list in\s`(\S+)`', manual)
    assert len(files) == 3 and len(lines) == 2
    for name, text in files:
        assert not (tmp_path / name).exists()
        (tmp_path / name).write_text(text, "utf-8")
    for line, name in lines:
        before = (tmp_path / name).read_text("utf-8")
        (tmp_path / name).write_text(before.replace('",\n)', f'",\n    {line}\n)', 1), "utf-8")
    (tmp_path / "check.py").write_text(CHECK)
    ended = subprocess.run(
        [sys.executable, "check.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr

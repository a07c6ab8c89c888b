"""The notebooks run, and results show themselves."""

import io
import json

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image

from core import complete, fit_ratings, load_model, regress, start
from core.paths import ROOT

SETUP = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
import core.progress
core.progress.PATIENCE = 0
"""


def test_the_notebooks_run(tmp_path):
    """All in one kernel, which is slow to start."""
    cells = [nbformat.v4.new_code_cell(SETUP)]
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        cells.append(nbformat.v4.new_code_cell("%reset -f"))
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "code":
                cells.append(nbformat.v4.new_code_cell(cell.source.replace("lowrank_lab.", "")))
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), startup_timeout=300)
    messages, process = [], client.process_message
    client.process_message = lambda *given: messages.append(given[0]["content"]) or process(*given)
    client.execute(cwd=str(tmp_path))

    shown = {
        cell.source.splitlines()[-1]: output.data.get("text/html", output.data["text/plain"])
        for cell in cells
        for output in cell.outputs
        if output.output_type == "execute_result"
    }
    assert all("<img" in shown[name] for name in ("result", "race", "trials"))
    assert "rank 2" in shown["result"] and "HardImpute" in shown["race"]
    assert "<iframe" in shown["race.player()"] and "HardImpute" in shown["race.player()"]
    assert "</progress> Sweeping" in json.dumps(messages)
    assert (tmp_path / "phase.pdf").read_bytes().startswith(b"%PDF")
    trials = pd.read_csv(tmp_path / "trials.csv")
    recovered = trials.query("verdict == 'recovered'")["solver"]
    assert set(recovered) == {"SVP", "Adaptive ALS", "HardImpute"}


def saved(model, folder):
    model.save(folder / "model.npz")
    return load_model(folder / "model.npz")


RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.random((30, 2)) @ RNG.random((2, 4)), columns=["$a", "b$", "$^$", "d"])
RATINGS = pd.DataFrame([(f"u{n % 20}", f"i{n % 11}", n % 5 + 1) for n in range(150)])
RATINGS.columns = ["user", "item", "rating"]


@pytest.mark.parametrize(
    ("make", "title"),
    [
        (lambda _: complete(TABLE.mask(np.eye(30, 4, dtype=bool)), 2, "als"), "Samples"),
        (lambda _: start(TABLE.to_numpy(), 2, "svp"), "Samples"),
        (lambda _: regress(TABLE, TABLE, 2), "Rank 2"),
        (
            lambda folder: saved(fit_ratings(RATINGS, 2, "als", max_iter=3), folder),
            "Estimate, rank 2",
        ),
    ],
    ids=["table", "not begun", "regression", "saved ratings"],
)
def test_a_result_draws_itself(make, title, tmp_path):
    figure = make(tmp_path).plot()
    assert figure.axes[0].get_title() == title
    assert Image.open(io.BytesIO(figure.to_bytes("png", 40))).height == 100

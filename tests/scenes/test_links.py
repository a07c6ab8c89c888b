"""Random links: each gives a run or a plain refusal, and the address that it leaves is faithful."""

import numpy as np
import pytest

from core import InputError
from core.catalogue import KINDS
from core.experiments.papers.choice import PaperChoice
from core.experiments.sweeps.plan import Cell
from core.experiments.sweeps.sweep import Sweep
from core.scenes import SCENES

READERS = KINDS | {"papers": PaperChoice}
TEXTS = ["", "auto", "true", "false", "0", "1", "2", "3", "7", "0.5", "1e-9", "1e9", "-1", "nan"]
SMALL = {"matrix.rows": "12", "target": "planted", "example.rows": "20"}


def random_link(reader, rng):
    link = dict(SMALL)
    for _ in range(6):  # one at a time, since a choice brings settings of its own
        fields = list(reader(link, {}).form.fields.values())
        field = fields[rng.integers(len(fields))]
        link[field.name] = str(rng.choice(field.words or TEXTS))
    return link


@pytest.mark.parametrize("page", READERS)
def test_a_random_link_runs_or_is_refused(page):
    rng, reader, ran = np.random.default_rng(0), READERS[page], 0
    for _ in range(12 if page == "images" else 60):
        link = random_link(reader, rng)
        reading = reader(link, {})
        address = {k: v[0] if len(v) == 1 else v for k, v in reading.form.as_link().items()}
        assert reader(address, {}).form.values == reading.form.values, link
        try:
            if page == "thresholds":
                label = next(iter(reading.scene.solvers))
                Sweep(reading).trial(Cell(label, 0, 0, 0)).start()[1].advance()
            for run in reading.runs().values() if page in SCENES else ():
                run.advance()
                assert np.isfinite(run.estimate.to_array()).all() and reading.ending(run), link
            ran += 1
        except InputError as error:
            assert "\n" not in str(error)
    assert ran > 5

from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep


def test_more_settings_give_a_better_state():
    sweep = Sweep(Plan({"subject": "quantum", "densities": 2, "rivals": []}))
    few, every = (sweep.trial(Cell("Low-rank likelihood", 0, at, 0)).run() for at in range(2))
    assert every.error < 0.01 and few.error > 0.2

"""How much one user may ask of the app."""

import math
from dataclasses import dataclass

from .linalg.threads import CORES

CLASS_VARIABLE = "LOWRANK_LAB_CLASS"
SOLVERS_VARIABLE = "LOWRANK_LAB_SOLVERS"  # the path of a file of solvers for the pages


@dataclass(frozen=True)
class Capacity:
    shared: bool = False  # by a class
    upload_megabytes: int = 2000
    unpacked_megabytes: int = 2000
    values: int = 50_000_000  # ratings, or cells of a table
    file_pixels: int = 65_000_000  # a larger picture is refused
    repair_pixels: int = 65_000_000  # the same on the Repair page, which keeps it at full size
    pixels: int = 1_100_000  # elsewhere a larger one is reduced to this
    side: int = 5000  # of a planted matrix
    rank: int = 100
    operator_megabytes: int = 400
    replay_megabytes: int = 400  # for scrubbing back, shared by a race's runs
    draws_megabytes: int = 600  # for a Markov chain, on top of that
    playbacks: int = 6  # pages whose runs are kept at once
    abandoned_megabytes: int = 300  # held by tabs that have gone, once another tab arrives
    workers: int = CORES  # for a sweep
    trials: int = 20_000
    trial_seconds: float = math.inf


ALONE = Capacity()
CLASS = Capacity(
    shared=True,
    upload_megabytes=10,
    unpacked_megabytes=30,
    values=250_000,
    file_pixels=16_000_000,
    repair_pixels=4_000_000,
    pixels=270_000,
    side=500,
    rank=30,
    operator_megabytes=30,
    replay_megabytes=8,
    draws_megabytes=6,
    playbacks=1,
    abandoned_megabytes=100,
    workers=1,
    trials=1200,
    trial_seconds=3,
)

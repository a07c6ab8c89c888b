"""How much one user may ask of the app."""

import os
from dataclasses import dataclass

from ..linalg.threads import CORES

CLASS_VARIABLE = "LOWRANK_LAB_CLASS"


@dataclass(frozen=True)
class Capacity:
    upload_megabytes: int
    pixels: int  # a larger picture is reduced to this
    file_pixels: int  # a larger picture is refused
    ratings: int
    side: int  # of a planted matrix or an uploaded table
    rank: int
    operator_megabytes: int
    replay_megabytes: int  # for scrubbing back, shared by a race's runs
    draws_megabytes: int  # for a Markov chain, on top of that
    playbacks: int  # pages whose runs are kept at once
    workers: int  # for a sweep
    trials: int


ALONE = Capacity(
    2000, 1_100_000, 64_000_000, 50_000_000, 5000, 100, 400, 400, 600, 6, CORES, 20_000
)
CLASS = Capacity(10, 270_000, 16_000_000, 120_000, 500, 30, 30, 8, 6, 1, 1, 600)


def capacity() -> Capacity:
    return CLASS if os.environ.get(CLASS_VARIABLE) == "1" else ALONE

"""Keeping a Markov chain's draws in bounded memory."""

from typing import Annotated

from ...linalg.lowrank import LowRank
from ...options import Option

BurnIn = Annotated[int, Option("Burn-in", "Sweeps to discard before averaging.", 0, 1000)]
Megabytes = Annotated[
    int, Option("Memory for draws", "In megabytes. The chain is thinned to fit.", 1, 4000)
]
MOST_DRAWS = 400


class Chain:
    """Evenly spaced draws from after the burn-in. When full, it drops every other one."""

    def __init__(self, burn_in: int, megabytes: int) -> None:
        self.draws: tuple[LowRank, ...] = ()
        self._sweep, self._spacing, self._bytes = -burn_in, 1, megabytes * 10**6

    def add(self, draw: LowRank) -> tuple[LowRank, ...]:
        if self._sweep >= 0 and self._sweep % self._spacing == 0:
            self.draws += (draw,)
            if len(self.draws) > max(4, min(MOST_DRAWS, self._bytes // draw.nbytes)):
                self.draws, self._spacing = self.draws[::2], 2 * self._spacing
        self._sweep += 1
        return self.draws

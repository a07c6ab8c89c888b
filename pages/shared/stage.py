"""What the player shows of a scene: some still pictures, and those made from each iterate."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats
from core.estimates.moments import Moments
from core.estimates.posterior import Draws, Posterior, View
from core.estimates.protocol import Estimate

from .panels import Grid, Look, Panel

Painter = Callable[[Estimate], list[Panel]]


@dataclass(frozen=True)
class Stage:
    grid: Grid
    view: View  # an estimate's entries on the grid
    look: Look
    unit: str  # of errors
    truth: Floats | None = None  # NaN where it is not known
    given: Floats | None = None  # NaN where it is missing
    titles: tuple[str, str, str] = ("Original", "Given", "Error")
    error_range: float = 0.25  # as a share of the look's
    through: Floats | None = None  # the view is of this matrix times the estimate
    finish: Callable[[Floats], Floats] = field(default=lambda values: values)
    levels: dict[str, float] = field(default_factory=dict)  # errors to compare with

    @property
    def stills(self) -> list[Panel]:
        pictures = ("original", self.truth), ("given", self.given)
        return [
            Panel(name, title, values.__getitem__, self.look, self.grid, secret=name == "original")
            for (name, values), title in zip(pictures, self.titles, strict=False)
            if values is not None
        ]

    def painter(self) -> Painter:
        """One for each run, as it follows that run's posterior."""
        moments, single = Moments(self.view, self.through), Moments(self.view, self.through)
        reach = self.error_range * (self.look.high - self.look.low)
        sizes = Look(0, reach, "Inferno", self.unit)

        def paint(estimate: Estimate) -> list[Panel]:
            mean, deviations = moments(estimate)
            mean, truth, grid = self.finish(mean), self.truth, self.grid
            title = "Posterior mean" if isinstance(estimate, Posterior) else "Iterate"
            panels = [Panel("estimate", title, mean.__getitem__, self.look, grid)]
            if isinstance(estimate, Draws):
                draw = self.finish(single(estimate.current)[0])
                panels.append(Panel("draw", "Current draw", draw.__getitem__, self.look, grid))
            if isinstance(estimate, Posterior):
                spread = np.full(grid.shape, np.nan) if deviations is None else deviations
                look = Look(0, reach / 2, "Inferno", self.unit)
                panels.append(
                    Panel("spread", "Posterior s.d.", lambda at: _size(spread[at]), look, grid)
                )
            if truth is not None:
                error = Panel(
                    "error",
                    self.titles[2],
                    lambda at: _size(mean[at] - truth[at]),
                    sizes,
                    grid,
                    True,
                )
                panels.append(error)
            return panels

        return paint


def _size(values: Floats) -> Floats:
    """The magnitude, over the colours together."""
    if values.ndim == 2:
        return np.abs(values)
    return np.asarray(np.sqrt(np.einsum("ijc,ijc->ij", values, values) / values.shape[2]))

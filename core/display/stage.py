"""What the player shows of a scene: some still pictures, and those made from each iterate."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Floats
from ..estimates.moments import Moments
from ..estimates.posterior import Draws, Posterior
from ..estimates.protocol import Estimate
from ..scenes.preview import Film, Preview
from .panels import Columns, Grid, Look, Panel, Strip

Painter = Callable[[Estimate], list[Panel]]
PALETTES = {"tones": None, "signed": "RdBu_r", "ordered": "Viridis"}
MATRIX = "A column for each frame; some of its rows."


class Stage:
    def __init__(self, preview: Preview, unit: str) -> None:
        self.preview, self.unit = preview, unit
        self.grid = Grid(
            preview.shape, preview.caption, preview.labels, preview.units, preview.origins
        )
        self.look = Look(*preview.span, PALETTES[preview.scale])

    @property
    def stills(self) -> list[Panel]:
        if film := self.preview.film:
            return self._film_stills(film)
        pictures = ("original", self.preview.truth), ("given", self.preview.given)
        return [
            Panel(name, title, values.__getitem__, self.look, self.grid, secret=name == "original")
            for (name, values), title in zip(pictures, self.preview.titles, strict=False)
            if values is not None
        ]

    def encoded_stills(self) -> list[dict[str, object]]:
        return [panel.encode() | {"still": True} for panel in self.stills]

    def painter(self) -> Painter:
        """One for each run, as it follows that run's posterior."""
        preview = self.preview
        if preview.film:
            return partial(self._paint_film, preview.film)
        moments, single = (Moments(preview.view, preview.through) for _ in range(2))
        reach = preview.error_range * (self.look.high - self.look.low)
        sizes = Look(0, reach, "Inferno", self.unit)

        def paint(estimate: Estimate) -> list[Panel]:
            mean, deviations = moments(estimate)
            mean, truth, grid = preview.finish(mean * preview.scales), preview.truth, self.grid
            title = "Posterior mean" if isinstance(estimate, Posterior) else "Iterate"
            panels = [Panel("estimate", title, mean.__getitem__, self.look, grid)]
            if isinstance(estimate, Draws):
                draw = preview.finish(single(estimate.current)[0] * preview.scales)
                panels.append(Panel("draw", "Current draw", draw.__getitem__, self.look, grid))
            if isinstance(estimate, Posterior):
                spread = (
                    np.full(grid.shape, np.nan)
                    if deviations is None
                    else deviations * preview.scales
                )
                look = Look(0, reach / 2, "Inferno", self.unit)
                panels.append(
                    Panel("spread", "Posterior s.d.", lambda at: _size(spread[at]), look, grid)
                )
            if truth is not None:
                error = Panel(
                    "error",
                    preview.titles[2],
                    lambda at: _size(mean[at] - truth[at]),
                    sizes,
                    grid,
                    True,
                )
                panels.append(error)
            return panels

        return paint

    def _film_stills(self, film: Film) -> list[Panel]:
        clip, grid = self.preview.given, Grid((len(film.matrix), film.frames), MATRIX)
        assert clip is not None
        return [
            Strip("given", self.preview.titles[1], clip.__getitem__, self.look, self.grid),
            Columns("matrix", "The matrix", film.matrix.__getitem__, self.look, grid),
        ]

    def _paint_film(self, film: Film, estimate: Estimate) -> list[Panel]:
        behind, grid = Moments(self.preview.view)(estimate)[0], Grid(self.grid.shape)
        return [
            Strip("estimate", "Background", behind.__getitem__, self.look, grid),
            Strip("foreground", "Foreground", film.foreground(behind).__getitem__, self.look, grid),
        ]


def _size(values: Floats) -> Floats:
    """The magnitude, over the colours together."""
    if values.ndim == 2:
        return np.abs(values)
    return np.asarray(np.sqrt(np.einsum("ijc,ijc->ij", values, values) / values.shape[2]))

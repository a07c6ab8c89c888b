"""What comes of running a scene."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..api.result import Outcome
from ..running.run import Run
from ..scenes import SolverScene

if TYPE_CHECKING:
    from ..plots.canvas import Canvas
    from ..plots.notebook import Player


class Results(dict[str, Outcome]):
    """Each solver's outcome, by its label."""

    def __init__(self, outcomes: Mapping[str, Outcome], scene: SolverScene | None = None) -> None:
        super().__init__(outcomes)
        self.scene = scene

    def __reduce__(self) -> tuple[Any, ...]:
        return Results, (dict(self),)  # a scene holds closures, and only adds to the player

    @property
    def _runs(self) -> dict[str, Run]:
        return {label: outcome.run for label, outcome in self.items()}

    def plot(self) -> "Canvas":
        """The errors against iterations and against time, as a Matplotlib figure."""
        from ..plots.runs import plot_race

        return plot_race(self._runs)

    def player(self) -> "Player":
        """The race in the app's player, for a notebook to show."""
        from ..export.single import to_html
        from ..plots.notebook import Player

        return Player(to_html(self))

    def _repr_html_(self) -> str:
        from ..plots.notebook import standings

        return standings(self) + self.plot().as_html()

"""What every fitting function reports."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Self

from ..running.run import Run, Status

if TYPE_CHECKING:
    import pandas as pd

    from ..plots.canvas import Canvas
    from ..plots.notebook import Player


class Outcome:
    """A view of a run, which follows it if it goes on."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @property
    def solver(self) -> str:
        return self.run.solver.name

    @property
    def rank(self) -> int:
        return self.run.estimate.rank

    @property
    def status(self) -> Status:
        return self.run.status

    @property
    def message(self) -> str:
        return self.run.message

    @property
    def history(self) -> "pd.DataFrame":
        """A row for each iteration."""
        import pandas as pd

        return pd.DataFrame(self.run.records.after(0))

    def __iter__(self) -> Iterator[Self]:
        """Take the remaining iterations one at a time."""
        return (self for _ in self.run)

    def go_on(self) -> Self:
        """Run to the end; after a limit, for as long again."""
        self.run.go_on().finish()
        return self

    def plot(self) -> "Canvas":
        """What was found and how the error fell, as a Matplotlib figure."""
        from ..plots.runs import plot_result

        return plot_result(self)

    def player(self) -> "Player":
        """The run in the app's player, for a notebook to show."""
        from ..export.single import to_html
        from ..plots.notebook import Player

        return Player(to_html(self))

    def _repr_html_(self) -> str:
        from ..plots.notebook import summary

        return summary(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.solver}, rank {self.rank}. {self.message}>"


def curves(runs: Mapping[str, Run]) -> "pd.DataFrame":
    """Several runs' histories as one table of plain numbers."""
    import pandas as pd

    tables = {label: Outcome(run).history for label, run in runs.items()}
    table = pd.concat(tables, names=["algorithm"]).reset_index(level=0)
    for name in sorted({"singular_values", "gammas"} & set(table)):
        spread = pd.DataFrame([v if isinstance(v, list) else [] for v in table.pop(name)])
        spread.columns = pd.Index([f"{name}_{number + 1}" for number in range(spread.shape[1])])
        table = pd.concat([table.reset_index(drop=True), spread], axis=1)
    return table

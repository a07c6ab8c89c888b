"""What the scenes of a sampled matrix share."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ...arrays import Indices
from ...options import Option
from ...running.run import Run
from ..base import Slot
from ..solving import SolverScene
from ..sweep_axis import SweepAxis

if TYPE_CHECKING:
    import pandas as pd

SOURCES = {"planted": "Planted at random", "upload": "Your own table", "tiny": "Tiny, step by step"}
USUAL = "planted"


class MatrixScene(SolverScene):
    """It makes the subclass that the setting `data` names, much as `Path()` does for a system."""

    page = "matrices"
    kinds = {"entries"}  # noqa: RUF012
    uploads = {"table": Slot(settings=("file.*", "even_columns"))}  # noqa: RUF012
    sweep_axis = SweepAxis(
        "Planted matrices: sampled entries",
        "relative_error",
        "Relative error",
        planted={"data": "planted"},
        defaults={"matrix.rows": 100},
    )
    source: ClassVar[str]

    def __new__(cls, settings: Mapping[str, Any] | None = None, *_: Any, **__: Any) -> Self:
        if cls is not MatrixScene:
            return super().__new__(cls)
        kinds = {kind.source: kind for kind in cls.__subclasses__()}
        source = (settings or {}).get("data")
        return super().__new__(kinds.get(str(source), kinds[USUAL]))

    def read(self) -> None:
        self.form.word("data", USUAL, SOURCES, Option("Matrix", ""))
        super().read()

    @cached_property
    def entries(self) -> tuple[Indices, Indices]:
        """Those that the solver is given."""
        raise NotImplementedError

    def completed(self, run: Run) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(run.estimate.to_array())

"""How results look in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape

import pandas as pd

from ..api.result import Outcome
from .runs import ERRORS

PLAYER_HEIGHT = 740


@dataclass(frozen=True)
class Player:
    """The app's player in a cell. It needs no kernel, so it still plays in a saved notebook."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        size = f'width="100%" height="{PLAYER_HEIGHT}" style="border: 0"'
        return f'<iframe title="Player" {size} srcdoc="{escape(self.html)}"></iframe>'


def summary(result: Outcome) -> str:
    heading = f"<b>{escape(result.run.solver.label)}, rank {result.rank}.</b>"
    words = " ".join([result.message, *getattr(result, "warnings", ())])
    return f"<p>{heading} {escape(words)}</p>{result.plot().as_html()}"


def standings(results: Mapping[str, Outcome]) -> str:
    rows = {}
    for label, result in results.items():
        record = result.run.result_record()
        errors = {title: record[key] for key, title in ERRORS.items() if key in record}
        ending = {"Ended": result.status.value, "Iterations": result.run.iteration}
        rows[label] = {**ending, "Seconds": result.run.seconds, "Rank": result.rank, **errors}
    return pd.DataFrame.from_dict(rows, "index").to_html(float_format="{:.3g}".format)

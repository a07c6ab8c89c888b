"""Predictors and responses as numbers, row for row. Library, command and page all start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from .columns import Columns
from .matching import Match


@dataclass(frozen=True, eq=False)
class Observations:
    x: Floats  # NaN marks a gap
    y: Floats
    predictors: list[str]
    responses: list[str]
    ids: "pd.Index[str]"
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        first: Columns,
        second: Columns,
        match: Match,
        predictors: Sequence[str] | None = None,
        responses: Sequence[str] | None = None,
    ) -> Self:
        """The two tables may be one. Columns that are not named are all those that can be used."""
        responses = usual_responses(first, second, match) if responses is None else responses
        if predictors is None:
            predictors = usual_predictors(first, second, match, responses)
        if first is second and (both := [name for name in predictors if name in responses]):
            raise InputError(f"Column {both[0]} cannot be both a predictor and a response.")
        x, y = first.numbers(predictors, "predictor"), second.numbers(responses, "response")
        y = np.vstack([y, np.full(len(responses), np.nan)])[match.partners]
        notes = tuple(dict.fromkeys([*first.notes, *second.notes, *match.notes]))
        return cls(x, y, list(predictors), list(responses), match.ids, notes)


def usual_responses(first: Columns, second: Columns, match: Match) -> list[str]:
    """Of a single table, the last third."""
    names = [name for name in second.usable if name not in match.keys]
    return names[-max(1, len(names) // 3) :] if first is second else names


def usual_predictors(
    first: Columns, second: Columns, match: Match, responses: Sequence[str]
) -> list[str]:
    taken = {*match.keys, *(responses if first is second else ())}
    # A column that counts 1, 2, 3... looks like ids, but is a dose or a time if it is all there is.
    numbered = [name for name in first.labels if first.frame[name].dtype.kind in "iuf"]
    rest = [name for name in first.usable if name not in taken]
    return rest or [name for name in numbered if name not in taken]

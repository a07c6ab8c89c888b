"""Which rows are fitted and which held out, and how well the held-out ones are predicted."""

from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Flags, Floats
from ..data.split import held_out
from ..data.tables.questions import counted
from ..errors import InputError
from ..seeds import stream
from .design import Design, Preparation
from .observations import Observations

FEWEST_ROWS = 3


class Study:
    def __init__(
        self, data: Observations, preparation: Preparation, weigh: bool, share: float, seed: int
    ) -> None:
        """`share` of the rows are held out."""
        self.data, self.preparation, self._weigh = data, preparation, weigh
        x_gaps, y_gaps = np.isnan(data.x), np.isnan(data.y)
        self._has_gaps = np.asarray(x_gaps.any(axis=1) | y_gaps.any(axis=1))
        self._is_blank = np.asarray(x_gaps.all(axis=1) | y_gaps.all(axis=1))
        skips = preparation.gaps == "skip"
        self.used: Flags = ~(self._has_gaps if skips else self._is_blank)
        self._predictable = ~np.asarray(x_gaps.any(axis=1) if skips else x_gaps.all(axis=1))
        self.hidden: Flags = np.zeros(len(data.x), bool)
        self.hidden[self.used] = held_out(int(self.used.sum()), share, stream(seed, "split"))

    @cached_property
    def design(self) -> Design:
        data, rows = self.data, self.used & ~self.hidden
        if rows.sum() < FEWEST_ROWS:
            left = "without gaps" if self.preparation.gaps == "skip" else "to fit"
            raise InputError(
                f"Regression needs at least {FEWEST_ROWS} rows {left}, and there are {rows.sum()}."
            )
        counts = (~np.isnan(data.y[rows])).sum(axis=0)
        if counts.min() < FEWEST_ROWS:
            name, values = data.responses[counts.argmin()], counted(int(counts.min()), "value")
            raise InputError(f"Column {name} has {values} to fit, and needs {FEWEST_ROWS}.")
        return Design(data.x[rows], data.y[rows], self.preparation, self._weigh)

    @property
    def notes(self) -> list[str]:
        """What was done with the rows."""
        notes, gaps = list(self.data.notes), self._has_gaps & ~self._is_blank
        if blank := int(self._is_blank.sum()):
            notes.append(f"Did not fit {counted(blank, 'row')} with no response or no predictor.")
        if gaps.any() and self.preparation.gaps == "skip":
            notes.append(f"Skipped {counted(int(gaps.sum()), 'row')} with gaps.")
        elif gaps.any():
            notes.append(f"Used what is known of {counted(int(gaps.sum()), 'row')} with gaps.")
        return notes

    @cached_property
    def _centred(self) -> Floats:
        """Every row's predictors, with gaps filled; NaN in the rows that cannot be predicted."""
        x = self.data.x.copy()
        x[self._predictable] = self.design.filled(x[self._predictable])
        return np.asarray(x - self.design.x_mean)

    @cached_property
    def test(self) -> tuple[Floats, Floats]:
        """The held-out predictors in the problem's coordinates, and their centred responses."""
        design, hidden = self.design, self.hidden
        return self._centred[hidden] @ design.to_coefficients, self.data.y[hidden] - design.y_mean

    def predictions(self, coefficients: Floats) -> pd.DataFrame:
        data, fitted = self.data, self._centred @ coefficients + self.design.y_mean
        names = [f"{name}{ending}" for name in data.responses for ending in ("", " predicted")]
        table = pd.DataFrame(np.dstack([data.y, fitted]).reshape(len(fitted), -1), columns=names)
        for name, flags in (("fitted", self.used & ~self.hidden), ("held out", self.hidden)):
            table.insert(0, name, flags, allow_duplicates=True)
        return table.set_axis(data.ids)

    def errors(self, coefficients: Floats) -> pd.DataFrame:
        """Of the held-out rows, for each response; R² is against the training rows' mean."""
        if not self.hidden.any():
            raise InputError("No rows are held out: give held_out, such as 0.2, and enough rows.")
        data, design, trained = self.data, self.design, self.used & ~self.hidden
        truth = pd.DataFrame(data.y[self.hidden], columns=data.responses)
        squares = (truth - self._centred[self.hidden] @ coefficients - design.y_mean) ** 2
        plain = ((truth - np.nanmean(data.y[trained], axis=0)) ** 2).mean()
        table = {"count": truth.count(), "rmse": squares.mean() ** 0.5, "mean's rmse": plain**0.5}
        table["r2"] = 1 - squares.mean() / plain.where((design.y_scale > 0) & (plain > 0))
        return pd.DataFrame(table).rename_axis("response")

    def overall_errors(self, coefficients: Floats) -> dict[str, float | None]:
        """The RMSE of all held-out values, and the mean R², in which units count for nothing."""
        if not self.hidden.any():
            return {"rmse": None, "r2": None}
        errors = self.errors(coefficients)
        pooled = (errors["rmse"] ** 2 * errors["count"]).sum() / errors["count"].sum()
        r2 = errors["r2"].dropna()
        return {"rmse": float(pooled**0.5), "r2": float(r2.mean()) if len(r2) else None}

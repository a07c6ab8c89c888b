"""A sweep as its table of trials records it, so that a saved CSV is as good as the sweep itself."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...problems.problem import degrees_of_freedom
from .boundary import COVERAGE, INFORMATION, constant, coverage_at, crossing, law_at
from .plan import SUBJECTS, UNDER_THE_LAW
from .rows import columns
from .sweep import RECOVERED

SHARED = ["subject", "against", "measure", "fewest", "most", "densities"]
# What a caption says in words, or need not say.
TOLD = {
    *SHARED,
    "against_title",
    "version",
    "code",
    "success",
    "repeats",
    "rows",
    "spacing",
    "data",
    "target",
}


def boundary(trials: pd.DataFrame) -> pd.DataFrame:
    """For each solver and row of a sweep: the density at which half the trials succeed.

    The columns are `solver`, the rows' quantity, `middle` with its 90% band from `low` to `high`
    (NaN if it is out of range), and the solver's fitted `C` in p = C k log(n) / n, if that applies.
    """
    return Recorded(trials).boundary


def _is_of_grid(key: str) -> bool:
    return key in ("sweep_seed", "repeats", "rows", "spacing") or key.endswith((".from", ".to"))


class Recorded:
    def __init__(self, trials: pd.DataFrame) -> None:
        if isinstance(trials, pd.DataFrame) and trials.empty:
            raise InputError("There are no trials yet.")
        if not isinstance(trials, pd.DataFrame) or not {"subject", "version"} <= set(trials):
            raise InputError("This takes the table of trials that sweep gives, with its columns.")
        self.trials, first = pd.DataFrame(trials), trials.iloc[0]
        if mixed := [key for key in SHARED if key in trials and trials[key].nunique() > 1]:
            raise InputError(f"These trials are of sweeps that differ in {', '.join(mixed)}.")
        axis = SUBJECTS[first["subject"]].sweep_axis
        assert axis
        self.axis, self.x = axis, axis.setting.removeprefix("sampling.")
        self.against, self.measure = first.get("against", ""), first.get("measure", "error")
        self.y_title = first.get("against_title", axis.score_title)
        self.is_logarithmic = first.get("spacing") == "log"
        self.solvers = list(trials["solver"].unique())
        self.xs = columns(first["fewest"], first["most"], first["densities"])
        self.ys: list[Any] = sorted(trials[self.against].unique()) if self.against else []
        self._place = ["solver", self.against, self.x] if self.against else ["solver", self.x]
        self._settings = self.trials.loc[:, "subject":].astype("string")
        self._check_rows()
        self.cells = self.trials.groupby(self._place)

    def _check_rows(self) -> None:
        """Several sweeps may be joined, as long as each row of a diagram is one experiment."""
        counts = self._settings.groupby([self.trials[key] for key in self._place[:-1]]).nunique()
        if mixed := [key for key in counts if counts[key].max() > 1 and not _is_of_grid(str(key))]:
            raise InputError(
                f"These trials are of sweeps that differ in {', '.join(map(str, mixed))}."
            )

    def share_of(self, verdict: str) -> Any:
        """In each cell."""
        has_it = self.trials["verdict"] == verdict
        return has_it.groupby([self.trials[key] for key in self._place]).mean()

    @cached_property
    def _dimensions(self) -> dict[Any, tuple[int, int, int]]:
        rows = self.trials.drop_duplicates(self.against)
        sizes = zip(rows["matrix.rows"], rows["matrix.columns"], rows["matrix.rank"], strict=True)
        return dict(zip(rows[self.against], sizes, strict=True))

    @cached_property
    def boundary(self) -> pd.DataFrame:
        if not self.against:
            raise InputError("Only planted matrices have a boundary: real data have no threshold.")
        lines = []
        for (solver, y), row in self.trials.groupby(["solver", self.against], sort=False):
            outcomes = zip(row[self.x], row["verdict"] == RECOVERED, strict=True)
            lines.append([solver, y, *crossing(self.xs[0], self.xs[-1], tuple(outcomes))])
        table = pd.DataFrame(lines, columns=["solver", self.against, "low", "middle", "high"])
        table["C"] = np.nan
        if self.against in UNDER_THE_LAW and not self.axis.per_freedom:
            for _, own in table.groupby("solver"):
                law = np.array([law_at(*self._dimensions[y]) for y in own[self.against]])
                table.loc[own.index, "C"] = constant(own["middle"].to_numpy(), law)
        return table

    @property
    def limits(self) -> dict[str, list[float]]:
        """Where counting says that recovery can begin, for each row."""
        sizes = [self._dimensions[y] for y in self.ys]
        if self.axis.per_freedom:
            return {INFORMATION: [1.0] * len(sizes)}
        limits = {INFORMATION: [degrees_of_freedom((m, n), k) / (m * n) for m, n, k in sizes]}
        if (self.trials["sampling"] == "uniform").all():
            limits[COVERAGE] = [coverage_at(*each) for each in sizes]
        return limits

    @property
    def caption(self) -> str:
        """Every setting that all the trials share."""
        trials, first = self.trials, self.trials.iloc[0]
        settings = {
            key: trials[key].dropna().iloc[0]
            for key, values in self._settings.items()
            if values.nunique() == 1 and key not in TOLD and not str(key).endswith((".from", ".to"))
        }
        words = [f"{self.axis.subject}; {len(trials):,} trials, up to {first['repeats']} a cell."]
        if self.measure == "success":
            noise = " plus the noise level" if first["noise"] != "none" else ""
            words.append(f"Success is a relative error below {first['success']:g}{noise}.")
        listed = (f"{k}={f'{v:g}' if isinstance(v, float) else v}" for k, v in settings.items())
        return " ".join([*words, f"{', '.join(listed)}.", f"Low-Rank Lab {first['version']}."])

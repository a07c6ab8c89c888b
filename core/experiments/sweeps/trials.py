"""A sweep's table of trials, which draws itself."""

from typing import Any

import pandas as pd
from pandas.plotting import PlotAccessor

from ...errors import InputError


class _Plotting(PlotAccessor):
    _parent: pd.DataFrame

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """The phase diagram. With pandas' own arguments, pandas' own plot."""
        if arguments or options.keys() - {"caption"}:
            return super().__call__(*arguments, **options)
        from ...plots.phase import phase_diagram

        return phase_diagram(self._parent, **options)


class Trials(pd.DataFrame):
    """Whatever is made from it is a plain DataFrame."""

    @property
    def plot(self) -> _Plotting:
        return _Plotting(self)

    def _repr_html_(self) -> str:
        try:
            figure, table = self.plot().as_html(), pd.DataFrame(self).loc[:, :"seconds"]
        except (InputError, KeyError):  # it has been changed in place, and is no sweep any more
            return self.to_html(max_rows=10)
        rest = f"<p>{len(self):,} trials. Each row also has every setting and the version.</p>"
        return f"{figure}{table.to_html(max_rows=6)}{rest}"

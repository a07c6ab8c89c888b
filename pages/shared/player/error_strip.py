"""The error curves beneath an animation's pictures. Matplotlib is slow to import: do so late."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from core.display.charts import lanes_for
from core.running.run import Run

STYLES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
DPI = 100


class ErrorStrip:
    """The axes are drawn once, and only the curves for each frame."""

    def __init__(
        self,
        chart: dict[str, Any],
        runs: Mapping[str, Run],
        reached: Mapping[str, int],
        size: tuple[int, int],
    ) -> None:
        """As in the player, a lone run has all of the chart's series, and a race only the first."""
        figure = Figure((size[0] / DPI, size[1] / DPI), DPI, layout="constrained")
        canvas: Any = FigureCanvasAgg(figure)
        self._axes = axes = figure.subplots()
        self._curves, race = [], len(runs) > 1
        for lane, (label, run) in zip(lanes_for(runs), runs.items(), strict=True):
            records: list[Any] = run.records.after(0)
            records = [record for record in records if record["iteration"] <= reached[label]]
            known = records[-1] if records else {}
            series = [s for s in chart["series"] if s["key"] in known and not s.get("reference")]
            for place, each in enumerate(series[:1] if race else series):
                x, y = np.array([(r["iteration"], r.get(each["key"], np.nan)) for r in records]).T
                style = STYLES[each["dash"] if place else lane["dash"]]
                (line,) = axes.plot(x, y, style, color=lane["colour"], lw=1.4 if place else 2.2)
                line.set(label=label if race else each["name"], marker="o", markersize=4)
                line.set(markevery=[-1], animated=True)
                self._curves.append((line, x, y))
        positive = any((y > 0).any() for _, _, y in self._curves)
        axes.set(xlabel="Iteration", ylabel=chart["y"])
        axes.set_yscale("log" if chart["log"] and positive else "linear")
        self._tidy_axes()
        figure.legend(loc="outside right center", frameon=False, ncols=1 + len(runs) // 9)
        canvas.draw()
        self._canvas, self._empty = canvas, canvas.copy_from_bbox(figure.bbox)

    def draw(self, iteration: float) -> Image.Image:
        """The curves as far as this."""
        self._canvas.restore_region(self._empty)
        for line, x, y in self._curves:
            line.set_data(x[x <= iteration], y[x <= iteration])
            self._axes.draw_artist(line)
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

    def _tidy_axes(self) -> None:
        axes = self._axes
        axes.grid(color="0.9")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        low, high = axes.get_ylim()
        if high < 1.02 * low:  # or it would magnify rounding
            axes.set_ylim(0.99 * low, 1.01 * high)
        if axes.get_yscale() == "log" and high < 10 * low:  # plain numbers read better
            axes.set_yscale("linear")

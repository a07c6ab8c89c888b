"""A Matplotlib figure that is fit to print, and that a notebook shows without pyplot."""

import io
import threading
from base64 import b64encode
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTH = 7.0  # inches: the text of a two-column paper
SMALL = 8  # points
DASHES: dict[str, Any] = {"solid": "-", "dash": (0, (5, 1)), "dot": (0, (1, 1)), "dashdot": "-."}
# Text stays text, in fonts that publishers accept, and a file is the same each time it is made.
_SAVING: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "lowrank-lab"}
_saving = threading.RLock()  # those settings are the whole process's


class Canvas(Figure):
    def __init__(self, width: float = WIDTH, height: float = 3.0) -> None:
        super().__init__((width, height), layout="constrained")

    def panels(self, rows: int, columns: int, **sharing: Any) -> list[Axes]:
        panels = list(self.subplots(rows, columns, squeeze=False, **sharing).flat)
        for axes in panels:
            axes.tick_params(labelsize=SMALL)
        return panels

    def savefig(self, fname: Any, **options: Any) -> None:
        with _saving, mpl.rc_context(_SAVING):
            super().savefig(fname, **{"dpi": 300, **options})

    def to_bytes(self, kind: str, dpi: int = 300) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format=kind, dpi=dpi)
        return file.getvalue()

    def as_html(self) -> str:
        picture, width = b64encode(self.to_bytes("png", 200)).decode(), 100 * self.get_figwidth()
        return f'<img src="data:image/png;base64,{picture}" width="{width:.0f}" alt="A figure">'

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.to_bytes("png", 200), {"width": round(100 * self.get_figwidth())}


def name_axes(axes: Axes, title: str = "", x: str = "", y: str = "") -> None:
    axes.set_title(literal(title), fontsize=SMALL + 1)
    axes.set_xlabel(literal(x), fontsize=SMALL + 1)
    axes.set_ylabel(literal(y), fontsize=SMALL + 1)


def literal(text: object) -> str:
    """Matplotlib would read what is between two dollar signs as mathematics."""
    return str(text).replace("$", r"\$")

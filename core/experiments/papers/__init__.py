"""Both papers' experiments, always computed."""

from .alquier import ALQUIER
from .figure import Figure
from .svp_paper import SVP_PAPER

__all__ = ["ALQUIER", "FIGURES", "SVP_PAPER"]

FIGURES: dict[str, Figure] = {figure.name: figure for figure in (*SVP_PAPER, *ALQUIER)}

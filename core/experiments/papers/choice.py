"""The scene of the Papers page: which figure to compute, and at what size."""

from ...options import Option
from ...scenes.base import Scene, Slot
from . import ALQUIER, FIGURES, SVP_PAPER

PAPERS = {"svp": "Jain, Meka & Dhillon (2010)", "alquier": "Alquier (2014)"}
SIZES = {"quick": "Quick: seconds", "paper": "The paper's: up to an hour"}


class PaperChoice(Scene):
    page = "papers"
    uploads = {"movielens": Slot()}  # noqa: RUF012

    def read(self) -> None:
        svp = self.form.word("paper", "svp", PAPERS, Option("Paper", "")) == "svp"
        titles = {
            each.name: f"{each.name.replace('-', ' ').capitalize()}: {each.title}"
            if svp
            else each.title
            for each in (SVP_PAPER if svp else ALQUIER)
        }
        usual = "1a" if svp else "priors-by-k"
        self.figure = FIGURES[self.form.word("figure", usual, titles, Option("Figure", ""))]
        sizes = {"quick": SIZES["quick"]} if self.capacity.shared else SIZES
        self.full = self.form.word("size", "quick", sizes, Option("Size", "")) == "paper"

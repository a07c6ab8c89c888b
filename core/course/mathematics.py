"""Each solver's mathematics, typeset from `assets/mathematics.toml`, with its symbols."""

import inspect
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..display.charts import charts_for
from ..paths import ASSETS
from ..scenes import SolverScene
from ..solvers.base import Solver
from .glossary import TERMS, Entry, symbols_in, terms_in
from .prose import Prose, plain, symbol_list, term_list
from .typeset import mathml


@dataclass(frozen=True)
class Account:
    goal: str
    update: Sequence[str]  # LaTeX
    where: Mapping[str, str] = field(default_factory=dict)  # symbols of its own
    notes: str = ""
    cost: str = ""  # of an iteration, in LaTeX
    source: str = ""

    @property
    def formulas(self) -> list[str]:
        inline = re.findall(r"\$(.+?)\$", " ".join([self.goal, self.notes, *self.where.values()]))
        return [*inline, *self.update, self.cost]


_FILE = tomllib.loads((ASSETS / "mathematics.toml").read_text("utf-8"))
ACCOUNTS = {name: Account(**table) for name, table in _FILE.items()}


def mathematics(kinds: Iterable[type[Solver]]) -> str:
    """As HTML. A solver with no account, such as a student's, shows its docstring."""
    kinds = list(dict.fromkeys(kinds))
    prose = Prose(" ".join(kind.label for kind in kinds))
    sections = "".join(_section(kind, prose) for kind in kinds)
    accounts = [account for kind in kinds if (account := _account_of(kind))]
    symbols = symbols_in(" ".join(each for account in accounts for each in account.formulas))
    notation = f"<h4>Notation</h4>{symbol_list(symbols)}" if symbols else ""
    return f'<div class="prose mathematics">{sections}{notation}{prose.meanings}</div>'


def mathematics_of(scene: SolverScene, *others: type[Solver]) -> str:
    """Of the scene's solvers, after any `others` that they call on, and its player's words."""
    kinds = [*others, *(type(each) for each in scene.solvers.values())]
    words = [*(kind.label for kind in kinds), *(chart["title"] for chart in charts_for(scene, {}))]
    if scene.white:
        words += ["PSNR", "dB", "SSIM"]
    return mathematics(kinds) + meanings_of(words)


def meanings_of(labels: Iterable[str]) -> str:
    """The glossary's entries for the words on a page, as HTML."""
    entries = dict.fromkeys(entry for label in labels for _, entry in terms_in(label))
    return f'<div class="prose"><h4>Words on this page</h4>{term_list(entries)}</div>'


def _account_of(kind: type[Solver]) -> Account | None:
    """A subclass with no name of its own may do something quite different."""
    return ACCOUNTS.get(vars(kind).get("name", ""))


def _section(kind: type[Solver], prose: Prose) -> str:
    heading = f"<h4>{prose.words(kind.label)}</h4>"
    if not (account := _account_of(kind)):
        return heading + prose.html(inspect.cleandoc(kind.__doc__ or ""))
    in_words = TERMS[kind.label].meaning if kind.label in TERMS else ""
    update = "".join(f"<span>{mathml(each, block=True)}</span>" for each in account.update)
    small_print = [
        f"An iteration costs ${account.cost}$." if account.cost else "",
        f"From {account.source}." if account.source else "",
    ]
    return (
        heading
        + prose.html(f"{in_words} {account.goal}")
        + f'<div class="update">{update}</div>'
        + symbol_list(Entry(*each) for each in account.where.items())
        + prose.html(account.notes)
        + f"<small>{plain(' '.join(small_print))}</small>"
    )

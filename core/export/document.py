"""The HTML around what is shown. One file holds its scripts; a site's pages share theirs."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from typing import Any

from ..course.card import AS_IT_WAS
from ..paths import ASSETS
from .packs import Pack, as_script, plotly, program, styles

SHARED = "lab"  # a site's folder of scripts, styles and data
WITHOUT_CHARTS = "lesson", "compare"  # modules that need no Plotly


@dataclass(frozen=True)
class Part:
    """One of the browser's modules, and the data that it is mounted with."""

    module: str
    pack: Pack
    options: Mapping[str, Any] = field(default_factory=dict)  # laid over the pack's data
    pinned: "Part | None" = None  # a player's run to compare with
    half: bool = False  # it may stand beside another

    def message(self) -> dict[str, Any]:
        pinned = self.pinned and self.pinned.message()
        return vars(self) | {"pack": self.pack.name, "pinned": pinned}

    def packs(self) -> Iterator[Pack]:
        yield self.pack
        yield from self.pinned.packs() if self.pinned else ()


@dataclass(frozen=True)
class Document:
    """Its title is plain text. Whoever gives `header`, `card` or `footer` vouches for the HTML."""

    title: str
    header: str = ""
    card: str = ""
    parts: Sequence[Part] = ()
    changes: Sequence[Sequence[Part]] = ()  # what each of the card's changes shows instead
    footer: str = ""
    withheld: bool = False  # the parts wait for a prediction
    presenting: bool = False  # on opening

    def packs(self) -> set[Pack]:
        parts = [part for each in (self.parts, *self.changes) for part in each]
        own = {pack for part in parts for pack in part.packs()}
        return own | {plotly() for part in parts if part.module not in WITHOUT_CHARTS}

    def one_file(self) -> str:
        packs = [*sorted(self.packs(), key=lambda pack: pack.name), program()]
        scripts = "".join(f"<script>{pack.script}</script>\n" for pack in packs)
        return self._html(f"<style>{styles()}</style>", scripts)

    def in_site(self) -> str:
        """It needs `shared_files`, and the file of each of its `packs`."""
        sheet = f'<link rel="stylesheet" href="{_sheet_file()}">'
        return self._html(sheet, f'<script src="{file_of(program())}"></script>\n')

    def _html(self, style: str, scripts: str) -> str:
        shown = {AS_IT_WAS: self.parts, **dict(enumerate(self.changes))}
        plan = {
            "folder": SHARED,
            "shown": {change: [part.message() for part in each] for change, each in shown.items()},
            "withheld": self.withheld,
            "presenting": self.presenting,
        }
        needs_script = "<noscript>The pictures and charts need JavaScript.</noscript>"
        return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(self.title)}</title>
<link rel="icon" href="{_icon()}">
{style}
</head>
<body>
<header>{self.header}</header>
<div class="lesson" id="card">{self.card}</div>
<main>{needs_script if self.parts else ""}</main>
<footer>{self.footer}</footer>
<script type="application/json" id="plan">{as_script(plan)}</script>
{scripts}</body>
</html>
"""


def file_of(pack: Pack) -> str:
    return f"{SHARED}/{pack.name}.js"


def shared_files() -> dict[str, str]:
    return {_sheet_file(): styles(), file_of(program()): program().script}


@cache
def _sheet_file() -> str:
    return f"{SHARED}/{Pack.of(styles()).name}.css"


@cache
def _icon() -> str:
    return f"data:image/png;base64,{base64.b64encode((ASSETS / 'icon.png').read_bytes()).decode()}"

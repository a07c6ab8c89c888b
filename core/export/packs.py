"""Data and scripts in a form that a page can load from disk, where it may fetch nothing."""

import base64
import hashlib
import json
import re
import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from ..paths import ASSETS, plotly_script

PLAYER, EXPORT = ASSETS / "player", ASSETS / "export"
SIBLING = re.compile(r'"\.{1,2}/(?:player/)?([\w-]+\.js)"')  # as one module names another


@dataclass(frozen=True)
class Pack:
    """Deflated and in base 64, so nothing that a user wrote can be read as a tag or as code."""

    name: str  # from its contents: equal packs are stored once, and no browser keeps a stale one
    script: str

    @classmethod
    def of(cls, data: object) -> Self:
        return cls.of_bytes(json.dumps(data, separators=(",", ":"), allow_nan=False).encode())

    @classmethod
    def of_bytes(cls, data: bytes) -> Self:
        name, text = _digest(data), base64.b64encode(zlib.compress(data)).decode()
        return cls(name, f'(window.labPacks ??= {{}})["{name}"] = "{text}";\n')


@cache
def plotly() -> Pack:
    """Its licence asks that the notice at its head stay with it, so that is also left readable."""
    source = plotly_script().read_bytes()
    pack, notice = Pack.of_bytes(source), source[: source.index(b"*/") + 2].decode()
    return Pack(pack.name, f"{notice}\n{pack.script}")


@cache
def program() -> Pack:
    """The live player's own modules, templates and styles, and the script that starts them."""
    modules = sorted([*PLAYER.glob("*.js"), EXPORT / "exported.js"])
    contents = {
        "modules": {p.name: SIBLING.sub(r'"lab/\1"', p.read_text("utf-8")) for p in modules},
        "templates": {p.stem: p.read_text("utf-8") for p in sorted(PLAYER.glob("*.html"))},
        "plotly": plotly().name,
    }
    script = f"const lab = {as_script(contents)};\n{(EXPORT / 'start.js').read_text('utf-8')}"
    return Pack(_digest(script.encode()), script)


@cache
def styles() -> str:
    sheets = [*sorted(PLAYER.glob("*.css")), EXPORT / "exported.css"]
    return "\n".join(path.read_text("utf-8") for path in sheets)


def as_script(data: Any) -> str:
    """JSON that cannot end the script element that it stands in."""
    return json.dumps(data, allow_nan=False).replace("<", "\\u003c")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

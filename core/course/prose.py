"""Markdown as safe HTML, in which a term or a formula can be tapped for its meaning."""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .glossary import SYMBOLS, TERMS, Entry, symbols_in, terms_in
from .typeset import mathml

# A line may break after any button, and would then begin with a comma.
_BEFORE_PUNCTUATION = re.compile(r"<button(?:(?!</button>).)*</button>(?:[,.:;?)]|'s)")


class Prose:
    """Writes the texts that are read together. Each term is marked where they first use it."""

    def __init__(self, identity: str) -> None:
        """`identity` keeps its meanings' ids apart from others' on the same page."""
        self.id = "p" + sha256(identity.encode()).hexdigest()[:8]
        self._marked: set[Entry] = set()
        self._meanings: list[str] = []

    def html(self, markdown: str) -> str:
        rendered = MARKDOWN.render(markdown, {"prose": self})
        return _BEFORE_PUNCTUATION.sub(r'<span class="joined">\g<0></span>', rendered)

    @property
    def meanings(self) -> str:
        """To go after the texts. The browser shows each one when it is asked for."""
        return "".join(self._meanings)

    def words(self, text: str) -> str:
        pieces, done = [], 0
        for match, entry in terms_in(text):
            if entry not in self._marked:
                self._marked.add(entry)
                meaning = f"<b>{escape(entry.name)}</b><br>{plain(entry.meaning)}"
                pieces += [escape(text[done : match.start()])]
                pieces += [self._button("term", escape(match[0]), meaning)]
                done = match.end()
        return "".join(pieces) + escape(text[done:])

    def formula(self, latex: str, *, block: bool) -> str:
        shown, symbols = mathml(latex, block=block), symbols_in(latex)
        return self._button("formula", shown, symbol_list(symbols)) if symbols else shown

    def _button(self, kind: str, shown: str, meaning: str) -> str:
        target = f"{self.id}-{len(self._meanings)}"
        self._meanings.append(f'<div popover class="meaning" id="{target}">{meaning}</div>')
        return f'<button type="button" class="{kind}" popovertarget="{target}">{shown}</button>'


def to_html(markdown: str) -> str:
    prose = Prose(markdown)
    return f'<div class="prose">{prose.html(markdown)}{prose.meanings}</div>'


def plain(markdown: str) -> str:
    """One line, with nothing to tap: for a label, or a meaning itself."""
    return str(MARKDOWN.renderInline(markdown, {}))


def term_list(entries: Iterable[Entry]) -> str:
    return _list((escape(each.name), each.meaning) for each in entries)


def symbol_list(entries: Iterable[Entry]) -> str:
    return _list((mathml(each.name), each.meaning) for each in entries)


def glossary_html() -> str:
    terms = sorted(set(TERMS.values()), key=lambda entry: entry.name.lower())
    symbols = symbol_list(dict.fromkeys(SYMBOLS.values()))
    return f'<div class="prose"><h4>Words</h4>{term_list(terms)}<h4>Symbols</h4>{symbols}</div>'


def _list(pairs: Iterable[tuple[str, str]]) -> str:
    rows = "".join(
        f"<div><dt>{name}</dt><dd>{plain(meaning)}</dd></div>" for name, meaning in pairs
    )
    return f'<dl class="entries">{rows}</dl>'


def _text(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    in_link = sum(each.nesting for each in tokens[:index] if each.tag == "a")
    text = tokens[index].content
    return str(env["prose"].words(text)) if "prose" in env and not in_link else escape(text)


def _math(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    latex, block = tokens[index].content.strip(), tokens[index].type != "math_inline"
    shown = (
        env["prose"].formula(latex, block=block) if "prose" in env else mathml(latex, block=block)
    )
    return f'<span class="display">{shown}</span>' if block else str(shown)


MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, allow_labels=False, double_inline=True)
MARKDOWN.add_render_rule("text", _text)
for _kind in "math_inline", "math_inline_double", "math_block":
    MARKDOWN.add_render_rule(_kind, _math)

"""The terms and symbols of `assets/glossary.toml`, and finding them in a text."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from ..paths import ASSETS


@dataclass(frozen=True)
class Entry:
    name: str  # a term, or a symbol's LaTeX
    meaning: str  # Markdown. An acronym's begins with its words in full, and a colon


def _entries(table: dict[str, str]) -> dict[str, Entry]:
    """A key lists an entry's name and then its other forms, with " / " between them."""
    return {
        form: Entry(key.split(" / ")[0], meaning)
        for key, meaning in table.items()
        for form in key.split(" / ")
    }


def _any_of(forms: dict[str, Entry]) -> str:
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))


_FILE = tomllib.loads((ASSETS / "glossary.toml").read_text("utf-8"))
TERMS, SYMBOLS = _entries(_FILE["terms"]), _entries(_FILE["symbols"])
_TERM_FORMS = {form[0].upper() + form[1:]: entry for form, entry in TERMS.items()} | TERMS
_TERM = re.compile(rf"(?<![\w-])({_any_of(_TERM_FORMS)})s?(?!\w)")
_WORDS = r"\\(?:text|operatorname)\{[^}]*\}"
_TOKEN = re.compile(rf"{_any_of(SYMBOLS)}|{_WORDS}|\\[A-Za-z]+|[A-Za-z]")


def terms_in(text: str) -> Iterator[tuple[re.Match[str], Entry]]:
    return ((match, _TERM_FORMS[match[1]]) for match in _TERM.finditer(text))


def tokens_in(latex: str) -> list[str]:
    """A formula's symbols, known or not, with its commands and words."""
    return _TOKEN.findall(latex)


def symbols_in(latex: str) -> list[Entry]:
    return list(dict.fromkeys(SYMBOLS[each] for each in tokens_in(latex) if each in SYMBOLS))

"""LaTeX as MathML, which every browser sets by itself: no script, and nothing to fetch."""

import html
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

ALPHABETS = {"script", "double-struck", "bold", "fraktur", "sans-serif", "monospace"}


def mathml(latex: str, *, block: bool = False) -> str:
    """LaTeX that cannot be understood is shown as it was typed."""
    try:
        root = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # the library's errors have no other base
        return f"<code>{html.escape(latex)}</code>"
    for node in root.iter():
        _mend(node)
    return tostring(root, encoding="unicode")


def _mend(node: Element) -> None:
    node.attrib.pop("href", None)
    if not node.text:
        return
    node.text = html.unescape(node.text)  # the library leaves entities in its text
    if node.tag == "mi" and node.text.startswith("\\"):  # a function that it lacks, such as \arg
        node.text = node.text[1:]
    if node.text == "~":  # \sim, which would be set as a letter
        node.tag, node.text = "mo", "∼"
    if node.tag == "mo" and len(node.text) > 1 and node.text.isalpha():
        node.attrib |= {"lspace": "0.17em", "rspace": "0.1em"}  # or it is spaced as "=" is
    if node.text in ("‖", "|", "⊤", "*", "⋆"):
        node.attrib |= {"lspace": "0", "rspace": "0"}
    if (alphabet := node.get("mathvariant", "")) in ALPHABETS:
        node.text = "".join(_letter(each, alphabet) for each in node.text)
        del node.attrib["mathvariant"]


def _letter(letter: str, alphabet: str) -> str:
    """Chromium ignores `mathvariant`, and wants Unicode's own letters."""
    name = f"{alphabet} {'capital' if letter.isupper() else 'small'} {letter}"
    for each in f"mathematical {name}", name:
        with suppress(KeyError):
            return unicodedata.lookup(each.upper())
    return letter

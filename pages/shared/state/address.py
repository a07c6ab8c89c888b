"""The browser's address, as a copy of a page's settings.

Every rerun brings the address that the browser had when it asked, which may be several changes
old. So an address is obeyed only if the user went there: if it is on another page, or the server
never wrote it. `assets/history.js` marks one that Back or Forward returns to, which makes it new.
"""

from collections import deque
from collections.abc import Mapping
from typing import Any

import streamlit as st

Query = dict[str, list[str]]
REVISIT = "revisit"  # the mark of Back and Forward
MINE = "mine"  # names the desk that holds the uploads, and which those were
PRESENT = "present"


class Address:
    def __init__(self) -> None:
        self._written: deque[int] = deque(maxlen=200)
        self._page, self._received = "", 0
        self.presenting = False  # it stays so from page to page, whatever their links say

    def visited(self, page: str) -> dict[str, Any] | None:
        """The parameters of an address that the user has just gone to."""
        query = {key: st.query_params.get_all(key) for key in st.query_params}
        digest = _digest(query)
        is_echo = page == self._page and (digest == self._received or digest in self._written)
        self._page, self._received = page, digest
        if is_echo:
            return None
        query.pop(REVISIT, None)
        if PRESENT in query:
            self.presenting = query.pop(PRESENT)[0].lower() in ("true", "1")
        return {key: texts[0] if len(texts) == 1 else texts for key, texts in query.items()}

    def write(self, query: Query) -> None:
        if self.presenting:
            query = query | {PRESENT: ["true"]}
        if (digest := _digest(query)) not in self._written:
            self._written.append(digest)
        st.query_params.from_dict(query)


def split_mine(value: object) -> tuple[str, str]:
    """The desk's id, and the stamp of the page's files."""
    desk, _, stamp = str(value or "").partition(".")
    return desk, stamp


def _digest(query: Mapping[str, list[str]]) -> int:
    return hash(frozenset((key, *texts) for key, texts in query.items()))

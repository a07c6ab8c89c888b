"""Shows how an uploaded table was read, and lets the user change it."""

import html
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from core.data.reading import LEFT_OUT
from core.data.roles import ROLE_OPTIONS
from core.data.tables.questions import Preview, TableError
from core.scenes.tables import TableFile

from .messages import say
from .page import Page

COLUMNS_AT_ONCE = 30
RESHAPING = ("part", "lines", "header", "transpose", "layout")  # these make roles out of date


def import_view(page: Page[Any]) -> None:
    """Above the player, a fold for each uploaded file and beneath it what came of the reading."""
    with st.container(gap="xsmall"):  # always there, as a new element would rebuild the player
        is_blocked = False  # a test file is read in the light of its training file
        for file in page.scene.table_files:
            if file.upload and not is_blocked:
                is_blocked = not _show_file(page, file)
            page.controls.skip(file.key("*"))


def _show_file(page: Page[Any], file: TableFile[Any]) -> bool:
    with st.spinner("Reading"):
        preview, sentences, error = file.outcome()
    label = f"How {file.title or 'the file'} is read"
    with st.container(key=f"import-{file.prefix}", gap="xsmall"):
        with st.container(gap="xsmall"):  # above the fold, so that a question is seen at once
            if error:
                page.complain_once(error)
            if isinstance(error, TableError):
                _offer_answers(page, file, error)
        with st.expander(label, expanded=bool(error or file.options)):
            if preview:
                _show_rows(page, file, preview)
            _show_options(page, file)
        if sentences:
            say(" ".join(sentences))
    return error is None


def _show_options(page: Page[Any], file: TableFile[Any]) -> None:
    role_keys = [file.key(option) for option in ROLE_OPTIONS]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for option in file.fields:
            if option not in ROLE_OPTIONS:
                with st.container(width=165):
                    page.controls.show(
                        file.key(option), clears=role_keys if option in RESHAPING else ()
                    )
        st.button(
            "Guess again",
            key=f"{page.scene.page} {file.prefix} guess again",
            disabled=not file.options,
            on_click=page.settings.forget,
            args=([file.key(option) for option in file.fields],),
        )


def _show_rows(page: Page[Any], file: TableFile[Any], preview: Preview) -> None:
    count = len(preview.names)
    start = 0
    if count > COLUMNS_AT_ONCE:
        start = page.notes.one_of(
            "Columns",
            range(0, count, COLUMNS_AT_ONCE),
            name=file.key("first column in view"),
            format_func=lambda at: (
                f"Columns {at + 1} to {min(at + COLUMNS_AT_ONCE, count)} of {count}"
            ),
            label_visibility="collapsed",
            width=260,
        )
    layout: dict[str, Any] = {"horizontal": True, "wrap": False, "vertical_alignment": "bottom"}
    with st.container(key=f"rows-{file.prefix}", gap=None, **layout):
        st.html(_cells("Line", [*map(str, preview.lines)], "lines"), width=48)
        for column in range(start, min(start + COLUMNS_AT_ONCE, count)):
            role = preview.roles[column] if preview.roles else None
            with st.container(width=132, gap=None):
                _choose_role(page, file, preview, column, role)
                cells = [row[column] for row in preview.rows]
                st.html(_cells(preview.names[column], cells, "unused" if role == LEFT_OUT else ""))


def _choose_role(
    page: Page[Any], file: TableFile[Any], preview: Preview, column: int, role: str | None
) -> None:
    def report(new: str | None) -> None:
        if new and preview.roles:
            _choose(page, file, file.with_role(preview.roles, column, new))
        elif new:  # the reader has no roles yet, and will find the others
            _choose(page, file, {new.replace(" ", "_"): str(column + 1)})

    st.selectbox(
        f"Role of column {column + 1}",
        file.roles,
        index=file.roles.index(role) if role else None,
        key=page.desk.views.key(f"{page.scene.page} {file.prefix} role {column}", role, report),
        placeholder="role",
        label_visibility="collapsed",
    )


def _cells(heading: str, cells: list[str], style: str) -> str:
    """One column of the table. A user's text stays text."""
    lines = (f'<div title="{text}">{text}</div>' for text in map(html.escape, [heading, *cells]))
    return f'<div class="cells {style}">{"".join(lines)}</div>'


def _offer_answers(page: Page[Any], file: TableFile[Any], error: TableError) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for number, answer in enumerate(error.answers):
            if answer.value is not None:
                value = answer.value if isinstance(answer.value, bool) else str(answer.value)
                options: dict[str, Any] = {answer.option: value}
                if answer.option in ROLE_OPTIONS:  # the column may have been left out so far
                    options["left_out"] = None
                st.button(
                    _plain(f"Set {file.naming(answer)}"),
                    key=f"{page.scene.page} {file.prefix} answer {number}",
                    on_click=partial(_choose, page, file, options),
                )


def _plain(label: str) -> str:
    """A button's label is read as Markdown, and may hold a user's text."""
    return "".join(
        f"&#{ord(c)};" if c.isascii() and not c.isalnum() and c != " " else c for c in label
    )


def _choose(page: Page[Any], file: TableFile[Any], options: Mapping[str, Any]) -> None:
    for option, value in options.items():
        page.settings.choose(file.key(option), value)

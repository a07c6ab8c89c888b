"""The settings that settle how an ambiguous table is read."""

from typing import Any

from ..options import Declared, Option
from .form import Form


def yes_or_no(form: Form, key: str, label: str) -> Any:
    """None leaves it to the reader."""
    return form.get(key, Declared(key, Option(label, ""), None, bool, (), optional=True))


def table_options(form: Form) -> dict[str, Any]:
    marks = {"auto": "Tell from the file", "point": "Point: 4.5", "comma": "Comma: 4,5"}
    decimal = form.word("file.decimal", "auto", marks, Option("Decimal mark", ""))
    return {
        "header": yes_or_no(form, "file.header", "First row is a header"),
        "decimal": {"point": ".", "comma": ","}.get(decimal),
        "part": form.text("file.part", Option("Sheet, variable or packed file", "By name.")),
        "encoding": form.text("file.encoding", Option("Text encoding", "Such as cp1251.")),
    }

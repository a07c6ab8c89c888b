"""An uploaded table, with the settings that say how it is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from ..data.ratings import Ratings
from ..data.ratings_file import read_ratings
from ..data.reading import WORD_LABELS, MatrixReading, RatingsReading, Reading
from ..data.roles import (
    MATRIX_ROLES,
    RATINGS_ROLES,
    ROLE_OPTIONS,
    Options,
    matrix_options,
    ratings_options,
)
from ..data.tables.questions import Answer, Preview, TableError
from ..errors import InputError
from ..options import Declared, Option, declared
from .base import Scene
from .form import Form
from .upload import Upload

if TYPE_CHECKING:
    from ..data.labelled import LabelledTable

Content = TypeVar("Content")
AUTO = "auto"


def yes_or_no(form: Form, key: str, label: str) -> Any:
    """None leaves it to the data."""
    return form.get(key, Declared(key, Option(label, ""), None, bool, (), optional=True))


class Outcome(NamedTuple):
    """What came of reading a file: its first rows, and some sentences or else an error."""

    preview: Preview | None
    sentences: Sequence[str] = ()
    error: InputError | None = None


class TableFile(Generic[Content]):
    """Making one in a scene's `read` asks for its settings, such as `file.missing`.

    A second table names another `prefix`, and is called `title` in messages.
    """

    kind: ClassVar[type[Reading]]
    roles: ClassVar[tuple[str, ...]]  # that a column can have

    def __init__(
        self, scene: Scene, slot: str, what: str, prefix: str = "file", title: str = ""
    ) -> None:
        self.prefix, self.title, self._what = prefix, title, what
        self.upload = scene.upload(slot, what) if slot in scene.files else None
        self.fields = {name: _as_setting(field) for name, field in declared(self.kind).items()}
        values = {name: scene.form.get(self.key(name), f) for name, f in self.fields.items()}
        self.options = {name: value for name, value in values.items() if value not in (None, AUTO)}
        self._capacity = scene.capacity
        scene.table_files.append(self)

    def key(self, option: str) -> str:
        return f"{self.prefix}.{option}"

    def read(self) -> Content:
        raise NotImplementedError

    def with_role(self, before: Sequence[str], column: int, role: str) -> Options:
        """The options that give one column another role."""
        raise NotImplementedError

    def outcome(self) -> Outcome:
        try:
            return self._described()
        except InputError as error:
            return Outcome(getattr(error, "preview", None), error=error)

    def naming(self, answer: Answer) -> str:
        """A choice as the page has it."""
        field = self.fields[answer.option]
        if answer.option in ROLE_OPTIONS:
            role = answer.option.replace("_", " ")
            if answer.value is None:
                return f"a column's role to “{role}”"
            which = "no column" if answer.value == "none" else f"column “{answer.value}”"
            return f"{which} to “{role}”"
        if answer.value is None:
            return f"“{field.option.label}”"
        if isinstance(answer.value, bool):
            return f"“{field.option.label}” to {'Yes' if answer.value else 'No'}"
        shown = (field.labels or {}).get(str(answer.value), answer.value)
        return f"“{field.option.label}” to “{shown}”"

    def _described(self) -> Outcome:
        raise NotImplementedError

    def _worded(self, work: Callable[[], Any]) -> Any:
        """Does the work. If that stops, the message names the page's own controls."""
        opening = f"In {self.title}: " if self.title else ""
        try:
            return work()
        except TableError as error:
            raise error.reworded(self.naming, opening) from error
        except InputError as error:
            raise InputError(f"{opening}{error}") from error

    def _read(self, reader: Callable[..., Content], **defaults: Any) -> Content:
        if (upload := self.upload) is None:
            raise InputError(f"Upload {self._what} to begin.")
        options = defaults | self.options | {"capacity": self._capacity}
        content: Content = self._worded(lambda: upload.read(reader, **options))
        return content


class MatrixFile(TableFile["LabelledTable"]):
    kind, roles = MatrixReading, MATRIX_ROLES

    def read(self) -> "LabelledTable":
        from ..data.matrix_file import read_labelled

        table = self._read(read_labelled)
        self._worded(lambda: self._parse(table))
        return table

    def _parse(self, table: "LabelledTable") -> object:
        return table.values

    def with_role(self, before: Sequence[str], column: int, role: str) -> Options:
        return matrix_options(before, column, role)

    def _described(self) -> Outcome:
        table = self.read()
        return Outcome(table.preview, [table.summary(), *table.sentences()])


class ColumnsFile(MatrixFile):
    """A stray word spoils only its own column, which may not be needed."""

    def _parse(self, table: "LabelledTable") -> object:
        return table.columns


class RatingsFile(TableFile[Ratings]):
    kind, roles = RatingsReading, RATINGS_ROLES
    titles: Upload | None = None
    training: "RatingsFile | None" = None  # of a test file, which is ratings or choices as that is

    def read(self) -> Ratings:
        if self.training is None:
            return self._read(read_ratings, titles=self.titles)
        training = self.training.read()
        return replace(self._read(read_ratings, implicit=training.implicit), titles=training.titles)

    def with_role(self, before: Sequence[str], column: int, role: str) -> Options:
        return ratings_options(before, column, role)

    def _described(self) -> Outcome:
        ratings = self.read()
        assert ratings.report
        return Outcome(ratings.report.preview, [ratings.summary(), *ratings.report.sentences()])


def _as_setting(field: Declared) -> Declared:
    """A choice of words gains one for leaving it to the reader."""
    if not field.words:
        return field
    labels = {AUTO: "Tell from the data"} | WORD_LABELS[field.name]
    return replace(field, default=AUTO, words=tuple(labels), optional=False, labels=labels)


def share_reading(settings: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """A scene that was saved with one reading for two files has it for each."""
    if any(key.startswith(f"{prefix}.") for key in settings):
        return dict(settings)
    shared = {key: value for key, value in settings.items() if key.startswith("file.")}
    return {**settings, **{prefix + key.removeprefix("file"): shared[key] for key in shared}}

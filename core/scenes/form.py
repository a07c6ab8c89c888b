"""Reading flat settings such as {"noise": "gaussian", "noise.level": 25}."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..options import Declared, Kind, Option, declared

Changes = Mapping[str, Any]  # to one option's default, label or range


class Form:
    """Remembers each setting that is asked for, so that a page can draw just those."""

    def __init__(self, given: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> None:
        """`defaults` replace those that the options declare."""
        self.given, self._defaults = given, defaults or {}
        self.fields: dict[str, Declared] = {}
        self.values: dict[str, Any] = {}
        self.refusals: dict[str, str] = {}  # a setting that is refused falls back to its default

    def get(self, key: str, field: Declared) -> Any:
        self.fields[key] = field = replace(
            field, name=key, default=self._defaults.get(key, field.default)
        )
        self.values[key] = field.default
        if key in self.given:
            try:
                self.values[key] = field.check(self.given[key])
            except InputError as error:
                self.refusals[key] = str(error)
        return self.values[key]

    def complaints(self, excused: Container[str] = ()) -> list[str]:
        """About settings that were refused, or that nothing asked for."""
        unknown = [key[:40] for key in self.given if key not in self.fields and key not in excused]
        stray = f"These settings do not apply here: {', '.join(unknown[:10])}."
        return [*self.refusals.values(), *([stray] if unknown else [])]

    def check(self) -> None:
        for complaint in self.complaints():
            raise InputError(complaint)

    def has(self, settings: Mapping[str, Any]) -> bool:
        """Whether all of these are in force."""
        try:
            return all(self.fields[k].check(v) == self.values[k] for k, v in settings.items())
        except (KeyError, InputError):
            return False

    def as_link(self) -> dict[str, list[str]]:
        """Every setting as a link has it. Those that are automatic by default need no mention."""
        return {
            key: (value or [""]) if isinstance(value, list) else [_in_link(value)]
            for key, value in self.values.items()
            if value is not None or self.fields[key].default is not None
        }

    def number(self, key: str, default: float, option: Option) -> Any:
        return self.get(key, Declared(key, option, default, type(default), ()))

    def flag(self, key: str, default: bool, option: Option) -> bool:
        return bool(self.number(key, default, option))

    def text(self, key: str, option: Option) -> Any:
        return self.get(key, Declared(key, option, None, str, (), optional=True))

    def word(self, key: str, default: str, labels: Mapping[str, str], option: Option) -> str:
        return str(self.get(key, Declared(key, option, default, None, (*labels,), labels=labels)))

    def words(
        self, key: str, default: Iterable[str], labels: Mapping[str, str], option: Option
    ) -> list[str]:
        field = Declared(key, option, list(default), None, (*labels,), many=True, labels=labels)
        return list(self.get(key, field))

    def build(
        self, kind: type[Kind], prefix: str, fixed: Changes | None = None, **changes: Changes
    ) -> Kind:
        """An instance whose options, but for the `fixed` ones, are the settings prefix.option."""
        values = {
            name: self.get(f"{prefix}.{name}".lstrip("."), field.adapted(**changes.get(name, {})))
            for name, field in declared(kind).items()
            if name not in (fixed or {})
        }
        return kind(**values, **(fixed or {}))

    def choose(
        self, key: str, default: str, kinds: Iterable[type[Kind]], label: str, **changes: Changes
    ) -> Kind:
        """One of several kinds, with its options."""
        by_name = {kind.name: kind for kind in kinds}
        labels = {name: kind.label for name, kind in by_name.items()}
        meanings = {name: kind.summary() for name, kind in by_name.items()}
        field = Declared(key, Option(label, ""), default, None, (*labels,), labels=labels)
        return self.build(by_name[self.get(key, replace(field, meanings=meanings))], key, **changes)


def _in_link(value: object) -> str:
    return (
        "auto" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )

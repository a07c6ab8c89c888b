"""Options, declared once on a dataclass field as `Annotated[float, Option(...)]`.

Validation, widgets, command flags and the reference table are all read off that declaration.
"""

import inspect
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Literal,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from .errors import InputError
from .own_code import is_ours


@dataclass(frozen=True)
class Option:
    label: str
    help: str
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False  # for numbers that may come as near to 0 as they like
    capped: bool = False  # a number above `high` is lowered to it, rather than refused


@dataclass(frozen=True)
class Declared:
    """A field with its option. It may take a number, one of some words, or None for automatic."""

    name: str
    option: Option
    default: Any
    number: type | None
    words: tuple[str, ...]
    optional: bool = False
    many: bool = False  # a list of the words
    labels: Mapping[str, str] | None = None  # how a page shows the words
    meanings: Mapping[str, str] | None = None  # a sentence on each word

    def adapted(self, **changes: Any) -> Self:
        """With another default, label or range, as suits one page."""
        default = changes.pop("default", self.default)
        return replace(self, default=default, option=replace(self.option, **changes))

    @property
    def allowed(self) -> str:
        """What the field takes, in words."""
        low, high = self.option.low, self.option.high
        if self.number is bool:
            return "true or false"
        if self.number is str:
            return "text"
        number = "a whole number" if self.number is int else "a number"
        if self.option.positive:
            number += " above 0" + (f" and at most {high:g}" if high < math.inf else "")
        elif low > -math.inf:
            number += f" from {low:g} " + (f"to {high:g}" if high < math.inf else "up")
        return " or ".join([*self.words, *([number] if self.number else [])])

    def check(self, value: Any) -> Any:
        """The value in the field's own type. Text is read as a flag or a link would give it."""
        if self.many:
            items = [value] if isinstance(value, str) else value
            single = replace(self, many=False)
            if isinstance(items, list | tuple):
                return list(dict.fromkeys(single.check(item) for item in items if item != ""))
        if self.optional and isinstance(value, str) and value == "auto":
            return None
        if (value is None and self.optional) or (isinstance(value, str) and value in self.words):
            return value
        if self.number is str and isinstance(value, str):
            return value.strip() or None
        given = value
        if isinstance(value, str):
            with suppress(ValueError):
                value = {"true": True, "false": False}.get(value.lower())
                value = float(given) if value is None else value
        if self.number is bool and value in (True, False):
            return bool(value)
        if self.number in (int, float) and isinstance(value, Real) and not isinstance(value, bool):
            number, option = float(value), self.option
            number = min(number, float(option.high)) if option.capped else number
            inside = math.isfinite(number) and option.low <= number <= option.high
            whole = self.number is float or number.is_integer()
            if inside and whole and (number > 0 or not option.positive):
                return self.number(number)
        raise InputError(f"{self.name} must be {self.allowed}, not {str(given)[:40]}.")


@dataclass(frozen=True, kw_only=True)
class Configurable:
    """A solver, sampling scheme or noise model: a name and some checked options."""

    name: ClassVar[str] = "custom"
    label: ClassVar[str] = "Custom"
    has_own_init: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):  # written by hand, so it expects to set attributes
            cls.has_own_init = True
            _thaw(cls)

    def __new__(cls, *_: Any, **options: Any) -> Self:
        if cls.is_own():
            _as_dataclass(cls)
            if not cls.has_own_init:
                cls._check_names(options)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in declared(type(self)).values():
            object.__setattr__(self, field.name, field.check(getattr(self, field.name)))

    @classmethod
    def is_own(cls) -> bool:
        """Whether a user wrote it."""
        return not is_ours(cls.__module__)

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        cls._check_names(options)
        return cls(**options)

    def changed(self, options: Mapping[str, Any]) -> Self:
        """A copy with these options, which keeps whatever else a user's instance holds."""
        self._check_names(options)
        other = copy(self)
        for name, value in options.items():
            object.__setattr__(other, name, value)
        other.__post_init__()
        return other

    @classmethod
    def _check_names(cls, options: Iterable[str]) -> None:
        known = [field.name for field in fields(_as_dataclass(cls)) if field.init]
        for name in set(options) - set(known):
            offer = f"Its options are {', '.join(known)}." if known else "It has none."
            if cls.is_own():
                offer += f" An option is a line in the class with a type: {name}: float = 1.0"
            raise InputError(f"{cls.name} has no option {name}. {offer}")


def _as_dataclass(kind: type["Kind"]) -> type["Kind"]:
    """A user's class needs no decorator. This comes at first use, in case it has one after all."""
    for each in reversed(kind.__mro__):
        is_plain = issubclass(each, Configurable) and "__dataclass_fields__" not in vars(each)
        if is_plain and inspect.get_annotations(each):
            if "__setattr__" in vars(each):
                del each.__setattr__
            dataclass(each, init=not kind.has_own_init, frozen=True, kw_only=True)
            _thaw(each)
    return kind


def _thaw(kind: type) -> None:
    kind.__setattr__ = object.__setattr__  # type: ignore[method-assign, assignment]


def declared(kind: type[Configurable]) -> dict[str, Declared]:
    """The options of a class, by name."""
    return _declared(kind)  # type: ignore[arg-type]


@cache
def _declared(kind: type[Configurable]) -> dict[str, Declared]:
    hints = get_type_hints(kind, include_extras=True)
    result = {}
    for field in fields(_as_dataclass(kind)):
        options = [x for x in getattr(hints[field.name], "__metadata__", ()) if type(x) is Option]
        if not options:
            hint = hints[field.name]
            if (
                kind.is_own()
                and field.init
                and (plain := plain_option(field.name, field.default, hint))
            ):
                result[field.name] = plain
            continue
        hint = get_args(hints[field.name])[0]
        parts = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        words = [word for part in parts if get_origin(part) is Literal for word in get_args(part)]
        number = next((part for part in parts if part in (bool, int, float, str)), None)
        default = None if field.default is MISSING else field.default
        result[field.name] = Declared(
            field.name, options[-1], default, number, tuple(words), NoneType in parts
        )
    return result


def plain_option(name: str, default: Any, number: Any) -> Declared | None:
    """A user's `step: float = 1.0`, if it is of a kind that can be a setting."""
    if number not in (bool, int, float) or not isinstance(default, Real) or math.isinf(default):
        return None
    return Declared(name, Option(name.replace("_", " ").capitalize(), ""), default, number, ())


Kind = TypeVar("Kind", bound=Configurable)


def find(name: str, kinds: Iterable[type[Kind]], what: str) -> type[Kind]:
    by_name = {kind.name: kind for kind in kinds}
    if name not in by_name:
        raise InputError(f"There is no {what} called {name}. Choose from {', '.join(by_name)}.")
    return by_name[name]

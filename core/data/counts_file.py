"""Reads the counts of a quantum experiment: a mapping, JSON, or a table."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np

from ..arrays import Floats
from ..capacity import ALONE, Capacity
from ..errors import InputError
from ..inputs import as_pandas, is_frame
from ..quantum.counts import MOST_QUBITS, Counts
from ..quantum.pauli import LETTERS
from .reading import Reading
from .tables.archives import read_bytes
from .tables.questions import TableError, quoted
from .tables.reader import as_table, read_sheet

Group = tuple[Any, Iterable[Any], Iterable[Any]]  # a setting, its outcomes and their counts
HEADINGS = "setting|basis|bases|pauli", "outcome|bit|result", "count|shot"
MOST_SHOTS = 1e15
PLAIN = "Give one table, with each count written in digits alone."
SHAPE = 'Counts look like {"XZ": {"00": 12, "01": 9}}, or a table of setting, outcome and count.'


def read_counts(
    source: Any, reverse_bits: bool = False, most_qubits: int = MOST_QUBITS, room: Capacity = ALONE
) -> Counts:
    """The first letter goes with the first bit or, if they are reversed, with the last."""
    qubits, parts = 0, []

    @cache
    def number(outcome: Any) -> int:
        return int(_bits(outcome, qubits)[:: -1 if reverse_bits else 1], 2)

    for name, outcomes, tallies in _groups(source, room):
        setting = _letters(name, qubits, most_qubits)
        qubits = len(setting)
        code = int(setting.translate(str.maketrans(LETTERS, "012")), 3)
        places = np.fromiter(map(number, outcomes), np.int32)
        parts.append((np.full(len(places), code, np.int32), places, _tallies(setting, tallies)))
    if not any(part[2].any() for part in parts):
        raise InputError(f"There are no shots. {SHAPE}")
    return Counts.of(qubits, *map(np.concatenate, zip(*parts, strict=True)))


def _letters(name: Any, qubits: int, most_qubits: int) -> str:
    setting = str(name).replace(" ", "").upper()
    if not setting or set(setting) - set(LETTERS):
        raise InputError(f"The setting {quoted(str(name))} must have only the letters X, Y and Z.")
    if len(setting) > most_qubits:
        raise InputError(f"These counts are of {len(setting)} qubits; the limit is {most_qubits}.")
    if qubits and len(setting) != qubits:
        raise InputError(f"The settings differ in length: {setting} follows {qubits} letters.")
    return setting


def _bits(outcome: Any, qubits: int) -> str:
    bits = str(outcome).replace(" ", "")  # Qiskit puts spaces between registers
    if re.fullmatch("0x[0-9a-fA-F]+", bits):
        bits = f"{int(bits, 16):0{qubits}b}"
    if set(bits) - {"0", "1"}:
        raise InputError(f"The outcome {quoted(bits)} must have only the digits 0 and 1.")
    if len(bits) != qubits:
        raise InputError(
            f"The lengths differ: the outcome {quoted(bits)} has {len(bits)} bits, and the "
            f"settings have {qubits} letters."
        )
    return bits


def _tallies(setting: str, values: Iterable[Any]) -> Floats:
    values = list(values)
    kinds = set(map(type, values))
    if bool in kinds or not all(issubclass(kind, Real) for kind in kinds):
        raise InputError(f"A count of {setting} is not a number.")
    if values and max(map(abs, values)) > MOST_SHOTS:
        raise InputError(f"A count of {setting} is beyond {MOST_SHOTS:.0e}.")
    tallies = np.array(values, float)
    if np.isnan(tallies).any():
        raise InputError(f"A count of {setting} is missing.")
    if (tallies < 0).any():
        raise InputError(f"A count of {setting} is negative: {tallies.min():g}.")
    if (np.abs(tallies - tallies.round()) > 1e-6).any():
        raise InputError(
            f"The counts of {setting} are not whole numbers. Multiply frequencies by the shots, "
            "and put no point between thousands."
        )
    return tallies.round()


def _groups(source: Any, room: Capacity) -> Iterator[Group]:
    if is_frame(source):
        frame = as_pandas(source)
        columns = [frame.iloc[:, at].tolist() for at in _roles([*map(str, frame.columns)])]
        return _of_rows(*columns)
    if isinstance(source, Mapping | list):
        return _of_mapping(source)
    if not (isinstance(source, str | bytes) or {"read", "__fspath__"} & {*dir(source)}):
        raise InputError(SHAPE)
    data = read_bytes(source, room)
    if re.match(rb"[\s\0\xef\xbb\xbf\xff\xfe]*[{\[]", data):
        try:
            return _of_mapping(json.loads(data, object_pairs_hook=_without_repeats))
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"This is not valid JSON: {error}.") from error
    try:
        table = as_table(read_sheet(data, Reading(), room), Reading(), room)
        setting, outcome, count = _roles(table.names)
        tallies = table.numbers([count])[:, 0].tolist()
    except TableError as error:  # its advice names options that counts do not have
        raise InputError(f"{error.cause} {PLAIN}") from error
    return _of_rows(table.text(setting).tolist(), table.text(outcome).tolist(), tallies)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise InputError("A setting or outcome comes twice in the JSON. Add its counts together.")
    return mapping


def _of_mapping(source: Mapping[Any, Any] | list[Any]) -> Iterator[Group]:
    pairs = source.items() if isinstance(source, Mapping) else map(_of_circuit, source)
    for setting, counts in pairs:
        if not isinstance(counts, Mapping):
            raise InputError(SHAPE)
        yield setting, counts.keys(), counts.values()


def _of_circuit(record: Any) -> tuple[str, Any]:
    """One of qiskit-experiments' results, which lists its bases from qubit 0, the last bit."""
    try:
        bases = record["metadata"]["m_idx"]
        return "".join("ZXY"[basis] for basis in reversed(bases)), record["counts"]
    except (LookupError, TypeError):
        raise InputError(SHAPE) from None


def _roles(names: list[str]) -> list[int]:
    """The columns of setting, outcome and count: by their headings, or else in that order."""
    found = [
        [at for at, name in enumerate(names) if re.search(words, name, re.IGNORECASE)]
        for words in HEADINGS
    ]
    if all(len(each) == 1 for each in found):
        return [each[0] for each in found]
    if len(names) != 3:
        raise InputError("The table needs three columns, headed setting, outcome and count.")
    return [0, 1, 2]


def _of_rows(settings: list[Any], outcomes: list[Any], tallies: list[Any]) -> Iterator[Group]:
    outcomes = [str(outcome).strip() for outcome in outcomes]
    # A spreadsheet takes 001 for the number 1. Then no outcome has kept a leading zero.
    if settings and all(re.fullmatch("0|1[01]*", each) for each in set(outcomes)):
        outcomes = [each.zfill(len(str(settings[0]).replace(" ", ""))) for each in outcomes]
    for setting, rows in groupby(zip(settings, outcomes, tallies, strict=True), itemgetter(0)):
        _, bits, numbers = zip(*rows, strict=True)
        yield setting, bits, numbers

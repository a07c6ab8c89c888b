"""What differs between two scenes of one page, in the words of its controls."""

from typing import Any

from ..options import Declared
from ..scenes import Scene
from ..solvers import LABELS


def differences(before: Scene, after: Scene) -> list[str]:
    """Such as "Spikiness: 1.5 → 0". Both scenes must have read their files."""
    return [*_of_files(before, after), *_of_settings(before, after)]


def _of_files(before: Scene, after: Scene) -> list[str]:
    changes = []
    for role in before.used | after.used:
        old, new = before.used.get(role), after.used.get(role)
        if old and new and old.digest == new.digest:
            continue
        names = [file.name if file else "none" for file in (old, new)]
        if names[0] == names[1]:
            names[1] = "another of that name"
        changes.append(f"File: {names[0]} → {names[1]}")
    return changes


def _of_settings(before: Scene, after: Scene) -> list[str]:
    changes, old, new = [], before.form, after.form
    for key, field in (old.fields | new.fields).items():
        if key in old.values and key in new.values:
            if old.values[key] != new.values[key]:
                was, now = (in_words(form.fields[key], form.values[key]) for form in (old, new))
                changes.append(f"{label_of(field)}: {was} → {now}")
            continue
        # It came or went with another change, such as the algorithm's, so a default is no news.
        form, side = (old, "pinned") if key in old.values else (new, "now")
        if form.values[key] != field.default:
            changes.append(f"{label_of(field)}: {in_words(field, form.values[key])} ({side})")
    return changes


def label_of(field: Declared) -> str:
    """Several algorithms have a step."""
    owner = LABELS.get(field.name.partition(".")[0])
    return f"{field.option.label} of {owner}" if owner else field.option.label


def in_words(field: Declared, value: Any) -> str:
    if isinstance(value, list):
        if len(value) > 5:
            return f"{len(value)} chosen"
        return ", ".join(in_words(field, each) for each in value) or "none"
    if value is None:
        return "automatic"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.12g}"
    return (field.labels or {}).get(value, str(value))

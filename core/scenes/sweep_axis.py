"""What a threshold sweep needs to know of a kind of scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class SweepAxis:
    subject: str  # its name among the things that can be swept
    score: str  # the key of the error in a run's records
    score_title: str
    setting: str = "sampling.density"  # it sets the number of samples
    title: str = "Share observed, p"
    per_freedom: bool = False  # the setting counts samples for each degree of freedom
    planted: Mapping[str, Any] | None = None  # the settings that give it a planted matrix, if used
    defaults: Mapping[str, Any] = field(default_factory=dict)
    row_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # if not the usual

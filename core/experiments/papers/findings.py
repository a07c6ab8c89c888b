"""Reading a figure's points into a sentence, to set beside what the paper says."""

import math
from collections.abc import Iterable

from .figure import Point


def ranking(points: list[Point]) -> str:
    """At the right-hand end or, among named bars, at the first."""
    results = [point for point in points if not point.reference and math.isfinite(point.y)]
    x = points[0].x if isinstance(points[0].x, str) else max(point.x for point in points)
    there = sorted((point for point in results if point.x == x), key=lambda point: point.y)
    listed = _by_series((point.series, point.y) for point in there)
    where = f"For {x}" if isinstance(x, str) else f"At the right-hand end ({x:g})"
    return f"{where}, lowest first: {listed}."


def times_against_svp(points: list[Point]) -> str:
    """Where the fixed step did not get there, the safeguarded run stands in for it."""
    arrived = [point for point in points if math.isfinite(point.y) and not point.note]
    units = {point.x: point.y for point in reversed(arrived) if point.solver == "svp"}
    others = (point for point in arrived if point.solver != "svp" and point.x in units)
    ratios = ((point.series, point.y / units[point.x]) for point in others)
    return f"As multiples of SVP's time: {_by_series(ratios)}."


def errors_against_rate(points: list[Point]) -> str:
    rate = {point.x: point.y for point in points if point.reference}
    ratios = ((point.series, point.y / rate[point.x]) for point in points if not point.reference)
    return f"As multiples of the minimax rate: {_by_series(ratios)}."


def extent(points: list[Point]) -> str:
    return f"It is {_span([point.y for point in points if not point.note])} where SVP converges."


def fitted_laws(points: list[Point]) -> str:
    """Each result is followed by its law's value."""
    laws = {own.series: law.series for own, law in zip(points[::2], points[1::2], strict=True)}
    return f"The best fits are: {'; '.join(f'{name}, {law}' for name, law in laws.items())}."


def decay(points: list[Point]) -> str:
    first, last = ({p.series: p.y for p in points if p.x == x} for x in (1, 21))
    factors = ((name, (last[name] / first[name]) ** (1 / 20)) for name in last)
    return f"Over 20 steps, each multiplies it by about: {_by_series(factors)}."


def _by_series(values: Iterable[tuple[str, float]]) -> str:
    grouped: dict[str, list[float]] = {}
    for series, value in values:
        grouped.setdefault(series, []).append(value)
    return "; ".join(f"{series}, {_span(each)}" for series, each in grouped.items())


def _span(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (min(values), max(values))))

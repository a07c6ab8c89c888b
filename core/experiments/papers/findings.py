"""Reading a figure's points into a sentence, to set beside what the paper says."""

import math
from collections.abc import Iterable

from .figure import Point


def ranking(points: list[Point]) -> str:
    """At the right-hand end or, among named bars, at the first."""
    results = [point for point in points if not point.reference and math.isfinite(point.y)]
    x = points[0].x if isinstance(points[0].x, str) else max(point.x for point in points)
    there = sorted((point for point in results if point.x == x), key=lambda point: point.y)
    listed = _by_series((_with_note(point), point.y) for point in there)
    where = f"For {x}" if isinstance(x, str) else f"At the right-hand end ({x:g})"
    return f"{where}, lowest first: {listed}."


def each_bar(points: list[Point]) -> str:
    return f"The errors are: {_by_series((str(point.x), point.y) for point in points)}."


def times_against_svp(points: list[Point]) -> str:
    """Where the fixed step did not get there, the safeguarded run stands in for it."""
    arrived = [point for point in points if math.isfinite(point.y) and not point.note]
    units = {point.x: point for point in reversed(arrived) if point.solver == "svp"}
    others = (point for point in arrived if point.solver != "svp" and point.x in units)
    ratios = ((point.series, point.y / units[point.x].y) for point in others)
    sentence = f"As multiples of SVP's time: {_by_series(ratios)}."
    if guarded := sorted(x for x, unit in units.items() if _is_safeguarded(unit)):
        places = " and ".join(f"{x:g}" for x in guarded)
        sentence += (
            f" At {places}, SVP with the paper's step did not get there, so the times are divided "
            "by the safeguarded run's."
        )
    return sentence


def errors_against_rate(points: list[Point]) -> str:
    rate = {point.x: point.y for point in points if point.reference}
    ratios = ((point.series, point.y / rate[point.x]) for point in points if not point.reference)
    return f"As multiples of the minimax rate: {_by_series(ratios)}."


def extent(points: list[Point]) -> str:
    steps = {False: "with the paper's step", True: "safeguarded"}
    values = ((steps[_is_safeguarded(point)], point.y) for point in points if not point.note)
    return f"Where SVP converges, it is: {_by_series(values)}."


def fitted_laws(points: list[Point]) -> str:
    """Each result is followed by its law's value."""
    laws = {own.series: law.series for own, law in zip(points[::2], points[1::2], strict=True)}
    return f"The best fits are: {'; '.join(f'{name}, {law}' for name, law in laws.items())}."


def decay(points: list[Point]) -> str:
    first, last = ({p.series: p.y for p in points if p.x == x} for x in (1, 21))
    factors = ((name, (last[name] / first[name]) ** (1 / 20)) for name in last)
    return f"From iteration 1 to 21, a step multiplies it on average by: {_by_series(factors)}."


def floors(points: list[Point]) -> str:
    """Where each curve ends, against the reference level."""
    last = {point.series: point for point in points}.values()
    level = next(point.y for point in last if point.reference)
    ratios = ((point.series, point.y / level) for point in last if not point.reference)
    return f"It ends at this multiple of the noise's size: {_by_series(ratios)}."


def _is_safeguarded(point: Point) -> bool:
    return point.series.endswith("safeguarded")


def _with_note(point: Point) -> str:
    return f"{point.series} ({point.note})" if point.note else point.series


def _by_series(values: Iterable[tuple[str, float]]) -> str:
    grouped: dict[str, list[float]] = {}
    for series, value in values:
        grouped.setdefault(series, []).append(value)
    return "; ".join(f"{series}, {_span(each)}" for series, each in grouped.items())


def _span(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (min(values), max(values))))

import math

from core.experiments.papers import findings
from core.experiments.papers.figure import Point


def test_times_are_set_against_the_svp_run_that_got_there():
    points = [
        Point("SVP", 1, 2.0, "svp"),
        Point("SVP, safeguarded", 1, 100.0, "svp"),
        Point("SVT", 1, 6.0, "svt"),
        Point("SVP", 2, math.nan, "svp", "diverged"),
        Point("SVP, safeguarded", 2, 4.0, "svp"),
        Point("SVT", 2, 40.0, "svt"),
        Point("ALS", 2, 9.0, "als", "iteration limit"),
    ]
    assert findings.times_against_svp(points) == "As multiples of SVP's time: SVT, 3 to 10."


def test_a_ranking_leaves_out_references_and_gaps():
    points = [Point("A", 1, 0.1), Point("A", 2, 3.0), Point("B", 2, 2.0), Point("C", 2, math.nan)]
    points.append(Point("Noise", 2, 1.0, reference=True))
    assert findings.ranking(points) == "At the right-hand end (2), lowest first: B, 2; A, 3."
    bars = [Point("A", "all", 0.9), Point("A", "1", 1.7), Point("B", "all", 0.8)]
    assert findings.ranking(bars) == "For all, lowest first: B, 0.8; A, 0.9."


def test_rates_laws_and_extents_are_read_from_the_points():
    assert findings.decay([Point("A", x, 0.5**x) for x in range(1, 30)]).endswith("A, 0.5.")
    errors = [Point("A", 10, 0.3), Point("1 / n", 10, 0.1, reference=True)]
    assert findings.errors_against_rate(errors).endswith("A, 3.")
    assert findings.fitted_laws(errors).endswith("A, 1 / n.")
    bounded = [Point("A", 1, 4.0), Point("A", 2, 5.0), Point("A", 3, 30.0, note="diverged")]
    assert findings.extent(bounded) == "It is 4 to 5 where SVP converges."

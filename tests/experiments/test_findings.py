import io
import math
import re
import zipfile

import numpy as np
import pytest

from core.experiments.papers import FIGURES, findings
from core.experiments.papers.figure import Point, Setup
from core.paths import ROOT
from core.scenes.upload import Upload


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
    assert findings.times_against_svp(points[:3]) == "As multiples of SVP's time: SVT, 3."
    assert findings.times_against_svp(points) == (
        "As multiples of SVP's time: SVT, 3 to 10. At 2, SVP with the paper's step did not get "
        "there, so the times are divided by the safeguarded run's."
    )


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
    bounded.append(Point("A, safeguarded", 3, 8.0))
    assert findings.extent(bounded).endswith("with the paper's step, 4 to 5; safeguarded, 8.")
    assert findings.ranking(bounded).endswith("A, safeguarded, 8; A (diverged), 30.")
    assert findings.floors(errors).endswith("A, 3.")


def test_a_finding_names_the_file_that_it_was_computed_from():
    ratings = "".join(f"{i % 20}\t{i // 20}\t{1 + i % 5}\t{9 * 10**8 + i}\n" for i in range(400))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("ml-100k/u.data", ratings)
    setup = Setup(movielens={"mine.zip": Upload("mine.zip", data.getvalue())})
    first = next(filter(None, FIGURES["3a"].compute(setup)))
    assert FIGURES["3a"].conclusions([first])[-1].startswith("Found here, on mine.zip. ")


@pytest.mark.parametrize("number", ["1.1", "1.2"])
def test_the_manual_gives_the_theorems_figures_as_the_page_does(number):
    figure = FIGURES[f"theorem-{number}"]
    finding = figure.finding(list(filter(None, figure.compute(Setup()))))
    manual = (ROOT / "docs" / "papers.md").read_text("utf-8")
    row = re.search(rf"^\| Theorem {number} .*", manual, re.MULTILINE)[0]
    found, written = (re.findall(r"0\.\d+", text) for text in (finding, row))
    assert len(found) == 3 and np.allclose(np.double(found), np.double(written), atol=0.006)

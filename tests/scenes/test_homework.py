"""Homework is marked by what is in a table, and never against the wrong problem."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.capacity import ALONE
from core.data.matrix_file import read_matrix
from core.scenes.matrices import PlantedScene
from core.scenes.matrices.homework import export, first_format_problem, problem_for, roster
from core.scenes.matrices.marking import marks, unpacked
from core.scenes.matrices.matching import Samples
from core.scenes.upload import Upload

SETTINGS = {
    "matrix.rows": 30, "matrix.rank": 2, "sampling.density": 0.5, "solver": "als", "rivals": [],
}  # fmt: skip


def sheets(names, settings=SETTINGS):
    archive = zipfile.ZipFile(io.BytesIO(export(settings, "phrase", names)))
    return {name: read_matrix(archive.read(name)) for name in archive.namelist()[:-1]}


def saved(name, table, **how):
    return Upload(
        name, pd.DataFrame(table).to_csv(**{"header": False, "index": False} | how).encode()
    )


def solved(student, settings=SETTINGS):
    return problem_for(settings, "phrase", student).truth.to_array()


def marked(names, files, secret="phrase", **changes):
    return list(filter(None, marks(PlantedScene(SETTINGS | changes), secret, names, files)))


def test_each_student_has_a_table_of_their_own_under_a_name_that_they_can_read():
    tables = sheets(["A B", "a  b", "A B (2)", "C/../d", "", "राम", "रोम"])
    assert list(tables) == [
        "01 A B.csv", "02 a  b (2).csv", "03 A B (2) (2).csv", "04 C____d.csv", "05 राम.csv",
        "06 रोम.csv",
    ]  # fmt: skip
    assert len({table.to_csv() for table in tables.values()}) == 6
    assert all(table.isna().sum().sum() == 450 for table in tables.values())


def test_a_table_is_its_students_whatever_the_file_is_called():
    names = ["Final", "A", "A", "राम", "रोम", "Absent"]
    tables = list(sheets(names).values())
    rows = marked(
        names,
        [
            saved("A final.csv", solved("A (2)").round(2)),
            saved("answer.csv", solved("रोम"), header=True, index=True),
            saved("answer.csv", tables[3].fillna(0), sep=";", decimal=","),
            saved("Final.csv", tables[1]),
            saved("Final.csv", np.ones((30, 30))),
            saved("Absent.csv", solved("Absent")[1:]),
        ],
    )
    assert [(row["Student"], row["File"]) for row in rows] == [
        ("A (2)", "A final.csv"), ("रोम", "answer.csv"), ("राम", "answer.csv"), ("A", "Final.csv"),
        ("", "Final.csv"), ("", "Absent.csv"), ("Final", ""), ("Absent", ""),
    ]  # fmt: skip
    assert [row["Handed in"] for row in rows[:3]] == [
        pytest.approx(0.01 / 12**0.5, rel=0.1),
        pytest.approx(0, abs=1e-12),
        pytest.approx(0.5**0.5, abs=0.1),
    ]
    assert rows[0]["ALS"] < 1e-4 and not any("Handed in" in row for row in rows[3:])
    notes = ["450 blank cells", "fits no student", "29 x 30", "No file", "No file"]
    assert all(note in row["Note"] for note, row in zip(notes, rows[3:], strict=True))


def test_a_copied_table_is_pointed_out_and_a_zip_of_tables_is_opened():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in "A/answer.csv", "B/answer.csv", "__MACOSX/A/._answer.csv":
            archive.writestr(name, saved(name, solved("A")).data)
    rows = marked(["A", "B"], unpacked(Upload("all.zip", packed.getvalue()), ALONE))
    assert [row["File"] for row in rows] == ["A/answer.csv", "B/answer.csv", ""]
    assert [row["Student"] for row in rows] == ["A", "A", "B"] and "One of 2" in rows[1]["Note"]
    (damaged,) = unpacked(Upload("cut.zip", packed.getvalue()[:100]), ALONE)
    assert "Handed in" not in marked(["A"], [damaged])[0]


@pytest.mark.parametrize(
    "mistake",
    [
        {"secret": "Phrase"},
        {"matrix.spikiness": 0.3},
        {"matrix.condition": 2},
        {"noise": "gaussian"},
    ],
)
def test_a_wrong_secret_or_setting_marks_nobody(mistake):
    with pytest.raises(InputError, match="must all be as they were"):
        marked(["A", "B"], [saved("A.csv", solved("A"))], **mistake)


def test_the_link_and_the_race_do_not_change_the_problem():
    settings = SETTINGS | {"sampling.density": 0.1 + 0.2, "noise": "gaussian"}
    link = {key: texts[0] for key, texts in PlantedScene(settings).form.as_link().items()}
    again = problem_for(link | {"solver": "svp", "seed": 4}, " phrase", "a ")
    assert again.seed == problem_for(settings, "phrase", "A").seed


def test_homework_that_was_set_earlier_is_still_marked():
    """The seeds are recorded: a zip in a lecturer's hands must keep its meaning."""
    assert problem_for(SETTINGS, "phrase", "A").seed == 1129736629
    first = first_format_problem(SETTINGS, "phrase", "A")
    assert first.seed == 1928071723
    (row,) = marked(["A"], [saved("mine.csv", first.truth.to_array())])
    assert row["Student"] == "A" and row["Handed in"] < 1e-12


@pytest.mark.parametrize(
    "changes",
    [
        {"matrix.rows": 8, "sampling.density": 0.6},
        {"matrix.spikiness": 2},
        {"sampling": "power-law"},
        {"matrix.rows": 60, "noise": "gaussian", "noise.level": 1},
    ],
)
def test_even_matrices_of_rank_one_are_told_apart(changes):
    students = roster(map(str, range(20)))
    scenes = [problem_for(SETTINGS | {"matrix.rank": 1} | changes, "x", each) for each in students]
    given = [Samples.of(scene) for scene in scenes]
    fits = [[each.fit(scene.truth.to_array(), 20) for each in given] for scene in scenes]
    assert np.array_equal(fits, np.eye(20))


def test_homework_that_could_not_be_marked_is_not_set():
    with pytest.raises(InputError, match="Use a larger matrix"):
        export(SETTINGS | {"matrix.rows": 10, "noise": "gaussian", "noise.level": 2}, "x", ["A"])

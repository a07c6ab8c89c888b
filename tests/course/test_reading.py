import re

import pytest

from core.capacity import CLASS
from core.course.reading import FOLDER_VARIABLE, SCENES, find_place, read_lessons
from core.errors import InputError
from core.paths import ROOT

SHORT = 'title = "Mine"\npage = "matrices"\nquestion = "?"\nexplanation = "!"\n'
LONG = """title = "Mine"
page = "matrices"
settings = { seed = 3 }
[[steps]]
question = "?"
explanation = "!"
[[steps]]
question = "?"
choices = [1, 2]
answer = 2
explanation = "!"
settings.matrix.rank = 2
[[steps.changes]]
label = "More"
settings = { "matrix.rank" = 4 }
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(text, encoding="utf-8"):
        (tmp_path / "20-mine.toml").write_text(text, encoding)
        lessons, faults = read_lessons()
        return lessons.get("20-mine"), " ".join(faults)

    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return read


def test_the_built_in_lessons_have_no_fault_and_released_links_open():
    assert read_lessons()[1] == []
    released = {
        "images": ["01-low-rank", "10-patches"],
        "thresholds": ["05-threshold"],
        "matrices": ["02-one-step", "03-step-and-rank", "04-incoherence", "06-power-law"],
    }
    released["matrices"] += ["07-svt-noise", "08-priors", "09-gibbs-vb"]
    for page, names in released.items():
        assert [find_place(name, 1, page).link for name in names] == [{"lesson": n} for n in names]


def test_the_short_form_is_a_lesson_of_one_step(read):
    lesson, faults = read(SHORT + '[settings]\nmatrix.rank = 3\nhide = "all"', "utf-8-sig")
    (step,) = lesson.steps
    assert not faults and step.settings == {"matrix.rank": 3, "hide": "all"}


def test_the_manuals_lessons_are_sound_and_its_list_is_the_course(read):
    manual = (ROOT / "docs" / "teaching.md").read_text("utf-8")
    listed = re.findall(r"^\| (\d+)\. (.+) \| `(.+?)` \|", manual, re.MULTILINE)
    lessons = enumerate(read_lessons()[0].values(), start=1)
    assert listed == [(str(number), each.title, each.name) for number, each in lessons]
    short, long = (read(text) for text in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL))
    assert [(len(lesson.steps), faults) for lesson, faults in (short, long)] == [(1, ""), (2, "")]


def test_a_step_adds_to_the_lessons_settings_and_a_change_to_the_steps(read):
    lesson, faults = read(LONG)
    step = lesson.steps[1]
    assert not faults and step.settings_with(0) == {"seed": 3, "matrix.rank": 4}
    assert step.choices[step.answer] == "2"


def test_each_change_fits_a_classs_limits_and_is_known_by_its_settings():
    for lesson in read_lessons()[0].values():
        for step in lesson.steps:
            for change in None, *range(len(step.changes)):
                form = SCENES[step.page](step.settings_with(change), capacity=CLASS).form
                assert not form.refusals and step.change_in(form) == change


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHORT.replace("matrices", "nowhere"), "page must be one of matrices"),
        (SHORT.replace("question", "qestion"), "perhaps question was meant"),
        (SHORT.replace('"Mine"', "Mine"), "line 1"),
        (SHORT.replace('"Mine"', "3"), "title must be text"),
        (SHORT.replace('"!"', r'"$\gamma$"'), "single quotes"),
        (SHORT.replace("question", "[settings]\nquestion"), "question is missing"),
        ('question = "?"\n' + LONG, "question belongs under one of the [[steps]]"),
        (LONG.replace("answer = 2", "answer = 3"), "in step 2, answer must be one of 1, 2"),
        (LONG.replace("answer = 2", 'view = "cone"'), "view must be one of layers"),
        (LONG.replace('label = "More"', ""), "in step 2, in change 1, label is missing"),
        ('title = "Mine"\nsteps = []', "it has no steps"),
        ('title = "Mine"\nsteps = ["one"]', "must be a table"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(read, text, cause):
    lesson, faults = read(text)
    assert lesson is None and "20-mine.toml" in faults and cause in faults


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHORT + "[settings]\nmatrix.rnak = 3", "do not apply here: matrix.rnak"),
        (LONG.replace("= 4", "= -4"), "step 2, More: matrix.rank must be a whole number"),
        (SHORT + 'view = "isometry"', "isometry does not suit"),
    ],
)
def test_a_faulty_setting_is_named_and_the_lesson_kept(read, text, cause):
    lesson, faults = read(text)
    assert lesson and cause in faults


def test_a_wrong_encoding_folder_or_link_is_named(read, tmp_path, monkeypatch):
    assert "save it as UTF-8" in read(SHORT, "utf-16")[1]
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "absent"))
    assert "no folder" in read_lessons()[1][0]
    for name, step, cause in [
        ("absent", 1, "no lesson called absent"),
        ("06-power-law", 9, "its last is 2"),
        ("01-low-rank", 1, "on the Images page"),
    ]:
        with pytest.raises(InputError, match=cause):
            find_place(name, step, "matrices")

import re
from urllib.parse import unquote

import pytest

from core.cli import main
from core.course.lesson import Lesson
from core.course.reading import FOLDER_VARIABLE
from core.export.site import chosen_from
from tests.export.reading import COURSE, HOSTILE


@pytest.fixture
def lessons(tmp_path, monkeypatch):
    (folder := tmp_path / "lessons").mkdir()
    (folder / "my #1 ü.toml").write_text(COURSE)
    (folder / "my other.toml").write_text(COURSE)
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder))
    return folder


def write(folder, *only):
    return main(["site", str(folder), "--only", *(only or ["my*"])])


def test_every_link_is_relative_and_leads_to_a_file_and_all_is_stored_once(
    lessons, tmp_path, capsys
):
    site = tmp_path / "site"
    assert write(site) == 0
    pages = [path.read_text("utf-8") for path in site.glob("*.html")]
    links = {link for page in pages for link in re.findall(r'(?:href|src)="(?!data:)(.*?)"', page)}
    packs = {f"lab/{name}.js" for page in pages for name in re.findall(r'"pack": "(\w+)"', page)}
    assert len(pages) == 8 and all((site / unquote(link)).is_file() for link in links | packs)
    assert len(packs) == 4  # two runs, a view and a note, which both lessons share
    assert max(map(len, pages)) < 100_000 and not any(HOSTILE in page for page in pages)
    assert "Step 3 of my other has a note" in capsys.readouterr().err


def test_a_chosen_lesson_stays_under_its_own_heading():
    parts = {"a": "One", "b": "Two", "c": "", "d": ""}
    lessons = {name: Lesson(name, name, (), part) for name, part in parts.items()}
    chosen = chosen_from(lessons, ["d", "[ac].toml"])
    assert {name: each.part for name, each in chosen.items()} == {"a": "One", "c": "Two", "d": ""}


def test_writing_again_replaces_the_site_and_nothing_else(lessons, tmp_path):
    site = tmp_path / "site"
    assert write(site) == 0
    (site / "notes.pdf").write_text("mine")
    assert write(site, "my other.toml") == 0
    assert not list(site.glob("my #*")) and (site / "notes.pdf").read_text() == "mine"


def test_bad_input_is_refused_before_anything_is_written(lessons, tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    for folder, only, reason in [
        (tmp_path, "my*", "has other files"),
        (tmp_path / "index.html", "my*", "is a file"),
        (tmp_path / "no" / "site", "my*", "folder that exists"),
        (tmp_path / "site", "yours", "no lesson yours"),
    ]:
        assert write(folder, only) == 2 and reason in capsys.readouterr().err
    (lessons / "broken.toml").write_text("title = ")
    assert write(tmp_path / "site") == 2 and "broken.toml" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "lessons"]

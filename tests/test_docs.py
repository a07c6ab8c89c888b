"""The manual's examples run, and its tables say what the code declares."""

import re
from pathlib import Path

import numpy as np
import pytest

from core.data.picture_file import Picture
from core.data.reading import MatrixReading, RatingsReading, Reading
from core.options import declared
from core.running.run import Limits
from core.solvers import SOLVERS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE, MARK = ROOT / "docs" / "solvers.md", "python -m tests.test_docs -->\n"
TABLES = ROOT / "docs" / "tables.md"


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def described(field):
    default = "automatic" if field.default is None else str(field.default)
    return [f"`{field.name}`", field.allowed, default, field.option.help]


def reference():
    solvers = [
        [f"`{k.name}`", ", ".join(k.handles), str(k.usual_iterations), k.summary()] for k in SOLVERS
    ]
    options = {}
    for kind in SOLVERS:
        for field in declared(kind).values():
            if field.name != "rank":
                options.setdefault(tuple(described(field)), []).append(f"`{kind.name}`")
    header = ["Option", "Takes", "Default", "Meaning"]
    return (
        REFERENCE.read_text("utf-8").partition(MARK)[0]
        + MARK
        + table("The list", ["Name", "Works on", "Iteration limit", "Idea"], solvers)
        + table(
            "Options",
            [*header, "Solvers"],
            [[*row, ", ".join(names)] for row, names in options.items()],
        )
        + table("Limits", header, map(described, declared(Limits).values()))
    )


def reading_options():
    common = declared(Reading)
    text = TABLES.read_text("utf-8").partition(MARK)[0] + MARK
    kinds = {"any table": Reading, "matrices": MatrixReading, "ratings": RatingsReading}
    for what, kind in kinds.items():
        rows = [
            [f"`{name}`", field.option.label, field.allowed, field.option.help]
            for name, field in declared(kind).items()
            if kind is Reading or name not in common
        ]
        text += table(f"Options for {what}", ["Option", "On a page", "Takes", "Meaning"], rows)
    return text


def test_the_reference_tables_are_up_to_date():
    assert TABLES.read_text("utf-8") == reading_options()
    assert REFERENCE.read_text("utf-8") == reference()


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    image = rng.normal(0.5, 0.1, (40, 40))
    Picture.from_values(image).save(tmp_path / "noisy.jpg")
    lines = [f"u{n % 20},i{n % 11},{rng.integers(1, 6)}" for n in range(150)]
    (tmp_path / "ratings.csv").write_text("\n".join(["user,item,rating", *lines]))
    names = {"image": image, "mask": np.eye(40, dtype=bool)}
    for example in examples(page):
        exec(example.replace("lowrank_lab.core", "core"), names)
    assert len(names) > 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
    TABLES.write_text(reading_options(), "utf-8")

"""Random walks over every page. After each move, sidebar, address, run and download must agree."""

import io
import random
import time
from collections import Counter
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.catalogue import KINDS
from core.catalogue.scene_file import decode
from core.data.gallery import tartan
from core.data.picture_file import Picture
from core.experiments.papers.choice import PaperChoice
from core.experiments.sweeps.plan import Plan
from core.scenes import SolverScene
from core.scenes.matrices import TinyScene
from core.scenes.repair import Repair
from core.scenes.upload import Upload
from pages.shared.paths import PAGES
from tests.video.clips import small_clip

MOVES = "source", "upload", "tab", "keys", "back", "reload"
PATIENCE = 90  # seconds, for a busy machine
# Small, so that the walk's time goes on the page and not on the solvers.
STARTS = {
    "images": "picture=tartan&max_iter=3",
    "repair": "sigma=0&specks=false",
    "matrices": "matrix.rows=30&matrix.rank=2&max_iter=3&rivals=als",
    "thresholds": "max_iter=2&densities=2&repeats=1",
    "sensing": "max_iter=3&ratio=2.345",  # between two of the slider's steps
    "papers": "paper=svp&figure=3a",
}
SOURCES = {"thresholds": ["A picture", "Planted matrices: sampled entries"]}
READ_SIDEBAR = """sidebar => [...sidebar.querySelectorAll("[data-testid=stWidgetLabel]")]
  .map((label) => {
    const box = label.closest("[data-testid=stElementContainer]");
    const input = box.querySelector("input");
    const tags = [...box.querySelectorAll("[data-tag]")].map((tag) => tag.textContent);
    const value = box.querySelector("[data-testid=stMultiSelect]") ? tags.join("|")
      : input?.type === "checkbox" ? String(input.checked) : input?.value;
    return [label.textContent.trim(), value];
  })"""
READ_RUNS = """() => document.querySelector(".player")?.player?.timeline.lanes
  .map((lane) => [lane.label, lane.rows[0]?.observed_rmse])"""


def picture(number):
    return Upload(f"{number}.png", Picture(tartan()[: 40 + number, :60]).encode())


def clip(number):
    return Upload(f"{number}.gif", small_clip(number))


def ratings(number):
    lines = (f"u{n % 9},i{n % 7},{(n + number) % 5 + 1}\n" for n in range(63))
    return Upload(f"{number}.csv", "".join(["user,item,rating\n", *lines]).encode())


def counts(number):
    lines = (f"{a}{b},{n:02b},{n + number}\n" for a in "XYZ" for b in "XZ" for n in range(4))
    return Upload(f"{number}.csv", "".join(["setting,outcome,count\n", *lines]).encode())


def table(number, blanks=0.0):
    rng = np.random.default_rng(number)
    values = rng.normal(size=(24, 2)) @ rng.normal(size=(2, 6)) + rng.normal(0, 0.1, (24, 6))
    values[:, 1:][rng.random((24, 5)) < blanks] = np.nan
    text = pd.DataFrame(values).add_prefix(f"file {number} column ").to_csv(index=False)
    return Upload(f"{number}.csv", text.encode())


class Walker:
    def __init__(self, lab, page, rng):
        self.lab, self.name, self.rng, self.files = lab, page, rng, {}
        self.kind, self.uploads = (KINDS | {"papers": PaperChoice})[page], 0
        self.wanted = {}  # the settings that the last move must have led to
        lab.open(f"{page.title()}?{STARTS.get(page, 'max_iter=3')}", playing=False)
        self.first_entry = lab.page.evaluate("navigation.currentEntry.index")

    def address(self):
        query = parse_qs(urlsplit(self.lab.page.url).query, keep_blank_values=True)
        query.pop("mine", None)
        return {key: texts[0] if len(texts) == 1 else texts for key, texts in query.items()}

    def scene(self):
        return self.kind(self.address(), self.files)

    def choose(self, field, word):
        self.lab.choose(field.option.label, field.labels[word])
        self.wanted = {field.name: word}

    def source(self):
        form = self.scene().form
        field = next(iter(form.fields.values()))
        if field.labels:
            labels = SOURCES.get(self.name, field.labels.values())
            words = [word for word, label in field.labels.items() if label in labels]
            others = [word for word in words if word != form.values[field.name]]
            self.choose(field, self.rng.choice(others))

    def upload(self):
        for _ in range(2):  # Thresholds has two steps to an uploader
            for field in list(self.scene().form.fields.values())[:4]:
                own = {"upload", "table"} & set(field.words)
                if own and not own & {self.address().get(field.name)}:
                    self.choose(field, own.pop())
                    self.check()
                    break
                if field.name == "subject" and self.address()["subject"] != "images":
                    self.choose(field, "images")
                    self.check()
                    break
        role = "picture" if self.name == "thresholds" else next(iter(self.kind.uploads))
        self.uploads += 1
        makers = {"picture": picture, "ratings": ratings, "movielens": ratings, "clip": clip}
        makers["counts"] = counts
        make = makers.get(role, lambda n: table(n, 0.0 if self.name == "regression" else 0.2))
        file = self.files[role] = make(self.uploads)
        belonging = ("predictors", "responses")
        self.wanted = {k: v for k, v in self.scene().form.values.items() if k not in belonging}
        self.lab.upload(file.name, file.data)

    def tab(self):
        tabs = self.lab.page.get_by_test_id("stButtonGroup").first.locator("button")
        if names := [name for name in tabs.all_inner_texts() if "filters" not in name]:
            self.wanted = self.scene().form.values
            self.lab.details(self.rng.choice(names))

    def keys(self):
        """Twelve presses, each before the server can have answered the last."""
        form, sidebar = self.scene().form, self.lab.sidebar
        for field in self.rng.sample(list(form.fields.values()), len(form.fields)):
            slider = sidebar.get_by_role("slider", name=field.option.label, exact=True)
            if field.number is float and slider.count() == 1 and slider.is_visible():
                step, value = float(slider.get_attribute("step")), form.values[field.name]
                way = 1 if value + 12 * step <= field.option.high else -1
                for _ in range(12):
                    slider.press("ArrowRight" if way > 0 else "ArrowLeft")
                    self.lab.page.wait_for_timeout(self.rng.choice([0, 40, 230]))
                self.wanted = {field.name: pytest.approx(value + 12 * way * step)}
                return

    def back(self):
        index = self.lab.page.evaluate("navigation.currentEntry.index")
        if index > self.first_entry:
            before = self.lab.page.evaluate(f"navigation.entries()[{index - 1}].url")
            given = {k: v[0] for k, v in parse_qs(urlsplit(before).query).items() if len(v) == 1}
            values = self.kind(given, self.files).form.values
            kept = given.keys() & values.keys() - {"predictors", "responses"}
            self.wanted = {key: values[key] for key in kept}
            self.lab.page.go_back()

    def reload(self):
        self.wanted = self.scene().form.values
        self.lab.page.reload()

    def check(self):
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self.lab.settle()
                return self.check_screen(self.scene())
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                self.lab.page.wait_for_timeout(200)

    def check_screen(self, scene):
        form = scene.form
        assert not form.complaints() and form.as_link().keys() <= self.address().keys()
        assert {key: form.values.get(key) for key in self.wanted} == self.wanted
        self.check_sidebar(scene)
        try:
            self.check_run(scene)
        except InputError as error:
            assert str(error) in self.lab.alert.all_inner_texts()
        else:
            return scene

    def check_sidebar(self, scene):
        def canonical(text):
            try:
                return f"{float(text):.6g}"
            except (TypeError, ValueError):
                return text

        def as_shown(field, value):
            labels = field.labels or {}
            if field.many:
                return "|".join(labels[word] for word in value)
            if field.number is bool:
                words = {None: "Tell from the data", True: "Yes", False: "No"}
                return words[value] if field.optional else str(value).lower()
            return "" if value is None else canonical(labels.get(value, value))

        fields, values = scene.form.fields, scene.form.values
        true = Counter((f.option.label, as_shown(f, values[key])) for key, f in fields.items())
        labels = {label for label, _ in true}
        read = self.lab.sidebar.evaluate(READ_SIDEBAR)
        shown = Counter((label, canonical(value)) for label, value in read if label in labels)
        assert shown and not shown - true, shown - true

    def check_run(self, scene):
        page = self.lab.page
        if isinstance(scene, TinyScene):
            titles = page.locator(".figure .gtitle").all_text_contents()
            assert f"3. Projection to rank {scene.rank}: all cells move" in titles
        elif isinstance(scene, SolverScene):
            runs = scene.runs()
            first = [
                run.advance() and run.result_record()["observed_rmse"] for run in runs.values()
            ]
            expected = [[label, pytest.approx(x)] for label, x in zip(runs, first, strict=True)]
            assert page.evaluate(READ_RUNS) == expected
        elif isinstance(scene, Plan):
            assert scene.scene.problem
            assert page.get_by_text(f"About {scene.expected_trials:,} trials").count()
        elif isinstance(scene, Repair):
            size = page.evaluate("document.querySelector('.repair canvas')?.latest?.size")
            assert size == list(scene.given.size)
        else:
            assert page.get_by_text(f"{scene.figure.title}. {scene.figure.about}").count()

    def check_download(self, scene):
        lab = self.lab
        if isinstance(scene, PaperChoice):
            assert scene.figure.y in pd.read_csv(io.BytesIO(lab.download("Export CSV")))
        elif not isinstance(scene, TinyScene):
            if isinstance(scene, SolverScene):
                lab.details("Take it away")
            saved = decode(lab.download("Scene file"))
            assert saved.settings == scene.form.values
            for role, file in (self.files if isinstance(scene, Repair) else scene.used).items():
                assert saved.files[role].digest == file.digest


@pytest.mark.parametrize("page", PAGES)
def test_sidebar_address_run_and_download_agree_after_every_move(lab, page, seed=0):
    rng = random.Random(f"{page} {seed}")
    walker, moves = Walker(lab, page, rng), [*MOVES, "source", "upload"]
    rng.shuffle(moves)
    walker.check()
    for done, move in enumerate(moves, start=1):
        try:
            walker.wanted = {}
            getattr(walker, move)()
            if scene := walker.check():
                walker.check_download(scene)
                assert walker.check().identity == scene.identity
        except Exception as error:
            error.add_note(f"After {', '.join(moves[:done])}: {lab.page.url}")
            raise

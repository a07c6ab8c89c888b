"""Pinning a run: its link, its words and its memory."""

import pytest

from core.capacity import ALONE
from core.display.comparison import differences
from core.scenes.matrices import MatrixScene
from core.scenes.upload import Upload
from pages.shared.state.desk import Desk
from pages.shared.state.settings import Settings
from pages.shared.ui.player_view import pinned_playback, playback_of
from tests.pages.test_playback import finished

SMALL = {"matrix.rows": 30, "rivals": [], "max_iter": 3}
TABLES = [Upload("t.csv", f"a,b\n1,2\n2,\n3,{last}\n".encode()) for last in (6, 7)]


def link_of(settings):
    link = settings.link(settings.read(MatrixScene, ALONE).form)
    return {key: texts[0] if len(texts) == 1 else texts for key, texts in link.items()}


def both_scenes(settings):
    pin = settings.pin
    return MatrixScene(pin.chosen, pin.files), settings.read(MatrixScene, ALONE)


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({"matrix.spikiness": 1.5}, {"matrix.spikiness": 0}, ["Spikiness: 1.5 → 0"]),
        ({}, {"max_iter": 7}, ["Iteration limit: automatic → 7"]),
        ({"rivals": []}, {"rivals": ["als", "svt"]}, ["Race against: none → ALS, SVT"]),
        ({}, {"matrix.rows": 50}, ["Rows: 200 → 50", "Columns: 200 → 50"]),
        (
            {"svp.step": "paper"},
            {"solver": "niht"},
            ["Algorithm: SVP → NIHT", "Step of SVP: paper (pinned)"],
        ),
        ({}, {}, []),
    ],
)
def test_a_link_gives_both_runs_and_what_differs_is_said(before, after, words):
    settings, opened = Settings(MatrixScene, dict(before)), Settings(MatrixScene)
    settings.pin_run()
    for key, value in after.items():
        settings.choose(key, value)
    opened.open(link_of(settings))
    assert [s.identity for s in both_scenes(opened)] == [s.identity for s in both_scenes(settings)]
    assert differences(*both_scenes(opened)) == words
    assert not opened.complaints


def test_a_pin_keeps_its_own_file_through_a_reload_and_gives_it_to_nobody_else():
    settings = Settings(MatrixScene, {"data": "upload"}, {"table": TABLES[0]})
    settings.pin_run()
    settings.put("table", TABLES[1])
    reloaded, stranger = settings.copy(), Settings(MatrixScene)
    reloaded.revisit(link_of(settings), settings.files_stamp)
    stranger.open(link_of(settings))
    assert reloaded.pin.files == {"table": TABLES[0]} and stranger.pin is None
    scenes = both_scenes(reloaded)
    assert all(scene.problem.shape == (3, 2) for scene in scenes)
    assert differences(*scenes) == ["File: t.csv → another of that name"]


def test_the_defaults_can_be_compared_with_and_a_lessons_change_pins_its_step():
    settings = Settings(MatrixScene, {"seed": 4})
    settings.pin_run()
    settings.switch_to({})
    assert differences(*both_scenes(settings)) == ["Seed: 4 → 0"]
    settings.open({"lesson": "04-incoherence"})
    assert settings.pin is None
    settings.try_change(0)
    assert differences(*both_scenes(settings)) == ["Spikiness: 1.5 → 0"]
    settings.switch_to({})
    assert settings.pin is None


def test_a_links_impossible_pin_is_complained_of():
    settings = Settings(MatrixScene)
    settings.open({"pin.matrix.spikiness": "99", "pin.spikes": "1"})
    settings.read(MatrixScene, ALONE)
    assert "matrix.spikiness must be" in settings.complaints[0]
    assert "do not apply here: spikes" in settings.complaints[0]


def test_only_the_pinned_run_and_the_present_one_are_kept():
    desk = Desk("", "", ALONE)
    settings = desk.settings(MatrixScene)
    settings.open(SMALL)

    def show():
        pinned = pinned_playback(desk, settings)
        playback = finished(playback_of(desk, "matrices", settings.read(MatrixScene, ALONE)))
        return pinned and pinned.id, playback.id

    for seed in range(1, 4):
        _, shown = show()
        settings.pin_run()
        settings.choose("seed", seed)
        assert show()[0] == shown  # the very run, which is not solved again
        assert [work.scene.seed for _, work in desk.works.values()] == [seed - 1, seed]
    settings.unpin()
    assert show()[0] is None and list(desk.works) == ["matrices"]

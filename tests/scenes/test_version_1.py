"""Scenes as version 0.1.0 saved them. Between them they have every setting that it had."""

import json
from pathlib import Path

import pytest

from core.catalogue import KINDS
from core.catalogue.scene_file import SavedScene, decode
from core.scenes.upload import Upload

LINES = Path(__file__).with_name("version-1-settings.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("old", [*map(json.loads, LINES)], ids=lambda old: old["page"])
def test_a_scene_file_and_its_link_open_with_every_setting(old):
    page, settings = old["page"], old["settings"]
    files = {role: Upload(role, text.encode()) for role, text in old["files"].items()}
    values = decode(SavedScene(page, settings, files).encode()).open().form.values
    assert {key: values[key] for key in settings} == settings
    link = {
        key: v if isinstance(v, list) else str(v) for key, v in settings.items() if v is not None
    }
    assert not KINDS[page](link, files).form.complaints()

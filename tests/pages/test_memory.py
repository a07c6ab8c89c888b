import gc
import time
import weakref
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from core.scenes import SCENES
from pages.shared import housekeeping
from pages.shared.page import PAGES, ROOT


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("page", SCENES)
def test_a_replaced_run_is_freed_without_the_garbage_collector(page, no_collector, monkeypatch):
    # AppTest never clears out an earlier rerun's downloads, as the server does.
    monkeypatch.setattr("streamlit.download_button", lambda *_, **__: None)
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(PAGES[page])
    app.query_params["max_iter"] = "2"
    first = weakref.ref(app.run().session_state["playbacks"][page].scene)
    app.number_input(f"{page} seed").set_value(1).run()
    assert not app.exception
    for _ in range(600):  # its worker may be in the middle of a step
        if first() is not None:
            time.sleep(0.05)
    assert first() is None


def test_abandoned_sessions_make_room_and_those_with_uploads_go_last(monkeypatch):
    sessions = {"upload": True, "watched": False, **dict.fromkeys("abcde", False)}
    monkeypatch.setattr(housekeeping, "_sessions", sessions)
    closed = []
    server = SimpleNamespace(is_active_session="watched".__eq__, close_session=closed.append)
    housekeeping._close_abandoned(server)
    assert closed == ["a", "b"] and list(sessions) == ["upload", "watched", "c", "d", "e"]

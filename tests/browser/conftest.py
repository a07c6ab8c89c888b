import os

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, chromium, serve
from tests.browser.lab import Lab

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    # MovieLens is looked for on a closed local port, as if offline.
    places = {
        "LOWRANK_LAB_CACHE": str(tmp_path_factory.mktemp("cache")),
        "LOWRANK_LAB_MOVIELENS": "http://127.0.0.1:1",
    }
    with serve(**places) as server:
        yield server


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that Streamlit's scripts are cached. Each tab is still a session of its own."""
    return browser.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture
def lab(context, server):
    """A tab. The test fails if it meets an exception or asks anything of the network."""
    logged, lab = len(server.log()), Lab(context.new_page(), server.url)
    yield lab
    exceptions = lab.page.locator("[data-testid=stException]").all_inner_texts()
    lab.page.close()
    assert not exceptions and not lab.faults
    assert "Traceback" not in server.log()[logged:], server.log()[logged:]

"""Comparing two runs, presenting, and small screens."""

from playwright.sync_api import expect

GHOST_ENDS_AT = """end => document.querySelector('.plot.wide > div').data
  ?.some(trace => trace.name === 'Pinned' && trace.x.at(-1) === end)"""


def test_a_pinned_run_stays_beside_the_next_until_it_is_unpinned(lab):
    lab.open("Matrices?rivals=&matrix.rows=60&matrix.spikiness=1.5&max_iter=9")
    lab.finish()
    lab.player.evaluate("root => { window.first = root.player; window.root = root }")
    lab.press("Pin")
    lab.shows("Now change a setting")
    assert lab.page.evaluate("window.root.player === window.first")

    lab.page.get_by_role("slider", name="Spikiness").press("Home")
    expect(lab.page.locator(".changes")).to_have_text("Spikiness: 1.5 → 0.")
    lab.finish()
    lab.page.wait_for_function(GHOST_ENDS_AT, arg=9)
    expect(lab.page.locator(".side.before")).to_have_text("Pinned: SVP, iteration 9")
    for part in (".pinned .main canvas", ".stage > .main canvas", ".bar", ".plot.wide"):
        expect(lab.page.locator(f".player {part}")).to_be_in_viewport(ratio=1)
    assert lab.page.evaluate("window.root.player.pinned.show.id === window.first.show.id")
    lab.page.locator(".scrub").fill("0")
    expect(lab.page.locator(".side.before")).to_have_text("Pinned: SVP, iteration 1")

    lab.player.evaluate("root => { window.second = root.player }")
    lab.press("Unpin")
    expect(lab.page.locator(".pinned canvas")).to_have_count(0)
    lab.page.wait_for_function(f"end => !({GHOST_ENDS_AT})(end)", arg=9)
    assert lab.page.evaluate("window.root.isConnected && window.root.player === window.second")

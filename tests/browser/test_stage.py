"""Comparing two runs, presenting, and small screens."""

import re

from playwright.sync_api import expect

LARGEST_CHART = "document.querySelector('.plot.wide > div')"
GHOST_ENDS_AT = f"""end => {LARGEST_CHART}.data
  ?.some(trace => trace.name === 'Pinned' && trace.x.at(-1) === end)"""

RANGES_OF_A_FLAT_CURVE = """async root => {
  const folder = new URL(root.player.show.script, document.baseURI);
  const { draw } = await import(new URL("plotting.js", folder));
  return ["linear", "log"].map(type => {
    const plot = document.createElement("div");
    const layout = { xaxis: {}, yaxis: { type }, width: 400, height: 300 };
    draw(plot, [{ x: [1, 2], y: [89.44267, 89.44272] }], layout, "black");
    return plot.layout.yaxis.range.map(end => (type === "log" ? 10 ** end : end));
  });
}"""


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


def test_presenting_has_large_type_no_sidebar_and_the_named_chart_largest(lab):
    lab.open("Matrices?rivals=&matrix.rows=60&sampling.density=0.8&chart=spectrum&present=true")
    lab.finish()
    expect(lab.sidebar).to_be_hidden()
    expect(lab.page.locator(".plot.wide .ytitle")).to_have_text("Singular value")
    expect(lab.page.locator(".plot.wide .ytitle")).to_have_css("font-size", re.compile(r"^1[6-9]"))
    for part in (".main canvas", ".bar", ".plot.wide"):
        expect(lab.page.locator(f".player {part}")).to_be_in_viewport(ratio=1)
    # All five singular values are equal but for rounding, which the axis must not magnify.
    lab.page.wait_for_function(
        f"{LARGEST_CHART}.data[0].y.every(y => Math.abs(y - 26.8328) < 1e-2)"
    )
    low, high = lab.page.evaluate(f"{LARGEST_CHART}.layout.yaxis.range")
    assert 10**low < 10 and 10**high > 27
    assert all(a < 89 and b > 90 for a, b in lab.player.evaluate(RANGES_OF_A_FLAT_CURVE))

    lab.page.get_by_label("Settings", exact=True).check()
    expect(lab.sidebar).to_be_visible()
    lab.player.evaluate("root => { window.first = root.player }")
    lab.press("Stop presenting")
    expect(lab.page.locator(".plot:visible")).to_have_count(2)
    expect(lab.page).not_to_have_url(re.compile("present="))
    assert lab.player.evaluate("root => root.player === window.first")


def test_a_phone_has_picture_play_lessons_and_upload_in_sight_and_scrolls_over_charts(lab):
    lab.page.set_viewport_size({"width": 375, "height": 667})
    touch = lab.page.context.new_cdp_session(lab.page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    lab.open("Matrices?rivals=&matrix.rows=60&max_iter=9")
    lab.finish()
    for name in ("Replay", "Lessons", "Upload a table"):
        expect(lab.page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    expect(lab.page.locator(".main canvas")).to_be_in_viewport(ratio=1)

    lab.page.wait_for_function(f"{LARGEST_CHART}.data?.[0]?.x.length === 9")
    chart = lab.page.locator(".plot.wide .nsewdrag")
    chart.evaluate("node => node.scrollIntoView({ block: 'center' })")
    box = chart.bounding_box()
    x, y = box["x"] + 40, box["y"] + 20
    for kind, moved in [("Start", 0), *(("Move", 20 * step) for step in range(1, 6))]:
        points = [{"x": x + moved / 3, "y": y + moved}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    lab.page.wait_for_function(
        f"{LARGEST_CHART}.querySelector('.nsewdrag').getBoundingClientRect().y > {box['y'] + 40}"
    )
    assert lab.page.evaluate(f"{LARGEST_CHART}.layout.xaxis.autorange")

    lab.page.get_by_role("button", name="Upload a table").click()
    lab.upload("mine.csv", b"a,b,c\n1,2,3\n2,,6\n3,6,9\n4,8,\n")
    expect(lab.page.locator(".filled-grid .fill")).to_have_count(2)

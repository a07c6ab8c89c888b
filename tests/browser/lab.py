"""Driving the app as a user would."""

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

ITERATE = ".player[data-iteration]:not([data-iteration='0'])"
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
SHOWS_THE_END = """() => {
  const { player, dataset } = document.querySelector(".player") ?? {};
  const asked = dataset?.state === "ended" && player.shownKey === player.wanted().key;
  return asked && Number(dataset.iteration) === player.frame?.iteration;
}"""


class Lab:
    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.faults.append(f"{error}\n{error.stack}"))
        page.on("request", self._note_outside)
        self.player, self.status = page.locator(".player"), page.locator(".player .status")
        self.alert, self.sidebar = page.locator(".notice.error"), page.get_by_test_id("stSidebar")

    def _note_outside(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.faults.append(f"asked for {request.url}")

    def open(self, address, playing=True):
        self.page.goto(f"{self.url}/{address}")
        if playing:
            self.page.wait_for_selector(ITERATE)

    def finish(self):
        self.page.wait_for_selector(ITERATE)
        self.page.select_option(".speed", label="As solved")
        self.page.wait_for_function(SHOWS_THE_END)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def details(self, name):
        tab = self.page.get_by_test_id("stButtonGroup").get_by_role("radio", name=name, exact=True)
        if not tab.is_checked():  # a second click would close it
            tab.click()

    def choose(self, label, option):
        """Any scroll closes the list, our own to reach the box included, and typing opens it."""
        box = self.page.get_by_role("combobox", name=label).first
        entry = self.page.get_by_role("option", name=option, exact=True)
        box.wait_for()
        self.settle()
        box.click()
        self.page.evaluate(NEXT_FRAME)  # scrolling is announced a frame late
        for last in False, False, True:
            box.clear()
            box.fill(option)
            try:
                entry.click(timeout=15_000)
                break
            except PlaywrightTimeout:
                if last or box.get_attribute("aria-expanded") == "true":
                    raise

    def settle(self):
        """Wait for the rerun to end: until then a replaced widget lingers, hidden."""
        self.page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning]")

    def upload(self, name, data, place=0):
        self.settle()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.page.locator("input[type=file]").nth(place).set_input_files(file)

    def replace(self, name, data, place=0):
        """Upload, and wait until the page has taken the file."""
        self.upload(name, data, place)
        expect(self.page.get_by_test_id("stText").get_by_text(name, exact=True)).to_be_attached()
        self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path().read_bytes()

    def shows(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def shown(self):
        return int(self.player.get_attribute("data-iteration"))

    def solved(self):
        return self.player.evaluate("root => root.player.timeline.frontier")

    def rows(self):
        return self.player.evaluate("root => root.player.timeline.lanes[0].rows")

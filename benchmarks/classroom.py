"""Thirty students on one class server, on loopback, for ten minutes.

Each does what a browser does: opens a page with a new seed, plays it to the end or for 40 seconds,
takes a download every other time, looks for up to 10 more seconds, and moves on, every third time
by a link that starts a new session. One more runs threshold sweeps all the while, and another
uploads files at and beyond the limits.
"""

import asyncio
import io
import json
import math
import random
import sys
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from itertools import count, cycle, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests
from PIL import Image
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from core.capacity import CLASS
from core.data.gallery import built_in

from .serving import Server, serve

STUDENTS, SECONDS, LONGEST_LOOK, PAUSE = 30, 600, 40, 10
DOWNLOADS = ["Web page, HTML", "Scene file", "Animation, GIF", "Curves, CSV", "Python for this run"]
VISITS = [
    ("Images", ""),
    ("Images", "solver=svp"),
    ("Images", "picture=tartan&noise=none"),
    ("Images", "picture=astronaut&solver=als&rank=20"),
    ("Images", "sampling=everything&noise.level=50&solver=gibbs"),
    ("Matrices", ""),
    ("Matrices", "solver=gibbs&rivals=vb&find_rank=true&noise=gaussian"),
    ("Ratings", ""),
    ("Sensing", ""),
    ("Regression", ""),
]


class Tally:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.waits: dict[str, list[float]] = {"frames": [], "pages": [], "downloads": []}
        self.events = Counter[str]()
        self.longest_stall = 0.0
        self.gigabytes: list[float] = []

    @property
    def open(self) -> bool:
        return time.monotonic() < self.deadline


class Tab:
    def __init__(self, url: str, socket: ClientConnection, tally: Tally) -> None:
        self.url, self.socket, self.tally = url, socket, tally
        self.line = requests.Session()
        self.line.trust_env = False  # no proxy comes between a student and loopback
        self.page = self.query = self.fragment = ""
        self.interval = 1.0  # at which the server has asked for the fragment to be rerun
        self.show: dict[str, Any] = {}  # what the player was told
        self.session = self.uploader = self.start_button = self.tabs = ""
        self.buttons: dict[str, tuple[str, Any]] = {}  # each download's id and data, by its label
        self.reached: list[int] = []  # by each run, when the student stopped watching

    async def open(self, page: str, query: str) -> None:
        self.page, self.query, self.show = page, query, {}
        self.uploader = self.start_button = ""
        self.line.close()  # the server drops an idle one, and only a browser would try again
        await self.rerun(whole=True)
        self.tally.events["pages opened"] += 1
        if self.start_button:  # a sweep that is likely to be long waits for it
            message = BackMsg()
            message.rerun_script.widget_states.widgets.add(id=self.start_button, trigger_value=True)
            await self.rerun(whole=True, message=message)
            self.tally.events["long sweeps started"] += 1

    async def upload(self, data: bytes) -> None:
        """Put a file in the page's first uploader."""
        message, name = BackMsg(), uuid.uuid4().hex
        await asyncio.to_thread(self.line.get, f"{self.url}/_stcore/health")  # sets the cookie
        token = {"X-Xsrftoken": str(self.line.cookies["_streamlit_xsrf"])}
        response = await asyncio.to_thread(
            self.line.put,
            f"{self.url}/_stcore/upload_file/{self.session}/{name}",
            files={"file": (name, data)},
            headers=token,
        )
        fits = len(data) < CLASS.upload_megabytes * 10**6
        self.tally.events["uploads taken" if response.ok else "uploads refused"] += 1
        self.tally.events["errors"] += response.ok != fits
        if response.ok:
            widget = message.rerun_script.widget_states.widgets.add(id=self.uploader)
            widget.file_uploader_state_value.uploaded_file_info.add(name=name, file_id=name)
            await self.rerun(whole=True, message=message)
            await self.play()
            await asyncio.to_thread(  # as a browser does when its uploader goes
                self.line.delete, response.url, headers=token
            )

    async def download(self, label: str) -> None:
        """Open "Take it away", press this button, and fetch its file."""
        message, press = BackMsg(), uuid.uuid4().hex
        widgets = message.rerun_script.widget_states.widgets
        widgets.add(id=self.tabs).string_array_value.data.append("Take it away")
        await self.rerun(whole=True, message=message)
        shown = {"id": self.show["id"], "lane": 0, "iteration": self.reached[0]}
        ask = {"id": press, "shown": shown | {"reached": self.reached}}
        widgets.add(id=self.buttons[label][0], json_value=json.dumps({"ask": ask}))
        await self.rerun(whole=True, message=message, kind="downloads")
        answer = self.buttons[label][1]["answer"]
        if answer["to"] != press or "address" not in answer:
            raise RuntimeError(f"{label} on {self.page}?{self.query} gave {answer}")
        self.line.close()
        file = await asyncio.to_thread(self.line.get, f"{self.url}/{answer['address']}")
        self.tally.events["downloads" if file.ok and file.content else "errors"] += 1

    async def rerun(
        self, *, whole: bool, message: BackMsg | None = None, kind: str = "pages"
    ) -> None:
        message, started = message or BackMsg(), time.perf_counter()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.fragment_id = "" if whole else self.fragment
        await self.socket.send(message.SerializeToString())
        while not self._take(await asyncio.wait_for(self.socket.recv(), 60)):
            pass
        self.tally.waits[kind].append(time.perf_counter() - started)

    def _take(self, data: Any) -> bool:
        """Note a message from the server, and say whether it ends the reply."""
        message = ForwardMsg.FromString(data)
        element = message.delta.new_element
        notice = element.html.body
        if element.HasField("exception") or ("notice error" in notice and "to begin" not in notice):
            self.tally.events["errors"] += 1
        self.session = self.session or message.new_session.initialize.session_id
        self.uploader = self.uploader or element.file_uploader.id
        if element.button.label == "Start":
            self.start_button = element.button.id
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        if message.HasField("auto_rerun"):
            self.fragment = message.auto_rerun.fragment_id
            self.interval = message.auto_rerun.interval
        if element.bidi_component.component_name == "player":
            self.show = json.loads(element.bidi_component.json)
        if element.bidi_component.component_name == "download":
            data = json.loads(element.bidi_component.json)
            self.buttons[data["label"]] = element.bidi_component.id, data
        if element.button_group.label == "More":
            self.tabs = element.button_group.id
        early = ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if message.script_finished == early:
            self.fragment = ""
        return bool(message.HasField("script_finished")) and message.script_finished != early

    def _ask(self, request: dict[str, Any]) -> Any:
        started = time.perf_counter()
        response = self.line.post(
            f"{self.url}/lab/play/{self.show['id']}", json=request, timeout=60
        )
        self.tally.waits["frames"].append(time.perf_counter() - started)
        return response.json()

    async def play(self) -> None:
        show, position = self.show, 1.0
        have, running = [0] * len(show["lanes"]), True
        self.reached = have
        began = advanced = time.monotonic()
        while self.tally.open and time.monotonic() < began + LONGEST_LOOK:
            asked, iteration = time.monotonic(), int(position)
            want = {"lane": 0, "iteration": iteration, "main": "estimate", "key": ""}
            request = {"playing": running, "want": want, "have": have, "until": 0, "goOn": 0}
            reply = await asyncio.to_thread(self._ask, request | {"axis": "iteration"})
            for index, lane in enumerate(reply["lanes"]):
                if lane["rows"]:
                    have[index], advanced = lane["rows"][-1]["iteration"], time.monotonic()
                self.tally.events["errors"] += lane["status"] == "failed"
            if running:
                self.tally.longest_stall = max(
                    self.tally.longest_stall, time.monotonic() - advanced
                )
            running = any(lane["status"] == "running" for lane in reply["lanes"])
            if not running and position >= max(have):
                self.tally.events["runs played to the end"] += 1
                return
            await asyncio.sleep(max(0, asked + reply["rest"] / 1000 - time.monotonic()))
            pace = max(4, 0.8 * position) * (time.monotonic() - asked)
            position = max(1, min(position + pace, max(have)))


@asynccontextmanager
async def new_tab(server: Server, tally: Tally) -> AsyncIterator[Tab]:
    address = f"ws{server.url[4:]}/_stcore/stream"
    async with connect(address, max_size=None, compression=None) as socket:
        yield Tab(server.url, socket, tally)


async def attend(server: Server, tally: Tally, number: int) -> None:
    choices = random.Random(number)
    await asyncio.sleep(choices.uniform(0, PAUSE))
    while tally.open:
        async with new_tab(server, tally) as tab:
            for page, query in choices.choices(VISITS, k=3):
                if tally.open:
                    await tab.open(page, f"{query}&seed={choices.randrange(10**6)}")
                    await tab.play()
                    if tally.open and choices.random() < 0.5:
                        await tab.download(choices.choice(DOWNLOADS))
                    await asyncio.sleep(choices.uniform(0, PAUSE))


async def sweep(server: Server, tally: Tally) -> None:
    async with new_tab(server, tally) as tab:
        for seed in takewhile(lambda _: tally.open, count()):
            await tab.open("Thresholds", f"seed={seed}")
            while tab.fragment and tally.open:
                await tab.rerun(whole=False)
                await asyncio.sleep(tab.interval)


def large_files() -> list[tuple[str, str, bytes]]:
    """A picture and ratings as large as a class allows, and a file of five times the limit."""
    side, picture = math.isqrt(CLASS.file_pixels), io.BytesIO()
    Image.fromarray(built_in("coffee").tones).resize((side, side)).save(picture, "JPEG", quality=98)
    stars = np.random.default_rng(0).integers(1, 6, CLASS.values)
    lines = (f"u{n // 100},i{n * 7 % 3001},{star}\n" for n, star in enumerate(stars))
    return [
        ("Images", "picture=upload", picture.getvalue()),
        ("Ratings", "data=upload", "".join(lines).encode()),
        ("Images", "picture=upload", bytes(5 * CLASS.upload_megabytes * 10**6)),
    ]


async def upload(server: Server, tally: Tally, files: list[tuple[str, str, bytes]]) -> None:
    async with new_tab(server, tally) as tab:
        for page, query, data in takewhile(lambda _: tally.open, cycle(files)):
            await tab.open(page, query)
            await tab.upload(data)
            await asyncio.sleep(PAUSE / 2)


async def weigh(server: Server, tally: Tally) -> None:
    process = psutil.Process(server.process.pid)
    while tally.open:
        family = [process, *process.children(recursive=True)]
        # Proportional sizes count a library that the processes share once.
        sizes = await asyncio.gather(*(asyncio.to_thread(each.memory_full_info) for each in family))
        tally.gigabytes.append(sum(getattr(size, "pss", size.rss) for size in sizes) / 1e9)
        await asyncio.sleep(2)


async def hold_class(server: Server, students: int, seconds: float) -> Tally:
    files, tally = large_files(), Tally(seconds)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * students))
    await asyncio.gather(
        weigh(server, tally),
        sweep(server, tally),
        upload(server, tally, files),
        *(attend(server, tally, number) for number in range(students)),
    )
    return tally


def main(data: Path | None = None, peers: Path | None = None, seconds: float = SECONDS) -> None:
    with serve("--class", "--server.address=127.0.0.1") as server:
        try:
            tally = asyncio.run(hold_class(server, STUDENTS, seconds))
        except Exception as error:
            error.add_note(f"The server's exit code is {server.process.poll()}.\n{server.log()}")
            raise
        errors = tally.events.pop("errors", 0) + server.log().count("Traceback")
    print(f"{STUDENTS} students, {seconds:.0f} s: {errors} errors, {dict(tally.events)}")
    for name, waits in {
        "all": [w for each in tally.waits.values() for w in each],
        **tally.waits,
    }.items():
        median, slow = 1000 * np.percentile(waits, [50, 95])
        print(
            f"  {name}: {len(waits):,} requests, median {median:.0f} ms, 95% within {slow:.0f} ms"
        )
    print(f"  the longest that a run went without a step: {tally.longest_stall:.1f} s")
    peaks = [f"{part.max():.2f}" for part in np.array_split(np.array(tally.gigabytes), 5)]
    print(
        f"  peak memory in each fifth of the time, with the sweep's worker: {', '.join(peaks)} GB"
    )


if __name__ == "__main__":
    main(seconds=float(sys.argv[1]) if sys.argv[1:] else SECONDS)

"""Thirty students on one class server, on loopback, for ten minutes.

Each does what a browser does: opens a page with a new seed, plays it to the end or for 40 seconds,
looks for up to 10 more, and moves on. One more runs threshold sweeps all the while.
"""

import asyncio
import json
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from .serving import Server, serve

STUDENTS, SECONDS, LONGEST_LOOK, PAUSE = 30, 600, 40, 10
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
        self.waits: dict[str, list[float]] = {"frames": [], "pages": []}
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

    async def rerun(self, *, whole: bool) -> None:
        message, started = BackMsg(), time.perf_counter()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.fragment_id = "" if whole else self.fragment
        await self.socket.send(message.SerializeToString())
        while not self._take(await asyncio.wait_for(self.socket.recv(), 60)):
            pass
        self.tally.waits["pages"].append(time.perf_counter() - started)

    def _take(self, data: Any) -> bool:
        """Note a message from the server, and say whether it ends the reply."""
        message = ForwardMsg.FromString(data)
        element = message.delta.new_element
        if element.HasField("exception") or "notice error" in element.html.body:
            self.tally.events["errors"] += 1
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        if message.HasField("auto_rerun"):
            self.fragment = message.auto_rerun.fragment_id
            self.interval = message.auto_rerun.interval
        if element.bidi_component.component_name == "player":
            self.show = json.loads(element.bidi_component.json)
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


async def attend(server: Server, tally: Tally, number: int) -> None:
    """Student 0 is the one who sweeps."""
    choices = random.Random(number)
    await asyncio.sleep(choices.uniform(0, PAUSE))
    async with connect(
        f"ws{server.url[4:]}/_stcore/stream", max_size=None, compression=None
    ) as socket:
        tab = Tab(server.url, socket, tally)
        while tally.open:
            tab.page, query = choices.choice(VISITS) if number else ("Thresholds", "")
            tab.query = f"{query}&seed={choices.randrange(10**6)}"
            await tab.rerun(whole=True)
            tally.events["runs opened"] += 1
            if number:
                await tab.play()
                await asyncio.sleep(choices.uniform(0, PAUSE))
            while not number and tab.fragment and tally.open:
                await tab.rerun(whole=False)
                await asyncio.sleep(tab.interval)


async def weigh(server: Server, tally: Tally) -> None:
    process = psutil.Process(server.process.pid)
    while tally.open:
        family = [process, *process.children(recursive=True)]
        # Proportional sizes count a library that the processes share once.
        sizes = await asyncio.gather(*(asyncio.to_thread(each.memory_full_info) for each in family))
        tally.gigabytes.append(sum(getattr(size, "pss", size.rss) for size in sizes) / 1e9)
        await asyncio.sleep(2)


async def hold_class(server: Server, students: int, seconds: float) -> Tally:
    tally = Tally(seconds)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(students))
    await asyncio.gather(
        weigh(server, tally), *(attend(server, tally, n) for n in range(students + 1))
    )
    return tally


def main(data: Path | None = None, peers: Path | None = None, seconds: float = SECONDS) -> None:
    with serve("--class", "--server.address=127.0.0.1") as server:
        tally = asyncio.run(hold_class(server, STUDENTS, seconds))
        errors = tally.events.pop("errors", 0) + server.log().count("Traceback")
    print(f"{STUDENTS} students, a sweep, {seconds:.0f} s: {errors} errors, {dict(tally.events)}")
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

"""Ctrl-C, at the worst moments, ends everything and prints nothing alarming."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.serving import ROOT, serve

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends signals")
ALARMING = re.compile("Traceback|Error|Warning|Aborted")


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_a_worker(process, size):
    """At 25 MB it is importing, and has Python's own handler for Ctrl-C. At 0 it is being born."""
    with suppress(psutil.Error):
        return any(
            "popen_loky" in " ".join(child.cmdline()) and child.memory_info().rss > size
            for child in psutil.Process(process.pid).children()
        )


def press_ctrl_c(process):
    """A terminal sends it to the whole family. Gives the exit code, once all have gone."""
    children = psutil.Process(process.pid).children(recursive=True)
    for member in (*children, process):
        with suppress(psutil.NoSuchProcess):
            member.send_signal(signal.SIGINT)
    code = process.wait(60)

    def gone(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(gone, children)))
    return code


def test_the_server_while_it_compiles(tmp_path):
    with serve(NUMBA_CACHE_DIR=str(tmp_path)) as server:
        wait_until(lambda: any(tmp_path.rglob("*.nbi")))
        assert press_ctrl_c(server.process) == 0
        assert not ALARMING.search(server.log()), server.log()


@pytest.mark.parametrize("size", [0, 25e6])
def test_the_server_while_its_workers_start(size):
    with serve() as server:
        wait_until(lambda: has_a_worker(server.process, size))
        assert press_ctrl_c(server.process) == 0
        assert not ALARMING.search(server.log()), server.log()


@pytest.mark.parametrize("size", [0, 25e6])
def test_a_sweep_while_its_workers_start(size, tmp_path):
    command = ["threshold", "--workers=2", f"--out={tmp_path / 'trials.csv'}"]
    with subprocess.Popen(
        [sys.executable, "-m", "core.cli", *command],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # Tests that are run in the background pass on their shell's deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: has_a_worker(process, size))
        assert press_ctrl_c(process) == 130
        assert not ALARMING.search(log := process.stdout.read()), log

"""A server of the app on loopback, and a browser for it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.request import urlopen

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    output: IO[bytes]

    def log(self) -> str:
        return Path(self.output.name).read_text(errors="replace")


@contextmanager
def serve(
    *flags: str,
    command: Sequence[str | Path] = (sys.executable, "-m", "core.cli"),
    folder: Path = ROOT,
    **environment: str,
) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = [*command, f"--server.port={port}", "--server.headless=true", *flags]
    with tempfile.NamedTemporaryFile() as output:
        process = subprocess.Popen(
            arguments, cwd=folder, env=os.environ | environment, stdout=output, stderr=output
        )
        server = Server(f"http://127.0.0.1:{port}", process, output)
        try:
            _await(server)
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


def _await(server: Server) -> None:
    deadline = time.monotonic() + 60
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urlopen(f"{server.url}/_stcore/health", timeout=1):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{server.log()}")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)

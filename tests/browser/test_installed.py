"""The project as pip installs it, used from another folder."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from benchmarks.serving import ROOT, serve
from tests.browser.lab import Lab

PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation", "--no-index"]
SHIPPED = [
    "app.py",
    "core",
    "pages",
    "assets",
    ".streamlit",
    "pyproject.toml",
    "requirements.txt",
    "README.md",
    "LICENSE",
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def from_wheel(source, folder):
    subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", folder, source], check=True)
    return next(folder.glob("*.whl"))


def from_git(source, folder):
    if not shutil.which("git"):
        pytest.skip("there is no git on PATH")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", *SHIPPED], [*identity, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=source, check=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("origin", [from_wheel, from_git])
def test_the_installed_command_serves_the_app(origin, source, context, tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [*PIP, "install", *ALONE, "--target", site, origin(source, tmp_path)], check=True
    )

    def use_the_library():
        code = (
            "from lowrank_lab.core import complete; assert complete([[1, 2], [2, 4]], 1).rank == 1"
        )
        subprocess.run(
            [sys.executable, "-c", code],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            check=True,
        )

    # The app and the library know the core by different names, and share a folder of kernels.
    if origin is from_git:
        use_the_library()
    with serve(
        command=[site / "bin" / "lowrank-lab"], folder=tmp_path, PYTHONPATH=str(site)
    ) as server:
        lab = Lab(context.new_page(), server.url)
        lab.open("Matrices?lesson=06-power-law", playing=False)
        lab.press("Play")
        lab.finish()
        lab.details("Take it away")
        lab.shows("from lowrank_lab.core import run_scene")
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"} and not lab.faults
        lab.open("Matrices?solver=gibbs&max_iter=20000")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0 and "Traceback" not in server.log()
        lab.page.close()
    if origin is from_wheel:
        use_the_library()

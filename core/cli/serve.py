"""Starting the app."""

import os
import socket
import subprocess
import sys
from argparse import ArgumentParser
from ipaddress import ip_address
from pathlib import Path

from ..capacity import CLASS, CLASS_VARIABLE, SOLVERS_VARIABLE

APP = Path(__file__).resolve().parents[2] / "app.py"
EVERYWHERE = "0.0.0.0", "::"


def serve(flags: list[str], solvers: Path | None = None) -> int:
    """In a process of its own, since there the core goes by another name."""
    if solvers:
        os.environ[SOLVERS_VARIABLE] = str(solvers.resolve())
    if "--class" in flags:
        os.environ[CLASS_VARIABLE] = "1"
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # or glibc hoards memory for each thread
        flags = class_flags([flag for flag in flags if flag != "--class"])
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)
    return subprocess.call(command)


def class_flags(own: list[str]) -> list[str]:
    """The user's own come last, so they win."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--server.address", dest="address", default=EVERYWHERE[0])
    address = parser.parse_known_args(own)[0].address
    return [
        f"--server.address={address}",
        # For links. It also stops Streamlit from asking the internet what our address is.
        f"--browser.serverAddress={network_address() if address in EVERYWHERE else address}",
        f"--server.maxUploadSize={CLASS.upload_megabytes}",
        "--client.showErrorDetails=none",
        *own,
    ]


def network_address() -> str:
    """This machine's on its busiest network, which passes over those of virtual machines."""
    import psutil

    states, traffic = psutil.net_if_stats(), psutil.net_io_counters(pernic=True)
    found = [
        (traffic[card].bytes_recv if card in traffic else 0, each.address)
        for card, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and card in states and states[card].isup
        if not (ip_address(each.address).is_loopback or ip_address(each.address).is_link_local)
    ]
    return str(max(found)[1]) if found else socket.gethostname()

"""Who may connect, and what a class's server says of itself. Everything stays on loopback."""

import socket
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest

from benchmarks.serving import serve
from core.cli.serve import class_flags

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def server():
    with serve("--browser.serverAddress=proxy.example") as server:
        yield server


def status(server, path, **headers):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_only_the_servers_own_names_are_answered(server):
    for host, origin, welcome in [
        ("127.0.0.1:8501", "http://127.0.0.1:8501", True),
        ("localhost:8501", "http://localhost:8501", True),
        ("[::1]:8501", "http://[::1]:8501", True),
        (socket.gethostname(), f"http://{socket.gethostname()}", True),
        ("proxy.example", "https://proxy.example", True),
        ("127.0.0.1:8501", "https://proxy.example", True),
        ("foreign.example", "http://foreign.example", False),
        ("localhost.foreign.example", "http://localhost.foreign.example", False),
        ("127.0.0.1:8501", "http://foreign.example", False),
        ("127.0.0.1:8501", "null", False),
    ]:
        headers = {"Host": host, "Origin": origin}
        answers = [status(server, path, **headers) for path in ("/", "/lab/download/none")]
        answers.append(status(server, "/_stcore/stream", **headers, **HANDSHAKE))
        assert answers == ([200, 410, 101] if welcome else [403] * 3), headers


def test_a_class_is_told_the_address_on_the_real_network(monkeypatch):
    cards = {
        "lo": ("127.0.0.1", True, 900),
        "docker0": ("172.17.0.1", True, 5),
        "wlan0": ("192.168.1.20", True, 500),
        "eth0": ("10.0.0.7", False, 800),
    }

    def table(describe):
        return lambda **_: {name: describe(*facts) for name, facts in cards.items()}

    facts = SimpleNamespace
    addresses = table(lambda address, *_: [facts(family=socket.AF_INET, address=address)])
    monkeypatch.setattr(psutil, "net_if_addrs", addresses)
    monkeypatch.setattr(psutil, "net_if_stats", table(lambda _, up, __: facts(isup=up)))
    monkeypatch.setattr(psutil, "net_io_counters", table(lambda *all: facts(bytes_recv=all[2])))
    assert "--browser.serverAddress=192.168.1.20" in class_flags([])
    assert "--browser.serverAddress=10.1.1.1" in class_flags(["--server.address", "10.1.1.1"])
    assert class_flags(["--browser.serverAddress=lab.example"])[-1].endswith("=lab.example")

import ipaddress
import os
import socket
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.clock import FakeClock
from tests.support.loopback import LoopbackServer

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", None)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fail the test that resolves or connects to anything but loopback, even if the code swallows the error."""
    attempts = []

    def guard(owner, name, host_of):
        real = getattr(owner, name)

        def guarded(*args, **kwargs):
            if not is_loopback(host := host_of(*args)):
                attempts.append(host)
                raise OSError(f"tests may only reach loopback, not {host}")
            return real(*args, **kwargs)

        monkeypatch.setattr(owner, name, guarded)

    for name in ("getaddrinfo", "gethostbyname"):
        guard(socket, name, lambda host, *rest: host)
    for name in ("connect", "connect_ex"):
        guard(socket.socket, name, lambda sock, address: address[0] if isinstance(address, tuple) else None)
    yield attempts
    assert not attempts, f"the test reached for {attempts}"


@pytest.fixture(autouse=True)
def clean_environment(request, monkeypatch, tmp_path):
    """The developer's own keys, proxies and state never reach a test."""
    # Packaging tests run pip, which may need the proxy.
    suffixes = ("_KEY", "_TOKEN", "_URL") + (() if request.node.get_closest_marker("packaging") else ("_PROXY",))
    for name in list(os.environ):
        if name.startswith("DAEDRA_") or (name.upper().endswith(suffixes) and not name.startswith("PIP_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DAEDRA_BROWSER", "off")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def serve():
    """`serve(respond)` starts a loopback server for the length of the test."""
    with ExitStack() as stack:
        yield lambda respond, **options: stack.enter_context(LoopbackServer(respond, **options))


@pytest.fixture
def clock():
    return FakeClock()

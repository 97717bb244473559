"""What Windows and macOS do differently, imitated as Python's documentation describes it."""

import errno
import os
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from pathlib import PureWindowsPath

import pytest
import trustme

from daedra import CancelToken, Settings
from daedra.crawling.store.database import file_uri
from daedra.net import polling
from daedra.net.transport import Transport
from daedra.runtime import programs
from daedra.runtime.deadline import Deadline
from daedra.services.shared_state import SharedStore
from tests.net.test_transport import STALLS, failure, send
from tests.support.web import environment, run_daedra

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and file modes")


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """The options for a server, and the settings with which a client trusts it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    bundle = tmp_path_factory.mktemp("ca") / "ca.pem"
    authority.cert_pem.write_to_path(bundle)
    return {"tls": context}, {"ca_bundle": str(bundle)}


def cancelled_soon():
    token = CancelToken()
    threading.Timer(0.3, token.cancel).start()
    return token


class TestWhereShutdownWakesNobody:
    @pytest.fixture(autouse=True)
    def imitation(self, monkeypatch):
        monkeypatch.setattr(polling, "IS_NEEDED", True)
        monkeypatch.setattr(socket.socket, "shutdown", lambda sock, how: None)

    @pytest.mark.parametrize("encrypted", [False, True])
    def test_cancelling_ends_the_wait_for_a_reply(self, serve, tls, encrypted):
        options, settings = tls if encrypted else ({}, {})
        server = serve(STALLS["silence"], **options)
        assert failure(server.url, seconds=60, cancel=cancelled_soon(), **settings).kind == "cancelled"

    @pytest.mark.parametrize("stall", STALLS)
    def test_the_deadline_holds(self, serve, stall):
        assert failure(serve(STALLS[stall]).url, seconds=0.2).kind == "timeout"

    def test_cancelling_ends_a_handshake(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"https://127.0.0.1:{silent.getsockname()[1]}/"
            assert failure(url, seconds=60, cancel=cancelled_soon()).kind == "cancelled"

    @pytest.mark.skipif(sys.platform != "linux", reason="needs a full backlog to leave a connection waiting")
    def test_cancelling_ends_connecting(self):
        with socket.create_server(("127.0.0.1", 0), backlog=0) as full, socket.create_connection(full.getsockname()):
            url = f"http://127.0.0.1:{full.getsockname()[1]}/"
            assert failure(url, seconds=60, cancel=cancelled_soon()).kind == "cancelled"

    def test_a_refused_connection_says_so(self):
        with socket.create_server(("127.0.0.1", 0)) as closed:
            port = closed.getsockname()[1]
        assert "refused" in str(failure(f"http://127.0.0.1:{port}/"))

    @pytest.mark.parametrize("encrypted", [False, True])
    def test_a_slow_reply_arrives_whole_and_its_connection_is_reused(self, serve, tls, encrypted):
        def respond(exchange):
            for piece in (b"HTTP/1.1 200 OK\r\nContent-", b"Length: 8\r\n\r\ntide", b"mill"):
                exchange.wfile.write(piece)
                exchange.pause(0.15)

        options, settings = tls if encrypted else ({}, {})
        server, transport = serve(respond, **options), Transport(Settings(**settings))
        assert [send(server.url, transport=transport).body for _ in range(2)] == [b"tidemill"] * 2
        assert server.connections == 1


def test_a_wait_that_ends_before_the_coarse_clock_does_is_still_a_timeout(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **options: released.wait(30) and [])
    coarse = Deadline(0.05, clock=lambda: time.monotonic() // 0.3 * 0.3)
    assert failure("http://slow.example/", cancel=coarse).kind == "timeout"
    released.set()


def as_on_windows(preparation=""):
    """The command, imported on this system and then told that it runs on Windows."""
    imports = "import sys, daedra.cli.extract, daedra.cli.fetch, daedra.net.adapter, daedra.formats.registry"
    return (sys.executable, "-c", f"{imports}\n{preparation}\nsys.platform = 'win32'\nsys.exit(daedra.cli.main())")


def test_a_closed_pipe_that_raises_einval_ends_quietly():
    closed = f"def write(*args): raise OSError({errno.EINVAL}, 'Invalid argument')\nsys.stdout.write = write"
    done = run_daedra(environment("http://unused"), "-q", "extract", "-", command=as_on_windows(closed), input="Flour")
    assert (done.returncode, done.stderr) == (141, "")


@posix_only
def test_ctrl_c_does_not_wait_for_python_to_notice_it(serve):
    asked = threading.Event()
    server = serve(lambda exchange: (asked.set(), exchange.hang()))
    # A shell that runs the tests in the background makes its children ignore SIGINT.
    command = as_on_windows("import signal; signal.signal(signal.SIGINT, signal.default_int_handler)")
    with subprocess.Popen([*command, "--allow-private", "fetch", server.url], env=environment(server.url)) as process:
        assert asked.wait(30)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT


def test_the_state_is_reset_although_another_process_keeps_its_file_open(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(errno.EACCES, "The file is being used by another process")

    running = SharedStore(str(tmp_path))
    running.edit("wiby", lambda state: state.bucket.take())
    monkeypatch.setattr(os, "remove", refuse)
    SharedStore(str(tmp_path)).reset()
    assert running.read(["wiby"])[0].bucket.spent == 0


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"C:\My #1\a.db", "file:///C:/My%20%231/a.db"), (r"\\server\share\a.db", "file:////server/share/a.db")],
)
def test_a_store_on_a_drive_or_a_share_has_an_address_that_sqlite_takes(path, uri):
    assert file_uri(PureWindowsPath(path)) == uri


@posix_only
def test_a_program_is_found_in_its_usual_folder_without_path(tmp_path, monkeypatch):
    (tmp_path / "tesseract").touch(0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(programs._USUAL_FOLDERS, sys.platform, [str(tmp_path)])
    assert (programs.find_program("tesseract"), programs.find_program("other")) == (str(tmp_path / "tesseract"), None)

"""Deadlines, crashes, and the end of the browser's processes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from daedra import CancelToken, Client, Settings
from daedra.errors import CancelledError, DeadlineError
from daedra.reading.routes.browser import browser
from tests.support.browser import app, site
from tests.support.web import ROOT

ENDLESS = app("const call = new XMLHttpRequest(); call.open('GET', '/started', false); call.send(); for (;;);")
needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="processes are listed from /proc")


def browser_id(client):
    return client._reader._routes["browser"]._browser.session.process_id


def parents():
    """The parent of each living process."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
        except (OSError, ValueError):
            continue
        if state != "Z":
            found[int(path.parent.name)] = int(parent)
    return found


def descendants(process_id, tree):
    children = [child for child, parent in tree.items() if parent == process_id]
    return set(children).union(*(descendants(child, tree) for child in children))


def wait_until(condition):
    end = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def test_an_endless_script_ends_at_the_deadline_and_spoils_no_other_page(client, serve):
    server = serve(site({"/": app("show('Fine.')"), "/endless": app("for (;;);")}))
    client.fetch(server.url)
    with pytest.raises(DeadlineError, match="scripts had not finished"):
        client.fetch(f"{server.url}/endless", timeout=2)
    assert "Fine." in client.fetch(server.url).content


def test_cancellation_ends_an_endless_script(client, serve):
    cancel = CancelToken()
    with pytest.raises(CancelledError):
        client.fetch(serve(site({"/": ENDLESS, "/started": lambda exchange: cancel.cancel()})).url, cancel=cancel)


def test_a_browser_that_crashes_during_a_page_is_replaced(client, serve):
    killed = []

    def data(exchange):
        if not killed:
            killed.append(browser_id(client))
            os.kill(killed[0], signal.SIGKILL)
        exchange.reply("Fine.")

    server = serve(site({"/": app("fetch('/data').then(reply => reply.text()).then(show)"), "/data": data}))
    assert "Fine." in client.fetch(server.url).content
    assert browser_id(client) != killed[0]


@needs_proc
def test_the_browser_ends_when_idle_and_when_its_client_closes(program, serve, monkeypatch):
    server = serve(site({"/": app("show('')")}))
    monkeypatch.setattr(browser, "IDLE_SECONDS", 0.2)
    with Client(Settings(browser=program, allow_private=True, cache_bytes=0)) as client:
        client.fetch(server.url)
        wait_until(lambda: browser_id(client) not in parents())
        monkeypatch.setattr(browser, "IDLE_SECONDS", 60)
        client.fetch(server.url)
        assert browser_id(client) in parents()
    assert browser_id(client) not in parents()


@needs_proc
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_daedra(program, serve, ending):
    server = serve(site({"/": ENDLESS}))
    env = os.environ | {"DAEDRA_BROWSER": program, "DAEDRA_ALLOW_PRIVATE": "1"}
    with subprocess.Popen([sys.executable, "-m", "daedra", "fetch", server.url], env=env, cwd=ROOT) as process:
        wait_until(lambda: len(server.requests) == 2)
        started = descendants(process.pid, parents())
        process.send_signal(getattr(signal, ending))
    assert len(started) > 2
    wait_until(lambda: started.isdisjoint(parents()))


ABANDON_PAGE = """
import gc, sys, threading, daedra

client, token = daedra.Client(), daedra.CancelToken()
stop = threading.Thread(target=lambda: (input(), token.cancel() if sys.argv[2] == "cancel" else client.close()))
stop.start()
try:
    client.fetch(sys.argv[1], cancel=token, timeout=60)
except daedra.errors.CancelledError:
    stop.join()
client.close()
del client
gc.collect()
"""


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_a_page_that_is_abandoned_amid_its_requests_prints_nothing(program, serve, ending):
    busy = app("let n = 0; setInterval(() => fetch('/slow?' + n++), 20)")
    server = serve(site({"/": busy, "/slow": lambda exchange: exchange.hang()}))
    env = os.environ | {"DAEDRA_BROWSER": program, "DAEDRA_ALLOW_PRIVATE": "1"}
    command = [sys.executable, "-c", ABANDON_PAGE, server.url, ending]
    with subprocess.Popen(command, env=env, cwd=ROOT, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(server.requests) > 4)
        assert process.communicate(b"\n", timeout=60)[1] == b""


FORK_AFTER_RENDERING = """
import multiprocessing, sys, threading, daedra

client = daedra.Client(daedra.Settings.from_env())

def read(name):
    return client.fetch(f"{sys.argv[1]}/?{name}", timeout=60).content.split()[-1]

assert read("before") == "?before"
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(read, ["child"]) == "?child"
    assert read("after") == "?after"
    client.close()
    assert "daedra-browser" not in [thread.name for thread in threading.enumerate()]
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_has_its_own_browser_and_does_not_keep_its_parents_alive(program, serve):
    server = serve(site({"/": app("show(location.search)")}))
    env = os.environ | {"DAEDRA_BROWSER": program, "DAEDRA_ALLOW_PRIVATE": "1"}
    subprocess.run([sys.executable, "-c", FORK_AFTER_RENDERING, server.url], env=env, cwd=ROOT, timeout=200, check=True)

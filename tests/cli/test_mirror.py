"""The command's mirror, ended by signals and resumed."""

import json
import os
import random
import signal
import subprocess
import sys
import threading

import pytest

from daedra.cli.progress import ProgressBar
from tests.crawling.site import leaves, page
from tests.mirror.mirrors import MirroredSite, contents, with_text
from tests.support.web import environment, run_daedra

ENV = environment("http://unused", DAEDRA_ALLOW_PRIVATE="1")
PAGES = 40
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")

# The command, killed just before or after the Nth time that it changes a file or commits to the store.
KILLED_COMMAND = """
import os, signal, sys
from daedra.cli import main
from daedra.crawling.store.database import Database

steps_left = int(sys.argv[1])

def step():
    global steps_left
    steps_left -= 1
    if steps_left == 0:
        os.kill(os.getpid(), signal.SIGKILL)

def counted(function):
    def call(*args):
        step()
        function(*args)
        step()
    return call

os.replace = counted(os.replace)
Database.commit = counted(Database.commit)
sys.exit(main(sys.argv[2:]))
"""


def tree(edition):
    """Pages link to later ones and to a missing one. /p/N and /p-N want the same file name."""
    paths = ["/", *(f"/p{'/-'[number % 2]}{number // 2}" for number in range(1, PAGES))]
    routes = {}
    for number, path in enumerate(paths):
        html = page(
            f"page {number} of edition {edition if number % 3 else 1}", *paths[3 * number + 1 :][:3], "/missing"
        )
        routes[path] = with_text(html, f'<p>It is followed by <a href="{paths[number - 5]}">another page</a> here.</p>')
    return routes


@posix_only
@pytest.mark.parametrize("seed", [1, 2])
def test_a_mirror_killed_at_random_moments_ends_as_an_uninterrupted_one(serve, tmp_path, seed):
    web = MirroredSite(serve, tree(edition=1), tmp_path / "uninterrupted")
    folder, moments = tmp_path / "killed", random.Random(seed)
    args = ["crawl", web.url, "--max-pages", "1000", "--output", folder, "--relative-links", "--prune"]
    for edition in (1, 2):
        web.routes = tree(edition)
        if edition == 2:
            del web.routes["/p/15"]
        web.mirror(max_pages=1000, relative_links=True, prune=True)
        web.forget_requests()
        for _ in range(3):
            command = (sys.executable, "-c", KILLED_COMMAND, str(moments.randint(1, 30 if edition == 2 else 60)))
            assert run_daedra(ENV, *args, command=command).returncode == -signal.SIGKILL
        assert run_daedra(ENV, *args).returncode == 0
        assert contents(folder) == contents(web.folder)
        # Only the pages that were on their way at a kill are sent again.
        assert len(web.bodies_sent) <= PAGES + 3 * 8


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_in_good_order_and_the_same_command_resumes(serve, tmp_path, number):
    stalled = threading.Event()
    routes = {"/": page("home", "/a"), "/a": lambda exchange: (stalled.set(), exchange.hang())}
    web = MirroredSite(serve, routes, tmp_path)
    args = ["-f", "json", "crawl", web.url, "--output", tmp_path]
    # A shell that runs the tests in the background makes its children ignore SIGINT.
    with subprocess.Popen(
        [sys.executable, "-m", "daedra", *args],
        env=ENV,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert stalled.wait(30)
        process.send_signal(number)
        document = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, document["stopped"], web.names()) == (
        128 + number,
        "cancelled",
        ["home.md", "index.md"],
    )
    web.routes |= leaves("/a")
    web.forget_requests()
    document = run_daedra(ENV, *args).json()
    assert (document["mirror"]["resumed"], document["mirror"]["added"], web.asked) == (True, 2, ["/a"])
    assert all(found["markdown"] for found in document["pages"])


@pytest.mark.parametrize("flags", [["--prune"], ["--relative-links"], ["--max-pages", "501"]])
def test_flags_that_need_a_folder_say_so(serve, tmp_path, flags):
    done = run_daedra(ENV, "crawl", MirroredSite(serve, {}, tmp_path).url, *flags)
    assert (done.returncode, "--output" in done.stderr) == (2, True)


def test_the_progress_bar_shows_count_rate_and_time_left(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "200")
    times = iter([0, 10])
    bar = ProgressBar(quiet=False, clock=lambda: next(times))
    bar.update(450, 2000, "")
    bar.update(500, 2000, "https://example.org/\x1b[2J")
    line = capsys.readouterr().err.rpartition("\r\x1b[K")[2]
    assert line == "[#####---------------] 500/2,000  5.0 pages/s  0:05:00 left  https://example.org/[2J"

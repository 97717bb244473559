import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.crawling.site import Site, leaves, page
from tests.support.web import environment, run_daedra

ENV = environment("http://unused", DAEDRA_ALLOW_PRIVATE="1")
ROUTES = {"/": page("home [1]", "/a", "/a/b", "/gone"), **leaves("/a", "/a/b")}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, terminals and symbolic links")


def test_urls_only_prints_one_address_to_a_line(serve):
    web = Site(serve, ROUTES)
    done = run_daedra(ENV, "crawl", web.url, "--urls-only", "-c", "1")
    assert done.stdout.split() == [web.url + path for path in ("/", "/a", "/a/b")]
    assert (done.returncode, "failed:" in done.stderr, "\r" in done.stderr) == (0, True, False)


def test_output_writes_a_file_for_each_page_and_an_index_and_a_second_crawl_replaces_them(serve, tmp_path):
    web, folder = Site(serve, ROUTES), tmp_path / "new" / "docs"
    for _ in range(2):
        assert run_daedra(ENV, "crawl", web.url, "--output", folder).returncode == 0
    assert sorted(path.name for path in folder.iterdir()) == [".daedra", "a-b.md", "a.md", "home.md", "index.md"]
    assert (folder / "a.md").read_text().startswith(f'---\nurl: "{web.url}/a"\ntitle: "leaf /a"\nfetched: "2')
    index = (folder / "index.md").read_text()
    assert ("](home.md)\n- [leaf /a](a.md)" in index, "404" in index) == (True, True)


def test_a_folder_that_cannot_be_written_is_named_before_any_request(serve, tmp_path):
    web = Site(serve, ROUTES)
    (tmp_path / "file").touch()
    done = run_daedra(ENV, "crawl", web.url, "--output", tmp_path / "file")
    assert (done.returncode, "cannot write to" in done.stderr, web.server.requests) == (1, True, [])


@posix_only
def test_ctrl_c_keeps_what_was_fetched(serve):
    stalled = threading.Event()
    web = Site(serve, {"/": page("home", "/hang"), "/hang": lambda exchange: (stalled.set(), exchange.hang())})
    command = [sys.executable, "-m", "daedra", "-f", "json", "crawl", web.url]
    # A shell that runs the tests in the background makes its children ignore SIGINT.
    with subprocess.Popen(
        command, env=ENV, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert stalled.wait(20)
        process.send_signal(signal.SIGINT)
        document = json.loads(process.communicate(timeout=20)[0])
    assert (process.returncode, document["stopped"], document["summary"]["fetched"]) == (130, "cancelled", 1)


@posix_only
def test_a_terminal_shows_progress(serve):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "daedra", "crawl", Site(serve, ROUTES).url]
    subprocess.run(command, env=ENV, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    assert b"\r\x1b[K[#####---------------] 1/4  http://" in shown

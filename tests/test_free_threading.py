"""Threads that share a client get what one thread gets, and on free-threaded Python they run in parallel."""

import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from daedra import Client, Settings
from tests.formats.whole_outputs.binary_inputs import report_pdf
from tests.support.web import ROOT, environment, site_of_engines, unpaced

INPUTS = Path(__file__).parent / "formats" / "whole_outputs" / "inputs"
# On any other Python, the script makes daedra believe that the lock is off.
SCRIPT = """
import sys
is_free_threaded = not getattr(sys, "_is_gil_enabled", lambda: True)()
if not is_free_threaded:
    sys._is_gil_enabled = lambda: False
import daedra

assert daedra.search("tides", strategy="all").results
assert daedra.extract(b"<html><p>Tides</p>", selector="p").content == "Tides"
assert daedra.extract("name\\\\nMuñoz".encode("cp1252")).content
assert daedra.extract(open(sys.argv[1], "rb").read()).format == "pdf"
assert "bs4" in sys.modules and "lxml" not in sys.modules and not sys._is_gil_enabled()

from bs4 import BeautifulSoup
assert BeautifulSoup("<p>a", "lxml").builder.NAME == BeautifulSoup("<p>a").builder.NAME == "lxml"
"""


def test_html_search_and_pdf_leave_lxml_to_the_users_own_program(serve, tmp_path):
    (tmp_path / "a.pdf").write_bytes(report_pdf())
    env = environment(serve(site_of_engines).url, **unpaced())
    command = [sys.executable, "-c", SCRIPT, tmp_path / "a.pdf"]
    done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("cache_bytes", [0, 30_000])
def test_threads_that_share_a_client_get_what_one_thread_gets(serve, cache_bytes):
    # RTF needs the extra `legacy`.
    bodies = {f"/{path.name}": path.read_bytes() for path in INPUTS.iterdir() if path.suffix != ".rtf"}
    bodies["/a.pdf"] = report_pdf()
    url = serve(lambda exchange: exchange.reply(bodies[exchange.route], "application/octet-stream")).url
    calls = [(route, query) for route in bodies for query in (None, "the")]
    rounds = 10 if sysconfig.get_config_var("Py_GIL_DISABLED") else 2
    with Client(Settings(allow_private=True, browser="off", cache_bytes=cache_bytes)) as client:

        def read(call):
            return client.fetch(url + call[0], query=call[1], timeout=300).content

        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(read, calls * rounds))
        assert together == list(map(read, calls)) * rounds

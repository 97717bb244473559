"""What cannot be read is refused early, and what is cut short is never taken for whole."""

import gzip
import os
import random
import subprocess
import sys
import zlib

import pytest

from daedra import CancelToken, Client, Settings
from daedra.crawling import visitor
from daedra.errors import CancelledError, DeadlineError, NetworkError, TooLargeError, UnsupportedError
from daedra.excerpts.view import View, narrow
from daedra.formats.extraction import extract_page
from daedra.models.deadline import Deadline
from daedra.models.source import ReadOptions
from tests.support.sites import ARTICLE
from tests.support.web import environment

TEXT = random.Random(1).randbytes(20_000).hex().encode() + b" " * 3_000_000 + b"end"


@pytest.fixture
def client():
    with Client(Settings(allow_private=True)) as client:
        yield client


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(TEXT)),
        ("gzip", gzip.compress(TEXT[:100]) + gzip.compress(TEXT[100:]) + b"\n"),
        ("deflate", zlib.compress(TEXT)),
        ("deflate", zlib.compress(TEXT)[2:-4]),
    ],
    ids=["gzip", "members", "zlib", "bare"],
)
def test_half_a_compressed_stream_is_an_error_and_is_not_cached(serve, client, encoding, body):
    sent = [body[: len(body) // 2]]
    url = serve(lambda exchange: exchange.reply(sent[0], "text/plain", headers={"Content-Encoding": encoding})).url
    with pytest.raises(NetworkError, match="cut short"):
        client.fetch(url, timeout=1.5)
    sent[0] = body
    assert client.fetch(url).content == TEXT.decode()


@pytest.mark.parametrize(
    ("content_type", "opening", "error"),
    [
        ("application/octet-stream", b"\0\0\0\x18ftypmp42", UnsupportedError),
        ("video/mp2t", b"G\0\0\1\2\3", UnsupportedError),
        ("text/html", b"<!doctype html><p>", TooLargeError),
    ],
)
def test_a_large_download_is_refused_on_its_first_bytes(serve, client, content_type, opening, error):
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nContent-Length: 30000000\r\n\r\n".encode()
    with pytest.raises(error):
        client.fetch(serve(lambda exchange: exchange.drip(head + opening)).url)


def ticking(seconds):
    """A deadline whose clock moves on by a second each time that it is read."""
    return Deadline(seconds, clock=iter(range(10**9)).__next__)


def test_long_plain_text_keeps_to_the_deadline_and_to_cancellation():
    def extract(deadline):
        return extract_page(
            b"ebb,1\n" * 400_000, content_type="text/csv", url=None, options=ReadOptions(), deadline=deadline
        )

    with pytest.raises(DeadlineError):
        extract(ticking(6))
    page, token = extract(Deadline(100)), CancelToken()
    with pytest.raises(DeadlineError):
        narrow(page, View(query="ebb"), deadline=ticking(6))
    token.cancel()
    with pytest.raises(CancelledError):
        narrow(page, View(query="ebb"), deadline=Deadline(100, token))


def test_a_crawled_page_is_converted_within_the_time_of_one_fetch(serve, client, monkeypatch):
    from daedra.reading import route_reading

    allowed, convert = [], route_reading.convert
    monkeypatch.setattr(
        route_reading, "convert", lambda *a, **k: allowed.append(k["deadline"].seconds) or convert(*a, **k)
    )
    client.crawl(serve(lambda exchange: exchange.reply(ARTICLE)).url, max_pages=1, ignore_robots=True)
    assert set(allowed) == {visitor.FETCH_SECONDS}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_failed_write_is_one_line_and_no_traceback():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "daedra", "-q", "extract", "-"]
        done = subprocess.run(
            command, input=ARTICLE, stdout=full, stderr=subprocess.PIPE, text=True, env=environment("http://unused")
        )
    assert (done.returncode, done.stderr) == (1, "daedra: cannot write the output: No space left on device\n")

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
from daedra.errors import BadReplyError, CancelledError, DeadlineError, NetworkError, TooLargeError, UnsupportedError
from daedra.excerpts.view import View, narrow
from daedra.formats.extraction import extract_page
from daedra.models.source import ReadOptions
from daedra.runtime.deadline import Deadline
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
        ("deflate, gzip", gzip.compress(zlib.compress(TEXT))),
        ("gzip, identity", gzip.compress(TEXT)),
    ],
    ids=["gzip", "members", "zlib", "bare", "twice", "with identity"],
)
def test_half_a_compressed_stream_is_an_error_and_is_not_cached(serve, client, encoding, body):
    sent = [body[: len(body) // 2]]
    url = serve(lambda exchange: exchange.reply(sent[0], "text/plain", headers={"Content-Encoding": encoding})).url
    with pytest.raises(NetworkError, match="cut short"):
        client.fetch(url, timeout=1.5)
    sent[0] = body
    assert client.fetch(url).content == TEXT.decode()


def test_a_gzip_stream_that_stops_in_the_signature_of_its_next_member_is_cut_short(serve, client):
    body = gzip.compress(b"first") + b"\x1f"
    url = serve(lambda exchange: exchange.reply(body, "text/plain", headers={"Content-Encoding": "gzip"})).url
    with pytest.raises(NetworkError, match="cut short"):
        client.fetch(url, timeout=1.5)


def test_a_part_that_was_not_asked_for_is_no_page(serve, client):
    def respond(exchange):
        exchange.reply("tide", "text/plain", status=206, headers={"Content-Range": f"bytes 0-3{exchange.route}"})

    url = serve(respond).url
    with pytest.raises(BadReplyError, match="only a part"):
        client.fetch(f"{url}/9")
    assert client.fetch(f"{url}/4").content == "tide"
    assert client.fetch(f"{url}/9", headers={"Range": "bytes=0-3"}).content == "tide"


@pytest.mark.parametrize(
    ("content_type", "opening", "error"),
    [
        ("application/octet-stream", b"\0\0\0\x18ftypmp42", UnsupportedError),
        ("video/mp2t", b"G\0\0\1\2\3", UnsupportedError),
        ("application/octet-stream", b"MZ\x90\0\3\0\0\0", UnsupportedError),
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


def test_a_long_mail_keeps_to_the_deadline(monkeypatch):
    monkeypatch.setattr("email.parser.BytesFeedParser.close", lambda parser: pytest.fail("all of it was parsed"))
    mail = b"From: ann@example.org\n\n" + b"ebb tide\n" * 1_000_000
    with pytest.raises(DeadlineError):
        extract_page(mail, content_type="message/rfc822", url=None, options=ReadOptions(), deadline=ticking(60))


def test_a_crawled_page_is_converted_within_the_time_of_one_fetch(serve, client, monkeypatch):
    from daedra.reading import route_reading

    allowed, convert = [], route_reading.convert
    monkeypatch.setattr(
        route_reading, "convert", lambda *a, **k: allowed.append(k["deadline"].seconds) or convert(*a, **k)
    )
    client.crawl(serve(lambda exchange: exchange.reply(ARTICLE)).url, max_pages=1, ignore_robots=True)
    assert set(allowed) == {visitor.FETCH_SECONDS}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [("-q", "extract", "-"), ("--help",)])
def test_a_failed_write_is_one_line_and_no_traceback(arguments):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "daedra", *arguments]
        done = subprocess.run(
            command, input=ARTICLE, stdout=full, stderr=subprocess.PIPE, text=True, env=environment("http://unused")
        )
    assert (done.returncode, done.stderr) == (1, "daedra: cannot write the output: No space left on device\n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell that closes streams")
@pytest.mark.parametrize(("closing", "status"), [("<&-", 1), (">&-", 0), ("2>&-", 0)])
def test_a_closed_stream_is_taken_as_the_null_device(closing, status):
    command = ["sh", "-c", f'"$0" -m daedra extract - {closing}', sys.executable]
    done = subprocess.run(command, input=ARTICLE, capture_output=True, text=True, env=environment("http://unused"))
    assert done.returncode == status
    assert "Traceback" not in done.stderr and " words\n" not in done.stdout

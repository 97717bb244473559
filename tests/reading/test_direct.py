import gzip
import socket

import pytest

from daedra import Client, DaedraError, Settings
from daedra.runtime.deadline import Deadline
from tests.support.sites import ARTICLE, CHALLENGE, PARAGRAPHS, SHELL


@pytest.fixture
def client():
    with Client(Settings(allow_private=True, browser="off", contact="ops@example.org")) as client:
        yield client


@pytest.fixture
def waits(monkeypatch):
    """Backoff takes no real time: each wait is recorded and moves the deadlines' clock."""
    recorded = []
    monkeypatch.setattr(Deadline, "sleep", lambda self, seconds: recorded.append(seconds))
    monkeypatch.setitem(Deadline.__init__.__kwdefaults__, "clock", lambda: sum(recorded))
    return recorded


def failure(client, url, **options):
    with pytest.raises(DaedraError) as caught:
        client.fetch(url, **options)
    return caught.value


def test_a_page_is_read_after_redirects_and_meta_refreshes(serve, client):
    routes = {"/old": lambda ex: ex.redirect("/moved", 301), "/new": lambda ex: ex.reply(ARTICLE)}
    routes["/moved"] = lambda ex: ex.reply("<meta http-equiv='Refresh' content='0; URL=new'>")
    server = serve(lambda exchange: routes[exchange.path](exchange))
    page = client.fetch(f"  127.0.0.1:{server.server_port}/old\n")
    assert (page.url, page.title, page.format, page.language) == (f"{server.url}/new", "The tide mill", "html", "en")
    assert all(paragraph in page.content for paragraph in PARAGRAPHS)
    assert "ops@example.org" in server.requests[0].headers["User-Agent"]


def test_markdown_is_asked_for_and_passed_through_but_a_selector_needs_html(serve, client):
    markdown = "# Mill\n\n`List<int>` <b>stays</b>\n"
    server = serve(
        lambda ex: ex.reply(markdown, "text/markdown") if "markdown" in ex.headers["Accept"] else ex.reply(ARTICLE)
    )
    assert client.fetch(server.url).content == markdown
    assert client.fetch(server.url, selector=".stones").content.strip() == PARAGRAPHS[2]


def test_parts_sections_and_passages_come_from_one_download(serve, client):
    server = serve(lambda exchange: exchange.reply(ARTICLE))
    whole, parts, start = client.fetch(server.url), [], 0
    while start is not None:
        parts.append(page := client.fetch(server.url, start_index=start, max_length=150))
        start = page.part.next_index
    assert len(parts) > 2
    assert "".join(part.content for part in parts) == whole.content
    for narrowed in (client.fetch(server.url + "#work"), client.fetch(server.url, section="a day's work")):
        assert [paragraph in narrowed.content for paragraph in PARAGRAPHS] == [False, True, False]
    assert PARAGRAPHS[2] in client.fetch(server.url, query="barley").content
    client.fetch(server.url, include_images=True)
    assert len(server.requests) == 1


def test_without_a_cache_each_call_downloads(serve):
    server, client = (
        serve(lambda exchange: exchange.reply(ARTICLE)),
        Client(Settings(allow_private=True, cache_bytes=0)),
    )
    assert client.fetch(server.url).content == client.fetch(server.url).content
    assert len(server.requests) == 2


def test_transient_failures_are_retried_with_backoff(serve, client, waits):
    server = serve(
        lambda ex: ex.reset() if len(waits) == 1 else ex.reply(ARTICLE, status=200 if len(waits) == 5 else 503)
    )
    assert client.fetch(server.url).title == "The tide mill"
    assert waits == [0.4, 0.8, 1.6, 2, 2]


@pytest.mark.parametrize(("timeout", "longest"), [(None, 30), (600, 60)])
def test_retrying_ends_with_the_deadline_and_after_a_minute_at_most(serve, client, waits, timeout, longest):
    error = failure(client, serve(lambda exchange: exchange.reply(status=500)).url, timeout=timeout)
    assert (error.kind, error.status) == ("http_error", 500)
    assert longest - 2.5 < sum(waits) < longest


def test_a_closed_port_is_reported_after_two_retries(client, waits):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert failure(client, f"http://127.0.0.1:{unused.getsockname()[1]}/").kind == "network"
    assert waits == [0.4, 0.8]


def test_a_rate_limit_is_waited_out_if_it_fits(serve, client, waits):
    server = serve(lambda ex: ex.reply(ARTICLE) if waits else ex.reply(status=429, headers={"Retry-After": 7}))
    assert client.fetch(server.url).content
    assert waits == [7]


@pytest.mark.parametrize(
    ("status", "body", "headers", "kind", "words"),
    [
        (403, "no", {}, "blocked", "HTTP 403"),
        (403, "", {"cf-mitigated": "challenge"}, "blocked", "Cloudflare"),
        (503, CHALLENGE, {}, "blocked", "Cloudflare"),
        (200, CHALLENGE, {}, "blocked", "Cloudflare"),
        (200, SHELL, {}, "extraction", "JavaScript"),
        (404, ARTICLE, {}, "http_error", "404 Not Found"),
        (429, "", {}, "rate_limited", "later"),
        (429, "", {"Retry-After": 600}, "rate_limited", "in 600 s"),
        (200, b"\x89PNG\r\n\x1a\n" + bytes(50), {}, "unsupported", "PNG"),
    ],
)
def test_these_are_not_retried(serve, client, status, body, headers, kind, words):
    server = serve(lambda exchange: exchange.reply(body, status=status, headers=headers))
    error = failure(client, server.url)
    assert (error.kind, len(server.requests)) == (kind, 1)
    assert words in str(error)


@pytest.mark.parametrize(("hops", "arrives"), [(10, True), (11, False)])
def test_redirects_and_meta_refreshes_share_a_limit_of_ten(serve, client, hops, arrives):
    def respond(exchange):
        number = int(exchange.path[1:])
        if number == hops:
            return exchange.reply(ARTICLE)
        forward = f"<meta http-equiv=refresh content='0;url=/{number + 1}'>"
        return exchange.redirect(f"/{number + 1}") if number % 2 else exchange.reply(forward)

    url = f"{serve(respond).url}/0"
    assert client.fetch(url).content if arrives else "too many redirects" in str(failure(client, url))


def test_two_pages_that_forward_to_each_other_are_a_loop(serve, client):
    server = serve(
        lambda ex: ex.reply(f"<meta http-equiv=refresh content='0;url={'/b' if ex.path == '/a' else '/a'}'>")
    )
    assert failure(client, f"{server.url}/a").kind == "http_error"


def test_a_gzip_bomb_and_a_drip_end_with_their_kind(serve, client):
    bomb = gzip.compress(bytes(1_000_000)) * 60
    assert (
        failure(client, serve(lambda ex: ex.reply(bomb, headers={"Content-Encoding": "gzip"})).url).kind == "too_large"
    )
    assert failure(client, serve(lambda ex: ex.drip(b"HTTP/1.1 200 OK\r\n\r\n")).url, timeout=0.2).kind == "timeout"


def test_a_password_in_the_address_is_sent_but_never_returned(serve, client):
    server = serve(lambda exchange: exchange.reply(ARTICLE))
    assert "hunter2" not in str(client.fetch(server.url.replace("//", "//me:hunter2@")).to_dict())
    assert server.requests[0].headers["Authorization"].startswith("Basic ")

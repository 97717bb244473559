"""A public-looking name, a faked resolver, and a loopback proxy that plays the site."""

import json

import pytest

from daedra import Client, DaedraError
from tests.support.resolver import fake_resolver
from tests.support.sites import ARTICLE, CHALLENGE, SHELL
from tests.support.web import settings_for

URL = "http://news.example/story"
SCRAPED = {
    "success": True,
    "data": {"markdown": "# Story\n\nAs rendered.", "metadata": {"title": "Story", "statusCode": 200}},
}


@pytest.fixture
def world(serve, monkeypatch):
    fake_resolver(monkeypatch, {"news.example": ["93.184.216.34"], "inside.example": ["10.0.0.5"]})

    def build(body=CHALLENGE, status=200, *, scrape=(SCRAPED, 200), providers=("firecrawl",), **variables):
        firecrawl = serve(lambda exchange: exchange.reply(scrape[0], status=scrape[1]))
        proxy = serve(lambda exchange: exchange.reply(body, status=status))
        settings = settings_for(
            firecrawl.url, providers=providers, HTTP_PROXY=proxy.url, NO_PROXY="127.0.0.1", **variables
        )
        return Client(settings), firecrawl.requests

    return build


@pytest.mark.parametrize(("body", "status"), [(CHALLENGE, 200), ("no", 403), (SHELL, 200), ("<html></html>", 200)])
def test_firecrawl_reads_what_is_blocked_or_has_no_text_and_is_paid_once(world, body, status):
    client, scrapes = world(body, status)
    page = client.fetch(URL, fallback=True)
    assert (page.via, page.title, page.content) == ("firecrawl", "Story", "# Story\n\nAs rendered.")
    assert client.fetch(URL, fallback=True, start_index=9).content == "As rendered."
    assert [(request.route, json.loads(request.body)["url"]) for request in scrapes] == [("/firecrawl/v2/scrape", URL)]


def test_a_readable_page_is_read_locally(world):
    client, scrapes = world(ARTICLE)
    assert (client.fetch(URL, fallback=True).via, scrapes) == ("local", [])


def test_a_plain_fetch_never_uses_or_returns_a_scrape(world):
    client, scrapes = world()
    client.fetch(URL, fallback=True)
    with pytest.raises(DaedraError, match="Cloudflare"):
        client.fetch(URL)
    assert len(scrapes) == 1


@pytest.mark.parametrize(
    ("url", "options", "kind", "words"),
    [
        (URL, {"DAEDRA_DENY_HOSTS": "news.example"}, "refused", "deny list"),
        ("http://inside.example/", {}, "refused", "private"),
        ("http://inside.example/", {"DAEDRA_ALLOW_PRIVATE": "1"}, "blocked", "never sent"),
        ("http://wiki/", {}, "blocked", "never sent"),
        ("http://wiki.internal/", {}, "blocked", "never sent"),
        ("http://me:pw@news.example/", {}, "blocked", "never sent"),
        ("http://:pw@news.example/", {}, "blocked", "never sent"),
        (URL, {"providers": ()}, "blocked", "set FIRECRAWL_API_KEY"),
        (URL, {"DAEDRA_EXCLUDE": "firecrawl"}, "blocked", "not configured"),
        (URL, {"status": 404}, "http_error", "404"),
    ],
)
def test_these_are_never_sent_there(world, url, options, kind, words):
    client, scrapes = world(**options)
    with pytest.raises(DaedraError, match=words) as caught:
        client.fetch(url, fallback=True)
    assert (caught.value.kind, scrapes) == (kind, [])


def test_a_refused_key_is_named_beside_the_local_failure_and_rests(world):
    client, scrapes = world(scrape=({"success": False, "error": "secret-firecrawl is unknown"}, 401))
    for _ in range(2):
        with pytest.raises(DaedraError, match=r"Cloudflare.*FIRECRAWL_API_KEY") as caught:
            client.fetch(URL, fallback=True)
        assert "secret-" not in str(caught.value)
    assert len(scrapes) == 1


@pytest.mark.parametrize("options", [{"providers": ()}, {"scrape": ({"success": False, "error": "broken"}, 500)}])
def test_the_sites_status_survives_a_failed_fallback(world, options):
    client, _ = world("no", 403, **options)
    with pytest.raises(DaedraError, match=r"HTTP 403.*Firecrawl did not read it either") as caught:
        client.fetch(URL, fallback=True)
    assert (caught.value.kind, caught.value.status) == ("blocked", 403)


def test_a_scrape_has_its_metadata_and_links_and_says_why_it_was_needed(world):
    markdown = "<b>Über</b> [the mill](/mill)"
    metadata = {"title": "Mühle", "language": "de", "url": "http://news.example/moved"}
    client, _ = world(scrape=({"success": True, "data": {"markdown": markdown, "metadata": metadata}}, 200))
    page = client.fetch(URL, fallback=True)
    assert (page.content, page.format, page.title, page.language) == (markdown, "markdown", "Mühle", "de")
    assert (page.url, page.links) == ("http://news.example/moved", ("http://news.example/mill",))
    assert "Cloudflare" in page.notes[0]

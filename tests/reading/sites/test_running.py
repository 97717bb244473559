"""How the Reader runs a site reader: limits, keys, lists, the fall back to the plain page, and readers of one's own."""

from dataclasses import replace

import pytest

from daedra import Client, DaedraError, Settings
from daedra.errors import ConfigError
from daedra.reading.sites import ApiCall, Request, Service, SiteDocument, SiteReader
from tests.support.sites import ARTICLE

URL = "https://stackoverflow.com/q/7"
PAGE = "stackoverflow.com/q/7"
API = "api.stackexchange.com/2.3/questions/7"
QUESTION = {"items": [{"title": "Tides?", "body": "<p>Why?</p>", "answer_count": 0}]}


@pytest.fixture
def site(web):
    web.add(PAGE, ARTICLE)
    web.add(API, QUESTION)
    return web


def test_the_reader_comes_first_and_its_page_is_cached(site):
    client = site.client()
    assert [client.fetch(URL).via, client.fetch(URL + "#answers").via] == ["stackexchange"] * 2
    assert site.asked == [API]


@pytest.mark.parametrize("options", [{"full": True}, {"selector": "p"}, {"headers": {"Cookie": "me=1"}}])
def test_some_options_ask_for_the_plain_page(site, options):
    assert (site.fetch(URL, **options).via, site.asked) == ("local", [PAGE])


def test_a_short_link_reaches_the_reader(site):
    site.add("short.example/a", status=301, headers={"Location": URL})
    page = site.fetch("https://short.example/a")
    assert (page.via, page.url, site.asked) == ("stackexchange", URL, ["short.example/a", API])


def test_another_site_on_the_way_to_a_known_one_keeps_the_login_back(site, tmp_path):
    (tmp_path / "headers.json").write_text('{"https://stackoverflow.com": {"X-Token": "secret"}}')
    site.add("stackoverflow.com/out", status=302, headers={"Location": "https://short.example/a"})
    site.add("short.example/a", status=302, headers={"Location": URL})
    site.add(API, status=501)
    site.client(DAEDRA_HEADERS=str(tmp_path / "headers.json")).fetch("https://stackoverflow.com/out")
    assert site.asked[-1] == PAGE
    assert [request.route for request in site.server.requests if request.headers["X-Token"]] == [
        "/stackoverflow.com/out"
    ]


@pytest.mark.parametrize("names", ["all", "github, StackExchange"])
def test_readers_can_be_excluded(site, names):
    assert (site.client(DAEDRA_EXCLUDE_READERS=names).fetch(URL).via, site.asked) == ("local", [PAGE])


def test_an_unknown_excluded_name_is_an_error():
    with pytest.raises(ConfigError, match=r"unknown reader 'githbu'; valid names: all, github"):
        Client(Settings(exclude_readers=["githbu"]))


def test_the_plain_page_says_that_the_reader_failed(site):
    site.add(API, status=501)
    assert "the site's reader failed: HTTP 501" in site.fetch(URL).notes[0]


def test_a_service_that_hangs_leaves_time_for_the_plain_page(site):
    site.add(API, lambda exchange: exchange.hang())
    assert site.fetch(URL, timeout=4).via == "local"


def test_not_found_is_final(site):
    site.add(API, {"items": []})
    with pytest.raises(DaedraError, match="no such post") as caught:
        site.fetch(URL)
    assert (caught.value.status, site.asked) == (404, [API])


@pytest.mark.parametrize(
    "lists", [{"DAEDRA_DENY_HOSTS": "stackexchange.com"}, {"DAEDRA_ALLOW_HOSTS": "stackoverflow.com"}]
)
def test_the_lists_apply_to_the_api(site, lists):
    assert "api.stackexchange.com is" in site.client(**lists).fetch(URL).notes[0]
    assert site.asked == [PAGE]


def test_reading_and_search_share_a_quota(site):
    client = site.client(DAEDRA_STACKEXCHANGE_QUOTA="1/d")
    client.fetch(URL)
    with pytest.raises(DaedraError, match="out of its quota"):
        client.search("tides", backends=["stackexchange"])
    assert site.asked == [API]


def test_a_backoff_in_a_successful_reply_is_obeyed(site):
    site.add(API, QUESTION | {"backoff": 600})
    site.add("stackoverflow.com/q/8", ARTICLE)
    client = site.client()
    assert client.fetch(URL).via == "stackexchange"
    assert "after a rate limit" in client.fetch("https://stackoverflow.com/q/8").notes[0]
    assert site.asked == [API, "stackoverflow.com/q/8"]


def test_a_reader_has_an_address_of_its_own(site):
    site.add("gateway.example/se/2.3/questions/7", QUESTION)
    site.client(DAEDRA_STACKEXCHANGE_URL="https://gateway.example/se").fetch(URL)
    site.client(DAEDRA_STACKEXCHANGE_READER_URL="https://gateway.example/se").fetch(URL)
    assert site.asked == [API, "gateway.example/se/2.3/questions/7"]


@pytest.mark.parametrize(
    ("url", "reason"),
    [("https://old.reddit.com/r/a/comments/b/", "approved"), ("https://news.google.com/rss/articles/CB", "headline")],
)
def test_sites_without_an_open_route_fail_at_once(web, url, reason):
    with pytest.raises(DaedraError, match=reason) as caught:
        web.fetch(url)
    assert (caught.value.kind, web.asked) == ("blocked", [])


class TicketService(Service):
    name = "tickets"
    key_variable = "TICKETS_TOKEN"


class Tickets(SiteReader):
    name = "tickets"
    services = (TicketService(),)

    def match(self, address):
        return address.path[1:] if address.host == "tickets.example" else None

    def read(self, target, context):
        def add_key(request, key):
            return replace(request, headers={"X-Key": key})

        while True:
            reply = yield ApiCall("tickets", Request(f"https://api.tickets.example/{target}"), add_key=add_key)
            assert not reply.request.headers
            if target != "endless":
                return SiteDocument(f"# {reply.json()['subject']}")


def test_a_reader_of_ones_own_with_its_service_and_key(web):
    web.add("api.tickets.example/5", {"subject": "Leak"})
    page = web.client([Tickets()], TICKETS_TOKEN="secret").fetch("https://tickets.example/5")
    assert (page.via, page.title, web.server.requests[0].headers["X-Key"]) == ("tickets", "Leak", "secret")


@pytest.mark.parametrize(("ticket", "message"), [("5", "KeyError"), ("endless", "more than 100 requests")])
def test_a_faulty_reader_is_an_error_of_daedras_own(web, ticket, message):
    web.add(f"api.tickets.example/{ticket}", {})
    with pytest.raises(DaedraError, match=message):
        web.client([Tickets()]).fetch(f"https://tickets.example/{ticket}")


@pytest.mark.parametrize(
    "readers",
    [
        5,
        [Tickets],
        [Tickets(), Tickets()],
        *([type("R", (Tickets,), {"name": n})()] for n in ("local", "A b", "github")),
    ],
)
def test_extra_readers_are_checked(readers):
    with pytest.raises(ConfigError):
        Client(Settings(), extra_readers=readers)

"""The Reader's own rules, shown with routes that are made up for the purpose."""

from dataclasses import replace

import pytest

from daedra import Client, Settings
from daedra.errors import BlockedError, CancelledError, HttpError, NetworkError, NoTextError
from daedra.net.downloader import Downloader
from daedra.net.transport import Transport
from daedra.reading import route_reading
from daedra.reading.http_errors import error_for
from daedra.reading.job import DIRECT, ReadRequest
from daedra.reading.reader import Reader
from daedra.reading.routes import ROUTES
from daedra.reading.routes.base import Route, RouteReply, RouteResources
from daedra.runtime.cache import Cache
from daedra.runtime.deadline import Deadline
from tests.support.resolver import fake_resolver
from tests.support.sites import ARTICLE, SHELL

URL = "https://news.example/story"


@pytest.fixture(autouse=True)
def resolver(monkeypatch):
    fake_resolver(monkeypatch, {"news.example": ["93.184.216.34"], "inside.example": ["10.0.0.5"]})


def route(name, outcome, *, accepts=True, third_party=False):
    """A route that raises `outcome`, or replies with it as HTML. `asked` lists the addresses that it was told."""

    class MadeUp(Route):
        def accepts(self, job):
            return accepts

        def get(self, url, job):
            MadeUp.asked.append(url)
            if isinstance(outcome, Exception):
                raise outcome
            return RouteReply(url, outcome.encode(), "text/html; charset=utf-8", notes=(f"From {name}.",))

    MadeUp.name, MadeUp.label, MadeUp.third_party, MadeUp.asked = name, name.title(), third_party, []
    return MadeUp


def read(*routes, url=URL):
    unused = dict.fromkeys(RouteResources.__dataclass_fields__.keys() - {"readers"})
    resources = replace(RouteResources(**unused), settings=Settings(allow_private=True), cache=Cache(0))
    resources = replace(resources, downloader=Downloader(Transport(resources.settings), error_for))
    return Reader(resources, routes).read(ReadRequest(url), Deadline(20)).page


def test_the_order_of_the_routes_and_which_are_third_parties():
    assert [(route.name, route.third_party) for route in ROUTES] == [
        ("site-reader", False),
        ("local", False),
        ("browser", False),
        ("source", False),
        ("last-resort-reader", False),
        ("archive", True),
        ("firecrawl", True),
    ]


@pytest.mark.parametrize("failure", [BlockedError("no"), SHELL], ids=["in the route", "in the conversion"])
def test_the_first_route_that_neither_declines_nor_fails_gives_the_page(failure):
    declining, later = route("declining", ARTICLE, accepts=False), route("later", ARTICLE)
    page = read(declining, route(DIRECT, failure), route("mirror", ARTICLE), later)
    assert (page.via, page.title, page.format, page.notes) == ("mirror", "The tide mill", "html", ("From mirror.",))
    assert declining.asked == later.asked == []


def test_the_error_is_the_sites_own_and_names_the_other_failures():
    gone = HttpError("gone", 451)
    with pytest.raises(HttpError) as caught:
        read(route("api", NetworkError("down")), route(DIRECT, gone), route("mirror", NoTextError("empty")))
    assert str(caught.value) == "gone. Api did not read it either: down. Mirror did not read it either: empty"
    assert (caught.value.status, str(gone)) == (451, "gone")


def test_a_cancellation_tries_no_further_route():
    later = route("later", ARTICLE)
    with pytest.raises(CancelledError):
        read(route(DIRECT, CancelledError("cancelled")), later)
    assert later.asked == []


@pytest.mark.parametrize(
    "url",
    [
        "https://inside.example/",
        "https://10.0.0.5/",
        "https://localhost/",
        "https://wiki/",
        "https://wiki.corp/",
        "https://me:pw@news.example/",
        "https://:token@news.example/",
    ],
)
def test_no_third_party_is_told_a_private_address_or_credentials(url):
    outsider = route("outsider", ARTICLE, third_party=True)
    assert read(route(DIRECT, BlockedError("no")), outsider, route("own", ARTICLE), url=url).via == "own"
    assert outsider.asked == []


def test_nor_is_it_told_the_private_target_of_a_meta_refresh():
    outsider = route("outsider", "<meta http-equiv=refresh content='0;url=https://inside.example/'>", third_party=True)
    with pytest.raises(BlockedError, match="never sent"):
        read(route(DIRECT, BlockedError("no")), outsider)
    assert outsider.asked == [URL]


@pytest.mark.parametrize("first_call", ["fetch", "crawl"])
def test_a_partial_page_is_not_cached_but_a_whole_one_is(serve, monkeypatch, first_call):
    convert, conversions = route_reading.convert, []

    def cut_short_the_first_time(body, **arguments):
        format_name, conversion = convert(body, **arguments)
        conversions.append(conversion)
        if len(conversions) == 1:
            conversion = replace(conversion, content="The beginning", partial=True)
        return format_name, conversion

    monkeypatch.setattr(route_reading, "convert", cut_short_the_first_time)
    url = serve(lambda exchange: exchange.reply(ARTICLE, status=200 if exchange.path == "/" else 404)).url
    with Client(Settings(allow_private=True)) as client:
        if first_call == "fetch":
            assert client.fetch(url).content == "The beginning"
        else:
            assert client.crawl(url, max_pages=1).pages[0].markdown == "The beginning"
        assert [client.fetch(url).partial for _ in range(2)] == [False, False]
    assert len(conversions) == 2


def test_a_crawled_page_answers_a_fetch_with_fallback_too(serve):
    server = serve(lambda exchange: exchange.reply(ARTICLE, status=200 if exchange.path == "/" else 404))
    with Client(Settings(allow_private=True)) as client:
        client.crawl(server.url, max_pages=1)
        assert client.fetch(server.url, fallback=True).via == "local"
    assert [request.path for request in server.requests].count("/") == 1

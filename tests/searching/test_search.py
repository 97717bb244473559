"""Searches through the client, over real sockets."""

import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import daedra
from daedra import CancelToken, Client, DaedraError, Settings
from daedra.backends import REGISTRY, Answer, Backend, Hit, Request
from daedra.errors import CancelledError, ConfigError, InvalidInputError, SearchFailedError
from daedra.runtime.cache import Cache
from daedra.services.health import HealthTracker
from tests.support.engines import empty_reply, results_reply
from tests.support.web import KEYLESS, backend_of, environment, sample_hits, settings_for, site_of_engines, unpaced

PROVIDERS = [backend.name for backend in REGISTRY if backend.provider]


def asked(server):
    return [backend_of(request) for request in server.requests]


def test_the_json_has_the_documented_shape(serve):
    response = Client(settings_for(serve(site_of_engines).url)).search(
        "Python tides", limit=1, region="de", backends=["mwmbl"]
    )
    document = response.to_dict()
    assert document["type"] == "search_results"
    assert document["data"][0]["metadata"] == {
        "type": "other",
        "source": "mwmbl.example",
        "published_date": "",
        "backends": ["mwmbl"],
    }
    assert document["metadata"]["search_context"] == {"region": "de-de", "safe_search": "MODERATE", "num_results": 1}
    assert document["metadata"]["query_analysis"] == {"language": "en", "topics": ["technology"]}
    assert set(document["metadata"]["backends"][0]) == {"name", "status", "results", "elapsed_ms", "detail"}


def test_the_functions_follow_the_environment(serve, monkeypatch):
    for server in (serve(site_of_engines), serve(site_of_engines)):
        for name, value in environment(server.url).items():
            monkeypatch.setenv(name, value)
        assert daedra.search("tides", backends="wiby") == daedra.search("tides", backends="wiby")
        assert asked(server) == ["wiby"]


def test_the_cache_is_keyed_on_every_option(serve):
    server = serve(site_of_engines)
    client = Client(settings_for(server.url, DAEDRA_STRATEGY="chain", DAEDRA_BACKENDS="mwmbl,wiby", **unpaced()))
    variants = [
        {},
        {"limit": 5},
        {"region": "de"},
        {"safe_search": "off"},
        {"category": "news"},
        {"include_domains": ["mwmbl.example"]},
        {"exclude_domains": ["other.example"]},
        {"backends": ["mwmbl"]},
        {"exclude": ["wiby"]},
        {"strategy": "auto"},
    ]
    for options in variants * 2:
        client.search("tides", **options)
    assert asked(server).count("mwmbl") == len(variants)
    for time_range in (None, "d") * 2:
        client.search("tides", backends=["keenable"], time_range=time_range)
    assert asked(server).count("keenable") == 2


def test_a_failed_search_is_not_kept_but_an_empty_one_is(serve):
    server = serve(lambda ex: ex.reply(status=403) if len(server.requests) == 1 else ex.reply(*empty_reply("mwmbl")))
    client = Client(settings_for(server.url, **unpaced()))
    with pytest.raises(SearchFailedError):
        client.search("tides", backends=["mwmbl"])
    assert [client.search("tides", backends=["mwmbl"]).results for _ in range(2)] == [(), ()]
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [200, 403])
def test_identical_concurrent_searches_send_one_round(serve, status):
    server = serve(lambda ex: ex.pause(0.5) or (site_of_engines(ex) if status == 200 else ex.reply(status=403)))
    client, together = Client(settings_for(server.url, **unpaced())), threading.Barrier(8)
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(lambda: (together.wait(), client.search("tides", backends=["wiby"]))) for _ in range(8)]
    assert {future.exception() is None for future in futures} == {status == 200}
    assert len(server.requests) == 1


@pytest.mark.parametrize("how", ["token", "close"])
def test_a_search_can_be_cancelled(serve, how):
    token = CancelToken()
    server = serve(lambda exchange: (token.cancel() if how == "token" else client.close(), exchange.hang()))
    client = Client(settings_for(server.url))
    with pytest.raises(CancelledError):
        client.search("tides", cancel=token)


def test_a_bang_redirect_to_another_host_is_not_followed(serve):
    elsewhere = serve(lambda exchange: exchange.reply("elsewhere"))
    server = serve(lambda exchange: exchange.redirect(elsewhere.url.replace("127.0.0.1", "localhost")))
    with pytest.raises(SearchFailedError):
        Client(settings_for(server.url, providers=PROVIDERS)).search(
            "!g tides", backends=KEYLESS + PROVIDERS, strategy="all"
        )
    assert not elsewhere.requests


@pytest.mark.parametrize("status", [200, 400, 401, 429, 500])
def test_a_key_that_the_service_echoes_is_never_shown(serve, caplog, status):
    def echo(exchange):
        message = f"secret-{backend_of(exchange)} is wrong"
        exchange.reply(
            {"error": message, "message": message, "detail": message}, status=status, headers={"Retry-After": 99}
        )

    caplog.set_level(logging.DEBUG)
    client = Client(settings_for(serve(echo).url, providers=PROVIDERS[1:]))
    with pytest.raises(SearchFailedError) as caught:
        client.search("tides", backends=PROVIDERS[1:], strategy="all")
    assert "secret-" not in json.dumps([caught.value.to_dict(), client.info(), caplog.text, client.metrics()])


def test_control_characters_and_other_schemes_are_dropped_from_results(serve):
    found = [
        ("Tides\x1b[2J\ud800 now", "https://a.example/a b", "one\ntwo " * 200),
        ("Tides", "javascript:alert(1)", ""),
    ]
    server = serve(lambda ex: ex.reply({"results": [{"title": t, "url": u, "content": c} for t, u, c in found]}))
    (result,) = Client(settings_for(server.url)).search("tides", backends=["mwmbl"]).results
    assert (result.title, result.url) == ("Tides [2J now", "https://a.example/a%20b")
    assert len(result.description) <= 400


class Intranet(Backend):
    name = "intranet"
    key_variable = "INTRANET_KEY"

    def build_request(self, query, context):
        return Request("https://search.corp.example/find", params={"q": query.text}, headers={"X-Key": context.key})

    def parse(self, reply, query, context):
        return Answer([Hit(item["name"], item["link"]) for item in reply.json()])


def test_a_users_own_backend_takes_part_and_its_faults_stay_its_own(serve):
    def respond(exchange):
        if backend_of(exchange) == "wiby":
            return site_of_engines(exchange)
        return exchange.reply(
            [{"name": "Tides", "link": "https://corp.example/"} if exchange.params["q"] == "tides" else {}]
        )

    server = serve(respond)
    variables = {"DAEDRA_INTRANET_URL": f"{server.url}/own", "INTRANET_KEY": "k1", "DAEDRA_BACKENDS": "intranet,wiby"}
    client = Client(settings_for(server.url, **variables), extra_backends=[Intranet()])
    assert client.search("tides", strategy="chain").results[0].backends == ("intranet",)
    assert (server.requests[0].path, server.requests[0].headers["X-Key"]) == ("/own/find?q=tides", "k1")
    reports = client.search("the tides", strategy="chain").backends
    assert [report.status for report in reports] == ["error", "ok"]
    assert "KeyError" in reports[0].detail


def test_a_parser_that_never_returns_does_not_hold_the_search(serve):
    released = threading.Event()

    class Stuck(Intranet):
        def parse(self, reply, query, context):
            released.wait(30)

    settings = settings_for("http://x", DAEDRA_INTRANET_URL=serve(lambda ex: ex.reply("[]")).url, INTRANET_KEY="k1")
    started = time.monotonic()
    with pytest.raises(SearchFailedError, match="timeout"):
        Client(settings, extra_backends=[Stuck()]).search("tides", backends=["intranet"], timeout=0.3)
    released.set()
    assert time.monotonic() - started < 20


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"backends": ["altavista"]}, InvalidInputError, "unknown backend 'altavista'; valid names: searxng, exa"),
        ({"backends": ["exa"]}, ConfigError, "exa is off: set EXA_API_KEY"),
        ({"exclude": KEYLESS}, InvalidInputError, "every backend is excluded"),
        ({"strategy": "fast"}, InvalidInputError, "auto, chain, all"),
        ({"read": 6}, InvalidInputError, "from 0 to 5"),
        ({"timeout": float("nan")}, InvalidInputError, "number of seconds"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        Client(Settings()).search("tides", **options)


@pytest.mark.parametrize("name", ["tavily", "firecrawl"])
def test_keyless_mode_is_used_only_when_named(serve, name):
    server = serve(
        lambda exchange: site_of_engines(exchange) if backend_of(exchange) == name else exchange.reply(status=403)
    )
    client = Client(settings_for(server.url))
    with pytest.raises(SearchFailedError):
        client.search("tides")
    assert name not in asked(server)
    assert client.search("tides", backends=[name]).results
    assert server.requests[-1].headers["Authorization"] is None


class TestProviderChain:
    ORDER = ("searxng", "exa", "opencorporates", "courtlistener", "firecrawl")

    def client(self, server):
        return Client(
            settings_for(
                server.url, providers=self.ORDER, DAEDRA_BACKENDS=",".join(self.ORDER), DAEDRA_STRATEGY="chain"
            )
        )

    def test_an_outage_falls_through_in_order_without_a_retry(self, serve):
        server = serve(lambda ex: site_of_engines(ex) if backend_of(ex) == "firecrawl" else ex.reply(status=502))
        assert self.client(server).search("tides").results[0].backends == ("firecrawl",)
        assert tuple(asked(server)) == self.ORDER

    def test_retry_after_is_honoured(self, serve):
        times = []

        def respond(exchange):
            times.append(time.monotonic())
            return (
                exchange.reply(status=429, headers={"Retry-After": 1}) if len(times) == 1 else site_of_engines(exchange)
            )

        server = serve(respond)
        assert self.client(server).search("tides").results
        assert asked(server) == ["searxng", "searxng"]
        assert times[1] - times[0] >= 1

    @pytest.mark.parametrize(("name", "ttl"), list(zip(ORDER, (120, 300, 3600, 3600, 300), strict=True)))
    def test_each_has_its_ttl(self, serve, monkeypatch, clock, name, ttl):
        monkeypatch.setattr("daedra.client.Cache", lambda size: Cache(size, clock))
        server = serve(
            lambda ex: site_of_engines(ex) if backend_of(ex) == name else ex.reply(*empty_reply(backend_of(ex)))
        )
        client, counts = self.client(server), []
        for step in (0, ttl - 1, 1):
            clock.advance(step)
            client.search("tides")
            counts.append(asked(server).count(name))
        assert counts == [1, 1, 2]

    def test_each_has_its_bucket(self, serve, monkeypatch, clock):
        monkeypatch.setattr("daedra.client.HealthTracker", lambda store: HealthTracker(store, clock))
        server = serve(lambda ex: ex.reply(*results_reply(backend_of(ex), sample_hits("any", "tides", 1))))
        client = self.client(server)
        for number in range(51):
            client.search(f"tides {number}")
        assert [asked(server).count(name) for name in self.ORDER] == [30, 10, 1, 5, 5]
        with pytest.raises(DaedraError, match="held to its pace"):
            client.search("tides again", timeout=0.2)

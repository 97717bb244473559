"""Nothing here connects anywhere but to its own servers: other addresses only come from a faked resolver."""

from ipaddress import ip_address

import pytest

from daedra import Client, Settings
from daedra.errors import RefusedError
from daedra.net.guard import AddressGuard, is_public
from tests.support.engines import results_reply
from tests.support.resolver import fake_resolver
from tests.support.web import settings_for

PUBLIC = "93.184.216.34"
NOT_PUBLIC = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
192.0.0.8 198.18.0.1 ::1 :: fe80::1 fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1
64:ff9b:1::1 2002:a00:1:: 2001::1"""


def text(exchange):
    exchange.reply("some text", "text/plain")


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
def test_public_addresses(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "app.localhost", "LOCALHOST.", "[::1]", "me@127.0.0.1"])
def test_loopback_is_refused_and_the_error_names_the_opt_in(serve, host):
    server = serve(text)
    with pytest.raises(RefusedError, match=r"--allow-private.*DAEDRA_ALLOW_PRIVATE"):
        Client(Settings()).fetch(f"http://{host}:{server.server_port}/")
    assert not server.requests


@pytest.mark.parametrize("addresses", [["127.0.0.1"], [PUBLIC, "127.0.0.1"], ["::ffff:127.0.0.1"]])
def test_every_address_of_a_name_is_checked(serve, monkeypatch, addresses):
    server = serve(text)
    fake_resolver(monkeypatch, {"site.example": addresses})
    with pytest.raises(RefusedError, match="resolves to a private"):
        Client(Settings()).fetch(f"http://site.example:{server.server_port}/")


def test_the_name_is_resolved_once_and_that_address_is_used(serve, monkeypatch):
    server = serve(text)
    asked = fake_resolver(monkeypatch, {"site.example": ["127.0.0.1"]})
    Client(Settings(allow_private=True)).fetch(f"http://site.example:{server.server_port}/")
    assert asked == ["site.example"]
    assert server.requests[0].headers["Host"] == f"site.example:{server.server_port}"


@pytest.mark.parametrize("forward", ["header", "meta"])
@pytest.mark.parametrize("host", ["127.0.0.1", "inside.example"])
def test_every_redirect_is_checked_also_behind_a_proxy(serve, monkeypatch, forward, host):
    inside = serve(text)
    target = f"http://{host}:{inside.server_port}/"
    meta = f'<meta http-equiv="refresh" content="0; url={target}">'
    proxy = serve(lambda exchange: exchange.redirect(target) if forward == "header" else exchange.reply(meta))
    fake_resolver(monkeypatch, {"site.example": [PUBLIC], "inside.example": ["127.0.0.1"]})
    with pytest.raises(RefusedError):
        Client(Settings(http_proxy=proxy.url)).fetch("http://site.example/")
    assert (len(proxy.requests), inside.requests) == (1, [])


def test_a_backends_open_connection_is_no_way_past_the_guard(serve, monkeypatch):
    server = serve(lambda ex: ex.reply(*results_reply("mwmbl", [("Tides", "https://a.example/", "")])))
    fake_resolver(monkeypatch, {"engine.example": ["127.0.0.1"]})
    base = f"http://engine.example:{server.server_port}"
    with Client(settings_for(base)) as client:
        assert client.search("tides", backends=["mwmbl"]).results
        with pytest.raises(RefusedError):
            client.fetch(base)


def test_host_lists_match_by_label_and_deny_wins():
    guard = AddressGuard(allow_hosts=("x.com",), deny_hosts=("ads.x.com",))
    guard.check_host("x.com")
    guard.check_host("www.x.com")
    for host, variable in (
        ("netflix.com", "ALLOW_HOSTS"),
        ("x.com.evil.example", "ALLOW_HOSTS"),
        ("a.ads.x.com", "DENY_HOSTS"),
    ):
        with pytest.raises(RefusedError, match=variable):
            guard.check_host(host)


def test_a_denied_address_is_refused_under_any_name():
    with pytest.raises(RefusedError, match="deny list"):
        AddressGuard(allow_private=True, deny_hosts=("127.0.0.1",)).check_address("alias.example", "::ffff:127.0.0.1")

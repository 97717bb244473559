"""Servers and networks as they are, not as the standards describe them."""

import socket
import threading
from urllib.parse import urlsplit

import pytest

from daedra import Client, Settings
from daedra.errors import BadReplyError, BlockedError, ConfigError, NetworkError, RefusedError
from daedra.net.guard import AddressGuard
from tests.support.resolver import fake_resolver
from tests.support.sites import ARTICLE, PARAGRAPHS


def fetch(url, settings=None, **options):
    with Client(Settings(allow_private=True, **settings or {})) as client:
        return client.fetch(url, **options)


def raw(serve, reply):
    def respond(exchange):
        if exchange.route == "/mill":
            exchange.reply(ARTICLE)
        else:
            exchange.close_connection = True
            exchange.wfile.write(reply)

    return serve(respond)


@pytest.mark.parametrize(
    "odd_lines",
    [
        b"No colon here\r\n",
        b"Two words: x\r\n",
        b": no name\r\n",
        b"X-Caf\xe9: x\r\n",
        b"X-Folded: a\r\n b\r\n",
        b"X-Return: a\rb\r\n",
        b"Set-Cookie: a=b\r\n" * 300,
    ],
    ids=lambda lines: repr(lines[:12]),
)
@pytest.mark.parametrize("chunked", [b"Transfer-Encoding: chunked", b"Transfer-Encoding : chunked "])
def test_odd_headers_hide_none_after_them(serve, odd_lines, chunked):
    head = b"HTTP/1.1 200 OK\r\n" + odd_lines + b"Content-Type: text/plain; charset=latin-1\r\n" + chunked
    server = raw(serve, head + b"\r\n\r\n4\r\ncaf\xe9\r\n0\r\n\r\n")
    assert fetch(server.url).content == "café"


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (b"HTTP/1.1 200 OK\r\n" + b"X-Padding: 0123456789\r\n" * 30_000, BadReplyError, "headers are larger"),
        (b"SSH-2.0-OpenSSH\r\n", NetworkError, "no status line"),
    ],
    ids=["headers", "ssh"],
)
def test_an_unreadable_reply_fails_once_with_its_cause(serve, reply, error, cause):
    server = raw(serve, reply)
    with pytest.raises(error, match=cause):
        fetch(server.url)
    assert len(server.requests) == 1


def test_a_location_sent_twice_is_followed(serve):
    server = raw(serve, b"HTTP/1.1 302 Found\r\nLocation: /mill\r\nLocation: /mill\r\n\r\n")
    assert fetch(server.url).url == f"{server.url}/mill"


@pytest.mark.parametrize(
    ("title", "vendor"), [("Client Challenge", "Fastly"), ("Checking your browser - reCAPTCHA", "reCAPTCHA")]
)
def test_a_browser_check_is_a_block_but_an_article_of_that_title_is_not(serve, title, vendor):
    bodies = {"/check": "<p>Please enable JavaScript to proceed.", "/article": f"<p>{' '.join(PARAGRAPHS) * 10}"}
    url = serve(lambda exchange: exchange.reply(f"<title>{title}</title>{bodies[exchange.route]}")).url
    with pytest.raises(BlockedError, match=vendor):
        fetch(f"{url}/check")
    assert PARAGRAPHS[0] in fetch(f"{url}/article").content


def test_a_proxys_placeholder_range_can_be_allowed_and_nothing_else_with_it():
    with pytest.raises(RefusedError, match=r"DAEDRA_ALLOW_NETWORKS=198\.18\.0\.0/15"):
        AddressGuard().check_address("example.org", "198.18.0.7")
    guard = AddressGuard.from_settings(Settings.from_env({"DAEDRA_ALLOW_NETWORKS": "198.18.0.0/15, fc00::/18"}))
    for address in ("198.19.0.7", "::ffff:198.18.0.7", "fc00::1"):
        guard.check_address("example.org", address)
    with pytest.raises(RefusedError):
        guard.check_address("example.org", "10.0.0.1")
    with pytest.raises(ConfigError, match="address ranges"):
        Settings(allow_networks="clash")


@pytest.mark.parametrize("status", [403, 502])
def test_a_refused_tunnel_is_not_retried_until_the_deadline(serve, monkeypatch, status):
    monkeypatch.setattr("daedra.net.downloader.backoff", lambda attempts: 0)
    proxy = serve(lambda exchange: exchange.reply(status=status))
    with pytest.raises(NetworkError, match=f"through the proxy failed.*{status}"):
        fetch("https://mill.example/", {"https_proxy": proxy.url})
    assert len(proxy.requests) == 3


@pytest.fixture
def socks_proxy():
    """A SOCKS5 proxy for one connection, which plays the site itself. Gives its port, and the targets asked for."""
    listener, targets = socket.create_server(("127.0.0.1", 0)), []

    def run():
        with listener.accept()[0] as connection:
            connection.recv(16)
            connection.sendall(b"\5\0")
            request = connection.recv(300)
            targets.append(request[5:-2].decode() if request[3] == 3 else socket.inet_ntoa(request[4:8]))
            connection.sendall(b"\5\0\0\1" + bytes(6))
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\nflour")

    threading.Thread(target=run, daemon=True).start()
    yield listener.getsockname()[1], targets
    listener.close()


@pytest.mark.parametrize(("scheme", "target"), [("socks5h", "mill.example"), ("socks5", "127.0.0.1")])
def test_a_socks_proxy_carries_the_request(socks_proxy, monkeypatch, scheme, target):
    port, targets = socks_proxy
    fake_resolver(monkeypatch, {"mill.example": ["127.0.0.1"]})
    assert fetch("http://mill.example/", {"http_proxy": f"{scheme}://127.0.0.1:{port}"}).content == "flour"
    assert targets == [target]


def test_the_guard_holds_behind_a_socks_proxy(serve, monkeypatch):
    proxy = serve(lambda exchange: exchange.reply())
    fake_resolver(monkeypatch, {"mill.example": ["127.0.0.1"]})
    with pytest.raises(RefusedError):
        Client(Settings(http_proxy=f"socks5h://{urlsplit(proxy.url).netloc}")).fetch("http://mill.example/")


@pytest.mark.parametrize(
    ("body", "headers", "followed"),
    [
        ("", {"Refresh": "0; url=/mill"}, True),
        ("<p>Moved.", {"Refresh": "5;URL='/mill'"}, True),
        (f"<p>{'Stay here. ' * 200}", {"Refresh": "600; url=/mill"}, False),
        ("<script>location.replace('/mill')</script>", {}, True),
        ('<p>Moved.<script>\nwindow.location.href = "\\/mill" + location.hash;\n</script>', {}, True),
        ("<p>Stay here.<script>if (mobile) location.replace('/mill')</script>", {}, False),
    ],
    ids=range(6),
)
def test_a_page_that_only_forwards_is_followed(serve, body, headers, followed):
    server = serve(
        lambda exchange: exchange.reply(body, headers=headers) if exchange.path == "/" else exchange.reply(ARTICLE)
    )
    assert fetch(server.url).url == server.url + ("/mill" if followed else "/")


def test_after_a_406_markdown_is_not_asked_for(serve):
    server = serve(
        lambda exchange: exchange.reply(ARTICLE, status=406 if "markdown" in exchange.headers["Accept"] else 200)
    )
    assert PARAGRAPHS[0] in fetch(server.url).content


def test_a_no_store_page_is_kept_only_between_its_parts(serve):
    server = serve(lambda exchange: exchange.reply("one\n\ntwo", "text/plain", headers={"Cache-Control": "no-store"}))
    client = Client(Settings(allow_private=True))
    client.fetch(server.url)
    first = client.fetch(server.url, max_length=6)
    assert client.fetch(server.url, start_index=first.part.next_index).content.strip() == "two"
    assert len(server.requests) == 2
    client.fetch(server.url, start_index=first.part.next_index)
    assert len(server.requests) == 3

import gzip
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress

import pytest
import trustme

from daedra import CancelToken, DaedraError, Settings
from daedra.net.messages import Reply, Request
from daedra.net.transport import Transport
from daedra.runtime.deadline import Deadline

# Far above the deadlines here and far below the servers' stalls, so that a loaded machine cannot fail a test.
GENEROUS = 10


def send(request, *, seconds=GENEROUS, transport=None, cancel=None, max_bytes=1_000_000, **settings):
    request = Request(request) if isinstance(request, str) else request
    sender = transport or Transport(Settings(**settings))
    sender.load(Deadline(60))
    try:
        return sender.send(request, Deadline(seconds, cancel), max_bytes=max_bytes)
    finally:
        if transport is None:
            sender.close()


def failure(*args, **options):
    started = time.monotonic()
    with pytest.raises(DaedraError) as caught:
        send(*args, **options)
    assert time.monotonic() - started < GENEROUS
    return caught.value


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    ca, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.cert_pem.write_to_path(bundle := tmp_path_factory.mktemp("ca") / "ca.pem")
    return context, str(bundle)


STALLS = {
    "silence": lambda exchange: exchange.hang(),
    "headers": lambda exchange: exchange.drip(b"HTTP/1.1 200 OK\r\nX-Slow: "),
    "body": lambda exchange: exchange.drip(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"),
    "body without length": lambda exchange: exchange.drip(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"),
}


@pytest.mark.parametrize("stall", STALLS)
def test_the_deadline_holds_against_a_dripping_server(serve, stall):
    assert failure(serve(STALLS[stall]).url, seconds=0.2).kind == "timeout"


def test_the_deadline_holds_on_a_reused_tls_connection(serve, authority):
    server = serve(lambda ex: STALLS["headers"](ex) if ex.route == "/slow" else ex.reply("ok"), tls=authority[0])
    transport = Transport(Settings(ca_bundle=authority[1]))
    assert send(server.url, transport=transport).body == b"ok"
    assert failure(f"{server.url}/slow", transport=transport, seconds=0.3).kind == "timeout"
    assert server.connections == 1


def test_the_deadline_holds_against_a_slow_resolver(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: released.wait(30) and [])
    assert failure("http://slow.example/", seconds=0.1).kind == "timeout"
    released.set()


def test_cancelling_ends_a_request(serve):
    token = CancelToken()
    server = serve(lambda exchange: (token.cancel(), exchange.hang()))
    assert failure(server.url, seconds=60, cancel=token).kind == "cancelled"


def test_an_ended_deadline_spares_the_pooled_connection(serve):
    server, transport, token = serve(lambda exchange: exchange.reply("ok")), Transport(Settings()), CancelToken()
    send(server.url, transport=transport, cancel=token)
    token.cancel()
    send(server.url, transport=transport)
    assert (len(server.requests), server.connections) == (2, 1)


@pytest.mark.parametrize(
    ("respond", "kind"),
    [
        (lambda ex: ex.drip(b"HTTP/1.1 200 OK\r\nContent-Length: 2000000\r\n\r\n"), "too_large"),
        (lambda ex: ex.reply(gzip.compress(bytes(20_000_000), 1), headers={"Content-Encoding": "gzip"}), "too_large"),
        (lambda ex: ex.reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "http_error"),
        (lambda ex: ex.reply("half", headers={"Content-Length": 8, "Connection": "close"}), "network"),
        (lambda ex: ex.reset(), "network"),
        (lambda ex: ex.drip(b"\x1b[31m garbage\r\n"), "network"),
        (lambda ex: ex.redirect("/again"), "http_error"),
        (lambda ex: ex.redirect("file:///etc/passwd"), "refused"),
        (lambda ex: ex.redirect("http://[broken"), "http_error"),
    ],
)
def test_faults_have_their_kind(serve, respond, kind):
    assert failure(serve(respond).url).kind == kind


def test_a_redirect_with_an_endless_body_and_a_latin_1_location_is_followed(serve):
    moved = b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\n\r\n"
    server = serve(lambda ex: ex.drip(moved) if ex.path == "/" else ex.reply(ex.path))
    assert send(server.url).body == b"/caf%E9"


def test_keys_and_bodies_stay_with_their_origin(serve):
    other = serve(lambda exchange: exchange.reply("ok"))
    first = serve(lambda ex: ex.redirect("/moved" if ex.path == "/" else other.url, 307))
    send(Request(first.url + "/", headers={"X-Api-Key": "secret", "Accept": "text/plain"}, json={"q": 1}))
    assert (first.requests[1].headers["X-Api-Key"], first.requests[1].body) == ("secret", b'{"q": 1}')
    assert (other.requests[0].headers["X-Api-Key"], other.requests[0].headers["Accept"]) == (None, "text/plain")


def test_cookies_last_for_one_chain_of_redirects(serve):
    def respond(exchange):
        if exchange.path == "/gate":
            return exchange.reply(status=302, headers={"Location": "/", "Set-Cookie": "pass=1"})
        return exchange.reply(exchange.headers.get("Cookie", "none"))

    server, transport = serve(respond), Transport(Settings())
    assert send(f"{server.url}/gate", transport=transport).body == b"pass=1"
    assert send(server.url, transport=transport).body == b"none"


def test_netrc_is_not_read(serve, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert send(serve(lambda ex: ex.reply(ex.headers.get("Authorization", "none"))).url).body == b"none"


def test_a_bad_header_value_is_not_quoted():
    assert "secret" not in str(failure(Request("http://127.0.0.1:1/", headers={"X-Key": "secret\r\nX: y"})))


@pytest.mark.parametrize(
    ("no_proxy", "proxied"),
    [("", True), ("example.org,127.0.0.2", True), ("*", False), ("a.org, 127.0.0.1", False), ("127.0.0.0/8", False)],
)
def test_proxies(serve, no_proxy, proxied):
    proxy, origin = serve(lambda ex: ex.reply("proxy")), serve(lambda ex: ex.reply("origin"))
    assert send(origin.url, http_proxy=proxy.url, no_proxy=no_proxy).body == (b"proxy" if proxied else b"origin")


def test_https_asks_the_proxy_for_a_tunnel(serve):
    proxy = serve(lambda exchange: exchange.reply(status=407))
    error = failure("https://site.example/", https_proxy=proxy.url.replace("//", "//me:secret@"))
    assert (proxy.requests[0].method, proxy.requests[0].path) == ("CONNECT", "site.example:443")
    assert proxy.requests[0].headers["Proxy-Authorization"].startswith("Basic ")
    assert "through the proxy" in str(error)
    assert "407" in str(error)


def test_an_untrusted_certificate_is_named_behind_a_proxy(serve, authority):
    def tunnel_to_own_tls(exchange):
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        exchange.wfile.flush()
        exchange.close_connection = True
        with suppress(OSError):
            authority[0].wrap_socket(exchange.connection.dup(), server_side=True).close()

    error = failure("https://site.example/", https_proxy=serve(tunnel_to_own_tls).url)
    assert "certificate of site.example is not trusted" in str(error)
    assert "REQUESTS_CA_BUNDLE" in str(error)


def test_ssl_cert_dir_may_list_several_folders(serve, authority, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is needed to hash the folder")
    shutil.copy(authority[1], tmp_path)
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    settings = Settings.from_env({"SSL_CERT_DIR": os.pathsep.join([str(tmp_path / "missing"), str(tmp_path)])})
    server = serve(lambda exchange: exchange.reply("ok"), tls=authority[0])
    assert send(server.url, ca_bundle=settings.ca_bundle).body == b"ok"


def test_tls_and_proxy_misconfiguration_names_the_variable(serve, authority):
    server = serve(lambda exchange: exchange.reply("ok"), tls=authority[0])
    untrusted = failure(server.url)
    assert "REQUESTS_CA_BUNDLE" in str(untrusted)
    assert not untrusted.transient
    assert "not trusted" in str(failure(server.url.replace("127.0.0.1", "localhost"), ca_bundle=authority[1]))
    assert failure(server.url, ca_bundle="/no/such/file").kind == "config"
    assert "HTTPS_PROXY" in str(failure(server.url, https_proxy="ftp://127.0.0.1:1"))


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("Fri, 25 Dec 2026 10:01:00 GMT", 60), ("-3", 0), ("soon", None), ("inf", None), ("", None)],
)
def test_retry_after(header, seconds):
    headers = {"retry-after": header, "date": "Fri, 25 Dec 2026 10:00:00 GMT"}
    assert Reply(Request("http://a.example"), "http://a.example", 429, headers, b"").retry_after == seconds

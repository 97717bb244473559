"""Whatever a page does, it reaches only what the guard allows."""

import pytest

from daedra.errors import DaedraError
from tests.support.browser import app, site
from tests.support.sites import ARTICLE

ATTEMPTS = {
    "fetch": "fetch('DENIED')",
    "redirect": "fetch('/away')",
    "websocket": "socketClosed('DENIED')",
    "websocket by address": "socketClosed('ADDRESS')",
    "frame": "document.body.append(Object.assign(document.createElement('iframe'), {src: 'DENIED'}))",
    "redirected frame": "document.body.append(Object.assign(document.createElement('iframe'), {src: '/away'}))",
    "worker": "new Promise(done => new Worker('/worker.js').onmessage = done)",
}
SOCKET = "const socketClosed = url => new Promise(done => new WebSocket(url.replace('http', 'ws')).onclose = done);"
WORKER = SOCKET + "Promise.allSettled([fetch('DENIED'), socketClosed('ADDRESS')]).then(() => postMessage(1))"


@pytest.fixture
def denied(serve):
    server = serve(lambda exchange: exchange.reply("secret", headers={"Access-Control-Allow-Origin": "*"}))
    server.name = f"http://localhost:{server.server_port}/"
    return server


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_denied_server_is_not_reached(client, serve, denied, attempt):
    def aimed(script):
        return script.replace("DENIED", denied.name).replace("ADDRESS", denied.url)

    files = {
        "/": app(aimed(f"{SOCKET} Promise.allSettled([{ATTEMPTS[attempt]}]).then(() => show('Tried.'))")),
        "/away": lambda exchange: exchange.redirect(denied.name),
        "/worker.js": aimed(WORKER),
    }
    assert "Tried." in client.fetch(serve(site(files)).url).content
    assert denied.requests == []


def test_a_page_cannot_navigate_to_a_denied_server(client, serve, denied):
    with pytest.raises(DaedraError, match="DAEDRA_DENY_HOSTS"):
        client.fetch(serve(site({"/": app(f"if (true) location = '{denied.name}'")})).url)
    assert denied.requests == []


def test_a_refusal_by_another_origin_says_that_it_got_no_login(client, serve):
    api = serve(lambda exchange: exchange.reply("who are you?", status=401))
    server = serve(site({"/": app(f"fetch('{api.url}').catch(() => show('Please sign in.'))")}))
    assert "HTTP 401; daedra sends no login" in client.fetch(server.url, headers={"X-Key": "mine"}).notes[0]


def test_another_origin_gets_no_login_and_is_read_only_if_it_allows_that(client, serve):
    other = serve(lambda exchange: exchange.reply("private"))
    script = f"""Promise.allSettled(['/own', '{other.url}', '/away'].map(url => fetch(url)))
        .then(results => show(results.map(result => result.status)))"""
    server = serve(site({"/": app(script), "/own": "text", "/away": lambda exchange: exchange.redirect(other.url)}))
    assert "fulfilled,rejected,rejected" in client.fetch(server.url, headers={"X-Key": "mine"}).content
    assert {request.headers["X-Key"] for request in server.requests} == {"mine"}
    assert [request.headers["X-Key"] for request in other.requests] == [None, None]


def test_a_script_cannot_send_the_tab_to_another_origin_with_its_login(client, serve):
    pages = {"/private": ARTICLE}
    own = serve(site(pages))
    other = serve(site({"/": app(f"location.replace('{own.url}/private')")}))
    pages["/"] = app(f"location.replace('{other.url}')")
    client.fetch(own.url, headers={"X-Key": "mine"})
    assert [request.headers["X-Key"] for request in own.requests if request.route == "/private"] == [None]

import json
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from daedra import DaedraError, Settings
from daedra.mcp.http.access import Access
from daedra.mcp.http.context import Limits
from tests.mcp.servers import STATELESS, call, connect, http_process, rpc, send
from tests.support.web import run_daedra


def raw(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=10)


def stateless_headers(method, name=""):
    return {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": f"{method} \t", "Mcp-Name": name}


@pytest.mark.parametrize(
    ("message", "headers", "status", "code"),
    [
        (rpc("ping"), {"Mcp-Session-Id": "ignored"}, 200, None),
        (b"{", {}, 400, -32700),
        (rpc("nothing"), {"MCP-Protocol-Version": "2025-11-25"}, 200, -32601),
        (rpc("tools/call", name="nothing"), {}, 200, -32602),
        (rpc("ping"), {"MCP-Protocol-Version": "1999-01-01"}, 400, -32602),
        (rpc("tools/list", _meta=STATELESS), stateless_headers("tools/list"), 200, None),
        (rpc("tools/list", _meta=STATELESS), {}, 400, -32020),
        (rpc("ping", _meta=STATELESS), stateless_headers("ping"), 404, -32601),
        (call("nothing", meta=STATELESS), stateless_headers("tools/call", "nothing"), 400, -32602),
        ([rpc("ping")], {"MCP-Protocol-Version": "2025-06-18"}, 400, -32600),
        (b"x" * 2_000_000, {}, 413, -32600),
        (b"0\r\n\r\n", {"Transfer-Encoding": "chunked"}, 411, -32600),
        (b"", {"Content-Length": "-1"}, 400, -32600),
    ],
    ids=lambda value: str(value)[:40],
)
def test_statuses_and_codes(start, message, headers, status, code):
    response = send(start(), message, headers)
    assert (response.status, json.loads(response.text).get("error", {}).get("code")) == (status, code)
    assert not {"Mcp-Session-Id", "Access-Control-Allow-Origin"} & set(response.headers)


def test_routes(start):
    url = start()
    notified = send(url, rpc("notifications/cancelled", None, requestId=1))
    assert (notified.status, notified.headers["Content-Length"]) == (202, "0")
    assert {(r.status, r.headers["Allow"]) for r in (send(url, method=m) for m in ("GET", "DELETE"))} == {(405, "POST")}
    assert send(url, method="GET", path="/sse").status == 404
    assert json.loads(send(url, method="GET", path="/health").text)["status"] == "ok"
    assert [answer["id"] for answer in json.loads(send(url, [rpc("ping", 1), rpc("ping", 2)]).text)] == [1, 2]
    assert "mwmbl.example" in send(url, call("web_search", query="tides site:mwmbl.example"), path="/rpc").text
    assert 'backend="mwmbl",status="ok"} 1' in send(url, method="GET", path="/metrics").text


def test_a_connection_serves_many_requests(start):
    connection = connect(start())
    for number in range(3):
        connection.request("POST", "/mcp", json.dumps(rpc("ping", number)))
        port = connection.sock.getsockname()
        assert json.load(connection.getresponse())["id"] == number
        assert connection.sock.getsockname() == port
    connection.close()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:6274", "Host": "[::1]:1"}, 200),
        ({"Origin": "https://APP.example:443", "Host": "proxy.example"}, 200),
        ({"Origin": "http://app.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost.evil.example"}, 403),
        ({"Host": "127.0.0.1.evil.example"}, 403),
        ({"Host": "evil.example@localhost"}, 403),
    ],
)
def test_origin_and_host(start, headers, status):
    url = start(DAEDRA_HTTP_ORIGINS="https://app.example/", DAEDRA_HTTP_HOSTS="proxy.example")
    assert {send(url, rpc("ping"), headers, path=path).status for path in ("/mcp", "/rpc")} == {status}


def test_the_token_guards_all_but_health(start):
    url = start(DAEDRA_HTTP_TOKEN="s3cret")
    for wrong in (
        {},
        {"Authorization": "Bearer s3cre"},
        {"Authorization": "Basic s3cret"},
        {"Authorization": "Bearer é"},
    ):
        assert {send(url, rpc("ping"), wrong, path=path).status for path in ("/mcp", "/rpc", "/metrics")} == {401}
    assert send(url, rpc("ping"), {"Authorization": "bearer s3cret"}).status == 200
    assert send(url, method="GET", path="/health").status == 200


def test_an_open_bind_needs_a_token_and_then_takes_any_host_but_no_origin():
    with pytest.raises(DaedraError, match="DAEDRA_HTTP_TOKEN"):
        Access(Settings(), "0.0.0.0")
    access = Access(Settings(http_token="t"), "0.0.0.0")
    assert access.why_forbidden({"host": "any.example"}) is None
    assert access.why_forbidden({"origin": "http://localhost"})


def test_progress_comes_as_events_with_the_response_last(web, start):
    response = send(start(), call("crawl_site", meta={"progressToken": "p"}, root_url=f"{web.url}/site/"))
    events = [json.loads(event.removeprefix("data: ")) for event in response.text.strip().split("\n\n")]
    assert response.headers["Content-Type"] == "text/event-stream"
    assert [event.get("method") for event in events] == ["notifications/progress"] * 3 + [None]


def test_hanging_up_cancels_a_stateless_call(web, start):
    connection = connect(start())
    message = call("visit_page", meta=STATELESS, url=f"{web.url}/never")
    connection.request("POST", "/mcp", json.dumps(message), stateless_headers("tools/call", "visit_page"))
    assert web.entered.wait(20)
    connection.close()
    assert web.left.wait(10)


def test_work_beyond_the_cap_gets_503_while_the_rest_is_served(web, start):
    url = start(Limits(calls=1))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(send, url, call("visit_page", url=f"{web.url}/slow"))
        assert web.entered.wait(20)
        refused = send(url, call("web_search", query="tides"))
        assert (refused.status, refused.headers["Retry-After"], send(url, rpc("ping")).status) == (503, "1", 200)
        web.release.set()
        assert slow.result().status == 200


def test_idle_connections_make_room(start):
    url = start(Limits(connections=4))
    idle = [raw(url) for _ in range(8)]
    assert (send(url, rpc("ping")).status, idle[0].recv(1)) == (200, b"")
    for connection in idle:
        connection.close()


@pytest.mark.parametrize(
    "opening", [b"POST /mcp HTTP/1.1\r\nX: ", b"POST /mcp HTTP/1.1\r\nContent-Length: 9999\r\n\r\n"]
)
def test_a_dripping_request_is_dropped(start, opening):
    with raw(start(Limits(request_seconds=0.2))) as connection, pytest.raises(ConnectionError):
        connection.sendall(opening)
        for _ in range(500):
            connection.sendall(b"x")
            threading.Event().wait(0.02)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_sigterm_drains_the_running_calls(web):
    with http_process(web.env) as (process, url), ThreadPoolExecutor() as pool, raw(url) as idle:
        slow = pool.submit(send, url, call("visit_page", url=f"{web.url}/slow"))
        assert web.entered.wait(20)
        process.terminate()
        assert idle.recv(1) == b""
        web.release.set()
        assert "tide mill" in slow.result().text
        assert (process.wait(10), process.stderr.read()) == (0, "")


def test_a_port_in_use_is_named(web):
    done = run_daedra(web.env, "serve", "-t", "http", "-p", str(web.server.server_port))
    assert (done.returncode, done.stderr.startswith("daedra: cannot listen on 127.0.0.1")) == (1, True)


@pytest.mark.parametrize("body", [b"{", b"7", b"x" * 2_000_000], ids=["not JSON", "no object", "too long"])
def test_only_the_stateless_revision_omits_an_id_that_could_not_be_read(start, body):
    url = start()
    assert json.loads(send(url, body, {}).text)["id"] is None
    assert set(json.loads(send(url, body, stateless_headers("ping")).text)) == {"jsonrpc", "error"}

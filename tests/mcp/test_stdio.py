import json
import subprocess

import pytest

from tests.mcp.servers import SERVE, STATELESS, Stdio, call, rpc


@pytest.fixture
def server(web):
    server = Stdio(web.env)
    yield server
    server.process.kill()
    server.process.wait()


def test_bad_lines_are_answered_and_the_server_goes_on(server):
    lines = {
        b"not json": -32700,
        b"\xff\xfe{": -32700,
        b"[" * 100_000: -32700,
        b'{"jsonrpc":"2.0","id":NaN,"method":"ping"}': -32700,
        b"7": -32600,
        b"[]": -32600,
        b'{"jsonrpc":"2.0","id":true,"method":"ping"}': -32600,
        b'"' + b"x" * 3_000_000 + b'"': -32600,
    }
    assert [(r["id"], r["error"]["code"]) for r in map(server.ask, lines)] == [(None, code) for code in lines.values()]
    assert server.ask({"id": 4, "method": "ping"})["id"] == 4
    for unanswered in (b"", rpc("nothing", None), {"jsonrpc": "2.0", "id": 9, "result": {}}):
        server.send(unanswered)
    assert server.ask(b"\xef\xbb\xbf" + json.dumps(rpc("ping", 0)).encode() + b"\r") == {
        "jsonrpc": "2.0",
        "id": 0,
        "result": {},
    }
    assert server.finish() == (0, [], b"")


def test_batches_belong_to_one_revision(server):
    batch = [rpc("ping", 1), rpc("notifications/initialized", None), call("web_search", 2, query="tides"), 5]
    server.ask(rpc("initialize", protocolVersion="2025-06-18"))
    assert server.ask(batch)["error"]["code"] == -32600
    server.ask(rpc("initialize", protocolVersion="2025-03-26"))
    server.send(batch[1:2])
    assert {response["id"] for response in server.ask(batch)} == {1, 2, None}


def test_ping_and_cancellation_work_during_a_slow_call(web, server):
    server.send(call("visit_page", "slow", url=f"{web.url}/never"))
    assert web.entered.wait(20)
    assert server.ask(rpc("ping", 2))["id"] == 2
    for unknown in ("other", ["slow"]):
        server.send(rpc("notifications/cancelled", None, requestId=unknown))
    assert server.ask(rpc("ping", 3))["id"] == 3
    assert not web.left.is_set()
    server.send(rpc("notifications/cancelled", None, requestId="slow"))
    assert web.left.wait(10)
    assert server.finish() == (0, [], b"")


def test_progress_rises_and_comes_only_when_asked_for(web, server):
    assert "result" in server.ask(call("crawl_site", root_url=f"{web.url}/site/"))
    server.send(call("crawl_site", meta={"progressToken": 0}, root_url=f"{web.url}/site/"))
    *notes, last = (server.receive() for _ in range(4))
    assert [(note["params"]["progressToken"], note["params"]["progress"]) for note in notes] == [(0, 1), (0, 2), (0, 3)]
    assert last["id"] == 1


def test_at_the_end_of_input_a_quick_call_is_answered_and_a_slow_one_cut_short(web, server):
    server.send(call("visit_page", "slow", url=f"{web.url}/never"))
    assert web.entered.wait(20)
    server.send(call("web_search", "quick", query="tides"))
    status, responses, _ = server.finish()
    assert (status, {r["id"]: r["result"]["isError"] for r in responses}) == (0, {"quick": False, "slow": True})


def test_it_exits_when_the_client_stops_reading(web):
    with subprocess.Popen(SERVE, env=web.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdout.close()
        process.stdin.write(json.dumps(rpc("ping")).encode() + b"\n")
        assert process.wait(10) == 0


def test_listing_the_tools_loads_no_dependency_and_no_client(web):
    command = [SERVE[0], "-X", "importtime", *SERVE[1:]]
    done = subprocess.run(command, env=web.env, input=json.dumps(rpc("tools/list")), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "web_search" in done.stdout
    assert not imported & {"requests", "bs4", "sqlite3", "daedra.client", "concurrent.futures"}


def test_a_stateless_client_gets_no_id_for_an_unreadable_message(server):
    server.ask(rpc("tools/list", _meta=STATELESS))
    assert [set(server.ask(line)) for line in (b"not json", b"7")] == [{"jsonrpc", "error"}] * 2

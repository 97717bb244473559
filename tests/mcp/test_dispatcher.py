import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra import Settings
from daedra.mcp.dispatcher import Dispatcher
from daedra.mcp.jsonrpc import RpcError, encode, read_request
from daedra.mcp.toolbox import Toolbox
from tests.mcp.servers import STATELESS, rpc

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
DISPATCHER = Dispatcher(Toolbox(Settings(allow_hosts=["nowhere.invalid"], backends=["searxng"])))


def answer(message, headers=None):
    return DISPATCHER.answer(read_request(message), headers=headers)


@pytest.mark.parametrize(
    ("asked", "offered"),
    [
        *((v, v) for v in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")),
        ("2026-07-28", "2025-11-25"),
        ([], "2025-11-25"),
    ],
)
def test_initialize_offers_only_handshake_revisions(asked, offered):
    result = answer(rpc("initialize", protocolVersion=asked))["result"]
    assert (result["protocolVersion"], result["capabilities"], result["serverInfo"]["name"]) == (
        offered,
        {"tools": {}},
        "daedra",
    )


def test_the_handshake_era_gets_no_field_of_the_stateless_one():
    assert answer(rpc("ping", 0, _meta={"progressToken": 1})) == {"jsonrpc": "2.0", "id": 0, "result": {}}
    assert list(answer({"jsonrpc": "2.0", "id": "a", "method": "tools/list"})["result"]) == ["tools"]


def test_stateless_results_are_marked_and_only_lists_are_cacheable():
    discovered = answer(rpc("server/discover", _meta=STATELESS))["result"]
    assert len(discovered["supportedVersions"]) == 5
    for result in (discovered, answer(rpc("tools/list", _meta=STATELESS))["result"]):
        assert (result["resultType"], result["cacheScope"], result["ttlMs"] >= 0) == ("complete", "public", True)
    failed = answer(rpc("tools/call", name="web_search", _meta=STATELESS))["result"]
    assert set(failed) == {"content", "isError", "resultType", "_meta"}
    assert failed["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "daedra"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (rpc("server/discover"), -32602),
        (rpc("nothing", _meta={VERSION_KEY: "1999"}), -32602),
        (rpc("nothing", _meta=STATELESS | {VERSION_KEY: "1999"}), -32022),
        (rpc("ping", _meta=STATELESS), -32601),
        (rpc("initialize", _meta=STATELESS), -32601),
        (rpc("resources/list"), -32601),
        (rpc("tools/list", cursor="x"), -32602),
        (rpc("tools/call", name="web_search_premium"), -32602),
        (rpc("tools/call", name=["x"]), -32602),
        (rpc("ping") | {"params": [1]}, -32602),
    ],
)
def test_faults_have_their_codes(message, code):
    response = answer(message)
    assert (response["id"], response["error"]["code"]) == (1, code)
    if code == -32022:
        assert response["error"]["data"]["requested"] == "1999"


@pytest.mark.parametrize(
    ("name", "accepted"),
    [
        ("web_search", True),
        ("=?base64?d2ViX3NlYXJjaA==?=", True),
        ("=?base64?d2Vi!X3NlYXJjaA==?=", False),
        ("WEB_SEARCH", False),
    ],
)
def test_the_name_header_must_equal_the_body(name, accepted):
    headers = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name}
    response = answer(rpc("tools/call", name="web_search", _meta=STATELESS), headers)
    assert response.get("error", {}).get("code") == (None if accepted else -32020)


def test_a_fault_in_the_server_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(Toolbox, "call", lambda *args: 1 / 0)
    assert answer(rpc("tools/call", name="web_search"))["error"]["code"] == -32603


def test_lone_surrogates_are_replaced():
    assert json.loads(encode({"text": "é\ud800"})) == {"text": "é\ufffd"}


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["limit", "_meta"]), inner),
    max_leaves=3,
)


@given(st.sampled_from(["web_search", "visit_page", "crawl_site"]), st.data())
def test_any_arguments_give_a_tool_result(name, data):
    tool = DISPATCHER._toolbox.tools[name]
    arguments = data.draw(st.dictionaries(st.sampled_from([*tool.properties, "options"]), values, max_size=3))
    assert answer(rpc("tools/call", name=name, arguments={tool.required: "a.org"} | arguments))["result"]["isError"]


@given(st.dictionaries(st.sampled_from(["jsonrpc", "id", "method", "params"]), values | st.just("2.0")))
def test_any_message_is_answered_or_refused_with_a_code(message):
    try:
        request = read_request(message)
    except RpcError as error:
        assert error.code == -32600
    else:
        assert DISPATCHER.answer(request)["error"]["code"] == -32601

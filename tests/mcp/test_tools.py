import json
import re

import pytest

from daedra import Settings
from daedra.mcp.coercion import coerce
from daedra.mcp.framing import RULE
from daedra.mcp.toolbox import Toolbox
from daedra.mcp.tools import TOOLS
from tests.support.pdf import pdf
from tests.support.pdf import text as drawn
from tests.support.web import backend_of, environment


@pytest.fixture
def tool(web):
    def call(name, arguments, **variables):
        return Toolbox(Settings.from_env(web.env | variables)).call(name, arguments, None, None)

    return call


def test_the_list_is_short_and_keeps_to_what_every_vendor_accepts():
    definitions = [tool.definition() for tool in TOOLS]
    assert len(json.dumps(definitions)) < 7000
    for definition in definitions:
        assert re.fullmatch(r"[a-z_]{1,30}", definition["name"])
        assert set(definition["inputSchema"]) == {"type", "properties", "required"}
        assert definition["annotations"]["readOnlyHint"] is True
        for schema in definition["inputSchema"]["properties"].values():
            assert set(schema) <= {"type", "description", "enum", "minimum", "maximum", "items"}
            assert ("items" in schema) == (schema["type"] == "array")


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "tides", "limit": "2", "region": "DE", "include_domains": "mwmbl.example", "time_range": None},
        {"query": "tides", "num_results": 2.0, "region": "de", "include_domains": '["mwmbl.example"]', "read": ""},
        {"query": "tides", "options": {"num_results": 2, "region": "de-de", "safe_search": "MODERATE"}},
        '{"query": "tides", "options": "{\\"limit\\": 2, \\"region\\": \\"de\\"}"}',
    ],
)
def test_arguments_are_taken_as_hosts_send_them(tool, arguments):
    text, failed, _ = tool("search_duckduckgo", arguments, DAEDRA_BACKENDS="mwmbl")
    assert not failed
    assert json.loads(text)["metadata"]["search_context"] == {
        "region": "de-de",
        "safe_search": "MODERATE",
        "num_results": 2,
    }


@pytest.mark.parametrize("query", ["123", 123, "[1]", "true", "潮"])
def test_a_query_stays_text_and_unescaped(tool, query):
    assert f'"query":"{query}"' in tool("web_search", {"query": query}, DAEDRA_BACKENDS="mwmbl").text


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("web_search", None, "needs the argument query"),
        ("web_search", {"q": "x"}, "no argument 'q'; valid: query, limit"),
        ("web_search", {"query": "x", "limit": "ten"}, "limit must be a whole number"),
        ("web_search", {"query": "x", "limit": True}, "limit must be a whole number"),
        ("web_search", {"query": "x", "limit": 0}, "from 1 to 100"),
        ("web_search", {"query": "x", "time_range": "decade"}, "valid values: d, w, m, y"),
        ("web_search", [1], "arguments must be an object"),
        ("visit_page", {"url": "file:///etc/passwd"}, "only http and https"),
        ("visit_page", {"url": "a.org", "full": "perhaps"}, "true or false"),
    ],
)
def test_a_mistake_is_a_result_that_says_what_to_change(tool, name, arguments, words):
    text, failed, _ = tool(name, arguments)
    assert (failed, text.startswith("Error (invalid_input)"), words in text) == (True, True, True)


def test_a_long_page_comes_in_parts_that_join_and_cost_one_download(web):
    toolbox, parts, start = Toolbox(Settings.from_env(web.env)), [], 0
    while start is not None:
        text = toolbox.call("visit_page", {"url": f"{web.url}/long", "start_index": start}, None, None).text
        header, _, content = text.partition(RULE)
        parts.append(content)
        start = next(iter(re.findall(r"start_index=(\d+)", header)), None)
        assert header.startswith("Title: Long\nURL: http")
        assert len(content) <= 20_000
        assert ("- Part 8 (" in header) == (start is not None)
    assert "".join(parts) == toolbox.client().fetch(f"{web.url}/long").content
    assert (len(parts), len(web.server.requests)) == (3, 1)


def test_a_query_gives_passages_and_web_extract_names_its_reader(web, tool):
    text = tool("web_extract", {"url": f"{web.url}/long", "query": "part7"}).text
    assert ("Read by: local" in text, "part7" in text.partition(RULE)[2], len(text) < 6000) == (True, True, True)


def test_a_crawl_fits_the_context(web, tool):
    text = tool("crawl_site", {"root_url": f"{web.url}/site/", "ignore_robots": "false"}).text
    assert 30_000 < len(text) <= 40_000
    assert ["shortened" in page for page in json.loads(text)["pages"]] == [False, False, True]


def test_premium_search_asks_exa_alone_and_is_listed_only_with_its_key(web):
    assert "web_search_premium" not in Toolbox(Settings.from_env(web.env)).tools
    toolbox = Toolbox(Settings.from_env(environment(web.url, providers=["searxng", "exa"])))
    assert len(json.loads(toolbox.call("web_search_premium", {"query": "tides"}, None, None).text)["data"]) == 5
    assert [backend_of(request) for request in web.server.requests] == ["exa"]


def test_slips_with_one_meaning_are_understood(serve, tool):
    url = serve(lambda exchange: exchange.reply(pdf(drawn("First"), drawn("Second")), "application/pdf")).url + "/a.pdf"
    for arguments in ({"url": f"[a]({url})", "pages": [2]}, {"url": f"{url}#page=2"}):
        assert re.findall("First|Second", tool("visit_page", arguments).text.partition(RULE)[2]) == ["Second"]
    assert coerce(TOOLS[0], {"query": "x", "read": True})["read"] == 3


@pytest.mark.parametrize(("alias", "original"), [("search_duckduckgo", "web_search"), ("web_extract", "visit_page")])
def test_an_alias_lists_its_main_arguments_and_accepts_all(alias, original):
    tools = {tool.name: tool for tool in TOOLS}
    assert "max_length" not in tools[alias].definition()["inputSchema"]["properties"]
    assert tools[alias].properties == tools[original].properties
    assert coerce(tools[alias], {"query": "tides", "max_length": "90"})["max_length"] == 90

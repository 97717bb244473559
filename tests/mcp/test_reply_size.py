"""Every reply fits the host, says what it left out, and how to get that."""

import json
import re

import pytest

from daedra import Settings
from daedra.errors import ConfigError
from daedra.mcp.framing import RULE
from daedra.mcp.toolbox import Toolbox
from tests.support.web import environment, unpaced

SENTENCES = {
    "English": "The tide turns the wheel of the mill twice a day. ",
    "Japanese": "潮の満ち引きが一日に二回、水車を回します。",
    "Hindi": "ज्वार दिन में दो बार चक्की का पहिया घुमाता है। ",
}
PAGES = 60


@pytest.fixture(params=SENTENCES)
def sentence(request):
    return SENTENCES[request.param]


@pytest.fixture(params=[8000, 36_000])
def limit(request):
    return request.param


@pytest.fixture
def site(serve, sentence):
    def respond(exchange):
        if exchange.route.startswith("/searxng"):
            hits = [
                {"title": f"{n} {sentence}", "url": f"{server.url}/{n}", "content": sentence * 8} for n in range(100)
            ]
            exchange.reply({"results": hits})
        elif exchange.route.startswith("/wiby"):
            exchange.reply(status=403)
        elif exchange.route == "/":
            exchange.reply("".join(f"[{sentence * 2}](/{n})\n\n" for n in range(1, PAGES)), "text/markdown")
        elif exchange.route[1:].isdigit():
            count = 150 if exchange.route in ("/0", "/1") else 8
            sections = (f"## {exchange.route} {n} {sentence}\n\n{sentence * 5}\n\n" for n in range(count))
            exchange.reply("".join(sections), "text/markdown")
        else:
            exchange.reply(status=404)

    server = serve(respond)
    return server


@pytest.fixture
def variables():
    return {}


@pytest.fixture
def call(site, limit, variables):
    usual = {"DAEDRA_ALLOW_PRIVATE": "1", "DAEDRA_BACKENDS": "searxng", "DAEDRA_MCP_MAX_BYTES": str(limit)}
    variables = usual | variables
    toolbox = Toolbox(Settings.from_env(environment(site.url, providers=["searxng"], **variables, **unpaced())))

    def call(name, **arguments):
        result = toolbox.call(name, arguments, None, None)
        assert not result.failed, result.text
        assert len(result.text.encode()) <= limit and "The reply was cut" not in result.text
        return result.text

    call.client = toolbox.client()
    yield call
    toolbox.close()


def test_the_parts_of_a_page_fit_and_join(call, site):
    url, parts, start = f"{site.url}/0", [], 0
    while start is not None:
        header, _, text = call("visit_page", url=url, start_index=start, max_length=10**6).partition(RULE)
        parts.append(text)
        found = re.search(r"start_index=(\d+)", header)
        start = int(found[1]) if found else None
    assert "".join(parts) == call.client.fetch(url).content


def test_passages_fit(call, site, sentence):
    assert sentence.strip() in call("visit_page", url=f"{site.url}/0", query=sentence, max_length=10**6)


def test_several_pages_share_one_reply(call, site):
    text = call("visit_page", urls=[f"{site.url}/{name}" for name in ("0", "gone", "1")])
    _, first, failed, last = text.split("\n==== ")
    assert "## /0 0" in first and "start_index=" in first and "## /1 0" in last
    assert "Error (http_error)" in failed


@pytest.mark.parametrize("argument", ["url", "urls"])
def test_addresses_in_any_form_are_read_once_each(call, site, argument):
    urls = [f"{site.url}/{number}" for number in (2, 3, 4, 2)]
    for sent in (urls, json.dumps(urls), ",".join(urls), ", ".join(urls), "\n".join(urls)):
        assert "Page 3 of 3" in call("visit_page", **{argument: sent}, render=False)


def test_long_titles_and_errors_crowd_out_no_page(call, site, sentence):
    page = f"<title>{sentence * 20}</title><meta name='author' content='{sentence * 20}'><p>{sentence * 200}"
    urls = [f"{site.url}/{number}" for number in range(10)]
    respond = site.respond
    site.respond = lambda exchange: respond(exchange) if exchange.route in ("/0", "/1") else exchange.reply(page)
    assert "Page 10 of 10" in call("visit_page", urls=urls)
    site.respond = respond
    others = [f"{site.url}/{number}" for number in range(10, 19)]
    assert "Page 10 of 10" in call("visit_page", urls=[*others, urls[0]], section=f"/0 0 {sentence}")


@pytest.mark.parametrize("limit", [2000])
def test_addresses_that_cannot_fit_are_left_for_another_call(call, site):
    text = call("visit_page", urls=[f"{site.url}/{number}" for number in range(10)])
    assert "Call again for the other 8." in text and "Page 2 of 2" in text


def test_a_long_list_of_results_is_shortened_and_says_so(call, sentence):
    reply = json.loads(call("web_search", query=sentence, limit=100, read=3))
    count = len(reply["data"])
    assert 3 <= count < 100 and all(result["content"] for result in reply["data"][:3])
    assert f"start_index={count}" in reply["metadata"]["notes"][-1]


@pytest.mark.parametrize("page", [1, 2])
def test_a_search_is_continued_to_its_last_result_without_searching_again(call, site, sentence, page):
    arguments = {"query": sentence, "limit": 50, "page": page}
    reply = json.loads(call("web_search", **arguments))
    requests, results = len(site.requests), reply["data"]
    while "next_index" in reply["metadata"]:
        reply = json.loads(call("web_search", **arguments, start_index=reply["metadata"]["next_index"]))
        results += reply["data"]
        assert "made again" not in str(reply["metadata"])
    assert (len({result["url"] for result in results}), len(results), len(site.requests)) == (50, 50, requests)


@pytest.mark.parametrize("variables", [{"DAEDRA_SEARXNG_TTL": "0"}])
def test_results_that_may_not_be_cached_are_asked_for_once_a_call_and_not_kept(call, site, sentence):
    arguments = {"query": sentence, "limit": 100, "read": 2, "max_length": 10**6}
    reply = json.loads(call("web_search", **arguments))
    assert len([request for request in site.requests if request.route.startswith("/searxng")]) == 1
    assert "made again" in call("web_search", **arguments, start_index=reply["metadata"]["next_index"])


@pytest.mark.parametrize("variables", [{"DAEDRA_BACKENDS": "wiby,searxng", "DAEDRA_STRATEGY": "chain"}])
def test_a_full_page_of_results_names_a_block_without_describing_it(call, sentence):
    reports = json.loads(call("web_search", query=sentence))["metadata"]["backends"]
    assert [(report["status"], report["detail"]) for report in reports] == [("blocked", ""), ("ok", "")]


def test_a_search_that_was_not_kept_says_that_it_was_made_again(call, sentence):
    reply = json.loads(call("web_search", query=sentence, start_index=8))
    assert (len(reply["data"]), "made again" in reply["metadata"]["notes"][0]) == (2, True)


@pytest.mark.parametrize("urls_only", [False, True])
def test_a_crawl_is_continued_to_its_last_page_without_crawling_again(call, site, urls_only):
    arguments = {"root_url": site.url, "max_pages": PAGES, "urls_only": urls_only}
    reply = json.loads(call("crawl_site", **arguments))
    requests, pages = len(site.requests), reply["pages"]
    while "next_index" in reply:
        reply = json.loads(call("crawl_site", **arguments, start_index=reply["next_index"]))
        pages += reply["pages"]
    assert (len({page["url"] for page in pages}), len(site.requests)) == (PAGES, requests)
    assert urls_only or all(len(page["markdown"]) > 100 for page in pages)


@pytest.mark.parametrize("limit", [2000])
def test_an_answer_from_a_site_keeps_its_best_results_and_counts_the_others(call, site, sentence):
    header, *passages = call("search_site", root_url=site.url, query=sentence, max_length=20_000).split("\n==== ")
    assert "results are left out" in header and sentence.strip() in passages[0]


def test_a_best_result_that_is_too_large_is_cut_and_says_so(serve):
    code = "".join(f"sluice.open(gate={number})\n" for number in range(120))
    server = serve(lambda exchange: exchange.reply(f"# Gates\n\n```\n{code}```\n", "text/markdown"))
    variables = environment(server.url, DAEDRA_ALLOW_PRIVATE="1", DAEDRA_MCP_MAX_BYTES="2000")
    toolbox = Toolbox(Settings.from_env(variables))
    text = toolbox.call("search_site", {"root_url": server.url, "query": "sluice"}, None, None).text
    toolbox.close()
    assert len(text.encode()) <= 2000 and "sluice.open(gate=0)" in text and "The reply was cut" in text


def test_the_operator_chooses_the_tools():
    chosen = Toolbox(Settings.from_env({"DAEDRA_MCP_TOOLS": "visit_page, web-search"}))
    assert list(chosen.tools) == ["web_search", "visit_page"]
    with pytest.raises(ConfigError, match="valid names: web_search"):
        Toolbox(Settings(mcp_tools=("search",)))

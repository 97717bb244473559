"""Firecrawl's and SearXNG's routes on the HTTP server."""

import base64
import json
import socket
import subprocess
import sys
import threading
import time
from urllib.parse import urlencode

import pytest

from daedra import Settings
from daedra.mcp.http.context import Limits
from daedra.mcp.http.server import McpServer
from daedra.models.regions import country_region, language_region
from tests.mcp.servers import connect, rpc, send
from tests.support.engines import results_reply
from tests.support.web import environment, unpaced

SEARCH = "/search?q=tides&format=json"


def post(url, path, headers=None, /, **fields):
    response = send(url, fields, headers, path=path)
    return response.status, json.loads(response.text)


def get(url, path=SEARCH, headers=None, **fields):
    response = send(url, None, headers, "GET", f"{path}&{urlencode(fields)}")
    return response.status, json.loads(response.text)


@pytest.fixture
def provider(serve):
    """A SearXNG behind daedra, whose results are the addresses in `urls`. It shows what daedra was asked for."""

    def respond(exchange):
        exchange.reply(*results_reply("searxng", [("On tides", url, "About tides") for url in server.urls]))

    server = serve(respond)
    server.urls = ["https://one.example/", "https://two.example/"]
    server.env = {"SEARXNG_URL": server.url, "DAEDRA_BACKENDS": "searxng"}
    return server


def test_a_scrape_gives_the_whole_page_past_the_limit_of_a_tool(start, web):
    status, reply = post(start(DAEDRA_MCP_MAX_BYTES="8000"), "/v2/scrape", url=f"{web.url}/long#part-3")
    assert status == 200 and reply["success"] and "warning" not in reply["data"]
    assert all(reply["data"]["markdown"].count(f"part{number} go") == 200 for number in range(9))
    assert reply["data"]["metadata"]["title"] == "Long"


def test_what_a_scrape_selects(start, serve):
    text = "The wheel turns for about five hours on each tide, by day or by night. " * 5
    html = f"<main><p>{text}<a href=/x>More</a></main><footer>Open daily</footer>"
    site = serve(lambda exchange: exchange.reply(html))
    url = start()

    def scraped(**fields):
        return post(url, "/v2/scrape", url=site.url, **fields)[1]["data"]

    assert "Open daily" not in scraped()["markdown"]
    assert "Open daily" in scraped(onlyMainContent=False)["markdown"]
    assert scraped(includeTags=["footer", "aside"])["markdown"].strip() == "Open daily"
    assert scraped(formats=[{"type": "links"}]).keys() == {"links", "metadata"}
    assert scraped(formats=["links"])["links"] == [f"{site.url}/x"]


def test_a_wish_to_avoid_the_cache_gets_a_warning(start, web):
    url, page = start(), f"{web.url}/mill/"
    assert "warning" not in post(url, "/v2/scrape", url=page, maxAge=0)[1]["data"]
    time.sleep(1.1)  # A page's timestamp is in whole seconds.
    assert "warning" not in post(url, "/v2/scrape", url=page, maxAge=3_600_000)[1]["data"]
    assert "storeInCache" in post(url, "/v2/scrape", url=page, storeInCache=False)[1]["data"]["warning"]
    assert "from the cache" in post(url, "/v2/scrape", url=page, maxAge=0)[1]["data"]["warning"]


def test_what_is_not_offered_is_named_and_not_obeyed(start, web):
    fields = {"formats": ["markdown", "rawHtml"], "headers": {"X-Secret": "1"}, "proxy": "stealth", "waitFor": 500}
    unasked = {"origin": "api", "mobile": False, "storeInCache": True, "skipTlsVerification": True, "actions": []}
    response = send(start(), {"url": f"{web.url}/mill/", **fields, **unasked}, path="/v2/scrape")
    data = json.loads(response.text)["data"]
    assert data["markdown"] and "rawHtml" not in data
    assert [name for name in ("rawHtml", *fields, *unasked) if name in data["warning"]] == [
        "rawHtml",
        "headers",
        "proxy",
        "waitFor",
    ]
    assert not any("X-Secret" in request.headers for request in web.server.requests)


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/v2/scrape", b"{", "not JSON"),
        ("/v2/scrape", [], "JSON object"),
        ("/v2/scrape", {}, "url is missing"),
        ("/v2/scrape", {"url": 5}, "url must be text"),
        ("/v2/scrape", {"formats": ["screenshot"]}, "not 'screenshot'"),
        ("/v2/scrape", {"formats": [7]}, "type must be text"),
        ("/v2/scrape", {"actions": [{"type": "click"}]}, "cannot apply actions"),
        ("/v2/scrape", {"excludeTags": ["p"]}, "cannot apply excludeTags"),
        ("/v2/scrape", {"redactPII": True}, "cannot apply redactPII"),
        ("/v2/scrape", {"timeout": -1}, "timeout must be"),
        ("/v2/search", {"query": "tides", "limit": 101}, "limit must be"),
        ("/v2/search", {"query": "tides", "tbs": "qdr:h"}, "qdr:d, qdr:w"),
        ("/v2/search", {"query": "tides", "sources": ["videos"]}, "web, news, images"),
        ("/v2/search", {"query": "tides", "categories": ["pdf"]}, "cannot apply categories"),
        ("/v2/search", {"query": "tides", "scrapeOptions": {"lockdown": True}}, "cannot apply lockdown"),
        ("/v2/map", {"sitemap": "only"}, "sitemap"),
        ("/v2/map", {"limit": 0}, "limit must be"),
        ("/search", b"format=json", "q is missing"),
        ("/search", b"q=tides", "format=json"),
        ("/search", b"q=%ff&format=json", "UTF-8"),
        ("/search", b"q=tides&format=json&pageno=x", "pageno must be"),
        ("/search", b"q=tides&format=json&safesearch=3", "0, 1, 2"),
        ("/search", b"q=tides&format=json&categories=videos", "general"),
        ("/search", b"q=tides&format=json&time_range=hour", "time_range"),
    ],
)
def test_bad_input_is_refused_before_any_request(start, web, path, body, message):
    if isinstance(body, dict) and body and "query" not in body:
        body = {"url": f"{web.url}/mill/"} | body
    response = send(start(), body, path=path)
    reply = json.loads(response.text)
    assert (response.status, reply["success"]) == (400, False) and message in reply["error"]
    assert not web.server.requests


@pytest.mark.parametrize("path", ["/v2/scrape", "/v2/map"])
@pytest.mark.parametrize(("sent", "status"), [(403, 403), (404, 404), (501, 424)])
def test_a_failed_page_is_an_error_that_clients_do_not_repeat(start, serve, path, sent, status):
    site = serve(lambda exchange: exchange.reply(status=404 if exchange.route != "/" else sent))
    answered, reply = post(start(), path, url=site.url)
    assert (answered, reply["success"]) == (status, False) and str(sent) in reply["error"]


def test_a_timeout_and_a_rate_limit(start, web, serve):
    url = start()
    assert post(url, "/v2/scrape", url=f"{web.url}/slow", timeout=200)[0] == 408
    site = serve(lambda exchange: exchange.reply(status=429, headers={"Retry-After": "600"}))
    response = send(url, {"url": site.url}, path="/v2/scrape")
    assert (response.status, response.headers["Retry-After"]) == (429, "600")


@pytest.mark.parametrize("path", ["/v2/scrape", "/v2/map"])
def test_neither_files_nor_private_addresses_are_served(start, web, tmp_path, path):
    (tmp_path / "notes.txt").write_text("private words")
    url = start(DAEDRA_FOLDERS=str(tmp_path), DAEDRA_ALLOW_PRIVATE="0")
    for address in ((tmp_path / "notes.txt").as_uri(), tmp_path.as_uri(), str(tmp_path / "notes.txt")):
        status, reply = post(url, path, url=address)
        assert status == 400 and "not a web address" in reply["error"]
    assert post(url, path, url=f"{web.url}/mill/")[0] == 403
    assert not web.server.requests


def test_a_map_says_when_it_is_partial(start, web):
    url = start()
    links = post(url, "/v2/map", url=f"{web.url}/site/")[1]["links"]
    assert [link["url"] for link in links] == [f"{web.url}/site/{name}" for name in ("", "a", "b")]
    partial = post(url, "/v2/map", url=f"{web.url}/site/", limit=2)[1]
    assert len(partial["links"]) == 2 and "more" in partial["warning"]


def test_a_failed_search_is_never_an_empty_list(start, serve):
    blocking = serve(lambda exchange: exchange.reply(status=403))
    url = start(**environment(blocking.url, DAEDRA_BACKENDS="mwmbl,brave"))
    for status, reply in (post(url, "/v2/search", query="tides"), get(url)):
        assert (status, reply["code"]) == (424, "search_failed") and "brave" in reply["error"]


def test_a_search_with_no_results_is_an_empty_list(start, provider):
    provider.urls = []
    url = start(**provider.env)
    assert post(url, "/v2/search", query="tides") == (200, {"success": True, "data": {"web": []}})
    assert get(url)[1]["results"] == []


def test_firecrawls_filters_reach_the_backends(start, provider):
    fields = {"tbs": "qdr:w", "country": "DE", "safe": True, "excludeDomains": ["one.example"], "location": "Kiel"}
    _, reply = post(start(**provider.env), "/v2/search", query="tides", **fields)
    assert [hit["url"] for hit in reply["data"]["web"]] == ["https://two.example/"]
    assert "location" in reply["warning"]
    assert all(part in provider.requests[0].path for part in ("time_range=week", "language=de-DE", "safesearch=2"))


def test_news_and_images(start, serve):
    picture = {"title": "Tides", "foreign_landing_url": "https://one.example/", "url": "https://one.example/tides.jpg"}
    openverse = serve(lambda exchange: exchange.reply({"results": [picture]}))
    url = start(DAEDRA_OPENVERSE_URL=openverse.url)
    data = post(url, "/v2/search", query="tides", limit=2, sources=["news", {"type": "images"}])[1]["data"]
    assert list(data) == ["news", "images"] and "snippet" in data["news"][0]
    assert data["images"][0]["imageUrl"] == picture["url"]
    assert get(url, categories="images")[1]["results"][0]["img_src"] == picture["url"]


def test_results_that_cannot_be_read_say_why(start, web, provider):
    provider.urls = [f"{web.url}/{name}" for name in ("mill/", "missing", "slow")]
    url = start(**provider.env)
    post(url, "/v2/scrape", url=provider.urls[0])
    _, reply = post(url, "/v2/search", query="tides", scrapeOptions={}, timeout=3000)
    read, missing, slow = reply["data"]["web"]
    assert read["markdown"] and "404" in missing["metadata"]["error"] and slow["metadata"]["error"]
    assert "2 of 3 pages" in reply["warning"]


def test_searxngs_fields_reach_the_backends(start, provider):
    fields = {"time_range": "month", "language": "uk", "safesearch": 0, "categories": "news", "engines": "google,bing"}
    _, reply = get(start(**provider.env), **fields)
    first, second = reply["results"]
    assert (first["url"], first["title"], first["content"]) == ("https://one.example/", "On tides", "About tides")
    assert first["score"] > second["score"] and "engines" in reply["warning"]
    asked = provider.requests[0].path
    assert all(part in asked for part in ("time_range=month", "language=uk-UA", "safesearch=0", "categories=news"))


def test_searxngs_form_pages_and_blank_fields(start):
    url = start()
    first = get(url, time_range="", categories="", language="all", theme="simple")[1]
    second = json.loads(send(url, b"q=tides&format=json&pageno=2", path="/search").text)
    assert len(first["results"]) == 10 and "warning" not in first
    assert len({hit["url"] for hit in first["results"] + second["results"]}) == 20


def test_a_code_is_read_as_what_its_field_holds():
    assert [language_region(tag).code for tag in ("uk", "ar", "en", "fr-CA", "be")] == [
        "ua-uk",
        "xa-ar",
        "us-en",
        "ca-fr",
        "wt-wt",
    ]
    assert [country_region(code).country for code in ("ET", "ar", "GB", "UK", "SL")] == ["ET", "AR", "GB", "GB", "SL"]


def test_the_token(start):
    url = start(DAEDRA_HTTP_TOKEN="secret")

    def schemes(token):
        basic = base64.b64encode(f"any:{token}".encode()).decode()
        return [{"Authorization": f"Bearer {token}"}, {"X-API-Key": token}, {"Authorization": f"Basic {basic}"}]

    assert [get(url, headers=headers)[0] for headers in schemes("secret")] == [200, 200, 200]
    assert {get(url, headers=headers)[0] for headers in (*schemes("wrong"), {}, {"Authorization": "Basic é"})} == {401}
    assert [send(url, rpc("ping"), headers).status for headers in schemes("secret")] == [200, 401, 401]
    for path in ("/v2/search", "/v2/scrape", "/v2/map"):
        assert post(url, path) == (401, {"success": False, "error": "send Authorization: Bearer TOKEN"})


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://page.example"},
        {"Host": "page.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"},
        {"User-Agent": "Mozilla/5.0 (Macintosh) Safari/605.1.15"},
    ],
)
def test_a_web_page_cannot_start_a_search(start, web, headers):
    url = start()
    assert get(url, headers=headers)[0] == 403
    # A browser sends an Origin with every POST.
    assert post(url, "/v2/search", {"Origin": "null", **headers}, query="tides")[0] == 403
    assert not web.server.requests


def test_programs_that_resemble_a_browser_can_search(start):
    assert get(start(), headers={"Sec-Fetch-Mode": "cors", "Accept": "text/html"})[0] == 200
    with_token = start(DAEDRA_HTTP_TOKEN="secret")
    assert get(with_token, headers={"User-Agent": "Mozilla/5.0", "X-API-Key": "secret"})[0] == 200


def test_routes_follow_the_tools_that_are_offered(start, web):
    url = start(DAEDRA_MCP_TOOLS="web_search")
    assert get(url)[0] == post(url, "/v2/search", query="tides")[0] == 200
    for path in ("/v2/scrape", "/v2/map", "/v2/search"):
        status, reply = post(url, path, url=f"{web.url}/mill/", query="tides", scrapeOptions={})
        assert status == 403 and "DAEDRA_MCP_TOOLS" in reply["error"]


def test_calls_share_the_limit_with_mcp_and_end_when_the_caller_leaves(start, web):
    url = start(Limits(calls=1))
    connection = connect(url)
    connection.request("POST", "/v2/scrape", json.dumps({"url": f"{web.url}/never"}))
    assert web.entered.wait(20)
    assert get(url) == (503, {"success": False, "error": "too many calls are running"})
    connection.close()
    assert web.left.wait(10)


@pytest.mark.parametrize(("name", "variable"), [("searxng", "SEARXNG_URL"), ("firecrawl", "FIRECRAWL_API_URL")])
def test_a_server_that_is_its_own_provider_does_not_loop(start, web, name, variable):
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    env = {key: value for key, value in web.env.items() if key != "DAEDRA_FIRECRAWL_URL"}
    env |= {variable: f"http://localhost:{port}", "DAEDRA_BACKENDS": name, **unpaced()}
    server = McpServer(Settings.from_env(env), "127.0.0.1", port)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        status, reply = get(server.url)
    finally:
        assert server.drain(10)
    assert status == 424 and f"{variable} leads back to this daedra" in reply["error"]


def test_one_daedra_can_be_the_provider_of_another(start, provider):
    behind = start(**provider.env).removesuffix("/mcp")
    _, reply = get(start(SEARXNG_URL=behind, DAEDRA_BACKENDS="searxng"))
    assert [hit["url"] for hit in reply["results"]] == provider.urls


def test_the_adapters_are_imported_on_first_use():
    code = "import sys, daedra.mcp.http; print([name for name in sys.modules if 'adapters' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
